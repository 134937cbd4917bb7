#ifndef MUSTER_LIB_PLANNER_PROJECT_H_
#define MUSTER_LIB_PLANNER_PROJECT_H_

#include <memory>

#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/source.h"
#include "lib/catalog/catalog.h"
#include "lib/evaluate/contexts.h"
#include "lib/steps/machine.h"
#include "lib/workflow/library.h"

namespace muster::planner {

// Everything that plans are made from. It owns the files that their locations point into, so it
// must outlive them.
struct Project {
  std::shared_ptr<const FileTree> files;
  workflow::Library library;
  std::shared_ptr<const catalog::Catalog> catalog;  // Never null, but empty if there is none.
  evaluate::Repository repository;
  Diagnostics substitutions;  // For each ref that a clone lacks, what was read in its place.
  steps::Machine* machine = nullptr;  // Only with one are steps run.
  // The files that steps and checks read, such as local actions.
  std::shared_ptr<SourceStore> sources = std::make_shared<SourceStore>();
};

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_PROJECT_H_
