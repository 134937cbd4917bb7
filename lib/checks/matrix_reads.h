#ifndef MUSTER_LIB_CHECKS_MATRIX_READS_H_
#define MUSTER_LIB_CHECKS_MATRIX_READS_H_

#include <optional>
#include <set>
#include <string>

#include "lib/base/file_tree.h"
#include "lib/checks/written_jobs.h"

namespace muster::checks {

// Whether the value changes nothing that the job does.
bool IsOnlyShown(const Read& read);

// The keys of its matrix that a job acts on, in lower case. Nothing if it may be any.
std::optional<std::set<std::string>> KeysRead(const WrittenJob& written, const FileTree& files);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_MATRIX_READS_H_
