#include "lib/cost/join.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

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
      // GitHub truncates each part of a "caller / callee" name separately.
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

namespace {

using Kind = Joined::Kind;

// Records a matching job. A second, different job makes the match ambiguous.
void Offer(Kind kind, const plan::Job& job, std::vector<int> limits, Joined& joined) {
  if (joined.kind == Kind::kNothing) {
    joined = {kind, &job, std::move(limits)};
  } else if (joined.kind != Kind::kAmbiguous && joined.job->Id() != job.Id()) {
    joined = {Kind::kAmbiguous};
  }
}

std::vector<int> LimitsOf(std::optional<int> minutes) {
  return minutes ? std::vector{*minutes} : std::vector<int>();
}

}  // namespace

Joiner::Joiner(std::span<const plan::Plan> plans) {
  // Names from skipped jobs and open scenarios count only if no ordinary job has them.
  for (const bool as_last_resort : {false, true}) {
    for (const plan::Plan& plan : plans) {
      for (const plan::Job& job : plan.jobs) {
        if (job.workflow.empty() ||
            as_last_resort != (plan.scenario.open || job.status == plan::Status::kSkipped))
          continue;
        Add(job, job.name, as_last_resort);
        if (!job.other_name.empty()) Add(job, job.other_name, as_last_resort);
      }
      for (const plan::Run& run : plan.runs) paths_[run.name].insert(run.workflow);
    }
  }
}

void Joiner::Add(const plan::Job& job, const std::string& name, bool as_last_resort) {
  std::vector<Candidate>& candidates = by_name_[name];
  const std::string id = job.Id();
  auto same = std::ranges::find_if(candidates, [&](const Candidate& it) {
    return as_last_resort ? it.job->workflow == job.workflow : it.id == id;
  });
  if (same == candidates.end()) {
    same = candidates.insert(same, {&job, id});
    if (!job.name_is_known) {
      partly_named_.push_back(&job);
    } else if (NamePattern pattern(job); pattern.has_wildcard()) {
      patterns_.emplace_back(std::move(pattern), &job);
    }
  }
  if (job.timeout_minutes) AppendUnique(same->limits, *job.timeout_minutes);
}

std::string Joiner::PathOf(const std::string& path, const std::string& name) const {
  const auto found = paths_.find(name);
  return path.empty() && found != paths_.end() && found->second.size() == 1 ? *found->second.begin()
                                                                            : path;
}

Joined Joiner::Join(const std::string& workflow, const std::string& name) const {
  const auto named = paths_.find(workflow);
  const auto belongs = [&](const plan::Job& job) {
    return workflow.empty() || job.workflow == workflow ||
           (named != paths_.end() && named->second.contains(job.workflow));
  };
  Joined joined;
  if (const auto found = by_name_.find(name); found != by_name_.end()) {
    for (const Candidate& it : found->second) {
      if (belongs(*it.job))
        Offer(it.job->name_is_known ? Kind::kJob : Kind::kPart, *it.job, it.limits, joined);
    }
  }
  if (joined.kind != Kind::kNothing) return joined;
  return JoinLoosely(name, belongs, /*in_any_workflow=*/workflow.empty());
}

Joined Joiner::JoinLoosely(const std::string& name,
                           absl::FunctionRef<bool(const plan::Job&)> belongs,
                           bool in_any_workflow) const {
  Joined joined;
  const std::vector<std::string_view> words = NamePattern::WordsOf(name);
  for (const auto& [pattern, job] : patterns_) {
    const std::optional<NamePattern::Match> match =
        belongs(*job) ? pattern.Fit(words) : std::nullopt;
    if (match)
      Offer(Kind::kJob, *job,
            LimitsOf(match->timeout_minutes ? match->timeout_minutes : job->timeout_minutes),
            joined);
  }
  if (joined.kind != Kind::kNothing) return joined;

  for (const plan::Job* job : partly_named_) {
    if (belongs(*job) && job->CouldBeNamed(name) &&
        (!in_any_workflow || !job->name.starts_with("${{")))
      Offer(Kind::kPart, *job, LimitsOf(job->timeout_minutes), joined);
  }
  return joined;
}

}  // namespace muster::cost
