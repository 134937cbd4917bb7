#ifndef MUSTER_LIB_CATALOG_HINTS_H_
#define MUSTER_LIB_CATALOG_HINTS_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace muster::catalog {

// Bounds the search for spelling suggestions, which costs the unknown names times the known ones.
class HintBudget {
 public:
  // The names to hold `word` against: all of them, or none once the budget is spent.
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

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_HINTS_H_
