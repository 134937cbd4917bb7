#ifndef MUSTER_LIB_CLI_REQUIRED_FLAGS_H_
#define MUSTER_LIB_CLI_REQUIRED_FLAGS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/facts.h"
#include "lib/cli/flags.h"

namespace muster::cli {

// The flags that say which checks branch protection requires.
class RequiredFlags {
 public:
  void Declare(Flags& flags);

  // Those of the flags and of the catalog, each once.
  absl::StatusOr<std::vector<catalog::RequiredCheck>> Checks(const catalog::Catalog& catalog) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::string> exports_;
};

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_REQUIRED_FLAGS_H_
