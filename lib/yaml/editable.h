// The edits that fixes are made of. They start from a span, which is all that a finding knows.

#ifndef MUSTER_LIB_YAML_EDITABLE_H_
#define MUSTER_LIB_YAML_EDITABLE_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/spelling_fix.h"
#include "lib/base/text_edit.h"
#include "lib/expr/value.h"
#include "lib/yaml/document.h"
#include "lib/yaml/editor.h"

namespace muster::yaml {

// A key, a value, or a part of a scalar. A key stands for its value. One that is not in the
// document gives no edits, so a caller need not test for that.
class Editable {
 public:
  Editable() = default;
  Editable(const Document& document, const Location& span);

  std::string key() const { return entry_ == nullptr ? "" : entry_->name; }
  Editable Parent() const;
  Editable Section() const;  // The node on the second level that this is in, such as a job.

  TextEdits Replace(const expr::Value& other) const;
  TextEdits Replace(const std::string& text) const { return Replace(expr::Value::Of(text)); }
  TextEdits ReplaceWord(std::string_view word, const std::string& meant) const;  // Not in comments.
  TextEdits Extend(std::string_view text) const;  // Adds to the end of the scalar.
  TextEdits Remove() const;  // A list or a mapping that would be left empty goes too.

  // Adds the items of a list, or sets the keys of a mapping, at any depth. As in `on`, a word or a
  // list of words can become a mapping. A new key follows the last of `after`, if that is given.
  TextEdits Merge(const expr::Value& value, const std::vector<std::string_view>& after = {}) const;

 private:
  bool is_whole() const { return node_ != nullptr && span_ == node_->location; }
  const Node& value() const { return entry_ == nullptr ? *node_ : *entry_->value; }
  Editor editor() const { return Editor(*document_); }

  const Document* document_ = nullptr;
  Location span_;
  const Node* node_ = nullptr;
  const Node::Entry* entry_ = nullptr;
};

inline expr::Value Entry(std::string key, expr::Value value) {
  return expr::Value::Of(expr::Object{{{std::move(key), std::move(value)}}});
}
inline expr::Value List(const std::vector<std::string>& words) {
  return expr::Value::Of(expr::Array{Mapped(words, expr::Value::String)});
}

}  // namespace muster::yaml

#endif  // MUSTER_LIB_YAML_EDITABLE_H_
