#include "lib/workflow/matrix.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/cases.h"
#include "lib/expr/describe.h"
#include "lib/expr/functions.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/limits.h"
#include "lib/workflow/template.h"

namespace muster::workflow {
namespace {

using expr::Condition;
using expr::Value;

absl::Status CheckEntries(const std::string& keyword, const Value& list, Location& blame) {
  for (const Value& entry : list.array().items) {
    if (entry.is_unknown()) continue;
    if (!entry.is_object())
      return WrongType(absl::StrCat("each item of a matrix's `", keyword, "` is a mapping"), entry,
                       blame);
    if (!entry.object().members.empty()) continue;
    blame = entry.origin();
    return absl::InvalidArgumentError(keyword == "exclude"
                                          ? "Matrix exclude filter must not be empty"
                                          : "Matrix include mapping does not contain any values");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckMatrixShape(const Value& matrix, Location& blame) {
  if (matrix.is_unknown()) return absl::OkStatus();
  if (!matrix.is_object()) return WrongType("a matrix is a mapping", matrix, blame);
  for (const auto& [key, list] : matrix.object().members) {
    if (list.is_unknown()) continue;
    if (!list.is_array())
      return WrongType(absl::StrCat("the matrix's ", Quote(key), " takes a list"), list, blame);
    if (key == "include" || key == "exclude") {
      RETURN_IF_ERROR(CheckEntries(key, list, blame));
    } else if (list.array().items.empty()) {
      blame = list.origin();
      return absl::InvalidArgumentError(
          absl::StrCat("Matrix vector ", Quote(key), " does not contain any values"));
    }
  }
  return absl::OkStatus();
}

namespace {

// Excludes can leave few jobs of a huge product, so the job limit alone does not bound the time.
constexpr int64_t kMaxSteps = 20'000'000;
constexpr size_t kMaxExcludedKept = 1000;
// Each include that may or may not match enlarges the rows, so with more the matrix is unknown.
constexpr int kMostDoubtfulIncludes = 64;

// Every scalar of the filter must equal the value at the same path.
Condition Matches(const Value& filter, const Value& value) {
  if (filter.is_number())
    return expr::Equals(Value::Number(expr::ParseNumber(expr::ToText(filter))), value);
  if (!filter.is_array() && !filter.is_object()) return expr::Equals(value, filter);
  Condition all = true;
  if (filter.is_object()) {
    for (const auto& [key, part] : filter.object().members)
      all = all & Matches(part, expr::Index(value, Value::String(key)));
  } else {
    double position = 0;
    for (const Value& part : filter.array().items)
      all = all & Matches(part, expr::Index(value, Value::Number(position++)));
  }
  return all;
}

// An include or exclude entry, matched beforehand against every value of the axes that it names.
struct Filter {
  Condition Test(std::span<const size_t> point) const {
    Condition all = true;
    for (const auto& [axis, by_value] : tests) {
      if (by_value[point[axis]].is_false()) return false;
      if (!by_value[point[axis]].known()) all = all & by_value[point[axis]];
    }
    return all;
  }

  std::vector<std::pair<size_t, std::vector<Condition>>> tests;
  std::vector<expr::Object::Member> on_axes;
  std::vector<expr::Object::Member> extras;
  size_t last_axis = 0;
};

// The include that last set each extra of a row.
using Setters = absl::flat_hash_map<std::string, plan::Matrix::Include*>;

class Expander {
 public:
  Expander(const Value& source, const MatrixOptions& options, Location& blame)
      : options_(options),
        blame_(blame),
        matrix_(std::make_shared<plan::Matrix>(plan::Matrix{.source = source})) {}

  absl::StatusOr<std::shared_ptr<const plan::Matrix>> Expand() {
    if (!ReadParts()) return nullptr;
    RETURN_IF_ERROR(ReadExcludes());
    if (axes_.empty() && matrix_->includes.empty())
      return Fail(matrix_->source, "Matrix must define at least one vector");
    RETURN_IF_ERROR(CrossAxes());
    if (survivors_ > std::ssize(points_))
      return uncertain_ ? absl::StatusOr<std::shared_ptr<const plan::Matrix>>(nullptr)
                        : TooMany(survivors_);
    if (!ApplyIncludes()) return nullptr;
    const int64_t certain = std::ranges::count_if(
        matrix_->rows, [](const plan::MatrixRow& row) { return row.exists.is_true(); });
    if (certain > options_.max_jobs) return TooMany(certain);
    matrix_->all_excluded = matrix_->rows.empty();
    if (matrix_->all_excluded) matrix_->rows.emplace_back();
    return matrix_;
  }

 private:
  absl::Status Fail(const Value& culprit, std::string_view message) {
    blame_ = culprit.origin();
    return absl::InvalidArgumentError(message);
  }

  absl::Status TooMany(int64_t jobs) {
    return Fail(matrix_->source,
                absl::StrCat("this matrix has ", steps_ > kMaxSteps ? "at least " : "", jobs,
                             " jobs, and GitHub allows ", plan::kMaxMatrixJobs));
  }

  // Returns false if a list or an entry is not known.
  bool ReadParts() {
    if (!matrix_->source.is_object() || matrix_->source.object().rest) return false;
    for (const auto& [key, list] : matrix_->source.object().members) {
      if (list.is_unknown()) return false;
      if (key != "include" && key != "exclude") {
        matrix_->axes.push_back(key);
        axes_.emplace_back(list.array().items);
        continue;
      }
      for (const Value& entry : list.array().items) {
        if (entry.is_unknown() || entry.object().rest) return false;
        if (key == "include") matrix_->includes.push_back({entry});
        if (key == "exclude") matrix_->excludes.push_back({entry});
      }
    }
    return true;
  }

  Filter MakeFilter(const Value& entry) const {
    Filter filter;
    for (const expr::Object::Member& member : entry.object().members) {
      const auto axis = std::ranges::find_if(
          matrix_->axes, [&](const std::string& name) { return EqualsFolded(name, member.name); });
      (axis == matrix_->axes.end() ? filter.extras : filter.on_axes).push_back(member);
      if (axis == matrix_->axes.end()) continue;
      const size_t position = axis - matrix_->axes.begin();
      filter.tests.emplace_back(position, Mapped(axes_[position], [&](const Value& value) {
                                  return Matches(member.value, value);
                                }));
      filter.last_axis = std::max(filter.last_axis, position);
    }
    return filter;
  }

  absl::Status ReadExcludes() {
    for (plan::Matrix::Exclude& exclude : matrix_->excludes) {
      const Filter& filter = excludes_.emplace_back(MakeFilter(exclude.entry));
      if (!filter.extras.empty()) {
        const auto& [key, value] = filter.extras.front();
        return Fail(value, absl::StrCat("Matrix exclude key ", Quote(key),
                                        " does not match any key within the matrix",
                                        DidYouMean(key, matrix_->axes)));
      }
      for (const auto& [axis, by_value] : filter.tests) {
        if (std::ranges::all_of(by_value, &Condition::is_false))
          exclude.unmatched_key = matrix_->axes[axis];
      }
      exclude.may_match = exclude.unmatched_key.empty();
    }
    return absl::OkStatus();
  }

  absl::Status CrossAxes() {
    if (axes_.empty()) return absl::OkStatus();
    double product = 1;
    for (const std::span<const Value> values : axes_) product *= static_cast<double>(values.size());
    if (product > std::numeric_limits<int32_t>::max()) {
      return Fail(matrix_->source,
                  absl::StrFormat("this matrix has %.15g combinations, and GitHub allows %d jobs",
                                  product, plan::kMaxMatrixJobs));
    }
    if (excludes_.empty() && product > options_.max_jobs)
      return TooMany(static_cast<int64_t>(product));
    point_.resize(axes_.size());
    Cross(0, true);
    if (steps_ <= kMaxSteps || survivors_ > std::ssize(points_)) return absl::OkStatus();
    return Fail(matrix_->source,
                absl::StrCat("expanding this matrix takes more than ", kMaxSteps, " steps"));
  }

  // An exclude is tested as soon as its axes have values, which skips all the rows below.
  void Cross(size_t axis, const Condition& exists) {
    // Axes with one value need no recursion, so the depth stays under 32.
    size_t end = axis + 1;
    while (end < axes_.size() && axes_[end].size() == 1) ++end;
    for (size_t value = 0; value < axes_[axis].size() && steps_ <= kMaxSteps; ++value) {
      point_[axis] = value;
      const Condition survives = Survives(axis, end, exists);
      if (survives.is_false()) continue;
      if (end < axes_.size()) {
        Cross(end, survives);
      } else if (++survivors_ <= options_.max_jobs) {
        uncertain_ |= !survives.known();
        points_.push_back(point_);
        matrix_->rows.push_back(RowAt(survives));
      }
    }
  }

  Condition Survives(size_t first_axis, size_t end_axis, Condition exists) {
    steps_ += 1 + std::ssize(excludes_);
    const bool keeping = options_.keep_excluded && matrix_->excluded.size() < kMaxExcludedKept;
    if (keeping && end_axis < axes_.size()) return exists;
    for (size_t i = 0; i < excludes_.size(); ++i) {
      if (excludes_[i].last_axis >= end_axis ||
          (excludes_[i].last_axis < first_axis && !options_.keep_excluded))
        continue;
      const Condition matches = excludes_[i].Test(point_);
      if (!matches.is_false()) exists = exists & !matches;
      if (!exists.is_false()) continue;
      if (keeping) matrix_->excluded.push_back({RowAt(true), &matrix_->excludes[i]});
      break;
    }
    return exists;
  }

  plan::MatrixRow RowAt(const Condition& exists) const {
    plan::MatrixRow row{.exists = exists};
    expr::Object values;
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      row.shown.push_back(axes_[axis][point_[axis]]);
      values.members.push_back({matrix_->axes[axis], row.shown.back()});
    }
    row.values = Value::Of(std::move(values));
    return row;
  }

  // Returns false if too many includes may or may not match.
  bool ApplyIncludes() {
    std::vector<Setters> setters(points_.size());
    int doubtful = 0;
    for (plan::Matrix::Include& include : matrix_->includes) {
      const Filter filter = MakeFilter(include.entry);
      Condition matched = false;
      bool is_sure = true;
      for (size_t i = 0; i < points_.size(); ++i) {
        const Condition matches = filter.Test(points_[i]);
        if (matches.is_false()) continue;
        is_sure &= matches.known();
        matched = matched | (matches & matrix_->rows[i].exists);
        AddExtras(filter, matches, matrix_->rows[i]);
        if (!matches.known()) continue;
        for (const auto& [key, value] : filter.extras) setters[i][FoldCase(key)] = &include;
      }
      if (!is_sure && ++doubtful > kMostDoubtfulIncludes) return false;
      matched = matched.Decided();
      include.replaced = is_sure && matched.is_true() && !filter.extras.empty();
      if (!matched.is_true()) AppendRow(filter, !matched, include);
    }
    KeepSetters(setters);
    return true;
  }

  static void KeepSetters(std::span<const Setters> setters) {
    for (const Setters& by_key : setters) {
      for (const auto& [key, include] : by_key) include->replaced = false;
    }
  }

  static void AddExtras(const Filter& filter, const Condition& matches, plan::MatrixRow& row) {
    expr::Object values = row.values.object();
    for (const auto& [key, value] : filter.extras) {
      const Value* earlier = values.Find(key);
      values.Set(key, expr::Choose(matches, value, earlier != nullptr ? *earlier : Value()));
    }
    row.values = Value::Of(std::move(values));
  }

  void AppendRow(const Filter& filter, const Condition& exists, plan::Matrix::Include& include) {
    expr::Object values{filter.on_axes};
    Append(values.members, filter.extras);
    plan::MatrixRow row{.shown = Mapped(values.members, &expr::Object::Member::value),
                        .appended = true,
                        .exists = exists};
    row.values = Value::Of(std::move(values)).At(include.entry.origin());
    matrix_->rows.push_back(std::move(row));
    include.appended = exists.is_true();
    if (!include.appended || axes_.empty()) return;

    // If the product had a row for it, an exclude must have taken that row.
    std::vector<size_t> point(axes_.size());
    for (const auto& [axis, by_value] : filter.tests) {
      point[axis] = std::ranges::find_if(by_value, &Condition::is_true) - by_value.begin();
      if (point[axis] == by_value.size()) return;
    }
    const auto exclude =
        std::ranges::find_if(excludes_, [&](const Filter& it) { return it.Test(point).is_true(); });
    if (exclude != excludes_.end())
      include.undoes = &matrix_->excludes[exclude - excludes_.begin()];
  }

  const MatrixOptions& options_;
  Location& blame_;
  std::shared_ptr<plan::Matrix> matrix_;
  std::vector<std::span<const Value>> axes_;
  std::vector<Filter> excludes_;
  std::vector<size_t> point_;
  std::vector<std::vector<size_t>> points_;  // The kept rows, as positions on the axes.
  int64_t survivors_ = 0;
  int64_t steps_ = 0;
  bool uncertain_ = false;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const plan::Matrix>> ExpandMatrix(const Value& matrix,
                                                                 const MatrixOptions& options,
                                                                 Location& blame) {
  RETURN_IF_ERROR(CheckMatrixShape(matrix, blame));
  return Expander(matrix, options, blame).Expand();
}

std::shared_ptr<const plan::Matrix> ExpandCases(const Value& matrix, const Condition& given) {
  auto merged = std::make_shared<plan::Matrix>(plan::Matrix{.source = matrix});
  std::map<std::pair<std::string, int>, size_t> positions;
  expr::Cases cases(given);
  for (bool more = true; more; more = cases.Next()) {
    const Value whole = cases.Settle(matrix);
    if (!whole.is_object()) return nullptr;
    expr::Object lists = whole.object();
    for (expr::Object::Member& list : lists.members) list.value = cases.Settle(list.value);
    Location ignored;
    const auto one = ExpandMatrix(Value::Of(std::move(lists)), {}, ignored).value_or(nullptr);
    if (one == nullptr || (!positions.empty() && one->axes != merged->axes)) return nullptr;
    merged->axes = one->axes;
    std::map<std::string, int> seen;
    for (const plan::MatrixRow& row : one->rows) {
      const std::string key = expr::Canonical(row.values);
      const auto [entry, is_new] = positions.try_emplace({key, seen[key]++}, positions.size());
      if (is_new) merged->rows.emplace_back(row).exists = false;
      Condition& exists = merged->rows[entry->second].exists;
      exists = exists | (row.exists & cases.current());
      if (given.Implies(exists)) exists = true;
    }
  }
  return cases.too_many() ? nullptr : merged;
}

}  // namespace muster::workflow
