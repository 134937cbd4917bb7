#include "lib/checks/reminders.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/civil_time.h"
#include "lib/base/containers.h"
#include "lib/base/date.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/base/unicode.h"
#include "lib/checks/expressions/analysis.h"
#include "lib/expr/describe.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"
#include "lib/yaml/editor.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

using yaml::Editor;
using yaml::Node;

// Starts the comments that Muster writes.
constexpr std::string_view kExcluded = "Excluded ";
constexpr LazyRE2 kKey = {R"(^([\w-]+|"[\w-]+"|'[\w-]+') *:)"};

class ReminderReader {
 public:
  ReminderReader(const workflow::Workflow& workflow, const Location& comment)
      : workflow_(workflow),
        file_(*workflow.source),
        editor_(*workflow.document),
        comment_(comment) {}

  std::optional<Reminder> Read() && {
    static constexpr LazyRE2 kDate = {
        R"((?i)^#\s*(.*\breview by:?\s+(\d{4}(?:[-/.]\d\d?){2}|(?:(?:[a-z]+|\d\d?)[-/., ]+){2}\d{4})(?:\b|T).*)$)"};
    const std::string_view text = comment_.text();
    const size_t was = text.rfind(absl::StrCat(".", Editor::kWas));
    std::string date;
    if (!RE2::PartialMatch(text.substr(0, was == std::string_view::npos ? was : was + 1), *kDate,
                           &found_.comment, &date))
      return std::nullopt;
    found_.review_by = ReadTypedDate(date);
    // As in "review by the team 2026".
    if (!found_.review_by.ok() && !absl::ascii_isdigit(date[0])) return std::nullopt;
    found_.location = comment_;
    if (const workflow::JobSpec* job = FindLast(workflow_.jobs, [&](const workflow::JobSpec& it) {
          return it.location.begin < comment_.begin;
        }))
      found_.job = job->name;
    const bool is_read = was != std::string_view::npos && IsOurs()
                             ? ReadOldText(text.substr(was + 1 + Editor::kWas.size()))
                             : ReadCommentedLines() || ReadLiveNode();
    // It must not take a later exclusion with it.
    for (const Location& other : workflow_.document->comments()) {
      if (other != comment_ && absl::StrContains(other.text(), kExcluded) &&
          std::ranges::any_of(found_.undo,
                              [&](const TextEdit& it) { return it.span.Contains(other); }))
        found_.undo.clear();
    }
    return is_read ? std::optional(std::move(found_)) : std::nullopt;
  }

 private:
  bool IsOurs() const { return found_.comment.starts_with(kExcluded); }
  bool IsAlone() const {
    return absl::StripLeadingAsciiWhitespace(comment_.LineText()).starts_with('#');
  }
  size_t EndOf(int line) const { return file_.StartOfLine(line) + file_.Line(line).size(); }
  Location Between(size_t begin, size_t end) const { return Location::Between(file_, begin, end); }

  // Returns the outermost item, or the key, that a line starts with. It is null for a comment.
  const Node* FirstOn(int line) const {
    const size_t column = file_.Line(line).find_first_not_of(" -");
    if (column == std::string_view::npos) return nullptr;
    const size_t start = file_.StartOfLine(line) + column;
    const Node* node = editor_.NodeAt(Between(start, start + 1));
    if (node == nullptr || node->location.begin != start) return nullptr;
    const Node* parent = editor_.ParentOf(*node);
    const Node* list =
        parent != nullptr && parent->location.begin == start ? editor_.ParentOf(*parent) : nullptr;
    return list != nullptr && list->is_sequence() ? parent : node;
  }

  std::string KeyOf(const Node* node) const {
    const Node::Entry* entry = node == nullptr ? nullptr : editor_.EntryOf(*node);
    return entry == nullptr ? "" : entry->name;
  }

  // Returns where the entry ends that replaces `old`, which is `end` itself if `old` is a row.
  std::optional<size_t> EndOfReplacement(std::string_view old, bool is_row, int line, size_t end) {
    std::string key;
    found_.what =
        absl::StripSuffix(absl::StripPrefix(absl::StripPrefix(old, "include:, "), "-, "), ",");
    if (is_row || !RE2::PartialMatch(old, *kKey, &key) || key == "include") return end;
    std::erase_if(key, [](char c) { return c == '"' || c == '\''; });
    SetKind(key);
    const Node* live = FirstOn(line);
    if (KeyOf(live) != key) return std::nullopt;
    found_.location = editor_.SpanOf(*live);
    return found_.location.end;
  }

  void SetKind(std::string_view key) {
    if (key == "if") found_.kind = Reminder::Kind::kDisabledJob;
    found_.what = found_.job;
  }

  // Inside brackets, the old text is in the comment itself.
  bool ReadOldText(std::string_view old) {
    const yaml::Node* container = editor_.NodeAt(comment_);
    if (container == nullptr) return false;
    const size_t indent = std::min(yaml::ContinuedIndent(container->location).size(),
                                   file_.Line(comment_.line() + 1).find_first_not_of(' '));
    const size_t rest = std::min(comment_.end + 1 + indent, file_.text().size());

    if (const std::optional<size_t> end =
            EndOfReplacement(old, container->is_sequence(), comment_.line() + 1, rest))
      found_.undo = {{Between(comment_.begin - 1, *end),
                      absl::StrReplaceAll(old, {{Editor::kLineBreak, "\n"}})}};
    return true;
  }

  // Reads a row or an entry that is commented out right below the comment.
  bool ReadCommentedLines() {
    const size_t column = comment_.begin - file_.StartOfLine(comment_.line());
    const std::string mark = std::string(column, ' ') + "# ";
    const int first = comment_.line() + 1;
    std::string_view start = file_.Line(first);
    if (!IsAlone() || !absl::ConsumePrefix(&start, mark)) return false;
    const bool is_row = start == "-" || start.starts_with("- ") || start.starts_with('{');
    const Node* include = is_row ? IncludeAbove() : nullptr;
    if (!(is_row ? IsOurs() || include != nullptr : IsOurs() && RE2::PartialMatch(start, *kKey)))
      return false;
    std::string old;
    TextEdits edits = {{Between(file_.StartOfLine(comment_.line()), file_.StartOfLine(first)), ""}};
    if (include != nullptr && include->location.text() == "[]")
      edits.push_back({Between(include->location.begin - 1, include->location.end), ""});
    int last = first;
    for (int line = first; file_.StartOfLine(line) < file_.text().size(); ++line) {
      std::string_view text = file_.Line(line);
      if (absl::StripAsciiWhitespace(text).empty()) continue;
      if (!absl::ConsumePrefix(&text, mark) ||
          (line > first && !absl::StrContains(is_row ? " }" : " ]}-", text.substr(0, 1))))
        break;
      edits.push_back(
          {Between(file_.StartOfLine(line) + column, file_.StartOfLine(line) + mark.size()), ""});
      absl::StrAppend(
          &old, old.empty() ? "" : ", ",
          absl::StripPrefix(absl::StripAsciiWhitespace(text.substr(0, text.find(" #"))), "- "));
      last = line;
    }
    const size_t line_end = EndOf(last);
    if (const std::optional<size_t> end =
            EndOfReplacement(old, is_row, last + 1, EndOfExclusion(last))) {
      if (*end > line_end) edits.push_back({Between(line_end, *end), ""});
      found_.undo = std::move(edits);
    }
    return true;
  }

  // The line that marks the end follows the last commented line, or the row that replaces it.
  size_t EndOfExclusion(int last) const {
    for (const int line : {last + 1, last + 2}) {
      if (absl::StripAsciiWhitespace(file_.Line(line)) == kEndOfExclusion) return EndOf(line);
    }
    return EndOf(last);
  }

  // Returns the value of `include`, if that is the nearest line above that is no part of a row.
  const Node* IncludeAbove() const {
    const size_t column = comment_.begin - file_.StartOfLine(comment_.line());
    for (int line = comment_.line() - 1; line > 0; --line) {
      const std::string_view text = file_.Line(line);
      const size_t indent = text.find_first_not_of(' ');
      if (indent <= column && text[indent] != '-' && text[indent] != '#')
        return KeyOf(FirstOn(line)) == "include" ? editor_.EntryOf(*FirstOn(line))->value : nullptr;
    }
    return nullptr;
  }

  // Reads the entry of `exclude`, or the `if`, that the comment is beside or above.
  bool ReadLiveNode() {
    int line = comment_.line();
    while (absl::StripLeadingAsciiWhitespace(file_.Line(line)).starts_with('#')) ++line;
    const Node* node = FirstOn(line);
    if (node == nullptr) return false;
    const Node* value = editor_.EntryOf(*node) != nullptr ? editor_.EntryOf(*node)->value : node;
    if (KeyOf(node) == "exclude" && value->items.size() == 1) value = node = value->items[0];
    // A comment may stand beside any key of a row.
    const Node* parent = editor_.ParentOf(*node);
    if (!IsAlone() && parent != nullptr && parent->is_mapping() &&
        KeyOf(editor_.ParentOf(*parent)) == "exclude") {
      value = node = parent;
      parent = editor_.ParentOf(*node);
    }
    const workflow::JobSpec* job = FindByName(workflow_.jobs, found_.job);
    const bool disables = job != nullptr && IsDisabled(job->condition) &&
                          value->location.Contains(job->condition->location);
    if (parent != nullptr && parent->is_sequence() && KeyOf(parent) == "exclude") {
      found_.what = expr::Describe(yaml::ValueOf(*node));
    } else if (IsOurs() || (KeyOf(node) == "if" && disables)) {
      SetKind(KeyOf(node));
    } else {
      return false;
    }
    found_.location = editor_.SpanOf(*node);
    found_.undo = IsAlone() ? Removal(*node, *value, parent) : editor_.Remove(*node);
    return true;
  }

  // `with` and `inputs` go with their last entry, and not before.
  TextEdits Removal(const Node& node, const Node& value, const Node* parent) const {
    const auto holds_inputs = [&](const Node* it) {
      return (KeyOf(it) == "with" || KeyOf(it) == "inputs") &&
             !it->location.text().starts_with('{');
    };
    if (holds_inputs(parent) && parent->entries.size() == 1)
      return editor_.Remove(*parent, comment_);
    if (!holds_inputs(&value) || value.entries.size() < 2) return editor_.Remove(node, comment_);
    TextEdits edits = editor_.Remove(*value.entries[0].key);
    edits.push_back({Between(EndOf(comment_.line() - 1), comment_.end), ""});
    return value.entries[0].key->location.line() == node.location.line() + 1 ? edits : TextEdits();
  }

  const workflow::Workflow& workflow_;
  const SourceFile& file_;
  const Editor editor_;
  const Location comment_;
  Reminder found_;
};

}  // namespace

std::vector<Reminder> FindReminders(std::span<const workflow::Workflow* const> workflows) {
  std::vector<Reminder> reminders;
  for (const workflow::Workflow* workflow : workflows) {
    for (const Location& comment : workflow->document->comments()) {
      if (!absl::StrContainsIgnoreCase(comment.text(), "review by")) continue;
      std::optional<Reminder> found = ReminderReader(*workflow, comment).Read();
      if (!found) continue;
      absl::RemoveExtraAsciiWhitespace(&found->what);
      Reminder* same = FindLast(reminders, [&](const Reminder& it) {
        return it.comment == found->comment && it.comment.starts_with(kExcluded);
      });
      if (same == nullptr) {
        reminders.push_back(*std::move(found));
      } else if (same->undo.empty() || found->undo.empty()) {
        same->undo.clear();
      } else {
        for (const TextEdit& edit : found->undo) AppendUnique(same->undo, edit);
      }
    }
  }
  return reminders;
}

std::string CommentText(std::string_view text) {
  // YAML 1.1 also ends a line at these.
  std::string line = absl::StrReplaceAll(
      text, {{"\u0085", " "}, {"\u2028", " "}, {"\u2029", " "}, {Editor::kWas, " was: "}});
  absl::RemoveExtraAsciiWhitespace(&line);
  std::ranges::replace_if(line, absl::ascii_iscntrl, ' ');
  return line.substr(0, ValidUtf8Length(line));
}

std::string ReminderComment(std::string_view job_name, std::string_view reason,
                            std::string_view issue, absl::CivilDay review_by) {
  const std::string why = CommentText(reason);
  return CommentText(absl::StrCat(kExcluded, job_name, why.empty() ? "" : ": ", why,
                                  why.ends_with('.') ? "" : ".", " See ", issue, "; review by ",
                                  absl::FormatCivilTime(review_by), "."));
}

}  // namespace muster::checks
