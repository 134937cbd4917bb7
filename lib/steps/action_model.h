#ifndef MUSTER_LIB_STEPS_ACTION_MODEL_H_
#define MUSTER_LIB_STEPS_ACTION_MODEL_H_

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "lib/steps/known_action.h"

namespace muster::steps {

using Version = std::array<int, 3>;

// What Muster knows of one action. Each has a file of its own, and a line in known_action.cc.
struct ActionModel {
  // Releases that act alike.
  struct Span {
    Version first;
    Version last;
  };

  // A moving tag, a branch or the start of a commit's id, and the release that it acts as.
  struct Ref {
    std::string_view name;
    Version version;
  };

  // Another repository, of which only these refs and releases are modelled.
  struct Fork {
    std::string_view repository;
    std::vector<Ref> refs;
    std::optional<Span> releases;  // Those that it numbers as the original does.
  };

  std::string_view repository;
  std::vector<Span> spans;
  std::vector<Ref> refs;
  std::vector<Fork> forks;

  // `version` is the first of a span.
  std::optional<ActionResult> (*run)(const ActionCall& call, Version version) = nullptr;
};

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_ACTION_MODEL_H_
