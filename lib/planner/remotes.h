// Finds or fetches the other repositories whose workflows a project calls.

#ifndef MUSTER_LIB_PLANNER_REMOTES_H_
#define MUSTER_LIB_PLANNER_REMOTES_H_

#include <future>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/unicode.h"
#include "lib/evaluate/contexts.h"
#include "lib/host/snapshot.h"
#include "lib/workflow/library.h"

namespace muster::planner {

// Fetches other repositories into a cache, each at most once.
class Fetcher {
 public:
  // `server`, such as https://github.com, is used for repositories with no address of their own.
  Fetcher(std::string cache, std::string server)
      : cache_(std::move(cache)), server_(std::move(server)) {}

  const std::string& server() const { return server_; }

  // Warns and returns null if the ref can be neither fetched nor found in the cache.
  std::shared_ptr<const FileTree> Fetch(const std::string& url, const std::string& ref,
                                        Diagnostics& warnings);

 private:
  std::string cache_;
  std::string server_;
  std::map<std::string, std::shared_ptr<const FileTree>> fetched_;
};

// Finds the other repositories that one snapshot calls into.
class RemoteRepositories final : public workflow::Remotes {
 public:
  // Where a repository is. A folder wins over fetching.
  struct Address {
    std::string folder;  // Absolute, or from the snapshot's root.
    std::string url;
    bool from_user = false;  // False if it is from the catalog, which is not trusted.
    std::shared_ptr<const FileTree> files;  // If set, these are its files at every ref.
  };
  using FoundRefs = std::map<std::pair<std::string, std::string>, Found>;  // By repository and ref.

  // Nothing is fetched without a `fetcher`.
  RemoteRepositories(const Snapshot& snapshot, std::shared_future<evaluate::Repository> own,
                     Fetcher* fetcher, Diagnostics& warnings)
      : snapshot_(snapshot), own_(std::move(own)), fetcher_(fetcher), warnings_(warnings) {}

  // Adds an address. Later ones take precedence.
  void Add(const std::string& repository, Address address) {
    addresses_[FoldCase(repository)].push_back(std::move(address));
  }

  // Sets what to use for a ref that cannot be found otherwise.
  void SetFallback(FoundRefs fallback) { fallback_ = std::move(fallback); }

  absl::StatusOr<Found> Find(const std::string& repository, const std::string& ref) override;
  const FoundRefs& found() const { return found_; }

  // Returns a warning for each ref that a clone lacks, which says what was read instead.
  const Diagnostics& substitutions() const { return substitutions_; }

 private:
  absl::StatusOr<Found> Open(const std::string& repository, const std::string& ref);
  absl::StatusOr<Found> OpenFolder(const Address& address, const std::string& repository,
                                   const std::string& ref);
  absl::StatusOr<Found> OpenOnDisk(const std::string& folder, const std::string& repository,
                                   const std::string& ref);
  absl::StatusOr<Found> OpenSubmodule(const std::string& path, const std::string& folder) const;
  Found Fetch(const Address& address, const std::string& ref);

  Found OpenOwn(const std::string& ref) const;

  const Snapshot& snapshot_;
  std::shared_future<evaluate::Repository> own_;
  Fetcher* fetcher_;
  Diagnostics& warnings_;
  Diagnostics substitutions_;
  std::map<std::string, std::vector<Address>> addresses_;
  FoundRefs found_;
  FoundRefs fallback_;
};

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_REMOTES_H_
