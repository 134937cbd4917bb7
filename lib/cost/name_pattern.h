#ifndef MUSTER_LIB_COST_NAME_PATTERN_H_
#define MUSTER_LIB_COST_NAME_PATTERN_H_

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "lib/plan/job.h"

namespace muster::cost {

// A job's check name, with its runner and its timeout as wildcards.
class NamePattern {
 public:
  explicit NamePattern(const plan::Job& job);

  bool has_wildcard() const;

  struct Match {
    std::optional<int> timeout_minutes;  // As that name has it.
  };
  // It allows for either name being cut at 100 characters.
  std::optional<Match> Fit(std::span<const std::string_view> words) const;

  static std::vector<std::string_view> WordsOf(std::string_view name);

 private:
  struct Word {
    enum class Kind { kFixed, kRunner, kTimeout };

    Kind kind = Kind::kFixed;
    std::string_view text;
  };

  std::vector<Word> words_;
};

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_NAME_PATTERN_H_
