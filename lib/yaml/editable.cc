#include "lib/yaml/editable.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/spelling_fix.h"
#include "lib/base/text_edit.h"
#include "lib/expr/value.h"
#include "lib/yaml/document.h"
#include "lib/yaml/scalar.h"

namespace muster::yaml {

Editable::Editable(const Document& document, const Location& span)
    : document_(&document), span_(span), node_(editor().NodeAt(span)) {
  if (node_ != nullptr) entry_ = editor().EntryOf(*node_);
}

Editable Editable::Parent() const {
  const Node* parent = node_ == nullptr ? nullptr : editor().ParentOf(*node_);
  return parent == nullptr ? Editable() : Editable(*document_, parent->location);
}

Editable Editable::Section() const {
  return Parent().Parent().Parent().node_ == nullptr ? *this : Parent().Section();
}

TextEdits Editable::Replace(const expr::Value& other) const {
  if (is_whole()) return {editor().Replace(value(), other)};
  if (node_ == nullptr || !node_->is_scalar()) return {};
  return {editor().ReplacePart(span_, expr::ToText(other))};
}

TextEdits Editable::ReplaceWord(std::string_view word, const std::string& meant) const {
  TextEdits edits;
  for (const TextEdit& it :
       muster::ReplaceWord(is_whole() ? value().location : span_, word, meant)) {
    const Node* node = editor().NodeAt(it.span);
    const bool is_all = node != nullptr && expr::ToText(node->value) == word;
    if (node != nullptr && node->is_scalar())
      Append(edits, Editable(*document_, is_all ? node->location : it.span).Replace(meant));
  }
  return edits;
}

TextEdits Editable::Extend(std::string_view text) const {
  if (node_ == nullptr || !value().value.is_string() || text.empty()) return {};
  const std::string_view old = absl::StripTrailingAsciiWhitespace(value().value.string());
  const Location last = ScalarLocator(old, value().location)(old.size() - 1);
  return {editor().ReplacePart({last.file, last.end, last.end}, text)};
}

TextEdits Editable::Remove() const {
  if (!is_whole()) return {};
  const Editable parent = Parent();
  const bool is_last = parent.entry_ != nullptr && parent.node_->entries.size() == 1;
  return editor().Remove(is_last ? *parent.node_ : *node_);
}

TextEdits Editable::Merge(const expr::Value& value,
                          const std::vector<std::string_view>& after) const {
  if (!is_whole()) return {};
  const Node& old = this->value();
  if (value.is_array() ? old.items.empty() : old.entries.empty()) return editor().Grow(old, value);
  TextEdits edits;
  if (value.is_array()) {
    for (const expr::Value& item : value.array().items) Append(edits, editor().Append(old, item));
    return edits;
  }
  for (const auto& [name, member] : value.object().members) {
    const Node::Entry* entry = FindByName(old.entries, name);
    Append(edits, entry != nullptr && !member.is_scalar()
                      ? Editable(*document_, entry->key->location).Merge(member)
                      : editor().Set(old, name, member, {.after = after}));
  }
  return edits;
}

}  // namespace muster::yaml
