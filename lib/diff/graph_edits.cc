#include "lib/diff/graph_edits.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/diff/edits.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/settings.h"

namespace muster::diff {
namespace {

using Aspect = Edit::Aspect;
using plan::Setting;

void AddListEdit(std::string subject, std::span<const std::string> before,
                 std::span<const std::string> after, const Location& at, std::vector<Edit>& edits) {
  if (std::ranges::equal(before, after)) return;
  Edit edit{Aspect::kList,
            std::move(subject),
            absl::StrJoin(before, ", "),
            absl::StrJoin(after, ", "),
            Missing(after, before),
            Missing(before, after),
            at};
  if (!edit.came.empty() || !edit.went.empty()) edits.push_back(std::move(edit));
}

// What is written reads the same in every scenario and row, so it is told once.
void AddSettingEdit(const Setting* before, const Setting* after, std::vector<Edit>& edits) {
  const bool both = before != nullptr && after != nullptr;
  if (both && before->value == after->value) return;
  const auto text = [&](const Setting* setting,
                        const Setting* other) -> std::optional<std::string> {
    if (setting == nullptr)
      return other->usual.empty() ? std::nullopt : std::optional(std::string(other->usual));
    return setting->written.empty() || (both && before->written == after->written)
               ? setting->value
               : setting->written;
  };
  edits.push_back({.aspect = Aspect::kSetting,
                   .subject = (after != nullptr ? after : before)->name,
                   .before = text(before, after),
                   .after = text(after, before),
                   .location = after != nullptr ? after->location : Location()});
}

void AddSettingEdits(std::span<const Setting> before, std::span<const Setting> after,
                     std::vector<Edit>& edits) {
  for (const Setting& setting : after)
    AddSettingEdit(FindByName(before, setting.name), &setting, edits);
  for (const Setting& setting : before) {
    if (FindByName(after, setting.name) == nullptr) AddSettingEdit(&setting, nullptr, edits);
  }
}

}  // namespace

void AddGraphEdits(const plan::Job& before, const plan::Job& after, std::vector<Edit>& edits) {
  for (size_t i = 0; i < std::min(before.levels.size(), after.levels.size()); ++i) {
    const plan::Level& level = after.levels[i];
    if (level.visit == nullptr || std::ranges::equal(before.levels[i].needs(), level.needs()))
      continue;
    AddListEdit(&level == &after.levels.back() ? "needs" : "needs of " + level.job_id,
                before.levels[i].needs(), level.needs(), level.visit->definition->needs_location,
                edits);
  }
  AddSettingEdits(plan::SettingsOf(before), plan::SettingsOf(after), edits);
}

std::vector<plan::Leader> LeadersOnlyOf(const plan::Run& run, const plan::Run& other) {
  std::vector<plan::Leader> leaders = run.leaders;
  std::erase_if(leaders, [&](const plan::Leader& leader) {
    return std::ranges::any_of(other.leaders, [&](const plan::Leader& it) {
      if (it.workflow.empty() != leader.workflow.empty()) return false;
      return it.name == leader.name || (!it.workflow.empty() && it.workflow == leader.workflow);
    });
  });
  return leaders;
}

std::vector<Edit> EditsBetween(const plan::Run& before, const plan::Run& after) {
  std::vector<Edit> edits;
  AddSettingEdits(plan::SettingsOf(before), plan::SettingsOf(after), edits);
  // Only the workflow's own name can then have changed it, which keeps the same runs together.
  if (before.concurrency != nullptr && after.concurrency != nullptr &&
      before.concurrency->written == after.concurrency->written)
    std::erase_if(edits,
                  [](const Edit& edit) { return edit.subject.starts_with("concurrency group"); });
  for (const plan::Choice& choice : after.choices) {
    const plan::Choice* old = FindFolded(before.choices, choice.name);
    AddListEdit("choice " + choice.name, old != nullptr ? old->options : std::vector<std::string>(),
                choice.options, choice.location, edits);
  }
  for (const plan::Choice& old : before.choices) {
    if (FindFolded(after.choices, old.name) == nullptr)
      AddListEdit("choice " + old.name, old.options, {}, after.trigger_location, edits);
  }
  AddListEdit("required input", before.required_inputs, after.required_inputs,
              after.trigger_location, edits);
  const std::vector<std::string> went = NamesOf(LeadersOnlyOf(before, after));
  const std::vector<std::string> came = NamesOf(LeadersOnlyOf(after, before));
  // A name that came to match no file has only gone.
  std::vector<plan::Leader> in_force = LeadersOnlyOf(after, before);
  std::erase_if(in_force, [&](const plan::Leader& it) {
    return it.workflow.empty() && Contains(went, it.name);
  });
  std::vector<plan::Leader> was_in_force = LeadersOnlyOf(before, after);
  std::erase_if(was_in_force, [&](const plan::Leader& it) {
    return it.workflow.empty() && Contains(came, it.name);
  });
  AddListEdit("workflow_run", NamesOf(was_in_force), NamesOf(in_force), after.trigger_location,
              edits);
  for (Edit& edit : edits) edit.of_run = true;
  return edits;
}

}  // namespace muster::diff
