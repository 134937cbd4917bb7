#ifndef MUSTER_LIB_PLANNER_REMOTES_H_
#define MUSTER_LIB_PLANNER_REMOTES_H_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "lib/actions/library.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/unicode.h"

namespace muster::planner {

// Finds other repositories on disk, or fetches them into a cache.
class RemoteRepositories final : public actions::Remotes {
 public:
  struct Fetching {
    std::string cache;   // A folder.
    std::string server;  // Such as https://github.com, for repositories with no URL of their own.
  };

  // Nothing is fetched unless `fetching` is given.
  explicit RemoteRepositories(std::optional<Fetching> fetching) : fetching_(std::move(fetching)) {}

  // The last folder and URL of a repository win. A folder wins over fetching.
  void SetFolder(const std::string& repository, std::string folder) {
    folders_[FoldCase(repository)] = std::move(folder);
  }
  void SetUrl(const std::string& repository, std::string url) {
    urls_[FoldCase(repository)] = std::move(url);
  }

  absl::StatusOr<Found> Find(const std::string& repository, const std::string& ref) override;

  // Fetches that failed. Those repositories count as not at hand.
  const Diagnostics& warnings() const { return warnings_; }

 private:
  struct Opened {
    std::unique_ptr<FileTree> files;
    bool at_ref = false;
  };

  static absl::StatusOr<Opened> OpenFolder(const std::string& folder, const std::string& ref);
  Opened Fetch(const std::string& url, const std::string& ref);

  std::optional<Fetching> fetching_;
  std::map<std::string, std::string> folders_;
  std::map<std::string, std::string> urls_;
  std::map<std::pair<std::string, std::string>, Opened> opened_;
  Diagnostics warnings_;
};

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_REMOTES_H_
