// Defines a finding and its subject, and the list that a check reports its findings to.

#ifndef MUSTER_LIB_CHECKS_FINDING_LIST_H_
#define MUSTER_LIB_CHECKS_FINDING_LIST_H_

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"  // IWYU pragma: export
#include "lib/catalog/catalog.h"
#include "lib/filter/keys.h"
#include "lib/filter/rules.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/required/reported_checks.h"
#include "lib/workflow/library.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"
#include "lib/yaml/editable.h"  // IWYU pragma: export

namespace muster::checks {

// A subject says what a finding is about, such as {"job": "test"}. It contains no position and none
// of the message's wording. Baselines and waivers store it, so the subject of a released check must
// not change.
using Subject = std::map<std::string, std::string>;

Subject SubjectOf(const filter::Rule& rule);
Subject SubjectOf(const catalog::RequiredCheck& check, required::MergeStage stage);

// Returns text such as "model=a|b, except (backend=c)".
std::string Describe(const filter::Selector& selector);

// Returns the end of a message: `hint` (from DidYouMean) if there is one, or else `advice` as a
// sentence of its own.
std::string HintOr(std::string hint, std::string_view advice);

// Returns the values that vary between a job's rows and are not in `text`, each after `separator`.
std::string VaryingValues(const plan::Level& level, std::string_view text, const char* separator);

inline Severity NoteIf(bool is_harmless) {
  return is_harmless ? Severity::kNote : Severity::kWarning;
}

// Records how a file's lines nest. It uses only indentation, because the file may not parse.
class Outline {
 public:
  explicit Outline(const SourceFile& file);

  // Returns the line without its comment, and the keys that it is nested in:
  // {"text": "if: matrix.os", "under": "jobs.test"}.
  Subject SubjectAt(int line) const;

 private:
  const SourceFile& file_;
  std::vector<int> parents_;  // The parent of each line, or 0 if it has none.
};

// What a finding says of something that never runs, for which another finding may give the cause.
struct Symptom {
  std::vector<Location> conditions;  // A mistake within one of these is the cause.
  std::string effect;                // Such as "job 'a' never runs".
};

struct Finding : Diagnostic {
  std::string check;
  Subject subject;
  Symptom symptom;
  std::vector<Location> repeats;  // The other places that have the same finding. See FoldRepeats.
};

// Collects one check's findings in order. A finding that several scenarios raise is kept once.
class FindingList {
 public:
  FindingList(std::string_view check, const workflow::Library& library)
      : check_(check), library_(&library) {}

  void Error(Location location, Subject subject, std::string message);
  void Warning(Location location, Subject subject, std::string message);
  void Note(Location location, Subject subject, std::string message);

  void Report(Severity severity, Location location, Subject subject, std::string message,
              Symptom symptom = {}) {
    Add({severity, location, std::move(message)}, std::move(subject), std::move(symptom));
  }

  // Returns whether the last finding under this key stands for this place too. Otherwise the caller
  // must report one. Either way, the next offer adds to that finding's fix.
  bool Repeats(const std::string& key);

  // Returns a place in a YAML file for edits, by default that of the last finding.
  yaml::Editable At(const Location& span);
  yaml::Editable At() { return At(all_[current_].location); }

  // These give a fix to the last finding, unless there are no edits.
  void Offer(std::string title, const TextEdits& edits, int effects, bool safe = false);
  void OfferWord(const Location& in, std::string_view word, const std::string& meant, int effects,
                 bool safe = false);
  void OfferNeeds(const workflow::JobSpec& job, const std::vector<std::string>& ids);
  // Makes the job's `if` start with `test &&`.
  void OfferCondition(const workflow::JobSpec& job, const std::string& test);
  void OfferShell(const workflow::Step& step, const std::string& shell);
  // Adds a word or an expression to a concurrency group, which is safe.
  void OfferGroup(const plan::Concurrency& concurrency, const std::string& part);

  // These report problems from loading or evaluating. The subject is the text of the problem's
  // line.
  void Forward(const Diagnostic& problem);
  void ForwardAll(const Diagnostics& problems);
  void ForwardErrors(const Diagnostics& problems);

  // Records that the check could not run, so that its suppressions are not reported as unused.
  void MarkNotRun() { has_run_ = false; }
  bool has_run() const { return has_run_; }

  const std::string& check() const { return check_; }
  const std::vector<Finding>& all() const { return all_; }

 private:
  void Add(Diagnostic diagnostic, Subject subject, Symptom symptom = {});

  std::string check_;
  bool has_run_ = true;
  const workflow::Library* library_;
  size_t current_ = 0;  // The finding that gets the next offer.
  std::string next_key_;
  std::map<size_t, std::shared_ptr<Fix>> fixes_;
  std::vector<Finding> all_;
  absl::flat_hash_map<std::string, size_t> positions_;
  std::map<const SourceFile*, Outline> outlines_;
  // The library has only workflows, so a file such as a local action is parsed again.
  std::map<const SourceFile*, std::shared_ptr<const yaml::Document>> documents_;
};

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_FINDING_LIST_H_
