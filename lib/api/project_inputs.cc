#include "lib/api/project_inputs.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/api/inputs.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/facts.h"
#include "lib/host/file_io.h"
#include "lib/host/snapshot.h"
#include "lib/planner/load.h"
#include "lib/planner/project.h"
#include "lib/required/protection_export.h"
#include "lib/steps/machine.h"

namespace muster::api {

absl::StatusOr<planner::Project> Load(const Snapshot& snapshot,
                                      std::shared_ptr<const catalog::Catalog> catalog,
                                      const planner::LoadOptions& options, Log& log) {
  Diagnostics warnings;
  absl::StatusOr<planner::Project> project =
      planner::LoadProject(snapshot, std::move(catalog), options, warnings);
  log.Report(warnings);
  return project;
}

absl::StatusOr<planner::Project> Load(const Snapshot& snapshot, const planner::LoadOptions& options,
                                      Log& log) {
  ASSIGN_OR_RETURN(std::shared_ptr<const catalog::Catalog> catalog, RequireCatalog(snapshot, log));
  return Load(snapshot, std::move(catalog), options, log);
}

Machines::~Machines() {
  for (const auto& [project, machine] : given_) project->machine = nullptr;
}

void Machines::Equip(planner::Project& project, const Snapshot& snapshot, Log& log) {
  if (options_.make == nullptr) return;
  steps::MachineOptions options = options_.machine;
  if (const std::string name = BaseName(project.repository.name.value_or(""));
      name.find_first_not_of('.') != std::string::npos)
    options.folder_name = name;
  if (auto machine = options_.make(snapshot, std::move(options)); machine.ok()) {
    project.machine = given_.emplace_back(&project, *std::move(machine)).second.get();
  } else {
    log.Say(
        absl::StrCat("no step is run, as none could be confined: ", machine.status().message()));
    options_.make = nullptr;
  }
}

absl::StatusOr<std::vector<catalog::RequiredCheck>> RequiredOptions::Checks(
    const catalog::Catalog& catalog) const {
  std::vector<catalog::RequiredCheck> all = catalog.facts.required_checks;
  for (const std::string& path : exports) {
    ASSIGN_OR_RETURN(const SourceFile* file, ReadSource(path));
    ASSIGN_OR_RETURN(const std::vector<catalog::RequiredCheck> exported,
                     required::ReadProtectionExport(*file));
    Append(all, exported);
  }
  for (const std::string& name : names) all.push_back({name});

  std::vector<catalog::RequiredCheck> checks;
  for (const catalog::RequiredCheck& check : all) {
    if (FindByName(checks, check.name) == nullptr) checks.push_back(check);
  }
  return checks;
}

}  // namespace muster::api
