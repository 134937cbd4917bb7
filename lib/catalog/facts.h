#ifndef MUSTER_LIB_CATALOG_FACTS_H_
#define MUSTER_LIB_CATALOG_FACTS_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/source.h"
#include "lib/expr/syntax.h"
#include "lib/plan/scenario.h"

namespace muster::catalog {

struct Remote {
  std::string name;
  std::string path;  // Relative to what the catalog's own path is relative to.
  std::string url;
};

struct Assumption {
  std::string workflow;
  std::string job;
  std::string output;
  expr::Node value;
  Location location;
};

struct Feed {
  std::string matrix;
  std::string workflow;
  std::string job;
  std::string output;
  std::string count_output;
  std::string target_os;
  expr::Node event;
  int part = 0;  // 0 for the whole matrix.
  Location location;
};

struct RequiredCheck {
  std::string name;
  Location location;

  // What an exported ruleset says of it.
  bool in_merge_queue = false;
  std::vector<std::string> other_branches;  // Patterns, beside the default branch.
  std::shared_ptr<const SourceFile> file;   // The export, which `location` points into.
};

// What a catalog says about the workflows around it.
struct WorkflowFacts {
  std::optional<std::string> repository;
  std::optional<std::string> default_branch;
  std::vector<Remote> remotes;
  std::vector<Assumption> assumptions;
  std::vector<Feed> feeds;
  std::vector<plan::Scenario> scenarios;
  std::vector<RequiredCheck> required_checks;
};

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_FACTS_H_
