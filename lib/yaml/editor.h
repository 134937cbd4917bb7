// Writes edits to a YAML document as a person would. An edit touches only the spans that it must,
// and new text takes the style and the indentation of its neighbours.

#ifndef MUSTER_LIB_YAML_EDITOR_H_
#define MUSTER_LIB_YAML_EDITOR_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/expr/value.h"
#include "lib/yaml/document.h"

namespace muster::yaml {

class Editor {
 public:
  // The document must outlive the editor. The nodes that the functions take must be its own.
  explicit Editor(const Document& document) : document_(document) {}

  const Node& root() const { return document_.root(); }

  // Returns the innermost key or value that is written around a span, or null.
  const Node* NodeAt(const Location& span) const;
  // Returns the list or mapping in which a node is written, or null for the root.
  const Node* ParentOf(const Node& node) const;
  // Returns the entry whose key or value this is, or null.
  const Node::Entry* EntryOf(const Node& node) const;
  // Returns the span of an item, or of the whole entry whose key or value this is.
  Location SpanOf(const Node& node) const;

  // Gives a node another value, on one line. It keeps its anchor and its kind of quotes. An item
  // that is given a list is replaced by the items of that list.
  TextEdit Replace(const Node& node, const expr::Value& value) const;
  // Makes a scalar a list, or words the keys of a mapping, and adds the items or entries of `more`.
  TextEdits Grow(const Node& node, const expr::Value& more) const;
  // Replaces a part of a scalar, such as a name in an expression, and adds quotes if need be.
  TextEdit ReplacePart(const Location& part, std::string_view text) const;

  // Adds an item to a list, with a comment above it if one is given. A scalar becomes a list.
  TextEdits Append(const Node& list, const expr::Value& item, std::string_view comment = "") const;

  struct Placement {
    std::string_view comment;
    // A new entry follows the last of these keys, or else comes first. With none, it comes last.
    std::vector<std::string_view> after;
  };
  // Gives a key a value, and adds the key if the mapping lacks it. `mapping` may be an empty value.
  TextEdits Set(const Node& mapping, std::string_view key, const expr::Value& value,
                const Placement& placement = {}) const;

  // Removes an item, or the entry whose key or value this is, and with it a comment above. A list
  // that would be left empty goes too.
  TextEdits Remove(const Node& node, const Location& comment = {}) const;

  // Turns an item or an entry into a comment, below the given one. With a `replacement`, a new
  // entry of the same key follows, or outside brackets a new item. Inside brackets, the old text
  // follows kWas on the comment's own line.
  TextEdits CommentOut(const Node& node, std::string_view comment,
                       const expr::Value* replacement = nullptr) const;

  static constexpr std::string_view kWas = " Was: ";
  static constexpr std::string_view kLineBreak = "↵";  // Within that old text.

 private:
  std::vector<const Node*> PathTo(const Location& span, const Node* wanted) const;
  bool IsInBrackets(const Node& node) const;
  std::string Lines(std::string_view start, const expr::Value& value, size_t indent,
                    std::string_view comment) const;
  static TextEdits AddInBrackets(const Node& container, const std::string& text,
                                 std::string_view comment);
  TextEdits AddEntry(const Node& mapping, std::string_view key, const expr::Value& value,
                     const Placement& placement) const;

  const Document& document_;
};

// Returns what a node holds, with its expressions as text.
expr::Value ValueOf(const Node& node);

// Returns the indentation for a line that continues the one with this span, inside brackets.
std::string ContinuedIndent(const Location& span);

}  // namespace muster::yaml

#endif  // MUSTER_LIB_YAML_EDITOR_H_
