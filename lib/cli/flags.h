// Declares and parses a tool's flags. It wraps CLI11, to keep that large header out of other files.

#ifndef MUSTER_LIB_CLI_FLAGS_H_
#define MUSTER_LIB_CLI_FLAGS_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"

namespace CLI {
class App;
}  // namespace CLI

namespace muster::cli {

// A tool's command line. `names` are as CLI11 takes them: "-e,--event", or a bare word for a
// positional argument. Each `target` must outlive the call of Parse.
class Flags {
 public:
  Flags(const std::string& program, const std::string& summary);
  Flags(const Flags&) = delete;
  Flags& operator=(const Flags&) = delete;
  ~Flags();

  // Declares a setting. If it is given twice, the last value wins.
  void Text(const std::string& names, const std::string& value_name,
            std::optional<std::string>& target, const std::string& help);

  // Declares a single input. A second, different value is an error, so that none is dropped.
  void Input(const std::string& names, const std::string& value_name,
             std::optional<std::string>& target, const std::string& help);

  void List(const std::string& names, const std::string& value_name,
            std::vector<std::string>& target, const std::string& help);
  void Number(const std::string& names, const std::string& value_name, std::optional<int>& target,
              int least, int most, const std::string& help);
  void Choice(const std::string& names, const std::vector<std::string>& choices,
              std::optional<std::string>& target, const std::string& help);
  void Date(const std::string& names, std::optional<absl::CivilDay>& target,
            const std::string& help);
  // Declares a flag that takes a finite number that is not negative.
  void Amount(const std::string& names, const std::string& value_name,
              std::optional<double>& target, const std::string& help);
  void Switch(const std::string& names, bool& target, const std::string& help);

  // Sets the heading under which --help lists the flags that are declared from now on.
  void Heading(std::string heading) { heading_ = std::move(heading); }

  void Examples(const std::vector<std::string>& examples);

  // Returns the text to print instead of running, if --help, --version or --list-flags is given.
  absl::StatusOr<std::optional<std::string>> Parse(std::span<const char* const> arguments);

 private:
  std::string Table() const;
  std::string DescribeExtra(const std::string& argument) const;

  std::unique_ptr<CLI::App> app_;
  std::string heading_ = "Options";
};

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_FLAGS_H_
