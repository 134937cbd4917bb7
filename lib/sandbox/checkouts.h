// Puts trees into the folder of a job. A tree is written once, and then moved from job to job.

#ifndef MUSTER_LIB_SANDBOX_CHECKOUTS_H_
#define MUSTER_LIB_SANDBOX_CHECKOUTS_H_

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "lib/sandbox/site.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {

class Checkouts {
 public:
  struct Order {
    std::string folder;
    std::string repository;
    std::string content;  // The id of a tree or a commit.
    std::string origin;   // A repository that has it.
    std::string sparse;
    bool cone = true;
  };

  explicit Checkouts(const Site& site) : site_(site) {}

  // Empties the folder of the job.
  absl::Status Tidy();

  // Replaces a folder by a tree. If there are `git_files`, it gets a git folder with those.
  absl::Status Place(const Order& order, const steps::Variables& git_files);

  // Notes that the trees within or around this path may have changed.
  void NoteChange(const std::string& path);

 private:
  struct Kept {
    std::string kind;  // Trees of one kind differ little.
    std::string folder;
    std::string content;  // Empty if a step may have changed it.
    bool is_placed = false;
  };

  // A step may have left links anywhere in its folder. This returns false if the path has one.
  bool MakeFolder(const std::string& path) const;

  // Takes back the trees within a path, and removes the rest.
  absl::Status Clear(const std::string& path);

  const Site& site_;
  std::deque<Kept> kept_;
  std::map<std::string, Kept*, std::greater<>>
      placed_;  // A folder comes before the one that holds it.
};

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_CHECKOUTS_H_
