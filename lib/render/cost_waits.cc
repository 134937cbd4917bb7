#include "lib/render/cost_waits.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/wording.h"
#include "lib/cost/waits.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"

namespace muster::render {

std::string WaitTitle(const cost::Wait& wait) {
  return absl::StrCat(wait.repository, wait.repository.empty() ? "" : " ",
                      wait.workflow.empty() ? "a run" : BaseName(wait.workflow),
                      wait.event.empty() ? "" : " on ", wait.event);
}

Section WaitsSection(std::span<const cost::Wait> all, size_t most) {
  constexpr size_t kMostLastJobs = 3;
  const auto time = [](int64_t seconds) { return Duration(static_cast<double>(seconds)); };
  Items items = Mapped(all, [&](const cost::Wait& wait) {
    Items last = Mapped(wait.last, [&](const cost::LastJob& it) {
      return Item{{Name(it.name), " is last in ", Thousands(it.runs),
                   it.median_lead ? absl::StrCat(", by ", time(*it.median_lead)) : ""}};
    });
    return Item{{Name(WaitTitle(wait)), ": ", Strong(time(wait.median)), " (median) or ",
                 time(wait.p90), " (p90), in ", Count(wait.runs, "run"), " that passed at once"},
                Capped(std::move(last), kMostLastJobs)};
  });
  return {{"What people wait for"}, {Capped(std::move(items), most)}};
}

Json WaitJson(const cost::Wait& wait) {
  Json json = Json::object();
  SetIfKnown(json, "repository", wait.repository);
  SetIfKnown(json, "workflow", wait.workflow);
  SetIfKnown(json, "event", wait.event);
  json.update({{"runs", wait.runs},
               {"median_seconds", wait.median},
               {"p90_seconds", wait.p90},
               {"last_to_finish", JsonArray(wait.last, [](const cost::LastJob& it) {
                  Json last = {{"name", it.name}, {"runs", it.runs}};
                  SetIfKnown(last, "median_lead_seconds", it.median_lead);
                  return last;
                })}});
  return json;
}

}  // namespace muster::render
