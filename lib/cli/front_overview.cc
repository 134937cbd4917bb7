#include "lib/cli/front_overview.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/host/snapshot.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/cli/front_tools.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"

namespace muster::cli {
namespace {

using render::Item;
using render::Items;
using render::Json;
using render::Name;
using render::Section;

constexpr size_t kMostWorkflows = 5;
constexpr size_t kMostFindings = 3;

absl::StatusOr<Json> Ask(std::string_view tool, std::vector<std::string> arguments) {
  arguments.emplace_back("--format=json");
  ASSIGN_OR_RETURN(const std::string output, OutputOf(tool, std::move(arguments)));
  Json json = Json::parse(output, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object())
    return absl::InternalError(absl::StrCat("muster-", tool, " gave no answer"));
  return json;
}

struct Counts {
  void Add(const Json& job) {
    const std::string status = job.value("status", "");
    runs += status == "RUNS" ? 1 : 0;
    if (status == "DEPENDS") ++(job.value("unexpanded", false) ? unexpanded : depends);
  }

  std::string Text() const {
    return absl::StrCat(
        Count(runs, "job runs", "jobs run"),
        depends > 0 ? absl::StrCat(", ", depends, " may run") : "",
        unexpanded > 0
            ? absl::StrCat(", ", Count(unexpanded, "matrix is", "matrices are"), " not known")
            : "");
  }

  int runs = 0;
  int depends = 0;
  int unexpanded = 0;
};

Section PullRequestSection(const Json& jobs) {
  Counts all;
  std::map<std::string, Counts> by_workflow;
  for (const Json& job : jobs) {
    all.Add(job);
    if (job.value("status", "") != "SKIPPED")
      by_workflow[BaseName(job.value("workflow", ""))].Add(job);
  }
  std::vector<std::pair<std::string, Counts>> largest(by_workflow.begin(), by_workflow.end());
  std::ranges::stable_sort(largest, std::greater(), [](const auto& it) {
    return std::pair(it.second.runs, it.second.depends);
  });
  return {{"On a pull request, ", all.Text()},
          {render::Capped(
              Mapped(largest,
                     [](const auto& it) { return Item{{Name(it.first), ": ", it.second.Text()}}; }),
              kMostWorkflows)}};
}

Section FindingsSection(std::vector<Json> findings) {
  const auto rank = [](const Json& it) {
    return std::string_view("ERROR WARNING NOTE").find(it.value("severity", ""));
  };
  std::ranges::stable_sort(findings, {}, rank);
  Items items = Mapped(findings, [](const Json& it) {
    return Item{{Name(absl::StrCat(it.value("file", ""), ":", it.value("line", 1))), ": ",
                 absl::AsciiStrToLower(it.value("severity", "")), ": ", it.value("message", ""),
                 render::Faint(absl::StrCat(" [", it.value("check", ""), "]"))}};
  });
  return {{findings.empty() ? "No findings" : Count(std::ssize(findings), "finding")},
          {render::Capped(std::move(items), kMostFindings)}};
}

}  // namespace

absl::StatusOr<render::Document> Overview() {
  ASSIGN_OR_RETURN(const Snapshot snapshot, OpenSnapshot(std::nullopt, std::nullopt));
  if (!snapshot.files->KindOf(std::string(kWorkflowFolder)).ok()) return render::Document();
  ASSIGN_OR_RETURN(const Json findings, Ask("validate", {}));
  // A catalog that does not load stops jobs, and is among the findings.
  const absl::StatusOr<Json> jobs = Ask("jobs", {"--event=pull_request"});
  return render::Document{
      jobs.ok() ? PullRequestSection(jobs->at("jobs"))
                : Section{{"What runs on a pull request is not known"}},
      FindingsSection(findings.at("findings")),
      Section{{"Try next"},
              {Items{{{Name("muster jobs -e pull_request --changed FILE"),
                       "  lists the jobs of a change"}},
                     {{Name("muster diff HEAD"), "  shows what your edits do to them"}},
                     {{Name("muster validate"), "  has every finding, and ", Name("muster help"),
                       " every tool"}}}}}};
}

}  // namespace muster::cli
