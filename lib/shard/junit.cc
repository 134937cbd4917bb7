#include "lib/shard/junit.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/shard/durations.h"
#include "pugixml.hpp"
#include "re2/re2.h"

namespace muster::shard {
namespace {

std::string LikelyId(const std::string& file, std::string_view class_name, std::string_view name) {
  std::string module = JunitName(file);
  std::string path = file;
  if (file.empty() || !absl::StrCat(class_name, ".").starts_with(module + ".")) {
    std::vector<std::string_view> parts = absl::StrSplit(class_name, '.', absl::SkipEmpty());
    while (parts.size() > 1 && absl::ascii_isupper(parts.back()[0])) parts.pop_back();
    module = absl::StrJoin(parts, ".");
    path = absl::StrJoin(parts, "/") + ".py";
  }
  return absl::StrCat(
      path,
      absl::StrReplaceAll(class_name.substr(std::min(module.size(), class_name.size())),
                          {{".", "::"}}),
      "::", name);
}

absl::Status ErrorAt(const SourceFile& file, ptrdiff_t offset, std::string_view message) {
  const size_t at = std::clamp<ptrdiff_t>(offset, 0, std::ssize(file.text()));
  return absl::InvalidArgumentError(
      absl::StrCat(Location::AtOffset(file, at).ToString(), ": ", message));
}

// A test that skips only some subtests is reported as skipped too, but has taken its time.
constexpr Micros kLongestSkip = kSecond / 10;

// pytest-xdist adds a test's group to its name.
std::string_view WithoutGroup(std::string_view name) {
  const size_t parameters_end = name.rfind(']');
  return name.substr(0,
                     name.find('@', parameters_end == std::string_view::npos ? 0 : parameters_end));
}

// The file or package of a case. Nothing for pytest, and empty if the report does not tell.
std::optional<std::string_view> UnitOf(const pugi::xml_node& test) {
  static const LazyRE2 kScript = {R"(.*\.([cm]?[jt]sx?|vue|svelte|rb))"};
  const std::string_view suite = test.parent().attribute("name").value();
  const std::string_view class_name = test.attribute("classname").value();
  if (suite == "pytest") return std::nullopt;
  for (const pugi::xml_node& node : {test, test.parent()}) {
    const std::string_view file = node.attribute("file").value();
    if (file.ends_with(".py")) return std::nullopt;
    if (!file.empty()) return file;
  }
  const std::string_view root = test.root().first_child().attribute("name").value();
  if (class_name == suite && root != "jest tests") return suite;
  for (const std::string_view name : {class_name, suite}) {
    if (RE2::FullMatch(name, *kScript)) return name;
  }
  const bool names_module = class_name.find_first_of(" /") == std::string_view::npos &&
                            class_name != test.attribute("name").value() && root != "jest tests";
  return names_module ? std::nullopt : std::optional(std::string_view());
}

void AddTo(Micros& sum, Micros time) {
  if (time != kSkipped) sum = std::max<Micros>(sum, 0) + time;
}

class Reader {
 public:
  void Add(const pugi::xml_node& test, Micros time) {
    const std::string_view class_name = test.attribute("classname").value();
    const std::string_view name = test.attribute("name").value();
    if (const std::optional<std::string_view> unit = UnitOf(test)) {
      report_.has_nameless |= unit->empty();
      if (!unit->empty()) AddToUnit(*unit, name, time);
      return;
    }
    // pytest reports a module that it skipped, or could not import, as a case with no class.
    if (class_name.empty()) return;
    NarrowPrefix(class_name);
    JunitCase entry{absl::StrCat(class_name, ".", WithoutGroup(name)),
                    LikelyId(test.attribute("file").value(), class_name, WithoutGroup(name)), time};
    // A test that fails in its teardown too has two entries.
    if (const auto [position, is_new] = positions_.try_emplace(entry.name, report_.cases.size());
        is_new) {
      report_.cases.push_back(std::move(entry));
    } else {
      AddTo(report_.cases[position->second].time, time);
    }
  }

  void AddToUnit(std::string_view unit, std::string_view name, Micros time) {
    static const LazyRE2 kSubtest = {R"((?:Test|Fuzz|Benchmark|Example)[^/ ]*/.*)"};
    Micros& sum = report_.units.try_emplace(std::string(unit), kSkipped).first->second;
    // The time of a Go test holds that of its subtests.
    if (!RE2::FullMatch(name, *kSubtest)) AddTo(sum, time);
  }

  JunitReport Finish() && {
    for (size_t parts = 1; prefix_ && parts <= prefix_->size(); ++parts)
      report_.prefixes.push_back(absl::StrJoin(std::span(*prefix_).first(parts), ".") + ".");
    return std::move(report_);
  }

 private:
  void NarrowPrefix(std::string_view class_name) {
    std::vector<std::string_view> parts = absl::StrSplit(class_name, '.');
    parts.pop_back();
    if (prefix_) parts.erase(std::ranges::mismatch(parts, *prefix_).in1, parts.end());
    prefix_ = std::move(parts);
  }

  JunitReport report_;
  absl::flat_hash_map<std::string, size_t> positions_;
  std::optional<std::vector<std::string_view>> prefix_;
};

}  // namespace

std::string JunitName(std::string_view id) {
  const size_t parameters = std::min(id.find('['), id.size());
  std::vector<std::string> parts = absl::StrSplit(id.substr(0, parameters), "::");
  parts[0] = absl::StrReplaceAll(absl::StripSuffix(parts[0], ".py"), {{"/", "."}});
  return absl::StrCat(absl::StrJoin(parts, "."), id.substr(parameters));
}

absl::StatusOr<JunitReport> ReadJunit(const SourceFile& file) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(
      file.text().data(), file.text().size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed)
    return ErrorAt(file, parsed.offset,
                   absl::StrCat("this is not valid XML: ", parsed.description()));
  if (!std::string_view(document.document_element().name()).starts_with("testsuite"))
    return ErrorAt(file, 0, "this is XML, but not JUnit's");

  Reader reader;
  for (const pugi::xpath_node& found : document.select_nodes("//testcase[@time]")) {
    const pugi::xml_node test = found.node();
    double seconds = 0;
    const std::optional<Micros> time = absl::SimpleAtod(test.attribute("time").value(), &seconds)
                                           ? FromSeconds(seconds)
                                           : std::nullopt;
    if (!time) {
      return ErrorAt(
          file, test.offset_debug(),
          absl::StrCat("the time of ", Quote(test.attribute("name").value()), kNotADuration));
    }
    const std::string printed(UnitOf(test).value_or(
        absl::StrCat(test.attribute("file").value(), test.attribute("classname").value(),
                     test.attribute("name").value())));
    if (printed.find_first_of("\r\n") != std::string::npos)
      return ErrorAt(file, test.offset_debug(), "a test's name must be one line");
    const pugi::xml_node skip = test.child("skipped");
    const bool is_skipped = !skip.empty() && *time <= kLongestSkip &&
                            std::string_view(skip.attribute("type").value()) != "pytest.xfail";
    reader.Add(test, is_skipped ? kSkipped : *time);
  }
  for (const pugi::xpath_node& found :
       document.select_nodes("//testsuite[not(testcase)][properties/property/@name='go.version']"))
    reader.AddToUnit(found.node().attribute("name").value(), "", 0);
  return std::move(reader).Finish();
}

}  // namespace muster::shard
