// The most runner time that scheduled jobs can take: each one's timeout, whenever its cron fires.

#ifndef MUSTER_LIB_PLAN_CEILING_H_
#define MUSTER_LIB_PLAN_CEILING_H_

#include <map>
#include <span>
#include <string>
#include <vector>

#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::plan {

struct Ceiling {
  struct Share {
    double minutes_per_day = 0;
    const plan::Job* example = nullptr;
  };

  double hours_per_day() const;

  std::map<std::string, Share> by_runner;  // An empty name for runners that are not known.
  int unknown =
      0;  // Jobs and whole matrices that are left out, since their timeouts are not known.
};

// Only plans of the schedule event count. The result points into them.
Ceiling CeilingOf(std::span<const Plan> plans);

// Returns the plans of the schedule event, without those that would count a run twice.
std::vector<const Plan*> ScheduledPlans(std::span<const Plan> plans);

double RunsPerDay(const Run& run);

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_CEILING_H_
