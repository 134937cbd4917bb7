#include "lib/cost/name_pattern.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/plan/job.h"

namespace muster::cost {
namespace {

constexpr std::string_view kCut = "...";

bool HasValue(const plan::Job& job, std::string_view text) {
  return std::ranges::any_of(job.RowValues(),
                             [&](const auto& value) { return value.second == text; });
}

}  // namespace

std::vector<std::string_view> NamePattern::WordsOf(std::string_view name) {
  return absl::StrSplit(name, absl::ByAnyChar(" ,()"), absl::SkipEmpty());
}

NamePattern::NamePattern(const plan::Job& job) {
  const std::vector<std::string_view> texts = WordsOf(job.name);
  for (const std::string_view text : texts) {
    Word& word = words_.emplace_back(Word{.text = text});
    const auto spells = [&](const std::string& label) {
      return text == label ||
             (text.ends_with(kCut) && label.starts_with(absl::StripSuffix(text, kCut)));
    };
    // A job that is named after its runner keeps that name.
    if (words_.size() > 1 && job.runner && std::ranges::any_of(*job.runner, spells))
      word.kind = Word::Kind::kRunner;
    if (job.timeout_minutes && text == absl::StrCat(*job.timeout_minutes) && HasValue(job, text))
      word.kind = Word::Kind::kTimeout;
  }
}

bool NamePattern::has_wildcard() const {
  return std::ranges::any_of(words_,
                             [](const Word& word) { return word.kind != Word::Kind::kFixed; });
}

std::optional<NamePattern::Match> NamePattern::Fit(std::span<const std::string_view> words) const {
  Match match;
  auto own = words_.begin();
  auto other = words.begin();
  while (own != words_.end() && other != words.end()) {
    if (own->text.ends_with(kCut) || other->ends_with(kCut)) {
      const std::string_view a = absl::StripSuffix(own->text, kCut);
      const std::string_view b = absl::StripSuffix(*other, kCut);
      if (own->kind == Word::Kind::kFixed && !a.starts_with(b) && !b.starts_with(a))
        return std::nullopt;
      // Each call level is cut on its own.
      own = std::ranges::find(own + 1, words_.end(), "/", &Word::text);
      other = std::find(other + 1, words.end(), "/");
      continue;
    }
    if (own->kind == Word::Kind::kFixed && own->text != *other) return std::nullopt;
    if (own->kind == Word::Kind::kTimeout &&
        !absl::SimpleAtoi(*other, &match.timeout_minutes.emplace()))
      return std::nullopt;
    ++own;
    ++other;
  }
  return own == words_.end() && other == words.end() ? std::optional(match) : std::nullopt;
}

}  // namespace muster::cost
