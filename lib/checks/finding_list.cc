#include "lib/checks/finding_list.h"

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/base/unicode.h"
#include "lib/catalog/catalog.h"
#include "lib/filter/keys.h"
#include "lib/filter/rules.h"
#include "lib/required/reported_checks.h"
#include "re2/re2.h"

namespace muster::checks {

Subject SubjectOf(const filter::Rule& rule) {
  Subject subject = {{"rule", std::string(rule.noun())}};
  if (!rule.where.empty()) subject["where"] = Describe(rule.where);
  if (rule.kind == filter::Rule::Kind::kKeep) subject["keep"] = Describe(rule.subject);
  if (rule.kind == filter::Rule::Kind::kDrop) subject["drop"] = Describe(rule.subject);
  return subject;
}

Subject SubjectOf(const catalog::RequiredCheck& check, required::MergeStage stage) {
  return {{"name", check.name},
          {"gate", stage == required::MergeStage::kPullRequest ? "pull request" : "merge queue"}};
}

std::string Describe(const filter::Selector& selector) {
  const auto list = [](const filter::Patterns& patterns) {
    return JoinMapped(patterns, "|",
                      [](const filter::Pattern& it) { return (it.negated ? "!" : "") + it.glob; });
  };
  std::vector<std::string> parts = Mapped(selector.terms, [&](const auto& term) {
    return absl::StrCat(term.dimension, "=", list(term.patterns));
  });
  if (!selector.tags.empty()) parts.push_back("tag=" + list(selector.tags));
  for (const filter::Selector& exception : selector.exceptions)
    parts.push_back(absl::StrCat("except (", Describe(exception), ")"));
  return absl::StrJoin(parts, ", ");
}

std::string HintOr(std::string hint, std::string_view advice) {
  return hint.empty() ? absl::StrCat(". ", advice) : std::move(hint);
}

namespace {

constexpr int kLongestText = 200;

// A list's dashes count as indentation, so that an item's first key is level with its others.
size_t Indentation(std::string_view line) { return line.find_first_not_of(" \t\r-"); }

std::string TextOf(std::string_view line) {
  static const LazyRE2 kCommented = {R"(^((?:[^'"]|'[^']*'|"[^"]*")*?)\s#.*)"};
  const size_t start = Indentation(line);
  if (start == std::string_view::npos) return "";
  std::string text = Ellipsize(line.substr(start), kLongestText);
  RE2::Replace(&text, *kCommented, R"(\1)");
  absl::RemoveExtraAsciiWhitespace(&text);
  return text;
}

std::string KeyOf(std::string_view line) {
  static const LazyRE2 kKey = {R"((\w[\w-]{0,99}))"};
  std::string key;
  RE2::PartialMatch(line, *kKey, &key);
  return key;
}

}  // namespace

Outline::Outline(const SourceFile& file)
    : file_(file), parents_(file.LineAt(file.text().size()) + 1) {
  std::vector<size_t> indentations(parents_.size());
  int previous = 0;
  for (int number = 1; number < std::ssize(parents_); ++number) {
    const std::string_view line = file.Line(number);
    const size_t indentation = indentations[number] = Indentation(line);
    if (indentation == std::string_view::npos || line[indentation] == '#') continue;
    while (previous != 0 && indentations[previous] >= indentation) previous = parents_[previous];
    parents_[number] = previous;
    previous = number;
  }
}

Subject Outline::SubjectAt(int line) const {
  const std::string text = TextOf(file_.Line(line));
  if (text.empty()) return {};
  Subject subject = {{"text", text}};
  std::vector<std::string> keys;
  for (int above = parents_[line]; above != 0; above = parents_[above])
    keys.push_back(KeyOf(file_.Line(above)));
  if (!keys.empty()) subject["under"] = absl::StrJoin(keys.rbegin(), keys.rend(), ".");
  return subject;
}

void FindingList::Error(Location location, Subject subject, std::string message) {
  Add({Severity::kError, location, std::move(message)}, std::move(subject));
}

void FindingList::Warning(Location location, Subject subject, std::string message) {
  Add({Severity::kWarning, location, std::move(message)}, std::move(subject));
}

void FindingList::Note(Location location, Subject subject, std::string message) {
  Add({Severity::kNote, location, std::move(message)}, std::move(subject));
}

void FindingList::Offer(Fix fix) {
  if (last_is_new_ && !fix.edits.empty())
    all_.back().fix = std::make_shared<const Fix>(std::move(fix));
}

void FindingList::Forward(const Diagnostic& problem) {
  const Location& at = problem.location;
  Add(problem, at.known()
                   ? outlines_.try_emplace(at.file, *at.file).first->second.SubjectAt(at.line())
                   : Subject());
}

void FindingList::ForwardAll(const Diagnostics& problems) {
  for (const Diagnostic& problem : problems.all()) Forward(problem);
}

void FindingList::ForwardErrors(const Diagnostics& problems) {
  for (const Diagnostic& problem : problems.all()) {
    if (problem.severity == Severity::kError) Forward(problem);
  }
}

void FindingList::Add(Diagnostic diagnostic, Subject subject, Symptom symptom) {
  std::string key =
      absl::StrCat(diagnostic.location.ToString(), NameOf(diagnostic.severity), diagnostic.message);
  last_is_new_ = seen_.insert(std::move(key)).second;
  if (!last_is_new_) return;
  diagnostic.KeepFile();
  all_.push_back({std::move(diagnostic), check_, std::move(subject), std::move(symptom)});
}

}  // namespace muster::checks
