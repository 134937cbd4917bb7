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

// GitHub's limits, counted in its favour: the first caller is not one of the levels.
inline constexpr int kMaxCallDepth = 10;
inline constexpr size_t kMaxCalledFiles = 50;

// Where other repositories' workflows come from.
class Remotes {
 public:
  struct Found {
    std::shared_ptr<const FileTree> files;  // Null if the repository is not at hand.
    bool at_ref = false;                    // These are the files at that very ref.
    bool quotable = true;  // False for files outside that only the repository itself points to.
  };

  virtual ~Remotes() = default;
  virtual absl::StatusOr<Found> Find(const std::string& repository, const std::string& ref) = 0;
};

// A repository's workflows and all that they call. Each file is read once.
class Library {
 public:
  struct File {
    // Whether GitHub would refuse it, or anything that it calls.
    bool is_refused() const { return problems.has_errors() || call_problems.has_errors(); }

    // Whether it is empty, or all comments.
    bool is_blank() const { return document != nullptr && document->root().is_null(); }

    // Whether its text holds a word in any case. One that could not be decoded may hold any.
    bool MayMention(std::string_view word) const;

    // Null if it is refused, unless the library recovers from errors.
    const Workflow* usable() const { return is_refused() && !recovers ? nullptr : workflow.get(); }

    std::string path;
    std::shared_ptr<const SourceFile> source;  // Never null, but empty if it could not be read.
    std::shared_ptr<const yaml::Document> document;  // Null if it is no YAML.
    std::unique_ptr<Workflow>
        workflow;  // Null if the file itself has errors that it does not recover from.
    bool recovers = false;
    Diagnostics problems;
    Diagnostics call_problems;
    size_t own_digest = 0;  // Of its path and its bytes.
    size_t digest = 0;      // Of those, and of all that linking it brought in.
  };

  // Loads the workflows whose paths `wanted` accepts. Fails only if files cannot be had. A
  // file that `earlier` has too is not parsed again. With `recover`, what can be read of a refused
  // file is usable.
  static absl::StatusOr<Library> Load(const std::shared_ptr<const FileTree>& files,
                                      Remotes& remotes,
                                      absl::FunctionRef<bool(const std::string&)> wanted,
                                      const Library* earlier = nullptr, bool recover = false);

  // The wanted files, by path.
  const std::vector<const File*>& roots() const { return roots_; }

  // Those and every file that they call.
  const std::deque<File>& files() const { return files_; }

  // The roots that GitHub would accept, and those that were recovered.
  std::vector<const Workflow*> Usable() const;

  // The roots that GitHub would refuse.
  std::vector<plan::BrokenFile> Broken() const;

  Diagnostics Problems() const;

 private:
  class Linker;

  std::deque<File> files_;
  std::vector<const File*> roots_;
};

// The paths of the workflow files in a tree.
absl::StatusOr<std::vector<std::string>> ListWorkflows(const FileTree& files);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_LIBRARY_H_
