#include "lib/sandbox/origin.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/expr/json.h"
#include "lib/expr/value.h"
#include "lib/plan/events.h"
#include "lib/plan/scenario.h"
#include "lib/sandbox/store.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {
namespace {

using expr::Value;

// Turns the head's tree into the base's.
void Undo(const std::string& path, const Store& store, bool was_added, Importer& importer) {
  if (!store.files->KindOf(path).ok()) {
    importer.SetFile(path, "100644", absl::StrCat("what ", path, " held\n"));
  } else if (was_added) {
    importer.Delete(path);
  } else {
    importer.SetFile(path, "100644", store.files->Read(path).value_or("") + "\nan older line\n");
  }
}

}  // namespace

bool ShowsChanges(const steps::Occasion& occasion) {
  return occasion.changed_files &&
         (occasion.event == plan::kPullRequest || occasion.event == plan::kMergeGroup ||
          (occasion.event == plan::kPush && occasion.ref.starts_with(plan::kBranchPrefix)));
}

std::string NumberOf(const steps::Occasion& occasion) {
  if (!occasion.changed_files || !plan::IsPullRequest(occasion.event)) return "";
  return "1";
}

absl::StatusOr<Origin> Origin::Make(const Store& store, const steps::Occasion& occasion,
                                    const std::string& folder) {
  const int64_t time = occasion.second_time ? 1'700'000'000 : 1'600'000'000;
  const bool merges = occasion.event == plan::kPullRequest;
  const bool runs_on_base = occasion.event == plan::kPullRequestTarget && occasion.changed_files;
  const bool has_older_base = ShowsChanges(occasion) || runs_on_base;
  ASSIGN_OR_RETURN(Importer importer, Importer::Start(folder, store.folder));

  // The second time, the base has a longer history and a pull request has two commits.
  std::string tip = store.commit;
  if (occasion.second_time) tip = importer.Commit(time, {&tip, 1});
  const std::string base = importer.Commit(time + 1, {&tip, 1});
  if (has_older_base) {
    for (const std::string& path : *occasion.changed_files)
      Undo(path, store, occasion.second_time, importer);
  }
  std::string head = importer.Commit(time + 2, {&base, 1});
  importer.SetTree(store.tree);
  if (occasion.second_time && merges) head = importer.Commit(time + 3, {&head, 1});
  std::string sha = runs_on_base ? base : head;
  if (merges) {
    sha = importer.Commit(time + 4, std::array{base, head});
    importer.SetTree(store.tree);
    importer.SetRef("refs/pull/1/head", head);
  }
  if (!occasion.head_branch.empty()) importer.SetRef(plan::FullRef(occasion.head_branch), head);
  importer.SetRef(plan::FullRef(occasion.base_branch), has_older_base ? base : head);
  if (!occasion.ref.empty()) importer.SetRef(occasion.ref, sha);

  ASSIGN_OR_RETURN(const std::vector<std::string> ids, importer.Finish());
  const auto id_of = [&](const std::string& mark) { return ids.at(std::stoi(mark.substr(1)) - 1); };
  return Origin{folder, id_of(base), id_of(head), id_of(sha)};
}

std::string PullRequestFiles(const Store& store, const steps::Occasion& occasion) {
  std::vector<std::string> paths = occasion.changed_files.value_or(std::vector<std::string>());
  std::ranges::sort(paths);
  const Value lines = Value::Number(occasion.second_time ? 100'000 : 1);
  return expr::PrettyJson(Value::Of(expr::Array{Mapped(paths, [&](const std::string& path) {
    const char* status = occasion.second_time ? "added" : "modified";
    return Value::Of(expr::Object{{
        {"filename", Value::String(path)},
        {"status", Value::String(store.files->KindOf(path).ok() ? status : "removed")},
        {"additions", lines},
        {"deletions", lines},
        {"changes", lines},
    }});
  })}));
}

}  // namespace muster::sandbox
