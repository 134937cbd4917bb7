#include "lib/cli/flags.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/civil_time.h"
#include "lib/base/containers.h"
#include "lib/base/date.h"
#include "lib/base/version.h"
#include "lib/base/wording.h"

namespace muster::cli {

Flags::Flags(const std::string& program, const std::string& summary)
    : app_(std::make_unique<CLI::App>(summary, program)) {
  app_->set_help_flag("-h,--help", "Print this help")->group(heading_);
  app_->set_version_flag("--version", absl::StrCat(program, " ", kVersion), "Print the version")
      ->group(heading_);
  // `muster completions` uses this flag. It has no group, so the help leaves it out.
  app_->add_flag("--list-flags")->group("");
  app_->allow_extras();
  app_->get_formatter()->enable_footer_formatting(false);
  app_->get_formatter()->column_width(34);
}

Flags::~Flags() = default;

void Flags::Text(const std::string& names, const std::string& value_name,
                 std::optional<std::string>& target, const std::string& help) {
  const auto set = [&target](const CLI::results_t& values) {
    target = values.back();
    return true;
  };
  app_->add_option(names, set, help)->option_text(value_name)->group(heading_)->take_last();
}

void Flags::Input(const std::string& names, const std::string& value_name,
                  std::optional<std::string>& target, const std::string& help) {
  const auto set = [=, &target](const CLI::results_t& values) {
    const auto other = std::ranges::adjacent_find(values, std::not_equal_to());
    if (other != values.end()) {
      throw CLI::ValidationError(absl::StrCat(names, " takes one value, but was given ",
                                              Quote(other[0]), " and ", Quote(other[1])));
    }
    target = values.front();
    return true;
  };
  app_->add_option(names, set, help)->option_text(value_name)->group(heading_)->take_all();
}

void Flags::List(const std::string& names, const std::string& value_name,
                 std::vector<std::string>& target, const std::string& help) {
  const auto set = [&target](const CLI::results_t& values) {
    target = values;
    return true;
  };
  CLI::Option* option = app_->add_option(names, set, help)->group(heading_)->take_all();
  option->option_text(value_name + " ...");
  if (!names.starts_with('-'))
    option->expected(0, CLI::detail::expected_max_vector_size)->allow_extra_args();
}

void Flags::Number(const std::string& names, const std::string& value_name,
                   std::optional<int>& target, int least, int most, const std::string& help) {
  const auto set = [=, &target](const CLI::results_t& values) {
    int number = 0;
    if (!absl::SimpleAtoi(values.back(), &number) || number < least || number > most) {
      throw CLI::ValidationError(absl::StrCat(names, " takes a whole number from ", least, " to ",
                                              most, ", not ", Quote(values.back())));
    }
    target = number;
    return true;
  };
  app_->add_option(names, set, help)->option_text(value_name)->group(heading_)->take_last();
}

void Flags::Choice(const std::string& names, const std::vector<std::string>& choices,
                   std::optional<std::string>& target, const std::string& help) {
  const auto set = [=, &target](const CLI::results_t& values) {
    if (!Contains(choices, values.back())) {
      throw CLI::ValidationError(UnknownName(names, values.back(), choices));
    }
    target = values.back();
    return true;
  };
  app_->add_option(names, set, help)
      ->option_text(absl::StrJoin(choices, "|"))
      ->group(heading_)
      ->take_last();
}

void Flags::Date(const std::string& names, std::optional<absl::CivilDay>& target,
                 const std::string& help) {
  const auto set = [=, &target](const CLI::results_t& values) {
    const absl::StatusOr<absl::CivilDay> day = ReadTypedDate(values.back());
    if (!day.ok()) throw CLI::ValidationError(names, std::string(day.status().message()));
    target = *day;
    return true;
  };
  app_->add_option(names, set, help)->option_text("DATE")->group(heading_)->take_last();
}

void Flags::Amount(const std::string& names, const std::string& value_name,
                   std::optional<double>& target, const std::string& help) {
  const auto set = [=, &target](const CLI::results_t& values) {
    double number = 0;
    if (!absl::SimpleAtod(values.back(), &number) || !std::isfinite(number) || number < 0) {
      throw CLI::ValidationError(
          absl::StrCat(names, " takes a number that is not negative, not ", Quote(values.back())));
    }
    target = number;
    return true;
  };
  app_->add_option(names, set, help)->option_text(value_name)->group(heading_)->take_last();
}

void Flags::Switch(const std::string& names, bool& target, const std::string& help) {
  app_->add_flag_callback(names, [&target] { target = true; }, help)->group(heading_);
}

void Flags::Examples(const std::vector<std::string>& examples) {
  app_->footer(absl::StrCat("Examples:\n  ", absl::StrJoin(examples, "\n  ")));
}

absl::StatusOr<std::optional<std::string>> Flags::Parse(std::span<const char* const> arguments) {
  try {
    app_->parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::CallForHelp&) {
    return app_->help();
  } catch (const CLI::CallForVersion&) {
    return app_->version() + "\n";
  } catch (const CLI::ParseError& error) {
    return absl::InvalidArgumentError(error.what());
  }
  if (app_->count("--list-flags") > 0) return Table();
  std::vector<std::string> extras = app_->remaining();
  std::erase(extras, "--");
  if (extras.empty()) return std::nullopt;
  return absl::InvalidArgumentError(DescribeExtra(extras.front()));
}

// Returns a line for each flag: its name, what it takes and its help, separated by tabs.
std::string Flags::Table() const {
  std::string table;
  for (const CLI::Option* option : app_->get_options()) {
    for (const std::string& name :
         option->get_group().empty() ? std::vector<std::string>() : option->get_lnames())
      absl::StrAppend(&table, name, "\t", option->get_option_text(), "\t",
                      option->get_description(), "\n");
  }
  return table;
}

std::string Flags::DescribeExtra(const std::string& argument) const {
  if (!argument.starts_with('-'))
    return absl::StrCat("unexpected argument ", Quote(argument), "; see --help");
  std::vector<std::string> known;
  for (const CLI::Option* option : app_->get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  const std::string flag = argument.substr(0, argument.find('='));
  const std::string hint = DidYouMean(flag, known);
  return absl::StrCat("unknown flag ", Quote(flag), hint.empty() ? "; see --help" : hint);
}

}  // namespace muster::cli
