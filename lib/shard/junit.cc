#include "lib/shard/junit.h"

#include <algorithm>
#include <cstddef>
#include <optional>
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

}  // namespace

std::string JunitName(std::string_view id) {
  const size_t parameters = std::min(id.find('['), id.size());
  std::vector<std::string> parts = absl::StrSplit(id.substr(0, parameters), "::");
  parts[0] = absl::StrReplaceAll(absl::StripSuffix(parts[0], ".py"), {{"/", "."}});
  return absl::StrCat(absl::StrJoin(parts, "."), id.substr(parameters));
}

absl::StatusOr<std::vector<JunitCase>> ReadJunit(const SourceFile& file) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(
      file.text().data(), file.text().size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed)
    return ErrorAt(file, parsed.offset,
                   absl::StrCat("this is not valid XML: ", parsed.description()));
  if (!std::string_view(document.document_element().name()).starts_with("testsuite"))
    return ErrorAt(file, 0, "this is XML, but not JUnit's");

  std::vector<JunitCase> cases;
  absl::flat_hash_map<std::string, size_t> positions;
  for (const pugi::xpath_node& found : document.select_nodes("//testcase")) {
    const pugi::xml_node test = found.node();
    const std::string_view class_name = test.attribute("classname").value();
    const std::string_view name = test.attribute("name").value();
    // pytest reports a module that it skipped, or could not import, as a case with no class.
    if (class_name.empty() || !test.attribute("time")) continue;
    double seconds = 0;
    const std::optional<Micros> time = absl::SimpleAtod(test.attribute("time").value(), &seconds)
                                           ? FromSeconds(seconds)
                                           : std::nullopt;
    if (!time)
      return ErrorAt(file, test.offset_debug(),
                     absl::StrCat("the time of ", Quote(name), kNotADuration));
    JunitCase entry{absl::StrCat(class_name, ".", name),
                    LikelyId(test.attribute("file").value(), class_name, name), *time};
    if (!test.child("skipped").empty() &&
        std::string_view(test.child("skipped").attribute("type").value()) != "pytest.xfail")
      entry.time = kSkipped;
    if (entry.likely_id.find_first_of("\r\n") != std::string::npos)
      return ErrorAt(file, test.offset_debug(), "a test's name must be one line");
    // A test that fails in its teardown too has two entries.
    if (const auto [position, is_new] = positions.try_emplace(entry.name, cases.size()); is_new) {
      cases.push_back(std::move(entry));
    } else {
      cases[position->second].time = std::max<Micros>(cases[position->second].time, 0) + *time;
    }
  }
  return cases;
}

}  // namespace muster::shard
