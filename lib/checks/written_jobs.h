#ifndef MUSTER_LIB_CHECKS_WRITTEN_JOBS_H_
#define MUSTER_LIB_CHECKS_WRITTEN_JOBS_H_

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/checks/subject.h"
#include "lib/expr/syntax.h"
#include "lib/plan/definition.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {

// A path such as needs.plan.outputs.rows, in full, where an expression reads it.
struct Read {
  // Whether the path starts with these names. "*" stands for any.
  bool Under(std::initializer_list<std::string_view> names) const {
    return path.size() >= names.size() &&
           std::ranges::equal(
               names, std::span(path).first(names.size()),
               [](std::string_view a, std::string_view b) { return a == "*" || a == b; });
  }

  // Whether it is in the `if` of the job itself.
  bool IsInGate() const { return within->key == "if" && !within->step; }
  // Whether `||` follows it, with something for when it is empty.
  bool HasFallback() const {
    return parent != nullptr && parent->kind == expr::Node::Kind::kOr &&
           node != &parent->operands.back();
  }

  const expr::Node* node = nullptr;
  const expr::Node* parent = nullptr;
  const workflow::Expression* within = nullptr;
  std::vector<std::string> path;  // In lower case.
};

struct WrittenJob {
  // {"job": its id, key: value}
  Subject About(const char* key, std::string value) const {
    return {{"job", job->name}, {key, std::move(value)}};
  }

  const workflow::Workflow* workflow = nullptr;
  const workflow::JobSpec* job = nullptr;
  std::vector<Read> reads;
};

// The jobs of the repository's own workflows, with what their expressions read.
class WrittenJobs {
 public:
  WrittenJobs() = default;
  explicit WrittenJobs(std::span<const workflow::Workflow* const> workflows);

  auto begin() const { return jobs_.begin(); }
  auto end() const { return jobs_.end(); }

  // Null for a catalog's row, and for a job of a file that is not among them.
  const WrittenJob* Of(const plan::Visit* visit) const {
    return visit == nullptr ? nullptr : Of(*visit->definition);
  }
  const WrittenJob* Of(const plan::Definition& definition) const;

 private:
  std::vector<WrittenJob> jobs_;
  absl::flat_hash_map<const plan::Definition*, size_t> positions_;
};

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_WRITTEN_JOBS_H_
