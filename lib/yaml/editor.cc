#include "lib/yaml/editor.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/yaml/document.h"
#include "lib/yaml/scalar.h"
#include "re2/re2.h"

namespace muster::yaml {
namespace {

using expr::Value;

constexpr size_t kNone = std::string_view::npos;

// Where an item or an entry is written. For an alias, that is not where its node is.
struct Child {
  Location whole;
  Location value;
};

std::vector<Child> ChildrenOf(const Node& container) {
  const SourceFile& file = *container.location.file;
  size_t cursor = container.location.begin;
  const auto written = [&](const Node* node) {
    Location span = node->location;
    if (span.begin < cursor || !container.location.Contains(span)) {
      const size_t star = std::min(file.text().find('*', cursor), file.text().size());
      span = Location::Between(
          file, star, std::min(file.text().find_first_of(" \t\n,]}", star), file.text().size()));
    }
    cursor = span.end;
    return span;
  };
  std::vector<Child> children;
  for (const Node* item : container.items) {
    const Location span = written(item);
    children.push_back({span, span});
  }
  for (const Node::Entry& entry : container.entries) {
    const Location key = written(entry.key);
    const Location value = written(entry.value);
    children.push_back({key.Through(value), value});
  }
  return children;
}

size_t PositionIn(const Node& parent, const Node& node) {
  if (parent.is_sequence()) return std::ranges::find(parent.items, &node) - parent.items.begin();
  return std::ranges::find_if(
             parent.entries,
             [&](const Node::Entry& it) { return it.key == &node || it.value == &node; }) -
         parent.entries.begin();
}

bool HasBrackets(const Node& node) {
  if (node.is_scalar() || node.location.text().substr(0, 1).find_first_of("[{&!") != 0)
    return false;
  const std::vector<Child> children = ChildrenOf(node);
  return children.empty() || children.back().whole.end < node.location.end;
}

Location At(const Location& in, size_t offset) {
  return Location::Between(*in.file, offset, offset);
}
size_t LineStart(const Location& span) { return span.file->StartOfLine(span.line()); }
size_t LineEnd(const Location& span) {
  return std::min(span.file->text().find('\n', span.end), span.file->text().size());
}
size_t ColumnOf(const Location& span) { return span.begin - LineStart(span); }
bool StartsItsLine(const Location& span) {
  return span.LineText().find_first_not_of(" \t") == ColumnOf(span);
}

// Returns an item's span from its dash on.
Location WithDash(Location item) {
  item.begin = static_cast<uint32_t>(item.file->text().rfind('-', item.begin - 1));
  return item;
}

// Returns the span with the comma that follows it, if one does.
Location WithComma(Location span) {
  if (span.file->text()[span.end] == ',') ++span.end;
  return span;
}

bool EndsItsLine(const Location& span) {
  const std::string_view rest = absl::StripLeadingAsciiWhitespace(
      Location::Between(*span.file, span.end, LineEnd(span)).text());
  return rest.empty() || rest[0] == '#';
}

// Returns a value's span without its anchor and its tag.
Location WithoutProperties(const Location& span) {
  std::string_view text = span.text();
  while (text.starts_with('&') || text.starts_with('!'))
    text = absl::StripLeadingAsciiWhitespace(
        text.substr(std::min(text.find_first_of(" \n"), text.size())));
  return Location::Between(*span.file, span.end - text.size(), span.end);
}

// `quote` is the kind of quote that the neighbours have, or any other character.
std::string ScalarText(const Value& value, bool in_brackets, char quote) {
  if (!value.is_string()) return value.is_null() ? "null" : expr::ToText(value);
  static constexpr LazyRE2 kPlain = {R"([\w./$(][^\x00-\x1f]*)"};
  static constexpr LazyRE2 kEndsPlain = {R"(: |:$| #| $)"};
  const std::string& text = value.string();
  const bool may_be_plain = RE2::FullMatch(text, *kPlain) &&
                            !RE2::PartialMatch(text, *kEndsPlain) &&
                            (!in_brackets || text.find_first_of(",[]{}") == kNone) &&
                            ResolveScalar(text, /*plain=*/true, "").value_or(Value()).is_string();
  if (may_be_plain && quote != '\'' && quote != '"') return text;
  const bool needs_escapes = std::ranges::any_of(text, absl::ascii_iscntrl);
  if (needs_escapes ||
      ((quote == '"' || absl::StrContains(text, '\'')) && !absl::StrContains(text, '"')))
    return needs_escapes || absl::StrContains(text, '\\') ? JsonString(text)
                                                          : absl::StrCat("\"", text, "\"");
  return absl::StrCat("'", expr::Doubled(text, '\''), "'");
}

std::string OneLine(const Value& value, bool in_brackets, char quote = 0) {
  if (value.is_array()) {
    const auto item = [](const Value& it) { return OneLine(it, /*in_brackets=*/true); };
    return absl::StrCat("[", JoinMapped(value.array().items, ", ", item), "]");
  }
  if (!value.is_object()) return ScalarText(value, in_brackets, quote);
  const auto entry = [](const expr::Object::Member& it) {
    return absl::StrCat(ScalarText(Value::String(it.name), true, 0), ": ", OneLine(it.value, true));
  };
  return absl::StrCat("{", JoinMapped(value.object().members, ", ", entry), "}");
}

std::string CommentLine(std::string_view comment, std::string_view indent) {
  return comment.empty() ? "" : absl::StrCat("\n", indent, "# ", comment);
}

// Returns by how much the first such block below `node` is indented from its key.
std::optional<size_t> IndentOf(const Node& node, Node::Kind kind) {
  for (const auto& [name, key, value] : node.entries) {
    if (value->is_scalar() || !node.location.Contains(value->location) || HasBrackets(*value))
      continue;
    const Location first = ChildrenOf(*value)[0].whole;
    const size_t column = ColumnOf(value->is_sequence() ? WithDash(first) : first);
    if (value->kind == kind && column >= ColumnOf(key->location))
      return column - ColumnOf(key->location);
    if (const std::optional<size_t> below = IndentOf(*value, kind)) return below;
  }
  return std::nullopt;
}

}  // namespace

Value ValueOf(const Node& node) {
  if (node.is_scalar()) return node.value;
  if (node.is_sequence())
    return Value::Of(expr::Array{Mapped(node.items, [](const Node* it) { return ValueOf(*it); })});
  return Value::Of(expr::Object{Mapped(node.entries, [](const Node::Entry& it) {
    return expr::Object::Member{it.name, ValueOf(*it.value)};
  })});
}

std::string ContinuedIndent(const Location& span) {
  return absl::StrCat(span.LineText().substr(0, span.LineText().find_first_not_of(' ')), "  ");
}

std::vector<const Node*> Editor::PathTo(const Location& span, const Node* wanted) const {
  std::vector<const Node*> path;
  for (const Node* node = &root(); node != nullptr && node->location.Contains(span);) {
    path.push_back(node);
    if (node == wanted) break;
    const Node* next = nullptr;
    const auto offer = [&](const Node* it) {
      if (it == wanted || (next == nullptr && it->location.Contains(span))) next = it;
    };
    for (const Node* item : node->items) offer(item);
    for (const Node::Entry& entry : node->entries) {
      offer(entry.key);
      offer(entry.value);
    }
    node = next;
  }
  return path;
}

const Node* Editor::NodeAt(const Location& span) const {
  const std::vector<const Node*> path = PathTo(span, nullptr);
  return path.empty() ? nullptr : path.back();
}

const Node* Editor::ParentOf(const Node& node) const {
  const std::vector<const Node*> path = PathTo(node.location, &node);
  return path.size() < 2 || path.back() != &node ? nullptr : path[path.size() - 2];
}

const Node::Entry* Editor::EntryOf(const Node& node) const {
  const Node* parent = ParentOf(node);
  return parent == nullptr || !parent->is_mapping() ? nullptr
                                                    : &parent->entries[PositionIn(*parent, node)];
}

Location Editor::SpanOf(const Node& node) const {
  const Node* parent = ParentOf(node);
  return parent == nullptr ? node.location : ChildrenOf(*parent)[PositionIn(*parent, node)].whole;
}

bool Editor::IsInBrackets(const Node& node) const {
  return std::ranges::any_of(PathTo(node.location, &node),
                             [](const Node* it) { return HasBrackets(*it); });
}

TextEdit Editor::Replace(const Node& node, const Value& value) const {
  Location span = WithoutProperties(node.location);
  const Node::Entry* entry = EntryOf(node);
  // A block starts on the line after its key, and an empty value right after the colon.
  const bool follows_key = entry != nullptr && entry->value == &node && span == node.location &&
                           (span.begin == span.end || span.line() > entry->key->location.line());
  const Node* parent = ParentOf(node);
  const bool in_brackets = parent != nullptr && IsInBrackets(*parent);
  const auto line = [&](const Value& it) {
    return OneLine(it, in_brackets, span.text().empty() ? '\0' : span.text()[0]);
  };
  if (parent != nullptr && parent->is_sequence() && value.is_array()) {
    const std::string margin(in_brackets ? 0 : ColumnOf(WithDash(node.location)), ' ');
    return {span, JoinMapped(value.array().items, in_brackets ? ", " : "\n" + margin + "- ", line)};
  }
  const std::string text = line(value);
  if (!follows_key) return {span, text};
  span.begin = entry->key->location.end;
  return {span, ": " + text};
}

TextEdit Editor::ReplacePart(const Location& part, std::string_view text) const {
  const Node* scalar = NodeAt(part);
  const std::string_view written =
      scalar == nullptr ? "" : WithoutProperties(scalar->location).text();
  if (written.starts_with('\'')) return {part, expr::Doubled(std::string(text), '\'')};
  if (written.starts_with('"'))
    return {part, absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}})};
  if (written.empty() || written[0] == '|' || written[0] == '>') return {part, std::string(text)};
  static constexpr LazyRE2 kFold = {R"(\s*\n\s*)"};
  std::string whole(written);
  whole.replace(whole.size() - (scalar->location.end - part.begin), part.end - part.begin, text);
  RE2::GlobalReplace(&whole, *kFold, " ");
  const TextEdit plain = Replace(*scalar, Value::Of(whole));
  return plain.text.ends_with(whole) ? TextEdit{part, std::string(text)} : plain;
}

TextEdits Editor::Grow(const Node& node, const Value& more) const {
  const Location& at = node.location;
  if (absl::StrContains(at.text(), " #")) return {};  // The comment would be lost.
  expr::Array words{Mapped(node.items, &Node::value)};
  if (node.is_scalar() && !node.is_null()) words.items.push_back(node.value);
  if (more.is_array()) muster::Append(words.items, more.array().items);
  if (more.is_array()) return {Replace(node, Value::Of(words))};
  expr::Object all;
  for (const Value& word : words.items) all.Set(expr::ToText(word), {});
  for (const auto& [name, member] : more.object().members) all.Set(name, member);
  const Node::Entry* entry = EntryOf(node);
  if (entry == nullptr || IsInBrackets(*ParentOf(node))) return {Replace(node, Value::Of(all))};
  const std::string lines = Lines("", Value::Of(all), ColumnOf(entry->key->location), "");
  return {{Location::Between(*at.file, entry->key->location.end, at.end), ":"},
          {At(at, LineEnd(at)), lines.substr(lines.find('\n', 1))}};
}

// Returns the lines of a new item or entry, each after a line break. `start` is "-" or "key:".
std::string Editor::Lines(std::string_view start, const Value& value, size_t indent,
                          std::string_view comment) const {
  const std::string margin(indent, ' ');
  const bool has_rows =
      value.is_array() && !std::ranges::all_of(value.array().items, &Value::is_scalar);
  std::string lines =
      absl::StrCat(has_rows ? "" : CommentLine(comment, margin), "\n", margin, start);
  const size_t step = IndentOf(root(), Node::Kind::kMapping).value_or(2);
  if (has_rows) {
    for (const Value& item : value.array().items)
      lines += Lines("-", item, indent + IndentOf(root(), Node::Kind::kSequence).value_or(step),
                     std::exchange(comment, ""));
  } else if (value.is_object() && !value.object().members.empty()) {
    const size_t inner = indent + (start == "-" ? 2 : step);
    std::string members;
    for (const auto& [name, member] : value.object().members)
      members += Lines(OneLine(Value::String(name), false) + ":", member, inner, "");
    lines += start == "-" ? members.substr(inner) : members;
  } else if (!value.is_null()) {
    absl::StrAppend(&lines, " ", OneLine(value, /*in_brackets=*/false));
  }
  return lines;
}

TextEdits Editor::AddInBrackets(const Node& container, const std::string& text,
                                std::string_view comment) {
  const std::vector<Child> children = ChildrenOf(container);
  const Location last =
      children.empty() ? At(container.location, container.location.end - 1) : children.back().whole;
  std::string before = children.empty() ? "" : ",";
  if (!children.empty() && StartsItsLine(last)) {
    const std::string margin(ColumnOf(last), ' ');
    absl::StrAppend(&before, CommentLine(comment, margin), "\n", margin);
  } else if (!comment.empty()) {
    absl::StrAppend(&before, CommentLine(comment, ContinuedIndent(last)), "\n",
                    ContinuedIndent(last));
  } else if (!children.empty()) {
    before += last.text().ends_with(':') ? "" : " ";
  }
  // An empty value needs a space before the comma.
  if (last.text().ends_with(':')) before = absl::StrCat(" ", before, before == "," ? " " : "");
  if (HasBrackets(container)) return {{At(last, last.end), before + text}};
  // A list in brackets can hold one `key: value` without braces.
  return {{At(last, last.begin), "{"}, {At(last, last.end), before + text + "}"}};
}

TextEdits Editor::Append(const Node& list, const Value& item, std::string_view comment) const {
  if (list.is_scalar()) return Grow(list, Value::Of(expr::Array{{item}}));
  const std::vector<Child> children = ChildrenOf(list);
  const char style = children.empty() ? '\0' : WithoutProperties(children.back().value).text()[0];
  if (IsInBrackets(list))
    return AddInBrackets(list, OneLine(item, /*in_brackets=*/true, style), comment);
  const Location& last = children.back().whole;
  const std::string margin(ColumnOf(WithDash(last)), ' ');
  if (item.is_object() && style != '{')
    return {{At(last, LineEnd(last)), Lines("-", item, margin.size(), comment)}};
  return {{At(last, LineEnd(last)), absl::StrCat(CommentLine(comment, margin), "\n", margin, "- ",
                                                 OneLine(item, /*in_brackets=*/false, style))}};
}

TextEdits Editor::Set(const Node& mapping, std::string_view key, const Value& value,
                      const Placement& placement) const {
  const Node::Entry* entry = FindByName(mapping.entries, key);
  if (entry == nullptr) return AddEntry(mapping, key, value, placement);
  const Child child = ChildrenOf(mapping)[entry - mapping.entries.data()];
  TextEdits edits = {child.value == entry->value->location
                         ? Replace(*entry->value, value)
                         : TextEdit{child.value, OneLine(value, IsInBrackets(mapping))}};
  if (!placement.comment.empty() && StartsItsLine(child.whole)) {
    edits.push_back({At(child.whole, LineStart(child.whole) - 1),
                     CommentLine(placement.comment, std::string(ColumnOf(child.whole), ' '))});
  }
  return edits;
}

TextEdits Editor::AddEntry(const Node& mapping, std::string_view key, const Value& value,
                           const Placement& placement) const {
  const std::string start = absl::StrCat(key, ":");
  if (!mapping.is_mapping()) {
    const Node::Entry* owner = EntryOf(mapping);
    if (owner == nullptr || !mapping.location.text().empty() || IsInBrackets(mapping))
      return {Replace(mapping, Value::Of(expr::Object{{{std::string(key), value}}}))};
    const size_t indent =
        ColumnOf(owner->key->location) + IndentOf(root(), Node::Kind::kMapping).value_or(2);
    return {{At(mapping.location, LineEnd(mapping.location)),
             Lines(start, value, indent, placement.comment)}};
  }
  if (IsInBrackets(mapping))
    return AddInBrackets(mapping, absl::StrCat(start, " ", OneLine(value, /*in_brackets=*/true)),
                         placement.comment);
  const std::vector<Child> children = ChildrenOf(mapping);
  const Location& first = children[0].whole;
  const std::string lines = Lines(start, value, ColumnOf(first), placement.comment);
  const Node::Entry* before = FindLast(mapping.entries, [&](const Node::Entry& it) {
    return placement.after.empty() || Contains(placement.after, it.name);
  });
  if (before == nullptr && StartsItsLine(first))
    return {{At(first, LineStart(first)), lines.substr(1) + "\n"}};
  const Location& last = children[before == nullptr ? 0 : before - mapping.entries.data()].whole;
  return {{At(last, LineEnd(last)), lines}};
}

TextEdits Editor::Remove(const Node& node, const Location& comment) const {
  const Node* parent = ParentOf(node);
  if (parent == nullptr) return {};
  const std::vector<Child> children = ChildrenOf(*parent);
  const size_t position = PositionIn(*parent, node);
  const bool in_brackets = IsInBrackets(*parent);
  Location span = children[position].whole;
  // Brackets that open on an earlier line were there, empty, before the item.
  if (parent->is_sequence() && children.size() == 1 && EntryOf(*parent) != nullptr &&
      !(in_brackets && comment.known() && parent->location.Contains(comment)))
    return Remove(*parent, comment);
  if (parent->is_sequence() && !in_brackets) span = WithDash(span);
  const Location first = comment.known() && comment.begin < span.begin ? comment : span;
  if (StartsItsLine(first) &&
      (!in_brackets || (WithComma(span) != span && EndsItsLine(WithComma(span))))) {
    // A line goes with the line break before it, so the last line of a file stays as it ended.
    const size_t begin = LineStart(first);
    return {
        {Location::Between(*span.file, begin - (begin > 0 ? 1 : 0),
                           std::min(LineEnd(span) + (begin > 0 ? 0 : 1), span.file->text().size())),
         ""}};
  }
  if (position > 0) {
    span.begin = children[position - 1].whole.end;
  } else if (children.size() > 1) {
    span.end = children[1].whole.begin;
  } else if (comment.known()) {
    span.begin = WithoutProperties(parent->location).begin + 1;
  }
  return {{span, ""}};
}

TextEdits Editor::CommentOut(const Node& node, std::string_view comment,
                             const Value* replacement) const {
  const Node& parent = *ParentOf(node);
  const bool in_brackets = IsInBrackets(parent);

  Location span = SpanOf(node);
  if (parent.is_sequence()) span = in_brackets ? WithComma(span) : WithDash(span);
  const std::string start = parent.is_sequence() ? "-" : EntryOf(node)->name + ":";
  if (in_brackets && (replacement != nullptr || !StartsItsLine(span) || !EndsItsLine(span))) {
    std::string text =
        absl::StrCat(" # ", comment, kWas, absl::StrReplaceAll(span.text(), {{"\n", kLineBreak}}),
                     "\n", ContinuedIndent(parent.location));
    if (replacement != nullptr)
      absl::StrAppend(&text, start, " ", OneLine(*replacement, /*in_brackets=*/true));
    return {{span, text}};
  }
  const SourceFile& file = *span.file;
  const size_t column = ColumnOf(span);
  TextEdits edits = {
      {At(span, LineStart(span)), CommentLine(comment, std::string(column, ' ')).substr(1) + "\n"}};
  for (int line = span.line(); line <= span.end_line(); ++line) {
    if (const size_t indent = file.Line(line).find_first_not_of(' ');
        indent != kNone && indent >= column)
      edits.push_back({At(span, file.StartOfLine(line) + column), "# "});
  }
  if (replacement != nullptr)
    edits.push_back({At(span, LineEnd(span)), Lines(start, *replacement, column, "")});
  return edits;
}

}  // namespace muster::yaml
