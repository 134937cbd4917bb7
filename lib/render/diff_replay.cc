#include "lib/render/diff_replay.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/wording.h"
#include "lib/diff/replay.h"
#include "lib/plan/replay.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"

namespace muster::render {
namespace {

// "8", or "2 to 8" with those that may run.
std::string Times(int64_t runs, int64_t depends) {
  return depends == 0 ? Thousands(runs)
                      : absl::StrCat(Thousands(runs), " to ", Thousands(runs + depends));
}

std::string Total(const plan::Replay& replay) {
  return Times(replay.Total(&plan::Replay::Count::runs),
               replay.Total(&plan::Replay::Count::depends));
}

}  // namespace

Document ReplayDocument(const diff::Replay& replay) {
  const std::vector<diff::Replay::Change> changes = replay.Changes();
  Line title = {Strong("Replay: "), "the last ", Count(replay.before.commits, "commit"), " would "};
  if (changes.empty()) return {title += {"start each job as often as before."}};
  title += {"run ", Total(replay.after), " jobs, in place of ", Total(replay.before)};
  Items items = Mapped(changes, [](const diff::Replay::Change& it) {
    return Item{{Name(it.after.name), ": ", Times(it.before.runs, it.before.depends), " → ",
                 Times(it.after.runs, it.after.depends), Faint(" ("),
                 Faint(BaseName(it.after.workflow)), Faint(")")}};
  });
  return {Section{title, {Capped(std::move(items), 20)}, /*folded=*/true}};
}

Json ReplayJson(const diff::Replay& replay) {
  return {{"scenario", replay.before.scenario},
          {"commits", replay.before.commits},
          {"jobs", JsonArray(replay.Changes(), [](const diff::Replay::Change& it) {
             return Json{{"workflow", it.after.workflow},
                         {"name", it.after.name},
                         {"before", it.before.runs},
                         {"after", it.after.runs},
                         {"depends_before", it.before.depends},
                         {"depends_after", it.after.depends}};
           })}};
}

}  // namespace muster::render
