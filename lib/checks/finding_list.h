// Defines a finding and its subject, and the list that a check reports its findings to.

#ifndef MUSTER_LIB_CHECKS_FINDING_LIST_H_
#define MUSTER_LIB_CHECKS_FINDING_LIST_H_

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/catalog/catalog.h"
#include "lib/filter/keys.h"
#include "lib/filter/rules.h"
#include "lib/required/reported_checks.h"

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
  explicit FindingList(std::string_view check) : check_(check) {}

  void Error(Location location, Subject subject, std::string message);
  void Warning(Location location, Subject subject, std::string message);
  void Note(Location location, Subject subject, std::string message);

  void Report(Severity severity, Location location, Subject subject, std::string message,
              Symptom symptom = {}) {
    Add({severity, location, std::move(message)}, std::move(subject), std::move(symptom));
  }

  // Gives a fix to the finding that was just reported. It does nothing if the fix has no edits.
  void Offer(Fix fix);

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
  bool last_is_new_ = false;
  std::vector<Finding> all_;
  absl::flat_hash_set<std::string> seen_;
  std::map<const SourceFile*, Outline> outlines_;
};

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_FINDING_LIST_H_
