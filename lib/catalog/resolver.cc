#include "lib/catalog/resolver.h"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/diagnostics.h"
#include "lib/base/spelling_fix.h"
#include "lib/base/wording.h"
#include "lib/expr/json.h"
#include "lib/plan/scenario.h"

namespace muster::catalog {
namespace {

bool IsBuiltInAxis(std::string_view name) {
  return name == kModel || name == kBackend || name == kFlow || name == kSuite;
}

}  // namespace

std::string KindOfValue(std::string_view axis) {
  return IsBuiltInAxis(axis) ? std::string(axis) : absl::StrCat(axis, " value");
}

Resolver::Resolver(Diagnostics& diagnostics) : diagnostics_(diagnostics) {
  for (const std::string_view axis : {kModel, kBackend, kFlow, kSuite}) {
    catalog_.Add(Axis{.name = std::string(axis)});
    Declare("axis", std::string(axis), {});
  }
  for (const plan::Event& event : plan::Events()) Declare(kEvent, event.name, {});
}

void Resolver::Error(const Location& at, std::string message, std::string_view name,
                     std::string_view meant) {
  diagnostics_.Add(Misspelt({Severity::kError, at, std::move(message)}, name, meant));
}

void Resolver::Check(const Location& at, const absl::Status& status) {
  if (!status.ok()) Error(at, std::string(status.message()));
}

bool Resolver::RequireFields(std::string_view kind, const Outline& message,
                             std::initializer_list<std::string_view> fields) {
  std::vector<std::string> missing;
  for (const std::string_view field : fields) {
    if (!message.fields.contains(field)) missing.push_back(absl::StrCat("`", field, "`"));
  }
  if (!missing.empty())
    Error(message.location, absl::StrCat("this ", kind, " needs ", Enumerate(missing)));
  return missing.empty();
}

void Resolver::ExcuseNamesIn(const Outline& broken_file) {
  excused_.insert(broken_file.text);
  for (const auto& [name, values] : broken_file.fields) {
    for (const Outline& value : values) ExcuseNamesIn(value);
  }
}

bool Resolver::CheckSpelling(std::string_view kind, const std::string& name, const Location& at) {
  const auto is_forbidden = [](char c) { return c == '*' || c == '?' || absl::ascii_iscntrl(c); };
  if (name.empty()) {
    Error(at, absl::StrCat("this ", kind, " needs a name"));
  } else if (name.size() > kMaxNameBytes) {
    Error(at,
          absl::StrCat("this name has ", name.size(), " bytes, and the limit is ", kMaxNameBytes));
  } else if (name.starts_with('!') || std::ranges::any_of(name, is_forbidden)) {
    Error(at, absl::StrCat(Quote(name),
                           " cannot be a name: names cannot contain '*', '?' or control "
                           "characters, or start with '!'. A label may be any text"));
  } else {
    return true;
  }
  return false;
}

bool Resolver::Define(std::string_view kind, const std::string& name, const Location& at) {
  const auto& places = names_[kind].places;
  if (const auto earlier = places.find(name); earlier != places.end()) {
    Error(at, absl::StrCat(kind, " ", Quote(name), " is already defined at ",
                           earlier->second.FileAndLine()));
    return false;
  }
  Declare(kind, name, at);
  return places.contains(name);
}

void Resolver::Declare(std::string_view kind, const std::string& name, const Location& at) {
  if (!CheckSpelling(kind, name, at)) {
    if (!name.empty()) excused_.insert(name);
    return;
  }
  Names& names = names_[kind];
  if (names.places.try_emplace(name, at).second) names.in_order.push_back(name);
}

void Resolver::NoteLabel(std::string_view kind, const std::string& label, const std::string& name) {
  if (!label.empty()) names_[kind].by_label.try_emplace(label, name);
}

bool Resolver::CheckCount(const Outline& parent, std::string_view field) {
  const std::span<const Outline> values = parent.All(field);
  if (values.size() <= kMaxListed) return true;
  Error(values[kMaxListed].location, absl::StrCat("`", field, "` has ", values.size(),
                                                  " entries, and the limit is ", kMaxListed));
  return false;
}

bool Resolver::Require(std::string_view kind, const std::string& name, const Location& at) {
  const Names& names = names_[kind];
  if (names.places.contains(name)) return true;
  if (IsExcused(name)) return false;
  if (const auto labelled = names.by_label.find(name); labelled != names.by_label.end()) {
    Error(at, absl::StrCat(Quote(name), " is a label; write the name, ", Quote(labelled->second)),
          name, labelled->second);
  } else {
    const std::span<const std::string> known = hints_.Afford(name, names.in_order);
    Error(at, UnknownName(kind, name, known), name, ClosestSpelling(name, known));
  }
  return false;
}

filter::Patterns Resolver::ReadPatterns(std::string_view kind, const Outline& parent,
                                        std::string_view field) {
  filter::Patterns patterns;
  for (const Outline& item : parent.All(field)) {
    const auto& pattern = patterns.emplace_back(filter::Pattern::Parse(item.text, item.location));
    if (!pattern.has_wildcard()) Require(kind, pattern.glob, item.location);
  }
  // protobuf reads an empty list as an absent one, which would match everything.
  if (patterns.empty() && parent.fields.contains(field)) {
    Error(parent.location, absl::StrCat("the list ", Quote(field),
                                        " is empty; name something, or remove it to match all"));
  }
  return patterns;
}

Paths Resolver::ReadPaths(const Outline& parent) {
  Paths paths;
  for (const Outline& item : parent.All("paths")) {
    absl::StatusOr<glob::Glob> glob = glob::Glob::Parse(item.text);
    Check(item.location, glob.status());
    if (!glob.ok()) continue;
    paths.globs.push_back(*std::move(glob));
    paths.places.push_back(item.location);
  }
  return paths;
}

std::optional<expr::Value> Resolver::ReadJson(const Outline& parent, std::string_view field) {
  if (!parent.fields.contains(field)) return std::nullopt;
  const Outline& json = parent.Field(field);
  absl::StatusOr<expr::Value> value = expr::ParseJson(json.text, json.location);
  if (value.ok() && !expr::IsFinite(*value))
    value =
        absl::InvalidArgumentError("a number must be finite, because JSON has no infinity or NaN");
  Check(json.location, value.status());
  return value.ok() ? std::optional(*value) : std::nullopt;
}

filter::Selector Resolver::ReadSelector(const v1::Selector& message, const Outline& outline) {
  filter::Selector selector;
  for (const auto field : {kMatrix, kEvent, kTargetOs, kModel, kBackend, kFlow, kSuite}) {
    filter::Patterns patterns = ReadPatterns(field, outline, field);
    if (patterns.empty()) continue;
    selector.terms.push_back(
        {std::string(field), std::move(patterns), outline.Field(field).name_location});
  }
  ForEachValue(message.axis(), outline, "axis", [&](const auto& axis, const Outline& at) {
    filter::Selector::Term& term = selector.terms.emplace_back(axis.name());
    term.location = at.location;
    if (!Require("axis", axis.name(), at.Field("name").location)) return;
    if (!at.fields.contains("value")) Error(at.location, "this axis needs a `value` to match");
    term.patterns = ReadPatterns(KindOfValue(axis.name()), at, "value");
  });
  if (message.has_affected()) {
    selector.terms.push_back({std::string(kAffected),
                              {{message.affected() ? "true" : "false"}},
                              outline.Field("affected").name_location});
  }
  selector.tags = ReadPatterns("tag", outline, "tag");
  ForEachValue(message.except(), outline, "except", [&](const auto& except, const Outline& at) {
    if (at.fields.empty()) Error(at.location, "an empty `except` would leave nothing to pick");
    selector.exceptions.push_back(ReadSelector(except, at));
  });
  return selector;
}

}  // namespace muster::catalog
