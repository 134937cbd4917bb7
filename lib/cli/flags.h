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

// A tool's command line. This narrow front for CLI11 keeps its large header out of other files.
//
// `names` are as CLI11 takes them: "-e,--event", or a bare word for a positional argument. Targets
// must outlive the parse.
class Flags {
 public:
  Flags(const std::string& program, const std::string& summary);
  Flags(const Flags&) = delete;
  Flags& operator=(const Flags&) = delete;
  ~Flags();

  // A setting, of which the last value counts.
  void Text(const std::string& names, const std::string& value_name,
            std::optional<std::string>& target, const std::string& help);

  // Something to read, of which a run takes one. A second value is an error, and is never dropped.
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
  // A finite number that is not negative.
  void Amount(const std::string& names, const std::string& value_name,
              std::optional<double>& target, const std::string& help);
  void Switch(const std::string& names, bool& target, const std::string& help);

  // The heading under which --help lists the flags that are declared from now on.
  void Heading(std::string heading) { heading_ = std::move(heading); }

  // Lines for the end of --help.
  void Examples(const std::vector<std::string>& examples);

  // Returns the text to print in place of running, for --help, --version and --list-flags, or else
  // nothing.
  absl::StatusOr<std::optional<std::string>> Parse(std::span<const char* const> arguments);

 private:
  std::string Table() const;
  std::string DescribeExtra(const std::string& argument) const;

  std::unique_ptr<CLI::App> app_;
  std::string heading_ = "Options";
};

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_FLAGS_H_
