#ifndef MUSTER_LIB_ACTIONS_YAML_H_
#define MUSTER_LIB_ACTIONS_YAML_H_

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/expr/value.h"

namespace muster::actions {

// GitHub's own limits are 50 levels and 50,000 parser events.
inline constexpr int kMaxYamlDepth = 100;
inline constexpr size_t kMaxYamlNodes =
    1'000'000;  // With aliases expanded; 32 bytes of text count as one.

struct YamlNode {
  enum class Kind { kScalar, kSequence, kMapping };

  struct Entry {
    std::string name;
    const YamlNode* key = nullptr;
    const YamlNode* value = nullptr;
  };

  bool is_scalar() const { return kind == Kind::kScalar; }
  bool is_sequence() const { return kind == Kind::kSequence; }
  bool is_mapping() const { return kind == Kind::kMapping; }
  bool is_null() const { return is_scalar() && value.is_null(); }

  // The value under a key, which is case-sensitive, or null.
  const YamlNode* Find(std::string_view key) const;

  Kind kind = Kind::kScalar;
  Location location;
  expr::Value value;        // Of a scalar.
  std::string_view source;  // A scalar as it is written, within the file's text.
  std::vector<const YamlNode*> items;
  std::vector<Entry> entries;
};

// YAML as GitHub reads it: one document, core scalars, anchors, and no duplicate keys in any case.
class YamlDocument {
 public:
  // Reports the first mistake and returns null.
  static std::unique_ptr<YamlDocument> Parse(const SourceFile& file, Diagnostics& diagnostics);

  const YamlNode& root() const { return nodes_.front(); }

 private:
  std::deque<YamlNode> nodes_;
};

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_YAML_H_
