#include "lib/cli/gather_command.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/census.h"
#include "lib/catalog/explain.h"
#include "lib/catalog/load.h"
#include "lib/catalog/occasion.h"
#include "lib/catalog/rows.h"
#include "lib/cli/command.h"
#include "lib/cli/console.h"
#include "lib/cli/flags.h"
#include "lib/cli/snapshot_flags.h"
#include "lib/host/file_io.h"
#include "lib/host/named_files.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/importer/catalog_text.h"
#include "lib/importer/feeding.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"
#include "lib/render/gather_report.h"

namespace muster::cli {
namespace {

using catalog::Catalog;
using catalog::Matrix;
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

Diagnostics TooManyRows(const Matrix& matrix, const catalog::Occasion& occasion, int64_t count) {
  const int64_t parts = (count + plan::kMaxMatrixJobs - 1) / plan::kMaxMatrixJobs;
  Diagnostics diagnostics;
  diagnostics.Error(
      matrix.location,
      absl::StrCat(
          "matrix ", Quote(matrix.name), " has ", count, " jobs on ", occasion.event,
          ", and GitHub allows ", plan::kMaxMatrixJobs, " in a matrix; add a filter",
          parts > catalog::kMaxParts
              ? ""
              : absl::StrCat(", or pass --split ", parts, " and give each of the outputs ",
                             matrix.name, "_1 to ", matrix.name, "_", parts, " a job of its own")));
  return diagnostics;
}

class GatherCommand final : public Command {
 public:
  std::string name() const override { return "gather"; }
  std::string summary() const override {
    return "Prints a catalog's matrix for GitHub Actions, and appends it to $GITHUB_OUTPUT. With "
           "no event, counts the jobs of every matrix.";
  }

  void Declare(Flags& flags) override {
    flags.Text("-e,--event", "EVENT", focus_.event, "Default: $GITHUB_EVENT_NAME");
    flags.Text("--target-os", "OS", focus_.target_os, "Default: linux");
    flags.Input("--matrix", "NAME", focus_.matrix, "Default: the first");
    flags.Choice("--format", {"json", "text", "markdown"}, format_,
                 "Default: json for a matrix, else text");
    flags.Text("--why", "AXIS=VALUE,...", why_, "Say which rules decided on these rows");
    flags.Number("--split", "N", split_, 1, catalog::kMaxParts,
                 "Spread the rows over outputs NAME_1 to NAME_N, 256 to each");
    flags.List("--changed", "FILE", changed_,
               "Changed files, one on each line; default: every row is affected");
    flags.Input("--changed-since", "REV", changed_since_, "Take the changed files from git");
    flags.Input("--import", "WORKFLOW:JOB", import_, "Print a catalog with this job's matrix");
    input_.Declare(flags);
    flags.Examples({"muster-gather",
                    "muster-gather -e pull_request --target-os macos --format text",
                    "muster-gather --why model=dl3,backend=portable",
                    "muster-gather --import ci.yml:test >.github/muster.txtpb"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    if (!focus_.event) focus_.event = Environment("GITHUB_EVENT_NAME");
    if (focus_.event) RETURN_IF_ERROR(plan::CheckEvent(*focus_.event));
    ASSIGN_OR_RETURN(const Snapshot snapshot, input_.Open());
    if (import_) return Import(snapshot, console);
    ASSIGN_OR_RETURN(focus_.changed_files, ChangedFiles(snapshot, changed_, changed_since_));
    Diagnostics diagnostics;
    ASSIGN_OR_RETURN(const std::shared_ptr<const Catalog> catalog,
                     catalog::LoadCatalog(snapshot, diagnostics));
    Console::Report(diagnostics);
    if (diagnostics.has_errors()) return Outcome::kFailed;
    if (catalog == nullptr) {
      return absl::NotFoundError(absl::StrCat("there is no ", kCatalogPath, " in ", snapshot.name,
                                              "; name a catalog with --catalog"));
    }
    if (why_) return Explain(*catalog, console);
    return focus_.event ? Gather(*catalog, console) : Summarize(*catalog, console);
  }

 private:
  absl::StatusOr<Outcome> Import(const Snapshot& snapshot, Console& console) const {
    ASSIGN_OR_RETURN(const importer::Source source, importer::FindSource(snapshot, *import_));
    ASSIGN_OR_RETURN(const importer::Imported imported, importer::WriteCatalog(source));
    console.Print(imported.text);
    Console::Tell(importer::FeedingLines(source, imported.rows));
    return Outcome::kFine;
  }

  absl::StatusOr<Outcome> Gather(const Catalog& catalog, Console& console) const {
    if (catalog.matrices.empty()) return absl::NotFoundError("the catalog defines no matrix");
    ASSIGN_OR_RETURN(
        const Matrix* matrix,
        catalog::FindMatrix(catalog, focus_.matrix.value_or(catalog.matrices[0].name)));
    const catalog::Occasion occasion{*focus_.event,
                                     focus_.target_os.value_or(catalog::DefaultSystem(*matrix)),
                                     focus_.changed_files};
    RETURN_IF_ERROR(catalog::CheckSystem(*matrix, occasion.target_os));
    const int64_t room = int64_t{plan::kMaxMatrixJobs} * split_.value_or(1);
    ASSIGN_OR_RETURN(const catalog::Gathered gathered,
                     catalog::GatherRows(catalog, *matrix, occasion, room));
    if (gathered.count > room) {
      Console::Report(TooManyRows(*matrix, occasion, gathered.count));
      return Outcome::kProblems;
    }
    if (const std::optional<std::string> path = Environment("GITHUB_OUTPUT")) {
      RETURN_IF_ERROR(Prefixed("$GITHUB_OUTPUT", CheckIsNoInput(*path)));
      const absl::Status written =
          AppendLines(*path, split_ ? SplitOutputLines(matrix->name, gathered.rows, *split_)
                                    : OutputLines(matrix->name, gathered.rows));
      RETURN_IF_ERROR(
          Prefixed(absl::StrCat("cannot append to $GITHUB_OUTPUT (", *path, ")"), written));
    }
    if (format_.value_or("json") == "json") {
      console.Print(catalog::MatrixJson(gathered.rows) + "\n");
    } else {
      console.Print(render::RowsDocument(*matrix, occasion, gathered.rows), format_);
    }
    return Outcome::kFine;
  }

  absl::StatusOr<Outcome> Summarize(const Catalog& catalog, Console& console) const {
    if (split_) return absl::InvalidArgumentError("--split needs an event");
    ASSIGN_OR_RETURN(const std::vector<catalog::MatrixCount> counts,
                     catalog::CountJobs(catalog, focus_));
    if (format_ == "json") {
      console.Print(render::CountsJson(counts));
    } else {
      console.Print(render::CountsDocument(counts), format_);
    }
    return Outcome::kFine;
  }

  absl::StatusOr<Outcome> Explain(const Catalog& catalog, Console& console) const {
    ASSIGN_OR_RETURN(const plan::Coordinates query, catalog::ParseRowQuery(catalog, *why_));
    ASSIGN_OR_RETURN(const std::vector<const Matrix*> matrices, focus_.Matrices(catalog));
    std::vector<catalog::Verdict> verdicts;
    for (const Matrix* matrix : matrices) {
      const auto has_axis = [&](const auto& term) { return matrix->HasAxis(term.first); };
      if (!std::ranges::all_of(query, has_axis)) continue;
      ASSIGN_OR_RETURN(
          const std::vector<catalog::Verdict> found,
          catalog::ExplainRows(catalog, *matrix, focus_.Occasions(catalog, *matrix), query));
      Append(verdicts, found);
    }
    if (verdicts.empty()) {
      return absl::InvalidArgumentError(absl::StrCat(
          focus_.matrix ? "that matrix lacks an axis of " : "no matrix has all the axes of ",
          Quote(*why_)));
    }
    if (format_ == "json") {
      console.Print(render::VerdictsJson(verdicts));
    } else {
      console.Print(render::VerdictsDocument(verdicts), format_);
    }
    return Outcome::kFine;
  }

  SnapshotFlags input_;
  catalog::Focus focus_;
  std::optional<std::string> format_;
  std::optional<std::string> why_;
  std::optional<std::string> import_;
  std::vector<std::string> changed_;
  std::optional<std::string> changed_since_;
  std::optional<int> split_;
};

}  // namespace

std::unique_ptr<Command> MakeGatherCommand() { return std::make_unique<GatherCommand>(); }

}  // namespace muster::cli
