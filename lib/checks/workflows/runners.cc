// Checks of a job's runner and its limits: retired-runner, timeout-too-long and undeclared-runner.

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/resolver.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

constexpr int kDaysOfNotice = 90;

struct LabelProblem {
  Severity severity = Severity::kWarning;
  std::string message;
  bool is_old = false;  // Whoever ran the job in the last year would have noticed.
  std::string meant;    // Empty if the label should be removed from its axis.
  bool is_guess = false;
};

// Returns the current labels for the same system, processor and size, the oldest first.
std::vector<std::string> SuccessorsOf(const std::string& system, const std::string& version,
                                      std::string suffix) {
  // The plain images of macOS had Intel processors up to version 13.
  if (system == "macos-" && suffix.empty() && expr::ParseNumber(version) < 14) suffix = "-intel";
  std::vector<std::string> labels;
  for (const plan::Image& image : plan::HostedImages()) {
    if (image.label.starts_with(system) && !image.retired && image.label != "windows-11")
      labels.push_back(absl::StrCat(image.label, suffix));
  }
  return labels;
}

// Returns the values of the axis that gives the job this label.
std::vector<std::string> SiblingsOf(const std::string& label, const plan::Job& job) {
  for (const plan::Level& level : job.levels) {
    if (level.visit == nullptr || level.visit->matrix == nullptr) continue;
    for (const std::string& axis : level.visit->matrix->axes) {
      std::vector<std::string> values =
          Mapped(level.visit->matrix->source.Find(axis)->array().items, expr::Display);
      if (Contains(values, label)) return values;
    }
  }
  return {};
}

// A label that the axis has already would make a duplicate row.
std::string FirstFree(std::vector<std::string> successors, std::span<const std::string> siblings) {
  std::erase_if(successors, [&](const std::string& it) { return Contains(siblings, it); });
  return successors.empty() ? "" : successors[0];
}

LabelProblem NotHosted(const std::string& label, const std::string& meant,
                       const std::string& hint) {
  const std::string text = "GitHub hosts no runner " + Quote(label) + ", so its jobs never start";
  return {.message = text + hint, .meant = meant, .is_guess = true};
}

std::optional<LabelProblem> Misspelt(const std::string& label) {
  static const LazyRE2 kTwoParts = {R"([a-z]+[-_. ]?[a-z]+)"};
  const std::string meant = ClosestSpelling(
      label, std::vector<std::string>{"ubuntu-latest", "windows-latest", "macos-latest"});
  if (meant.empty() || meant == label || !RE2::FullMatch(label, *kTwoParts) ||
      std::abs(std::ssize(meant) - std::ssize(label)) > 1 || label.ends_with("-large") ||
      label.ends_with("-test"))
    return std::nullopt;
  return NotHosted(label, meant, DidYouMean(label, {&meant, 1}));
}

std::optional<LabelProblem> FindLabelProblem(const std::string& label, const plan::Job& job,
                                             absl::CivilDay today) {
  static const LazyRE2 kVersioned = {
      R"(((?:ubuntu|windows|macos)-)(\d+(?:\.\d+)?)(-(?:x?large|arm|intel))?)"};
  std::string system;
  std::string version;
  std::string suffix;
  if (!RE2::FullMatch(label, *kVersioned, &system, &version, &suffix)) return Misspelt(label);
  const std::string meant =
      FirstFree(SuccessorsOf(system, version, suffix), SiblingsOf(label, job));
  const std::string remedy =
      meant.empty() ? ". Remove it from the axis, which has its successors" : ". Use " + meant;
  const std::span<const plan::Image> images = plan::HostedImages();
  const auto image = std::ranges::find(images, system + version, &plan::Image::label);
  if (image == images.end()) {
    // GitHub may have added one since.
    const plan::Image* newest =
        FindLast(images, [&](const plan::Image& it) { return it.label.starts_with(system); });
    if (expr::ParseNumber(version) > expr::ParseNumber(newest->label.substr(system.size())))
      return std::nullopt;
    return NotHosted(label, meant, remedy);
  }
  if (!image->retired || *image->retired - today > kDaysOfNotice) return std::nullopt;
  const std::string day = absl::FormatCivilTime(*image->retired);
  if (*image->retired > today)
    return LabelProblem{Severity::kNote,
                        absl::StrCat("GitHub retires ", label, " on ", day, remedy), false, meant};
  return LabelProblem{.message = absl::StrCat("GitHub retired ", label, " on ", day,
                                              ", so its jobs get no runner", remedy),
                      .is_old = today - *image->retired > 365,
                      .meant = meant};
}

bool IsOnlyManual(const CheckContext& context, const std::string& workflow) {
  return std::ranges::all_of(context.plans, [&](const plan::Plan& it) {
    return it.scenario.event == plan::kWorkflowDispatch ||
           it.scenario.event == plan::kWorkflowCall || it.RunOf(workflow) == nullptr;
  });
}

void CheckRetiredRunner(const CheckContext& context, FindingList& found) {
  absl::flat_hash_set<std::tuple<Location, std::string_view, bool>> seen;
  for (const plan::Job& job : context.jobs) {
    if (!job.runner || job.runner->size() != 1 || !job.runner_group.empty()) continue;
    const Location& place = job.runner_location;
    const std::string& written = job.runner->front();
    const std::string label = absl::AsciiStrToLower(written);
    const bool is_in_name = absl::StrContains(job.name + job.other_name, written);
    if (!seen.emplace(place, written, is_in_name).second) continue;
    const std::optional<LabelProblem> problem = FindLabelProblem(label, job, context.today);
    if (!problem) continue;
    if (!found.Repeats(absl::StrCat(place.path(), "\n", label)))
      found.Report(problem->is_old && IsOnlyManual(context, job.workflow) ? Severity::kNote
                                                                          : problem->severity,
                   place, {{"label", label}}, problem->message);
    const yaml::Editable at = found.At(place);
    if (problem->meant.empty()) found.Offer("Remove " + label, at.Remove(), Fix::kRows);
    // A value of a matrix or an input may be in a check's name, in includes and in conditions.
    const WrittenJob* own = context.JobOf(job.levels.back());
    const bool is_value = own == nullptr || !own->job->runs_on ||
                          !own->job->runs_on->location.Contains(place) ||
                          (is_in_name && own->job->strategy);
    const bool is_safe = !problem->is_guess && !(is_value && is_in_name);
    found.OfferWord(place, written, problem->meant, Fix::kRunner, is_safe);
    if (is_value)
      found.Offer("", at.Section().ReplaceWord(written, problem->meant),
                  Fix::kRows | Fix::kSettings, is_safe);
  }
}

void CheckTimeoutTooLong(const CheckContext& context, FindingList& found) {
  absl::flat_hash_map<Location, absl::flat_hash_set<std::optional<int>>> limits;
  for (const plan::Job& job : context.jobs) limits[job.timeout_location].insert(job.LimitMinutes());
  for (const plan::Job& job : context.jobs) {
    if (!job.runner_group.empty() || !job.timeout_location.known()) continue;
    const std::optional<int> limit = job.LimitMinutes();
    if (!limit || limit == job.timeout_minutes) continue;
    found.Note(
        job.timeout_location, {{"minutes", absl::StrCat(*job.timeout_minutes)}},
        absl::StrCat("a timeout of ", *job.timeout_minutes,
                     " minutes is never reached: GitHub stops a job on its hosted runners after ",
                     *limit, " minutes. Lower `timeout-minutes`, or split the job"));
    // Another row or another caller may have a runner that allows more.
    const std::string minutes = absl::StrCat(*job.timeout_minutes);
    if (limits[job.timeout_location].size() > 1 || !job.timeout_location.text().ends_with(minutes))
      continue;
    found.Offer(absl::StrCat("Lower the timeout to ", *limit, " minutes"),
                found.At().Replace(expr::Value::Number(*limit)), Fix::kTimeout | Fix::kRows,
                /*safe=*/!absl::StrContains(job.name + job.other_name, minutes));
  }
}

// Labels that differ in a number or by a whole word are other sizes of one family.
bool IsTypo(const std::string& label, const std::string& meant) {
  static const LazyRE2 kNumbers = {R"(\d+x?)"};
  std::array shapes = {label, meant};
  for (std::string& shape : shapes) RE2::GlobalReplace(&shape, *kNumbers, "");
  const auto words = [](const std::string& it) {
    return std::ranges::count_if(it, absl::ascii_ispunct);
  };
  return !meant.empty() && shapes[0] != shapes[1] && words(label) == words(meant);
}

absl::flat_hash_set<std::string> KnownLabels(std::span<const std::string> declared) {
  // GitHub gives these to self-hosted runners by itself.
  absl::flat_hash_set<std::string> known;
  for (const char* label : {"self-hosted", "linux", "macos", "windows", "x64", "arm", "arm64"})
    known.insert(FoldCase(label));
  for (const std::string& label : declared) known.insert(FoldCase(label));
  return known;
}

void CheckUndeclaredRunner(const CheckContext& context, FindingList& found) {
  std::vector<std::string> declared;
  for (const catalog::Runner& runner : context.catalog().runners) Append(declared, runner.labels);
  if (declared.empty()) return;
  absl::flat_hash_set<std::string> reported = KnownLabels(declared);
  catalog::HintBudget budget;
  std::vector<std::string> others;
  Location first;
  for (const plan::Job& job : context.jobs) {
    if (!job.runner || plan::FindHostedRunner(*job.runner) || context.IsRemote(job.runner_location))
      continue;
    for (const std::string& label : *job.runner) {
      if (!reported.insert(FoldCase(label)).second) continue;
      const std::string meant = ClosestSpelling(label, budget.Afford(label, declared));
      if (IsTypo(label, meant)) {
        found.Warning(job.runner_location, {{"label", label}},
                      absl::StrCat("the catalog declares no runner ", Quote(label),
                                   "; did you mean ", Quote(meant), "?"));
        for (const plan::Job& it : context.jobs)
          found.OfferWord(it.runner_location, label, meant, Fix::kRunner | Fix::kRows);
        continue;
      }
      if (others.empty()) first = job.runner_location;
      others.push_back(label);
    }
  }
  // A catalog need not list every runner.
  if (others.empty()) return;
  found.Note(
      first, {{"label", others[0]}},
      absl::StrCat("the catalog declares no runner ", Enumerate(Mapped(others, Quote)), ". Add ",
                   others.size() > 1 ? "them" : "it", " to the catalog's `runners`"));
}

}  // namespace

const Check kRetiredRunner = {
    "retired-runner", "A job asks for a hosted runner that GitHub does not have.",
    "Use a current image. If a runner of your own has the label, add `self-hosted` to `runs-on`.",
    CheckRetiredRunner};

const Check kTimeoutTooLong = {
    "timeout-too-long", "A timeout is longer than a hosted runner allows.",
    "GitHub stops the job at its own limit first. Lower `timeout-minutes`, split the job, or use a "
    "runner that allows more.",
    CheckTimeoutTooLong};

const Check kUndeclaredRunner = {"undeclared-runner",
                                 "A job uses a runner label that the catalog does not declare.",
                                 "Correct the label, or add it to the catalog's `runners`. If no "
                                 "runner has the label, the job never starts.",
                                 CheckUndeclaredRunner};

}  // namespace muster::checks
