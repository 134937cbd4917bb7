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
#include "lib/base/status_macros.h"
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

bool IsScript(std::string_view name) {
  static const LazyRE2 kScript = {R"(.*\.([cm]?[jt]sx?|vue|svelte|rb))"};
  return RE2::FullMatch(name, *kScript);
}

std::optional<Micros> TimeOf(const pugi::xml_node& node) {
  double seconds = 0;
  return absl::SimpleAtod(node.attribute("time").value(), &seconds) ? FromSeconds(seconds)
                                                                    : std::nullopt;
}

// What the enclosing suites say about a test.
struct Scope {
  // Returns the scope of a suite that is directly inside this one.
  Scope Inside(const pugi::xml_node& suite) const {
    Scope inner{suite.attribute("name").value(), file, script};
    if (const std::string_view own = suite.attribute("file").value(); !own.empty())
      inner.file = own;
    if (IsScript(name)) inner.script = name;
    inner.is_go = !suite.child("properties").find_child_by_attribute("name", "go.version").empty();
    return inner;
  }

  std::string_view name;
  std::string_view file;
  std::string_view script;  // The name of a suite further out, if that is a file's.
  bool is_go = false;
};

// Returns a case's file or package: nullopt for pytest, and empty if the report does not say.
std::optional<std::string_view> UnitOf(const pugi::xml_node& test, const Scope& scope) {
  const std::string_view suite = scope.name;
  const std::string_view class_name = test.attribute("classname").value();
  if (suite == "pytest") return std::nullopt;
  if (scope.is_go) return suite;
  for (const std::string_view file :
       {std::string_view(test.attribute("file").value()), scope.file}) {
    if (file.ends_with(".py")) return std::nullopt;
    if (!file.empty()) return file;
  }
  if (!scope.script.empty() && !IsScript(suite) && !IsScript(class_name)) return scope.script;
  const std::string_view root = test.root().first_child().attribute("name").value();
  if (class_name == suite && root != "jest tests") return suite;
  for (const std::string_view name : {class_name, suite}) {
    if (IsScript(name)) return name;
  }
  const bool names_module = class_name.find_first_of(" /") == std::string_view::npos &&
                            class_name != test.attribute("name").value() && root != "jest tests";
  return names_module ? std::nullopt : std::optional(std::string_view());
}

class Reader {
 public:
  explicit Reader(const SourceFile& file) : file_(file) {}

  absl::StatusOr<JunitReport> Read(const pugi::xml_node& root) && {
    // The suites around the next node. Reports can nest deeper than a recursion could.
    std::vector<OpenNode> open;
    open.push_back({root, root.first_child(), Scope().Inside(root)});
    if (!IsSuite(root)) open.back().scope = {};
    while (true) {
      OpenNode& top = open.back();
      if (const pugi::xml_node node = std::exchange(top.next, top.next.next_sibling());
          !node.empty()) {
        if (std::string_view(node.name()) == "testcase") {
          RETURN_IF_ERROR(AddCase(node, top));
        } else {
          open.push_back({node, node.first_child(), top.scope.Inside(node)});
        }
        continue;
      }
      // A package without tests is still listed, and may have a TestMain.
      if (top.scope.is_go && top.node.child("testcase").empty())
        top.times.AddTest(top.scope.name, "", 0);
      top.times.Close(IsSuite(top.node) ? TimeOf(top.node) : std::nullopt);
      if (open.size() == 1) break;
      open[open.size() - 2].times.Add(std::move(top.times));
      open.pop_back();
    }
    report_.units = open.back().times.ByUnit();
    for (size_t parts = 1; prefix_ && parts <= prefix_->size(); ++parts)
      report_.prefixes.push_back(absl::StrJoin(std::span(*prefix_).first(parts), ".") + ".");
    return std::move(report_);
  }

 private:
  struct OpenNode {
    pugi::xml_node node;
    pugi::xml_node next;  // The next child to read.
    Scope scope;
    UnitTimes times;
  };

  static bool IsSuite(const pugi::xml_node& node) {
    return std::string_view(node.name()) == "testsuite";
  }

  absl::Status AddCase(const pugi::xml_node& test, OpenNode& suite) {
    const std::string_view name = test.attribute("name").value();
    const std::optional<std::string_view> unit = UnitOf(test, suite.scope);
    std::optional<Micros> time = TimeOf(test);
    if (test.attribute("time").empty()) {
      if (!unit || !TimeOf(suite.node)) return absl::OkStatus();
      time = 0;
    }
    if (!time) {
      return ErrorAt(file_, test.offset_debug(),
                     absl::StrCat("the time of ", Quote(name), kNotADuration));
    }
    const std::string printed(unit.value_or(
        absl::StrCat(test.attribute("file").value(), test.attribute("classname").value(), name)));
    if (printed.find_first_of("\r\n") != std::string::npos)
      return ErrorAt(file_, test.offset_debug(), "a test's name must be one line");
    const pugi::xml_node skip = test.child("skipped");
    const bool is_skipped = !skip.empty() && *time <= kLongestSkip &&
                            std::string_view(skip.attribute("type").value()) != "pytest.xfail";
    const Micros taken = is_skipped ? kSkipped : *time;
    suite.times.AddTest(unit.value_or(""), unit ? name : "", taken);
    report_.has_nameless |= unit && unit->empty();
    if (!unit) AddPytestCase(test, taken);
    return absl::OkStatus();
  }

  void AddPytestCase(const pugi::xml_node& test, Micros time) {
    const std::string_view class_name = test.attribute("classname").value();
    const std::string_view name = test.attribute("name").value();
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

  void NarrowPrefix(std::string_view class_name) {
    std::vector<std::string_view> parts = absl::StrSplit(class_name, '.');
    parts.pop_back();
    if (prefix_) parts.erase(std::ranges::mismatch(parts, *prefix_).in1, parts.end());
    prefix_ = std::move(parts);
  }

  const SourceFile& file_;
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
    return ErrorAt(file, 0, "this is XML, but not a JUnit report");

  return Reader(file).Read(document.document_element());
}

}  // namespace muster::shard
