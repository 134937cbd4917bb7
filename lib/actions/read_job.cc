#include "lib/actions/read_job.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/actions/field_reader.h"
#include "lib/actions/job_fields.h"
#include "lib/actions/matrix.h"
#include "lib/actions/matrix_shape.h"
#include "lib/actions/trace_steps.h"
#include "lib/actions/workflow.h"
#include "lib/base/path.h"
#include "lib/base/snapshot.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/expr/coerce.h"
#include "lib/expr/functions.h"
#include "lib/expr/lexer.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/yaml/document.h"

namespace muster::actions {
namespace {

using expr::Value;

constexpr size_t kMaxIdLength = 99;

void ScanSteps(const yaml::Node& steps, FieldReader& reader) {
  if (!steps.is_sequence()) reader.Error(steps.location, "`steps` must be a list");
  for (const yaml::Node* step : steps.items) {
    for (const yaml::Node::Entry& entry : reader.Entries(step, "a step")) {
      if (entry.name == "if") {
        reader.ReadCondition(entry.value, Place::kElsewhere);
      } else {
        reader.Scan(entry.value);
      }
    }
  }
}

void ReadStrategy(const yaml::Node& node, Job& job, FieldReader& reader) {
  if (node.is_null()) return;
  job.strategy = reader.Read(node, Place::kStrategy);
  const Value strategy = job.strategy->Skeleton();
  if (strategy.is_unknown()) return;
  reader.Entries(&node, "`strategy`");
  reader.CheckKeys(node, "matrix fail-fast max-parallel");
  const Value* matrix = strategy.Find("matrix");
  if (matrix == nullptr) return;
  reader.Check([&](Location& blame) -> absl::Status {
    if (!matrix->IsFullyKnown()) return CheckMatrixShape(*matrix, blame);
    ASSIGN_OR_RETURN(job.constant_matrix, ExpandMatrix(*matrix, {}, blame));
    return absl::OkStatus();
  });
}

// Takes ./PATH, $/PATH and OWNER/NAME/PATH@REF.
absl::Status ParseTarget(Call& call) {
  std::string_view path = call.target;
  if (absl::StrContains(path, "${{"))
    return absl::InvalidArgumentError("`uses` cannot hold an expression");
  if (!absl::ConsumePrefix(&path, "./") && !absl::ConsumePrefix(&path, "$/")) {
    const std::pair<std::string_view, std::string_view> at =
        absl::StrSplit(path, absl::MaxSplits('@', 1));
    const std::vector<std::string_view> parts = absl::StrSplit(at.first, absl::MaxSplits('/', 2));
    if (parts.size() < 3 || at.second.empty()) {
      return absl::InvalidArgumentError(
          "`uses` takes ./.github/workflows/FILE or OWNER/NAME/.github/workflows/FILE@REF");
    }
    call.repository = absl::StrCat(parts[0], "/", parts[1]);
    call.ref = at.second;
    path = parts[2];
  }
  call.path = ResolveBeside("", std::string(path));
  if (call.path == absl::StrCat(kWorkflowFolder, "/", BaseName(call.path)) &&
      IsWorkflowFile(call.path))
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a called workflow is a .yml or .yaml file directly in ", kWorkflowFolder,
                   ", and has an @REF only if it is remote"));
}

Call ReadCall(const yaml::Node& node, FieldReader& reader) {
  reader.CheckKeys(node, "name uses with secrets needs if permissions concurrency strategy");
  Call call{.target = reader.Text(node.Find("uses"), "`uses`"),
            .location = node.Find("uses")->location};
  if (const absl::Status parsed = ParseTarget(call); !parsed.ok())
    reader.Error(call.location, std::string(parsed.message()));
  for (const yaml::Node::Entry& input : reader.Entries(node.Find("with"), "`with`")) {
    reader.Text(input.value, absl::StrCat("input ", Quote(input.name)));
    call.with.push_back({input.name, reader.Read(*input.value, Place::kJob), input.key->location});
  }
  const yaml::Node* secrets = node.Find("secrets");
  call.inherits_secrets = secrets != nullptr && expr::ToText(secrets->value) == "inherit";
  if (call.inherits_secrets) return call;
  for (const yaml::Node::Entry& secret : reader.Entries(secrets, "`secrets`"))
    call.secrets.push_back({secret.name, secret.key->location});
  reader.Scan(secrets);
  return call;
}

void ReadOwnWork(const yaml::Node& node, const yaml::Node* env, Job& job, FieldReader& reader) {
  reader.CheckKeys(
      node,
      "needs if strategy name runs-on timeout-minutes cancel-timeout-minutes continue-on-error "
      "container "
      "services env environment permissions concurrency outputs defaults steps snapshot");
  job.runs_on = reader.ReadIfPresent(node.Find("runs-on"), Place::kJob);
  job.timeout = reader.ReadIfPresent(node.Find("timeout-minutes"), Place::kJob);
  if (!job.runs_on)
    reader.Error(job.location, absl::StrCat("job ", Quote(job.name), " needs `runs-on` or `uses`"));
  plan::Job unused;
  if (job.runs_on)
    reader.Check(
        [&](Location& blame) { return SetRunner(job.runs_on->Skeleton(), unused, blame); });
  if (job.timeout)
    reader.Check(
        [&](Location& blame) { return SetTimeout(job.timeout->Skeleton(), unused, blame); });
  for (const std::string_view key : {"continue-on-error", "cancel-timeout-minutes"})
    reader.ReadIfPresent(node.Find(key), Place::kJob);
  for (const std::string_view key : {"container", "services", "env", "environment", "defaults"})
    reader.Scan(node.Find(key));
  if (const yaml::Node* snapshot = node.Find("snapshot"))
    reader.ReadCondition(snapshot->Find("if"), Place::kElsewhere);

  const yaml::Node* steps = node.Find("steps");
  if (steps != nullptr) ScanSteps(*steps, reader);
  if (steps == nullptr && job.runs_on)
    reader.Warning(job.location, absl::StrCat("job ", Quote(job.name), " has no `steps`"));
  for (const yaml::Node::Entry& output : reader.Entries(node.Find("outputs"), "`outputs`")) {
    job.outputs.push_back(
        {output.name, reader.Read(*output.value, Place::kJobOutput), output.key->location});
    TraceSteps(*output.value, node, env, job.outputs.back());
  }
}

bool CallsStatusFunction(const expr::Node& condition) {
  bool found = false;
  condition.Walk([&](const expr::Node& node) {
    const expr::Function* function =
        node.kind == expr::Node::Kind::kCall ? expr::FindFunction(node.name) : nullptr;
    found |= function != nullptr && function->role == expr::Function::Role::kStatus;
  });
  return found;
}

}  // namespace

Job ReadJob(const yaml::Node::Entry& entry, const yaml::Node* env, FieldReader& reader) {
  Job job{.name = entry.name, .location = entry.key->location};
  if (!expr::IsIdentifier(job.name) || job.name.starts_with("__") ||
      job.name.size() > kMaxIdLength) {
    reader.Error(
        job.location,
        absl::StrCat(Quote(job.name),
                     " cannot be a job id, which starts with a letter or one '_', and has at most ",
                     kMaxIdLength, " letters, digits, '_' and '-'"));
  }
  const yaml::Node& node = *entry.value;
  if (!node.is_mapping()) {
    reader.Error(job.location, absl::StrCat("job ", Quote(job.name), " must be a mapping"));
    return job;
  }
  if (!reader.Text(node.Find("name"), "`name`").empty())
    job.display_name = reader.Read(*node.Find("name"), Place::kJob);
  job.condition = reader.ReadCondition(node.Find("if"), Place::kJobCondition);
  job.checks_status = job.condition && job.condition->expression != nullptr &&
                      CallsStatusFunction(*job.condition->expression);
  if (const yaml::Node* strategy = node.Find("strategy")) ReadStrategy(*strategy, job, reader);
  job.concurrency = reader.ReadIfPresent(node.Find("concurrency"), Place::kJob);
  job.permissions = reader.ReadPermissions(node.Find("permissions"));
  if (node.Find("uses") != nullptr) {
    job.call = ReadCall(node, reader);
  } else {
    ReadOwnWork(node, env, job, reader);
  }
  return job;
}

}  // namespace muster::actions
