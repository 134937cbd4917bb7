// Patterns and selectors, and the integer keys that make it fast to match them against rows.

#ifndef MUSTER_LIB_FILTER_KEYS_H_
#define MUSTER_LIB_FILTER_KEYS_H_

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"

namespace muster::filter {

// A name, or a glob with `*` and `?`. A leading `!` negates it.
struct Pattern {
  static Pattern Parse(std::string_view text, Location location = {});

  bool has_wildcard() const;

  // Returns whether `name` matches the glob, ignoring `negated`.
  bool Fits(std::string_view name) const;

  std::string glob;
  bool negated = false;
  Location location;
};

using Patterns = std::vector<Pattern>;

bool HasPlainPattern(const Patterns& patterns);

// Returns true if `name` matches a plain pattern (or there is none) and no negated pattern.
bool Matches(const Patterns& patterns, const std::string& name);

// Something in which rows differ: an axis, but also the event or the target OS.
struct Dimension {
  struct Value {
    std::string name;
    std::vector<std::string> tags;
  };

  std::string name;
  std::vector<Value> values;
};

using Space = std::vector<Dimension>;

// A row: for each dimension of a space, the index of a value.
using Point = std::span<const int>;

// Picks the rows that match every term and the tags, and that no exception picks.
//
// It applies only to a matrix that has every dimension that it names and one of its tags. In other
// matrices it picks nothing, even if all of its patterns are negated.
struct Selector {
  struct Term {
    std::string dimension;
    Patterns patterns;
    Location location;
  };

  bool empty() const { return terms.empty() && tags.empty() && exceptions.empty(); }

  std::vector<Term> terms;
  Patterns tags;
  std::vector<Selector> exceptions;
};

// The limit on comparisons of patterns with names and tags, which are quadratic. Looking up a plain
// name is free.
inline constexpr int64_t kMaxComparisons = 10'000'000;

// Stands for the values of one dimension that fit some glob, by their name or by a tag.
using Key = int;
using Keys = std::vector<Key>;

// Turns patterns into keys, so that selectors that share a glob compare it with a name only once.
class KeyTable {
 public:
  struct Meaning {
    int dimension = 0;
    std::vector<int> values;  // Ascending, and never empty.
  };

  explicit KeyTable(const Space& space);

  // These add a pattern's keys to `keys`, ignoring `negated`. One that matches nothing has none.
  void AddForName(std::string_view dimension, const Pattern& pattern, Keys& keys);
  void AddForTag(const Pattern& pattern, Keys& keys);

  // Adds the key that every value of a dimension has.
  void AddForAny(std::string_view dimension, Keys& keys);

  // Returns an error once kMaxComparisons is exceeded. The keys are then incomplete.
  const std::optional<Diagnostic>& refusal() const { return refusal_; }

  size_t size() const { return meanings_.size(); }
  const Meaning& MeaningOf(Key key) const { return meanings_[key]; }
  const std::string& DimensionOf(Key key) const { return names_[meanings_[key].dimension]; }
  std::span<const Key> KeysOf(int dimension, int value) const { return keys_[dimension][value]; }

  // Returns the fraction of its dimension's values that a key stands for.
  double ShareOf(Key key) const;

 private:
  struct Place {
    auto operator<=>(const Place&) const = default;

    int dimension;
    int value;
  };
  // The names of one dimension, or the tags of all.
  struct Words {
    std::map<std::string, std::vector<Place>> places;
    absl::flat_hash_map<std::string, Keys> keys_of_glob;
  };

  void Add(Words& words, const Pattern& pattern, Keys& keys);
  std::vector<Place> Fitting(const Words& words, const Pattern& pattern);
  bool Afford(size_t comparisons, const Pattern& pattern);

  std::vector<std::string> names_;  // Of the dimensions.
  absl::flat_hash_map<std::string, Words> values_;
  Words tags_;
  std::vector<Meaning> meanings_;
  std::vector<std::vector<Keys>> keys_;  // By dimension, then value.
  int64_t comparisons_ = 0;
  std::optional<Diagnostic> refusal_;
};

// The keys of one row, which has a value in some of the dimensions.
class RowKeys {
 public:
  // The table must outlive this, and gain no more keys. Give each dimension a value before use.
  RowKeys(const KeyTable& table, std::vector<int> dimensions);

  // Gives a value to one of the dimensions, by its position among them, or takes it away.
  void Set(size_t position, std::optional<int> value);

  // `keys` must be ascending.
  bool HasAny(const Keys& keys) {
    if (keys.size() != 1) return !keys.empty() && HasAnyOfSeveral(keys);
    ++steps_;
    return Has(keys.front());
  }

  template <typename Visit>
  void ForEach(Visit visit) {
    steps_ += static_cast<int64_t>(count_);
    for (const std::span<const Key> keys : of_dimension_) {
      for (const Key key : keys) visit(key);
    }
  }

  // Returns the work done so far: the keys looked at, plus what callers gave to AddSteps.
  int64_t steps() const { return steps_; }
  void AddSteps(size_t steps) { steps_ += static_cast<int64_t>(steps); }

 private:
  static constexpr size_t kWordBits = 64;

  bool Has(size_t key) const { return (bits_[key / kWordBits] >> key % kWordBits & 1) != 0; }
  bool HasAnyOfSeveral(const Keys& keys);
  void Flip(std::span<const Key> keys);

  const KeyTable& table_;
  std::vector<int> dimensions_;
  std::vector<std::span<const Key>> of_dimension_;
  std::vector<uint64_t> bits_;
  size_t count_ = 0;
  int64_t steps_ = 0;
};

}  // namespace muster::filter

#endif  // MUSTER_LIB_FILTER_KEYS_H_
