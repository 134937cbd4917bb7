// Loads a repository's workflows and all that they call, and links each call to its callee.

#ifndef MUSTER_LIB_WORKFLOW_LIBRARY_H_
#define MUSTER_LIB_WORKFLOW_LIBRARY_H_

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/source.h"
#include "lib/plan/plan.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

// These are GitHub's limits, read generously: the first caller does not count as a level.
inline constexpr int kMaxCallDepth = 10;
inline constexpr size_t kMaxCalledFiles = 50;

// Finds the files of other repositories, for calls to their workflows.
class Remotes {
 public:
  struct Found {
    std::shared_ptr<const FileTree> files;  // Null if the repository is not available.
    bool at_ref = false;                    // The files are those of the requested ref.
    bool quotable = true;                   // False for outside files that the user did not name.
  };

  virtual ~Remotes() = default;
  virtual absl::StatusOr<Found> Find(const std::string& repository, const std::string& ref) = 0;
};

class Library {
 public:
  struct File {
    // Whether GitHub would refuse it, or anything that it calls.
    bool is_refused() const { return problems.has_errors() || call_problems.has_errors(); }

    // Whether it is empty, or all comments.
    bool is_blank() const { return document != nullptr && document->root().is_null(); }

    // Whether the text contains a word, ignoring case. True if the file could not be decoded.
    bool MayMention(std::string_view word) const;

    // Returns null if GitHub would refuse the file, unless the library recovers from errors.
    const Workflow* usable() const { return is_refused() && !recovers ? nullptr : workflow.get(); }

    std::string path;
    std::shared_ptr<const SourceFile> source;  // Never null, but empty if it could not be read.
    std::shared_ptr<const yaml::Document> document;  // Null if it is not YAML.
    std::unique_ptr<Workflow> workflow;              // Null if it has errors and is not recovered.
    bool recovers = false;
    Diagnostics problems;
    Diagnostics call_problems;
    size_t own_digest = 0;  // Covers its path and its bytes.
    size_t digest = 0;      // Also covers the workflows that it is linked to.
  };

  // Loads the workflows whose paths `wanted` accepts. Fails only if files are unavailable. A file
  // that `earlier` has too is not parsed again. With `recover`, what can be read of a refused file
  // is usable.
  static absl::StatusOr<Library> Load(const std::shared_ptr<const FileTree>& files,
                                      Remotes& remotes,
                                      absl::FunctionRef<bool(const std::string&)> wanted,
                                      const Library* earlier = nullptr, bool recover = false);

  // Returns the files that `wanted` accepted, sorted by path.
  const std::vector<const File*>& roots() const { return roots_; }

  // Returns the roots and every file that they call.
  const std::deque<File>& files() const { return files_; }

  // Returns the roots that GitHub would accept, and those that were recovered.
  std::vector<const Workflow*> Usable() const;

  // Returns the roots that GitHub would refuse.
  std::vector<plan::BrokenFile> Broken() const;

  Diagnostics Problems() const;

 private:
  class Linker;

  std::deque<File> files_;
  std::vector<const File*> roots_;
};

// Returns the paths of the workflow files in a tree.
absl::StatusOr<std::vector<std::string>> ListWorkflows(const FileTree& files);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_LIBRARY_H_
