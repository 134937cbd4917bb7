// Compares the catalog's feeds with the steps that are meant to run gather.

#ifndef MUSTER_LIB_PLANNER_FEEDS_H_
#define MUSTER_LIB_PLANNER_FEEDS_H_

#include <string>
#include <vector>

#include "lib/catalog/catalog.h"
#include "lib/planner/project.h"
#include "lib/workflow/workflow.h"

namespace muster::planner {

// A way in which a job does not give what its feed says. The feed is honoured all the same.
struct FeedFault {
  enum class Kind {
    kNoGather,
    kOtherMatrix,     // gather is asked for another matrix or system.
    kNoChangedFiles,  // The rules ask which rows are affected, and gather takes all to be.
  };

  Kind kind = Kind::kNoGather;
  const catalog::Feed* feed = nullptr;
  const workflow::Workflow* workflow = nullptr;
  const workflow::JobSpec* job = nullptr;
};

// Returns only certain faults. A step that may run gather in a way its text hides is not one.
std::vector<FeedFault> FindFeedFaults(const Project& project);

// Returns a clause such as "job 'plan' of ci.yml never runs gather".
std::string Describe(const FeedFault& fault);

// Returns the name of the job's output that holds the number of the feed's rows.
std::string CountOutputOf(const catalog::Feed& feed, const workflow::JobSpec& job);

// Returns the name of the step output that counts the rows in the step output `rows`.
std::string CountBeside(const std::string& rows, const catalog::Feed& feed);

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_FEEDS_H_
