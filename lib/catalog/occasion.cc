#include "lib/catalog/occasion.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/filter/pattern.h"
#include "lib/filter/rules.h"
#include "lib/filter/selector.h"
#include "lib/plan/events.h"

namespace muster::catalog {
namespace {

void CollectEventPatterns(const filter::Selector& selector, filter::Patterns& patterns) {
  for (const filter::Selector::Term& term : selector.terms) {
    if (term.dimension == kEvent) Append(patterns, term.patterns);
  }
  for (const filter::Selector& exception : selector.exceptions) {
    CollectEventPatterns(exception, patterns);
  }
}

}  // namespace

std::vector<std::string> EventsInUse(const Catalog& catalog) {
  filter::Patterns patterns;
  for (const filter::Rule& rule : catalog.rules) {
    CollectEventPatterns(rule.where, patterns);
    CollectEventPatterns(rule.subject, patterns);
  }
  for (const Matrix& matrix : catalog.matrices) {
    CollectEventPatterns(matrix.where, patterns);
    for (const WrittenRow& row : matrix.rows) Append(patterns, row.events);
  }
  constexpr std::array kEveryday = {plan::kPullRequest, plan::kPush, plan::kSchedule,
                                    plan::kWorkflowDispatch};
  std::vector<std::string> events;
  for (const plan::Event& event : plan::Events()) {
    const auto names_it = [&](const filter::Pattern& pattern) {
      return pattern.glob != "*" && pattern.Fits(event.name);
    };
    if (Contains(kEveryday, event.name) || std::ranges::any_of(patterns, names_it)) {
      events.push_back(event.name);
    }
  }
  return events;
}

std::vector<std::string> SystemsOf(const Matrix& matrix) {
  return matrix.target_os.empty() ? std::vector<std::string>{""} : matrix.target_os;
}

std::string DefaultSystem(const Matrix& matrix) {
  return Contains(matrix.target_os, "linux") ? "linux" : SystemsOf(matrix).front();
}

absl::StatusOr<const Matrix*> FindMatrix(const Catalog& catalog, std::string_view name) {
  if (const Matrix* matrix = catalog.FindMatrix(name)) return matrix;
  return absl::InvalidArgumentError(UnknownName("matrix", name, NamesOf(catalog.matrices)));
}

absl::Status CheckSystem(const Matrix& matrix, const std::string& target_os) {
  if (Contains(SystemsOf(matrix), target_os)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      matrix.target_os.empty()
          ? absl::StrCat("matrix ", Quote(matrix.name),
                         " lists no `target_os`, so it cannot be gathered for ", Quote(target_os))
          : UnknownName("target OS", target_os, matrix.target_os));
}

}  // namespace muster::catalog
