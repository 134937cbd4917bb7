#include "lib/yaml/repair.h"

#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "lib/base/unicode.h"

namespace muster::yaml {
namespace {

constexpr std::string_view kTabStandIn = "\U0010FFFD";

}  // namespace

std::optional<std::string> RepairYaml(std::string text, std::string_view problem,
                                      std::string_view context, size_t character) {
  std::string_view rest = text;
  for (; character > 0 && !rest.empty(); --character) ConsumeCodePoint(rest);
  const size_t at = text.size() - rest.size();
  if (rest.empty() || at < 2) return std::nullopt;

  const bool in_anchor = context.ends_with("an anchor") || context.ends_with("an alias");
  // After a bare `*` it is more likely a glob that lacks its quotes.
  if (in_anchor && !absl::StrContains("&*", text[at - 1]) && !absl::ascii_isspace(rest.front())) {
    ConsumeCodePoint(rest);
    return text.replace(at, text.size() - rest.size() - at, "_");
  }
  if (problem == "found invalid Unicode character escape code") {
    rest = std::string_view(text).substr(at - 2);
    const std::optional<char32_t> code_point = ConsumeUtf16Escape(rest);
    if (!code_point) return std::nullopt;
    return text.replace(at - 2, text.size() - rest.size() - (at - 2),
                        absl::StrFormat("\\U%08x", uint32_t{*code_point}));
  }
  if (context.ends_with("a block scalar") && rest.front() == '\t' && text[at - 1] == ' ') {
    return text.replace(at, 1, kTabStandIn);
  }
  return std::nullopt;
}

std::string RestoreTabs(std::string_view scalar) {
  if (!absl::StrContains(scalar, kTabStandIn)) return std::string(scalar);
  return absl::StrReplaceAll(scalar, {{kTabStandIn, "\t"}});
}

}  // namespace muster::yaml
