// States what an expectation asks about as conditions on the unknowns of an open plan.

#ifndef MUSTER_LIB_CHECKS_EXPECTATIONS_OPEN_RUN_H_
#define MUSTER_LIB_CHECKS_EXPECTATIONS_OPEN_RUN_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/catalog/catalog.h"
#include "lib/checks/check_context.h"
#include "lib/checks/step_finder.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/glob/glob.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::checks {

// One job of an open plan, with the variables that stand for its event.
class OpenRun {
 public:
  OpenRun(const CheckContext& context, const plan::Plan& plan, const plan::Job& job,
          StepFinder& finder);

  // Returns the condition under which the event is as the situation says.
  expr::Condition Is(const catalog::Situation& situation);

  // Returns the condition that the job runs while `event` holds, with all that is known of how the
  // variables are related.
  expr::Condition RunsWhile(const expr::Condition& event) const { return runs_ & event & facts_; }

  // This is set once a situation has asked about forks.
  const std::optional<expr::Condition>& is_fork() const { return is_fork_; }

 private:
  void AddFactsOfResults(const plan::Job& job);
  void Tie(const expr::Condition& a, const expr::Condition& b);

  expr::Value At(std::string_view path) const;
  expr::Condition IsTrue(const expr::Value& boolean);
  expr::Condition Equals(const std::string& path, const std::string& text);
  expr::Condition HasLabel(const std::string& label);
  expr::Condition IsFork();
  expr::Condition Fits(const expr::Value& name, const std::string& pattern,
                       std::string_view prefix = "") const;
  expr::Condition RefFits(const glob::Glob& pattern) const;

  const plan::Plan& plan_;
  expr::Value contexts_;
  expr::Condition runs_;
  expr::Condition facts_;
  std::vector<expr::Condition> atoms_;  // Of those two.
  std::optional<expr::Condition> is_fork_;
};

// Returns the source that an atom tests directly, or null if it tests something made of sources.
const expr::Source* SourceOf(const expr::Condition& atom);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_EXPECTATIONS_OPEN_RUN_H_
