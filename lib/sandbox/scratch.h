// A private temporary folder that is removed with its object, or soon after Muster is killed.

#ifndef MUSTER_LIB_SANDBOX_SCRATCH_H_
#define MUSTER_LIB_SANDBOX_SCRATCH_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "lib/host/process.h"

namespace muster::sandbox {

class Scratch {
 public:
  static absl::StatusOr<Scratch> Make();

  Scratch(Scratch&&) = default;
  ~Scratch();

  const std::string& root() const { return root_; }

  // Makes a folder in it, and returns its path.
  std::string Folder(std::string_view name) const;

 private:
  Scratch(std::string root, std::unique_ptr<Subprocess> janitor)
      : root_(std::move(root)), janitor_(std::move(janitor)) {}

  std::string root_;
  std::unique_ptr<Subprocess> janitor_;
};

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_SCRATCH_H_
