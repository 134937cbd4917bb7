#include "tests/support/project.h"

#include <memory>
#include <optional>
#include <string>

#include "lib/actions/library.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/load.h"
#include "lib/planner/project.h"
#include "lib/planner/remotes.h"

namespace muster::testing {

planner::Project LoadProject(const MemoryTree::Files& files) {
  const MemoryTree tree(files);
  Diagnostics ignored;
  planner::RemoteRepositories remotes(std::nullopt);
  return {actions::Library::Load(tree, remotes, [](const std::string&) { return true; }).value(),
          std::make_shared<const catalog::Catalog>(
              catalog::LoadCatalog(tree, std::string(catalog::kDefaultPath), ignored)
                  .value_or(catalog::Catalog()))};
}

}  // namespace muster::testing
