#include "lib/yaml/document.h"

#include <yaml.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/value.h"
#include "lib/yaml/respell.h"
#include "lib/yaml/scalar.h"

namespace muster::yaml {
namespace {

constexpr size_t kBytesPerNode = 32;

std::string_view Text(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

// `text` is the file after the edits.
Diagnostic DescribeProblem(const yaml_parser_t& parser, std::string_view text,
                           const SourceFile& file, std::span<const Edit> edits) {
  const auto place = [&](size_t characters) {
    return Location::AtOffset(file, Cursor(file, edits).MoveTo(characters));
  };
  const Location at = place(parser.error == YAML_READER_ERROR
                                ? CountCodePoints(text.substr(0, parser.problem_offset))
                                : parser.problem_mark.index);
  std::string message =
      absl::StrCat("invalid YAML: ", parser.problem != nullptr ? parser.problem : "out of memory");
  if (const int line = place(parser.context_mark.index).line();
      parser.context != nullptr && line != at.line())
    absl::StrAppend(&message, " ", parser.context, " that starts on line ", line);
  // These causes cannot be seen in an editor.
  const std::string_view indent = at.LineText().substr(0, at.LineText().find_first_not_of(" \t"));
  if (absl::StrContains(indent, '\t')) message += "; indent with spaces, not tabs";
  for (int line = at.line(); line >= at.line() - 1; --line) {
    if (absl::StrContains(file.Line(line), "\u00A0"))
      absl::StrAppend(&message, "; line ", line, " has a no-break space, which YAML reads as text");
  }
  return {.location = at, .message = message};
}

}  // namespace

// Builds nodes from libyaml's events.
class Document::Builder {
 public:
  Builder(const SourceFile& file, std::span<const Edit> edits, Document& document)
      : file_(file),
        edits_(edits),
        cursor_(file, edits),
        nodes_(document.nodes_),
        comments_(document.comments_) {}

  // Returns false if an error stopped the parse.
  bool Build(Diagnostics& mistakes) && {
    nodes_.clear();
    comments_.clear();
    const std::string text = Edited(file_.text(), edits_);
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    const absl::Cleanup release = [&] { yaml_parser_delete(&parser); };
    yaml_parser_set_input_string(&parser, reinterpret_cast<const yaml_char_t*>(text.data()),
                                 text.size());
    yaml_parser_set_encoding(&parser, YAML_UTF8_ENCODING);
    for (bool ended = false; !ended && !stopped_;) {
      yaml_event_t event;
      if (yaml_parser_parse(&parser, &event) == 0) {
        const Diagnostic problem = DescribeProblem(parser, text, file_, edits_);
        Fail(problem.location, problem.message);
        break;
      }
      Take(event);
      ended = event.type == YAML_STREAM_END_EVENT;
      yaml_event_delete(&event);
    }
    AddCommentsBefore(file_.text().size());
    mistakes = std::move(mistakes_);
    return !stopped_;
  }

 private:
  void Take(const yaml_event_t& event) {
    switch (event.type) {
      case YAML_DOCUMENT_START_EVENT:
        if (!nodes_.empty()) Fail(SpanOf(event), "a workflow file holds only one YAML document");
        break;
      case YAML_SCALAR_EVENT:
        TakeScalar(event);
        break;
      case YAML_ALIAS_EVENT:
        TakeAlias(event);
        break;
      case YAML_SEQUENCE_START_EVENT:
        Open(Node::Kind::kSequence, event, event.data.sequence_start.anchor);
        break;
      case YAML_MAPPING_START_EVENT:
        Open(Node::Kind::kMapping, event, event.data.mapping_start.anchor);
        break;
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        Close(event);
        break;
      default:
        break;
    }
  }

  struct Built {
    const Node* node = nullptr;
    size_t weight = 1;
    int height = 0;
  };

  struct Container {
    Node* node = nullptr;
    std::string anchor;
    Built built;
    absl::flat_hash_set<std::string> later_keys;
    bool drops_entry = false;  // The latest key is a duplicate.
  };

  void Fail(Location at, std::string message) {
    if (!stopped_) mistakes_.Error(at, std::move(message));
    stopped_ = true;
  }

  // Events must come in order. A block scalar's end mark is past the line breaks after it.
  Location SpanOf(const yaml_event_t& event) {
    const size_t begin = cursor_.MoveTo(event.start_mark.index);
    const std::string_view written =
        Location::Between(file_, begin, cursor_.MoveTo(event.end_mark.index)).text();
    return Location::Of(file_, absl::StripTrailingAsciiWhitespace(written));
  }

  // libyaml drops comments, so they are looked for between the scalars.
  void AddCommentsBefore(size_t end) {
    const std::string_view text = std::string_view(file_.text()).substr(0, end);
    for (size_t at = text.find('#', scanned_); at != std::string_view::npos;
         at = text.find('#', at + 1)) {
      // A '#' within a word, as in an anchor's name, starts no comment.
      if (at > 0 && !absl::StrContains(" \t\n[]{},'\"", text[at - 1])) continue;
      comments_.push_back(Location::Between(file_, at, file_.text().size()).FirstLine());
      at = comments_.back().end;
    }
  }

  void TakeScalar(const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    Node& node = nodes_.emplace_back(Node{.location = SpanOf(event)});
    AddCommentsBefore(ScalarLocator("", node.location).offset());
    scanned_ = last_end_ = node.location.end;
    const std::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    // libyaml takes the end of the name in `&a:b c` for the start of the text.
    if (scalar.anchor != nullptr && (text.starts_with(':') || text.starts_with('?')) &&
        absl::StrContains(node.location.text(),
                          absl::StrCat("&", Text(scalar.anchor), text.substr(0, 1))))
      Fail(node.location, "an anchor needs a space after it");
    absl::StatusOr<expr::Value> value =
        ResolveScalar(text, scalar.style == YAML_PLAIN_SCALAR_STYLE, Text(scalar.tag));
    if (!value.ok() && !stopped_)
      mistakes_.Error(node.location, std::string(value.status().message()));
    node.value = std::move(value).value_or(expr::Value()).At(node.location);
    const Built built{&node, 1 + scalar.length / kBytesPerNode};
    if (scalar.anchor != nullptr) anchors_[Text(scalar.anchor)] = built;
    Spend(built, node.location);
    Attach(built);
  }

  void TakeAlias(const yaml_event_t& event) {
    const Location at = SpanOf(event);
    last_end_ = at.end;
    const auto found = anchors_.find(Text(event.data.alias.anchor));
    if (found == anchors_.end()) {
      Fail(at, absl::StrCat("unknown anchor ", Quote(absl::StripPrefix(at.text(), "*")),
                            "; text that starts with '*' needs quotes"));
      return;
    }
    Spend(found->second, at);
    Attach(found->second);
  }

  void Open(Node::Kind kind, const yaml_event_t& event, const yaml_char_t* anchor) {
    Node& node = nodes_.emplace_back(
        Node{.kind = kind,
             .location = Location::AtOffset(file_, cursor_.MoveTo(event.start_mark.index))});
    if (node.is_mapping()) node.entries.reserve(4);
    open_.push_back({&node, std::string(Text(anchor)), {&node}});
    Spend(open_.back().built, node.location);
  }

  void Close(const yaml_event_t& event) {
    // A container without a closing bracket ends with its last item.
    if (event.end_mark.index > event.start_mark.index) last_end_ = SpanOf(event).end;
    const Container closed = std::move(open_.back());
    closed.node->location.end = last_end_;
    open_.pop_back();
    if (!closed.anchor.empty()) anchors_[closed.anchor] = closed.built;
    Attach(closed.built);
  }

  void Spend(const Built& built, const Location& at) {
    weight_ += built.weight;
    if (weight_ > kMaxNodes)
      Fail(at, absl::StrCat("this file has more than ", kMaxNodes,
                            " nodes once its aliases are expanded"));
    if (std::ssize(open_) + built.height > kMaxDepth)
      Fail(at, absl::StrCat("this is nested more than ", kMaxDepth, " deep"));
  }

  // Whether the latest key of a mapping is a duplicate. Only a long mapping is worth a set.
  static bool RepeatsKey(Container& mapping) {
    constexpr size_t kShort = 16;
    const std::vector<Node::Entry>& entries = mapping.node->entries;
    const std::string& key = entries.back().name;
    const auto first = std::span(entries).first(std::min(entries.size() - 1, kShort));
    return FindFolded(first, key) != nullptr ||
           (entries.size() > kShort && !mapping.later_keys.insert(FoldCase(key)).second);
  }

  void Attach(const Built& child) {
    if (open_.empty()) return;
    Container& parent = open_.back();
    parent.built.weight += child.weight;
    parent.built.height = std::max(parent.built.height, child.height + 1);
    std::vector<Node::Entry>& entries = parent.node->entries;
    if (parent.node->is_sequence()) {
      parent.node->items.push_back(child.node);
    } else if (!entries.empty() && entries.back().value == nullptr) {
      entries.back().value = child.node;
      if (std::exchange(parent.drops_entry, false)) entries.pop_back();
    } else {
      entries.push_back({expr::ToText(child.node->value), child.node});
      if (!child.node->is_scalar()) {
        Fail(child.node->location,
             "a key must be a scalar; inside { } or [ ], put quotes around ${{ }}");
      } else if (RepeatsKey(parent) && !absl::StrContains(entries.back().name, "${{")) {
        mistakes_.Error(child.node->location,
                        absl::StrCat(Quote(entries.back().name), " is already defined"));
        parent.drops_entry = true;
      }
    }
  }

  const SourceFile& file_;
  std::span<const Edit> edits_;
  Cursor cursor_;
  std::deque<Node>& nodes_;
  std::vector<Location>& comments_;
  uint32_t scanned_ = 0;   // The comments before this offset are known.
  uint32_t last_end_ = 0;  // The end of the latest scalar, alias or closing bracket.
  std::vector<Container> open_;
  absl::flat_hash_map<std::string, Built> anchors_;
  size_t weight_ = 0;
  Diagnostics mistakes_;
  bool stopped_ = false;
};

const Node* Node::Find(std::string_view key) const {
  const Entry* entry = FindByName(entries, key);
  return entry == nullptr ? nullptr : entry->value;
}

std::unique_ptr<Document> Document::Parse(const SourceFile& file, Diagnostics& diagnostics,
                                          bool recover) {
  auto document = std::make_unique<Document>();
  Diagnostics mistakes;
  bool is_whole = Builder(file, {}, *document).Build(mistakes);
  // Respelling costs more than parsing, and hardly a file needs it.
  if (mistakes.has_errors())
    is_whole = Builder(file, Respell(file.text()), *document).Build(mistakes);
  if (!is_whole || (mistakes.has_errors() && !recover)) {
    diagnostics.Add(mistakes.all().front());
    return nullptr;
  }
  diagnostics.AddAll(mistakes);
  if (document->nodes_.empty())
    document->nodes_.push_back({.location = Location::AtOffset(file, 0)});
  return document;
}

Location Document::CommentOn(int line) const {
  const auto found = std::ranges::lower_bound(comments_, line, {}, &Location::line);
  return found != comments_.end() && found->line() == line ? *found : Location();
}

}  // namespace muster::yaml
