#ifndef MUSTER_LIB_EVALUATE_DEMAND_H_
#define MUSTER_LIB_EVALUATE_DEMAND_H_

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "lib/expr/source.h"
#include "lib/steps/machine.h"

namespace muster::evaluate {

// Which unknown outputs of one workflow are worth running steps for. They go by the names of their
// sources.
class Demand {
 public:
  // Outputs that stay unknown though they are wanted, with the reason.
  using Barred = std::map<std::string, std::shared_ptr<const expr::DecidingStep>>;

  // With no machine, nothing is ever wanted.
  Demand(steps::Machine* machine, Barred barred) : machine_(machine), barred_(std::move(barred)) {}

  steps::Machine* machine() const { return machine_; }

  void Want(const expr::Sources& sources) {
    for (const auto& source : sources) {
      if (machine_ != nullptr && source->ingredients != nullptr &&
          source->kind == expr::Source::Kind::kNeeds && !barred_.contains(source->name))
        grew_ |= wanted_.insert(source->name).second;
    }
  }

  bool Wants(const std::string& name) const { return wanted_.contains(name); }

  // Null unless it is barred.
  std::shared_ptr<const expr::DecidingStep> BarOf(const std::string& name) const {
    const auto found = barred_.find(name);
    return found == barred_.end() ? nullptr : found->second;
  }

  // Whether more is wanted than when this was last asked.
  bool Grew() { return std::exchange(grew_, false); }

 private:
  steps::Machine* machine_;
  Barred barred_;
  absl::flat_hash_set<std::string> wanted_;
  bool grew_ = false;
};

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_DEMAND_H_
