#ifndef MUSTER_TESTS_SUPPORT_SCRATCH_H_
#define MUSTER_TESTS_SUPPORT_SCRATCH_H_

#include <string>
#include <string_view>
#include <vector>

namespace muster::testing {

// A folder that lasts as long as this object.
class Scratch {
 public:
  Scratch();
  // Bazel may keep its temporary files in the home folder, which the sandbox hides.
  explicit Scratch(const std::string& parent);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::string& root() const { return root_; }
  std::string Path(std::string_view name) const;

  // Makes any missing folders, and returns the file's path.
  std::string Write(std::string_view name, std::string_view bytes) const;

  // Runs a bash command here, with stderr joined to stdout and a last line "[exit N]" if it fails.
  // Its environment is `variables`, a PATH, a HOME and a fixed identity and clock for git.
  std::string Shell(const std::string& command,
                    const std::vector<std::string>& variables = {}) const;

 private:
  std::string root_;
};

}  // namespace muster::testing

#endif  // MUSTER_TESTS_SUPPORT_SCRATCH_H_
