// The command line of `muster gather`, and the outputs that it writes for GitHub Actions.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/api/gather_tool.h"
#include "lib/api/project_inputs.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/rows.h"
#include "lib/cli/command.h"
#include "lib/cli/flags.h"
#include "lib/cli/project_flags.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/plan/limits.h"
#include "lib/render/gather_report.h"

namespace muster::cli {
namespace {

using catalog::Row;

std::string OutputLines(const std::string& name, std::span<const Row> rows) {
  return absl::StrCat(name, "=", catalog::MatrixJson(rows), "\n", name, "_count=", rows.size(),
                      "\n");
}

// Every part is written even when it is empty, so that a workflow can rely on each name.
std::string SplitOutputLines(const std::string& name, std::span<const Row> rows, int parts) {
  const size_t total = rows.size();
  std::string lines;
  for (int part = 1; part <= parts; ++part) {
    const size_t size = std::min<size_t>(rows.size(), plan::kMaxMatrixJobs);
    lines += OutputLines(absl::StrCat(name, "_", part), rows.first(size));
    rows = rows.subspan(size);
  }
  return absl::StrCat(lines, name, "_count=", total, "\n");
}

class GatherCommand final : public Command {
 public:
  explicit GatherCommand(api::MakeMachine sandbox) : steps_{sandbox} {}

  std::string name() const override { return "gather"; }
  std::string summary() const override {
    return "Prints a catalog's matrix for GitHub Actions, and appends it to $GITHUB_OUTPUT. With "
           "no event, counts the jobs of every matrix.";
  }

  void Declare(Flags& flags) override {
    flags.Text("-e,--event", "EVENT", options_.focus.event,
               "The event; default: $GITHUB_EVENT_NAME");
    flags.Text("--target-os", "OS", options_.focus.target_os,
               "The system to list rows for; default: linux");
    flags.Input("--matrix", "NAME", options_.focus.matrix,
                "The catalog's matrix; default: the first");
    flags.Choice("--format", {"json", "text", "markdown"}, format_,
                 "Default: json for a matrix, else text");
    flags.Text("--why", "AXIS=VALUE,...", options_.why,
               "Explain which rules include or exclude these rows");
    flags.Number("--split", "N", options_.split, 1, catalog::kMaxParts,
                 "Spread the rows over outputs NAME_1 to NAME_N, 256 to each");
    flags.List("--changed", "PATH", changed_,
               "A changed file, or several on separate lines; default: every row is affected");
    flags.Input("--changed-since", "REV", changed_since_, "Take the changed files from git");
    flags.Input("--import", "WORKFLOW:JOB", options_.import,
                "Print a catalog with this job's matrix");
    project_.Declare(flags);
    steps_.Declare(flags);
    flags.Examples({"muster-gather",
                    "muster-gather -e pull_request --target-os macos --format text",
                    "muster-gather --why model=dl3,backend=portable",
                    "muster-gather --import ci.yml:test >.github/muster.txtpb"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    if (!options_.focus.event) options_.focus.event = Environment("GITHUB_EVENT_NAME");
    ASSIGN_OR_RETURN(const Snapshot snapshot, project_.input().Open());
    if (options_.import) {
      ASSIGN_OR_RETURN(options_.project, project_.Options());
    } else if (steps_.run_steps) {
      return absl::InvalidArgumentError("--run-steps needs --import WORKFLOW:JOB");
    }
    ASSIGN_OR_RETURN(options_.steps, steps_.Options(options_.project, console));
    ASSIGN_OR_RETURN(options_.focus.changed_files,
                     ChangedFiles(snapshot, changed_, changed_since_));
    ASSIGN_OR_RETURN(const api::GatherResult result, api::Gather(snapshot, options_, console));
    if (result.import) {
      console.Print(result.import->catalog);
      console.Tell(result.import->advice);
    } else if (result.rows) {
      RETURN_IF_ERROR(PrintRows(*result.rows, console));
    } else if (!result.verdicts && !result.counts) {
      return result.catalog == nullptr ? Outcome::kFailed : Outcome::kProblems;
    } else if (format_ == "json") {
      console.Print(result.verdicts ? render::VerdictsJson(*result.verdicts)
                                    : render::CountsJson(*result.counts));
    } else {
      console.Print(result.verdicts ? render::VerdictsDocument(*result.verdicts)
                                    : render::CountsDocument(*result.counts),
                    format_);
    }
    return Outcome::kFine;
  }

 private:
  absl::Status PrintRows(const api::GatherResult::Rows& gathered, Console& console) const {
    const auto& [matrix, scenario, rows] = gathered;
    if (const std::optional<std::string> path = Environment("GITHUB_OUTPUT")) {
      RETURN_IF_ERROR(Prefixed("$GITHUB_OUTPUT", CheckIsNoInput(*path)));
      const absl::Status written =
          AppendLines(*path, options_.split ? SplitOutputLines(matrix->name, rows, *options_.split)
                                            : OutputLines(matrix->name, rows));
      RETURN_IF_ERROR(
          Prefixed(absl::StrCat("cannot append to $GITHUB_OUTPUT (", *path, ")"), written));
    }
    if (format_.value_or("json") == "json") {
      console.Print(catalog::MatrixJson(rows) + "\n");
    } else {
      console.Print(render::RowsDocument(*matrix, scenario, rows), format_);
    }
    return absl::OkStatus();
  }

  api::GatherOptions options_;
  ProjectFlags project_;
  StepFlags steps_;
  std::optional<std::string> format_;
  std::vector<std::string> changed_;
  std::optional<std::string> changed_since_;
};

}  // namespace

std::unique_ptr<Command> MakeGatherCommand(api::MakeMachine sandbox) {
  return std::make_unique<GatherCommand>(sandbox);
}

}  // namespace muster::cli
