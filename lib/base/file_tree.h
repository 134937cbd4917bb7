// Read-only files by path: a folder, a git revision, or memory.

#ifndef MUSTER_LIB_BASE_FILE_TREE_H_
#define MUSTER_LIB_BASE_FILE_TREE_H_

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace muster {

// No path or link leads out of a tree, nor into a `.git`, where checkouts keep their credentials. A
// missing file is NotFound. A file that exists but is not available is DataLoss, and callers must
// not treat it as missing.
class FileTree {
 public:
  enum class Kind { kFile, kFolder, kLink, kSubmodule, kSpecial };

  struct Entry {
    bool operator==(const Entry&) const = default;

    std::string name;
    Kind kind = Kind::kFile;
    bool executable = false;
  };

  virtual ~FileTree() = default;

  // Follows the links in a path. The result need not exist, and may lie outside the tree.
  absl::StatusOr<std::string> Resolve(const std::string& path) const;

  // Reads a regular file of at most kMaxSourceBytes.
  absl::StatusOr<std::string> Read(const std::string& path) const;

  // Returns a folder's entries, sorted by name. A missing folder has none.
  absl::StatusOr<std::vector<Entry>> List(const std::string& folder) const;

  // These take a path whose folders are not links. The root is the empty path, and a link's content
  // is its target.
  virtual absl::StatusOr<Kind> KindOf(const std::string& path) const = 0;
  virtual absl::StatusOr<std::string> ContentOf(const std::string& path, Kind kind) const = 0;
  virtual absl::StatusOr<std::vector<Entry>> EntriesOf(const std::string& folder) const = 0;

 private:
  absl::StatusOr<std::string> ResolveWithin(const std::string& path) const;
};

class MemoryTree final : public FileTree {
 public:
  using Files = std::map<std::string, std::string>;

  explicit MemoryTree(Files files) : files_(std::move(files)) {}

  absl::StatusOr<Kind> KindOf(const std::string& path) const override;
  absl::StatusOr<std::string> ContentOf(const std::string& path, Kind kind) const override;
  absl::StatusOr<std::vector<Entry>> EntriesOf(const std::string& folder) const override;

 private:
  Files files_;
};

// Another tree, with some files replaced or added.
class OverlayTree final : public FileTree {
 public:
  OverlayTree(std::shared_ptr<const FileTree> below, MemoryTree::Files files)
      : below_(std::move(below)), above_(std::move(files)) {}

  absl::StatusOr<Kind> KindOf(const std::string& path) const override;
  absl::StatusOr<std::string> ContentOf(const std::string& path, Kind kind) const override;
  absl::StatusOr<std::vector<Entry>> EntriesOf(const std::string& folder) const override;

 private:
  std::shared_ptr<const FileTree> below_;
  MemoryTree above_;
};

// One folder of another tree.
class SubTree final : public FileTree {
 public:
  SubTree(std::shared_ptr<const FileTree> whole, std::string folder)
      : whole_(std::move(whole)), folder_(std::move(folder)) {}

  absl::StatusOr<Kind> KindOf(const std::string& path) const override {
    return whole_->KindOf(Below(path));
  }
  absl::StatusOr<std::string> ContentOf(const std::string& path, Kind kind) const override {
    return whole_->ContentOf(Below(path), kind);
  }
  absl::StatusOr<std::vector<Entry>> EntriesOf(const std::string& folder) const override {
    return whole_->EntriesOf(Below(folder));
  }

 private:
  std::string Below(const std::string& path) const;

  std::shared_ptr<const FileTree> whole_;
  std::string folder_;
};

absl::Status NoSuchFile();

// The most that Muster reads of a catalog or workflow. A workflow has a lower limit of its own.
inline constexpr size_t kMaxSourceBytes = size_t{8} << 20;

// The error for a file of more than kMaxSourceBytes.
absl::Status FileTooLarge();

// Wraps a tree for one thread and records every answer. A result that was computed from it also
// holds for any other tree that gives the same answers.
class RecordingTree final : public FileTree {
 public:
  explicit RecordingTree(const FileTree& files) : files_(files) {}

  absl::StatusOr<Kind> KindOf(const std::string& path) const override;
  absl::StatusOr<std::string> ContentOf(const std::string& path, Kind kind) const override;
  absl::StatusOr<std::vector<Entry>> EntriesOf(const std::string& folder) const override;

  // Returns whether `other` gives the same answers. A read error never counts as the same.
  bool AgreesWith(const FileTree& other) const;

 private:
  const FileTree& files_;
  mutable std::map<std::string, absl::StatusOr<Kind>> kinds_;
  mutable std::map<std::pair<std::string, Kind>, absl::StatusOr<std::string>> contents_;
  mutable std::map<std::string, absl::StatusOr<std::vector<Entry>>> folders_;
};

}  // namespace muster

#endif  // MUSTER_LIB_BASE_FILE_TREE_H_
