// Matches the job names that GitHub recorded to the jobs that the workflows plan.

#ifndef MUSTER_LIB_COST_JOIN_H_
#define MUSTER_LIB_COST_JOIN_H_

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::cost {

// A job's check name, with its runner and its timeout as wildcards.
class NamePattern {
 public:
  explicit NamePattern(const plan::Job& job);

  bool has_wildcard() const;

  struct Match {
    std::optional<int> timeout_minutes;  // The timeout that the matched name contains.
  };
  // Matches the words of a recorded name. Either name may have been truncated to 100 characters.
  std::optional<Match> Fit(std::span<const std::string_view> words) const;

  static std::vector<std::string_view> WordsOf(std::string_view name);

 private:
  struct Word {
    enum class Kind { kFixed, kRunner, kTimeout };

    Kind kind = Kind::kFixed;
    std::string_view text;
  };

  std::vector<Word> words_;
};

// What a record's check name stands for.
struct Joined {
  enum class Kind {
    kJob,
    kPart,  // One of the jobs of a matrix or a call that is not known.
    kAmbiguous,
    kNothing,
  };

  Kind kind = Kind::kNothing;
  const plan::Job* job = nullptr;
  std::vector<int> limits;  // The timeouts that it may have run under.
};

// Finds planned jobs by the names that GitHub recorded. It points into the plans.
class Joiner {
 public:
  explicit Joiner(std::span<const plan::Plan> plans);

  bool empty() const { return paths_.empty(); }

  // Returns the path of a record's workflow, given its path or name. It is empty if not known.
  std::string PathOf(const std::string& path, const std::string& name) const;

  // An empty `workflow` matches any workflow.
  Joined Join(const std::string& workflow, const std::string& name) const;

 private:
  struct Candidate {
    const plan::Job* job = nullptr;
    std::string id;
    std::vector<int> limits;
  };

  void Add(const plan::Job& job, const std::string& name, bool as_last_resort);
  // Matches by wildcards, and else by the known start of a name.
  Joined JoinLoosely(const std::string& name, absl::FunctionRef<bool(const plan::Job&)> belongs,
                     bool in_any_workflow) const;

  absl::flat_hash_map<std::string, std::vector<Candidate>> by_name_;
  std::vector<std::pair<NamePattern, const plan::Job*>> patterns_;
  std::vector<const plan::Job*> partly_named_;
  absl::flat_hash_map<std::string, std::set<std::string>> paths_;  // By name.
};

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_JOIN_H_
