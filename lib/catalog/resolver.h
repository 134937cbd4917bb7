// Resolves names while a catalog is read, and reads selectors, paths and JSON fields.

#ifndef MUSTER_LIB_CATALOG_RESOLVER_H_
#define MUSTER_LIB_CATALOG_RESOLVER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/outline.h"
#include "lib/filter/keys.h"
#include "proto/muster/v1/catalog.pb.h"

namespace muster::catalog {

// Bounds the search for spelling suggestions, which costs the unknown names times the known ones.
class HintBudget {
 public:
  // Returns the names to compare `word` with: all of them, or none once the budget is spent.
  std::span<const std::string> Afford(std::string_view word, std::span<const std::string> names) {
    if (left_ <= 0) return {};
    const int64_t length = std::max<int64_t>(std::ssize(word), kShortWord);
    left_ -= std::ssize(names) * length * length / (kShortWord * kShortWord);
    return names;
  }

 private:
  static constexpr int64_t kShortWord = 10;

  int64_t left_ = 1'000'000;  // Comparisons of short words.
};

// Calls `visit(item, outline)` for each value of a repeated field.
template <typename Items, typename Visit>
void ForEachValue(const Items& items, const Outline& parent, std::string_view field, Visit visit) {
  int index = 0;
  for (const auto& item : items) visit(item, parent.Field(field, index++));
}

// The catalog under construction, and the checks of names that all its parts share.
class Resolver {
 public:
  explicit Resolver(Diagnostics& diagnostics);

  Catalog& catalog() { return catalog_; }

  // The error's fix replaces `name` with `meant`.
  void Error(const Location& at, std::string message, std::string_view name = "",
             std::string_view meant = "");

  // Reports `status` at this location, unless it is OK.
  void Check(const Location& at, const absl::Status& status);

  // Reports each of these fields that the message lacks. Returns true if it has them all.
  bool RequireFields(std::string_view kind, const Outline& message,
                     std::initializer_list<std::string_view> fields);

  // A file that did not load may define names, so uses of them are not reported as unknown.
  void ExcuseNamesIn(const Outline& broken_file);
  void ExcuseAllNames() { excuse_all_ = true; }
  bool IsExcused(std::string_view name) const { return excuse_all_ || excused_.contains(name); }

  // Defines a name of some kind. Returns false if it is malformed or already defined.
  bool Define(std::string_view kind, const std::string& name, const Location& at);

  // Notes a name that may be declared many times, such as a tag.
  void Declare(std::string_view kind, const std::string& name, const Location& at);

  // Records a value's label, so that Require can suggest the name to a user who writes the label.
  void NoteLabel(std::string_view kind, const std::string& label, const std::string& name);

  // Reports an error and returns false if a field has more than kMaxListed values.
  bool CheckCount(const Outline& parent, std::string_view field);

  // Checks that a name of this kind was defined or declared.
  bool Require(std::string_view kind, const std::string& name, const Location& at);

  // Reads the patterns in a field. Those with no wildcard must name something of this kind.
  filter::Patterns ReadPatterns(std::string_view kind, const Outline& parent,
                                std::string_view field);

  Paths ReadPaths(const Outline& parent);
  // Returns nullopt if `parent` lacks the field, or its JSON is invalid.
  std::optional<expr::Value> ReadJson(const Outline& parent, std::string_view field = "json");
  filter::Selector ReadSelector(const v1::Selector& message, const Outline& outline);

  // State for the check that a sharded matrix has no column named `shard` or `shards`.
  struct ShardColumns {
    std::vector<size_t> matrices;  // Those that have such a column.
    size_t comparisons = 0;
  };
  ShardColumns& shard_columns() { return shard_columns_; }

 private:
  struct Names {
    std::vector<std::string> in_order;
    absl::flat_hash_map<std::string, Location> places;
    absl::flat_hash_map<std::string, std::string> by_label;
  };

  bool CheckSpelling(std::string_view kind, const std::string& name, const Location& at);

  Diagnostics& diagnostics_;
  Catalog catalog_;
  absl::flat_hash_map<std::string, Names> names_;
  absl::flat_hash_set<std::string> excused_;
  bool excuse_all_ = false;
  HintBudget hints_;
  ShardColumns shard_columns_;
};

// Returns the `kind` under which an axis's values are defined, such as "model" or "os value".
std::string KindOfValue(std::string_view axis);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_RESOLVER_H_
