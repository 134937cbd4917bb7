// Parses YAML as GitHub does, into a tree of nodes that know their place in the file.

#ifndef MUSTER_LIB_YAML_DOCUMENT_H_
#define MUSTER_LIB_YAML_DOCUMENT_H_

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/expr/value.h"

namespace muster::yaml {

// GitHub's own limits are 50 levels and 50,000 parser events.
inline constexpr int kMaxDepth = 100;
// Nested aliases grow exponentially, so they count as expanded. 32 bytes of text count as one node.
inline constexpr size_t kMaxNodes = 1'000'000;

struct Node {
  enum class Kind { kScalar, kSequence, kMapping };

  struct Entry {
    std::string name;
    const Node* key = nullptr;
    const Node* value = nullptr;
  };

  bool is_scalar() const { return kind == Kind::kScalar; }
  bool is_sequence() const { return kind == Kind::kSequence; }
  bool is_mapping() const { return kind == Kind::kMapping; }
  bool is_null() const { return is_scalar() && value.is_null(); }

  // Returns the value of a key, which is case-sensitive, or null if there is no such key.
  const Node* Find(std::string_view key) const;

  Kind kind = Kind::kScalar;
  Location location;  // From its anchor or tag to its last character, with no comment after it.
  expr::Value value;  // Of a scalar.

  std::vector<const Node*> items;
  std::vector<Entry> entries;
};

// One document, with core scalars and anchors. Keys that differ only in case count as duplicates.
class Document {
 public:
  // Reports the first error and returns null. With `recover`, it reports a repeated key or a wrong
  // tag and continues: the key is left out, and the tagged value is null. The file must outlive the
  // document.
  static std::unique_ptr<Document> Parse(const SourceFile& file, Diagnostics& diagnostics,
                                         bool recover = false);

  const Node& root() const { return nodes_.front(); }

  // Returns the comments in order, each from its '#' to the end of its line.
  const std::vector<Location>& comments() const { return comments_; }

  // Returns an unknown location if the line has no comment.
  Location CommentOn(int line) const;

 private:
  class Builder;

  std::deque<Node> nodes_;
  std::vector<Location> comments_;
};

}  // namespace muster::yaml

#endif  // MUSTER_LIB_YAML_DOCUMENT_H_
