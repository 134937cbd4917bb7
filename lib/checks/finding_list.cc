#include "lib/checks/finding_list.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/spelling_fix.h"
#include "lib/base/text_edit.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/expr/describe.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/filter/keys.h"
#include "lib/filter/rules.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/required/reported_checks.h"
#include "lib/workflow/library.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"
#include "lib/yaml/editable.h"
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

std::string VaryingValues(const plan::Level& level, std::string_view text, const char* separator) {
  if (!level.row.is_object() || level.visit == nullptr || level.visit->matrix == nullptr) return "";
  std::string values;
  for (const expr::Object::Member& it : level.row.object().members) {
    const auto differs = [&](const plan::MatrixRow& row) {
      return row.values.Find(it.name) == nullptr ||
             !expr::Alike(*row.values.Find(it.name), it.value);
    };
    if (it.value.is_scalar() && Contains(level.axes, it.name) &&
        !absl::StrContains(text, "matrix." + it.name) &&
        std::ranges::any_of(level.visit->matrix->rows, differs))
      absl::StrAppend(&values, separator, "${{ matrix.", it.name, " }}");
  }
  return values;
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

bool FindingList::Repeats(const std::string& key) {
  const bool is_known = positions_.contains(key);
  if (is_known) current_ = positions_[key];
  next_key_ = is_known ? "" : key;
  return is_known;
}

yaml::Editable FindingList::At(const Location& span) {
  for (const workflow::Library::File& it : library_->files()) {
    if (it.source.get() == span.file && it.document != nullptr) return {*it.document, span};
  }
  if (!workflow::IsWorkflowFile(span.path())) return {};
  std::shared_ptr<const yaml::Document>& document = documents_[span.file];
  if (Diagnostics ignored; !document) document = yaml::Document::Parse(*span.file, ignored);
  return document ? yaml::Editable(*document, span) : yaml::Editable();
}

void FindingList::Offer(std::string title, const TextEdits& edits, int effects, bool safe) {
  if (edits.empty()) return;
  std::shared_ptr<Fix>& fix = fixes_[current_];
  if (!fix) all_[current_].fix = fix = std::make_shared<Fix>(std::move(title), TextEdits(), true);
  Append(fix->edits, edits);
  fix->effects |= effects;
  fix->safe &= safe;
}

void FindingList::OfferWord(const Location& in, std::string_view word, const std::string& meant,
                            int effects, bool safe) {
  if (meant.empty()) return;
  const bool is_yaml = workflow::IsWorkflowFile(in.path());
  Offer("Write " + Quote(meant),
        is_yaml ? At(in).ReplaceWord(word, meant) : ReplaceWord(in, word, meant), effects, safe);
}

void FindingList::OfferNeeds(const workflow::JobSpec& job, const std::vector<std::string>& ids) {
  Offer(absl::StrCat("Make ", Quote(job.name), " need ", Enumerate(Mapped(ids, Quote))),
        At(job.location).Merge(yaml::Entry("needs", yaml::List(ids)), {"name"}), Fix::kNeeds);
}

void FindingList::OfferCondition(const workflow::JobSpec& job, const std::string& test) {
  const expr::Node* own = job.condition ? job.condition->expression.get() : nullptr;
  const expr::Value alone = expr::Value::Of(test[0] == '!' ? "${{ " + test + " }}" : test);
  TextEdits edits = At(job.location).Merge(yaml::Entry("if", alone), {"name", "needs"});
  if (own != nullptr && own->kind == expr::Node::Kind::kOr) {
    edits = At(own->location).Replace(absl::StrCat(test, " && (", own->ToString(), ")"));
  } else if (own != nullptr) {
    edits =
        At({own->location.file, own->location.begin, own->location.begin}).Replace(test + " && ");
  }
  Offer(absl::StrCat("Add `", test, "` to the job's `if`"), edits, Fix::kWhenJobsRun);
}

void FindingList::OfferShell(const workflow::Step& step, const std::string& shell) {
  const expr::Value entry = yaml::Entry("shell", expr::Value::Of(shell));
  Offer("Run the step in " + shell, At(step.location).Merge(entry, {"name", "id", "if"}),
        Fix::kNothing);
}

void FindingList::OfferGroup(const plan::Concurrency& concurrency, const std::string& part) {
  const yaml::Editable group = At(concurrency.group.origin());
  if (HasWord("group concurrency", group.key()))
    Offer(absl::StrCat("Add `", part, "` to the group"), group.Extend(part), Fix::kSettings, true);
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
  const std::string key =
      absl::StrCat(diagnostic.location.ToString(), NameOf(diagnostic.severity), diagnostic.message);
  current_ = positions_.try_emplace(key, all_.size()).first->second;
  positions_[std::exchange(next_key_, "")] = current_;
  if (current_ < all_.size()) return;
  diagnostic.KeepFile();
  all_.push_back({std::move(diagnostic), check_, std::move(subject), std::move(symptom)});
}

}  // namespace muster::checks
