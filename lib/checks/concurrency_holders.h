#ifndef MUSTER_LIB_CHECKS_CONCURRENCY_HOLDERS_H_
#define MUSTER_LIB_CHECKS_CONCURRENCY_HOLDERS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "lib/base/source.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::checks {

// A run, a job or a called workflow that asks for a concurrency group.
struct Holder {
  bool cancels() const { return expr::Truth(concurrency->cancels).is_true(); }
  expr::Sources sources() const { return expr::SourcesOf(concurrency->group); }
  const Location& location() const { return concurrency->group.origin(); }

  // Whether the other lasts as long as this one, because this is part of it.
  bool IsWithin(const Holder& other) const {
    return key.starts_with(other.key) && key != other.key;
  }

  const plan::Run* run = nullptr;
  const plan::Job* job = nullptr;  // The first that it holds. Null for a run.
  size_t level = 0;
  const plan::Concurrency* concurrency = nullptr;
  std::string group;  // As GitHub compares it. Equal unknowns read the same.

  std::string key;  // Tells it from others, and starts with that of each which it is within.
};

// Those of a plan, each once, and without the skipped.
std::vector<Holder> HoldersOf(const plan::Plan& plan);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_CONCURRENCY_HOLDERS_H_
