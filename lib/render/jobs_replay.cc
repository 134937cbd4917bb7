#include "lib/render/jobs_replay.h"

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/path.h"
#include "lib/base/wording.h"
#include "lib/plan/replay.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"

namespace muster::render {

Document ReplayDocument(const plan::Replay& replay) {
  const int64_t runs = replay.Total(&plan::Replay::Count::runs);
  const int64_t depends = replay.Total(&plan::Replay::Count::depends);
  // Jobs that are as frequent as each other share a row.
  std::map<std::tuple<int, int, std::string>, std::vector<std::string>> rows;
  for (const auto& [id, count] : replay.jobs) {
    rows[{-count.runs, -count.depends, BaseName(count.workflow)}].push_back(count.name);
  }
  const auto mean = [&](int64_t sum) {
    return absl::StrFormat("%.1f", static_cast<double>(sum) / replay.commits);
  };
  Document document = {
      Line{Strong(absl::StrCat("The last ", Count(replay.commits, "commit"))), ", each as a ",
           Name(replay.scenario), ", would run ", Strong(mean(runs) + " jobs"), " on average",
           depends > 0 ? absl::StrCat(", and ", mean(depends), " more may run.") : "."}};
  Table table{.titles = {"runs>", "may run>", "jobs>", "workflow", "names"}};
  for (const auto& [key, names] : rows) {
    const auto& [less_runs, less_depends, workflow] = key;
    table.rows.push_back({Thousands(-less_runs), Thousands(-less_depends),
                          Thousands(std::ssize(names)), Name(workflow), Name(Enumerate(names, 2))});
  }
  if (!rows.empty()) document.emplace_back(std::move(table));
  return document;
}

Json ReplayJson(const plan::Replay& replay) {
  return {{"scenario", replay.scenario},
          {"commits", replay.commits},
          {"jobs", JsonArray(replay.jobs, [](const auto& it) {
             const auto& [id, count] = it;
             return Json{{"id", id},
                         {"workflow", count.workflow},
                         {"name", count.name},
                         {"runs", count.runs},
                         {"depends", count.depends}};
           })}};
}

}  // namespace muster::render
