#include "lib/edit/timeout.h"

#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/quoting.h"
#include "lib/catalog/rule_text.h"
#include "lib/checks/reminders.h"
#include "lib/edit/request.h"
#include "lib/edit/sites.h"
#include "lib/edit/target.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/planner/project.h"
#include "lib/workflow/field_reader.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"
#include "re2/re2.h"

namespace muster::edit {
namespace {

using expr::Value;
using yaml::Node;

constexpr std::string_view kKey = "timeout-minutes";

class TimeoutSetter {
 public:
  TimeoutSetter(const Target& target, const Request& request, const planner::Project& project)
      : request_(request),
        job_(*target.job),
        sites_(SitesOf(target, request, project.library)),
        minutes_(Value::Number(request.timeout_minutes.value_or(0))),
        comment_(checks::CommentText(request.reason)) {}

  Candidates Ways() && {
    if (!request_.event) ReplaceOrigin();
    for (const Site& site : sites_) AddWays(site, {site.guards.data(), 1});
    for (const Site& site : std::views::reverse(sites_))
      AddWays(site, std::span(site.guards).subspan(1));
    return std::move(ways_);
  }

 private:
  // The number may be written for this job alone, in its row or in its call.
  void ReplaceOrigin() {
    for (const Site& site : sites_) {
      const Node* node = site.node.location.Contains(job_.timeout_location)
                             ? site.editor.NodeAt(job_.timeout_location)
                             : nullptr;
      if (node == nullptr || !node->is_scalar() || expr::ToText(node->value) != job_.TimeoutText())
        continue;
      const Value value = node->value.is_string() ? Value::Of(expr::ToText(minutes_)) : minutes_;
      const Node::Entry* entry = site.editor.EntryOf(*node);
      ways_.push_back(entry != nullptr ? site.editor.Set(*site.editor.ParentOf(*node), entry->name,
                                                         value, {comment_})
                                       : TextEdits{site.editor.Replace(*node, value)});
    }
  }

  // Returns the number if there is nothing to test, and otherwise an expression that keeps the old
  // value for other jobs.
  Value ValueFor(const Tests& tests, const Node* written) const {
    if (tests.empty()) return minutes_;
    std::string old(Unwrapped(written != nullptr ? workflow::TextOf(written) : job_.TimeoutText()));
    // What an earlier edit wrote for the same job goes.
    RE2::Replace(&old,
                 absl::StrCat(R"((^|\|\| ))", RE2::QuoteMeta(AllHold(tests)), R"( && \d+ \|\| )"),
                 R"(\1)");
    if (old == expr::ToText(minutes_)) return minutes_;
    return Value::Of(
        absl::StrCat("${{ ", AllHold(tests), " && ", expr::ToText(minutes_), " || ", old, " }}"));
  }

  void AddWays(const Site& site, std::span<const Tests> guards) {
    // A matrix with no other row may have some in another scenario.
    std::vector<Tests> all(guards.begin(), site.HasOtherRows() ? guards.begin() : guards.end());
    if (const Tests row = site.RowTests(); !row.empty()) {
      for (const Tests& guard : guards) Append(all.emplace_back(guard), row);
    }
    for (const Tests& tests : all) {
      if (!site.job.call) {
        ways_.push_back(site.editor.Set(site.node, kKey, ValueFor(tests, site.node.Find(kKey)),
                                        {comment_, {"runs-on"}}));
        continue;
      }
      const Node* with = site.node.Find("with");
      for (const std::string& input : InputsForTimeout(*site.job.call)) {
        const Value value = ValueFor(tests, with == nullptr ? nullptr : with->Find(input));
        ways_.push_back(with != nullptr ? site.editor.Set(*with, input, value, {comment_})
                                        : site.editor.Set(site.node, "with",
                                                          Value::Of(expr::Object{{{input, value}}}),
                                                          {comment_, {"uses"}}));
      }
    }
  }

  // Returns the inputs that the timeout comes from, or whose names say that they are one.
  std::vector<std::string> InputsForTimeout(const workflow::Call& call) const {
    static constexpr LazyRE2 kName = {"(?i)time|minute|limit"};
    std::vector<std::string> names;
    for (const auto& [input, passed, constant] : call.arguments) {
      const bool is_origin =
          passed != nullptr
              ? passed->value.location.Contains(job_.timeout_location)
              : input->fallback && input->fallback->location.Contains(job_.timeout_location);
      if (is_origin || RE2::PartialMatch(input->name, *kName) ||
          (passed != nullptr && !constant && input->type == "number"))
        names.insert(is_origin ? names.begin() : names.end(),
                     passed != nullptr ? passed->name : input->name);
    }

    return names;
  }

  const Request& request_;
  const plan::Job& job_;
  const std::vector<Site> sites_;
  const Value minutes_;
  const std::string comment_;
  Candidates ways_;
};

}  // namespace

Candidates WaysToSetTimeout(const Target& target, const Request& request,
                            const planner::Project& project) {
  Candidates ways;
  if (const plan::CatalogKey* key = CatalogKeyOf(target)) {
    std::vector<std::string> fields = {
        absl::StrCat("where { ", catalog::MatrixFields(*key),
                     request.event ? " event: " + CString(*request.event) : "", " ",
                     catalog::ValueFields(*key), " }"),
        absl::StrCat("timeout_minutes: ", request.timeout_minutes.value_or(0))};
    if (!request.reason.empty()) fields.push_back("reason: " + CString(request.reason));
    ways.push_back({catalog::AppendRule(*project.catalog->files.front(),
                                        catalog::RuleText("overrides", fields))});
  }
  Append(ways, TimeoutSetter(target, request, project).Ways());
  return ways;
}

}  // namespace muster::edit
