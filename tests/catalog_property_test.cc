// Random catalogs give the same rows as the schema's comments do when read with nested loops.

#include <fnmatch.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/catalog/expansion.h"
#include "lib/catalog/load.h"
#include "lib/catalog/rows.h"
#include "lib/host/snapshot.h"
#include "proto/muster/v1/catalog.pb.h"

namespace muster::catalog {
namespace {

using Strings = std::vector<std::string>;
using Field = google::protobuf::RepeatedPtrField<std::string>;

class RandomCatalog {
 public:
  explicit RandomCatalog(int seed) : random_(seed) {
    for (int i = 0; i < 3; ++i) Define(*catalog_.add_backends(), "b", i);
    for (int i = 0; i < 2; ++i) Define(*catalog_.add_suites(), "s", i);
    for (int i = 0; i < 4; ++i) {
      Define(*catalog_.add_models(), "m", i);
      AddPatterns(*catalog_.mutable_models(i)->mutable_backends(), {"b0", "b1", "b2", "b?"}, 2);
      Define(*catalog_.add_flows(), "f", i);
      catalog_.mutable_flows(i)->set_backend(Pick({"b0", "b1", "b2"}));
      catalog_.add_runners()->set_name(absl::StrCat("r", i));
    }
    catalog_.mutable_models(0)->add_tags("t0");
    catalog_.mutable_suites(0)->add_tags("t1");
    AddMatrix();
    for (int rules = Below(OneIn(4) ? 90 : 8); rules > 0; --rules) AddRule(rules > 8);
  }

  const v1::Catalog& message() const { return catalog_; }

 private:
  int Below(int limit) { return static_cast<int>(random_() % limit); }
  bool OneIn(int odds) { return Below(odds) == 0; }
  std::string Pick(const Strings& from) { return from[Below(static_cast<int>(from.size()))]; }

  template <typename Value>
  void Define(Value& value, std::string_view prefix, int number) {
    value.set_name(absl::StrCat(prefix, number));
    if (OneIn(4)) value.set_label(absl::StrCat("label-", prefix, number));
    if (OneIn(4)) value.add_tags(Pick({"t0", "t1"}));
  }

  void AddPatterns(Field& field, const Strings& from, int odds) {
    if (!OneIn(odds)) return;
    for (int count = 1 + Below(2); count > 0; --count)
      field.Add((OneIn(4) ? "!" : "") + Pick(from));
  }

  void Fill(v1::Selector& selector, bool may_nest = true) {
    AddPatterns(*selector.mutable_event(), {"push", "schedule", "p*"}, 4);
    AddPatterns(*selector.mutable_target_os(), {"linux", "macos"}, 5);
    AddPatterns(*selector.mutable_model(), {"m0", "m1", "m2", "m3", "m*"}, 3);
    AddPatterns(*selector.mutable_backend(), {"b0", "b1", "b2", "*1"}, 4);
    AddPatterns(*selector.mutable_flow(), {"f0", "f1", "f2", "f3"}, 5);
    AddPatterns(*selector.mutable_tag(), {"t0", "t1", "t?"}, 5);
    AddPatterns(*selector.mutable_suite(), {"s0", "s1"}, selector.ByteSizeLong() == 0 ? 1 : 5);
    if (may_nest && OneIn(4)) Fill(*selector.add_except(), OneIn(3));
  }

  void AddMatrix() {
    v1::Matrix& matrix = *catalog_.add_matrices();
    matrix.set_name("all");
    matrix.add_target_os("linux");
    matrix.add_target_os("macos");
    matrix.set_runner("r0");
    Strings axes = {"model", "backend", "flow", "suite"};
    for (int count = 1 + Below(4); count > 0; --count) {
      matrix.add_axes(Pick(axes));
      std::erase(axes, *matrix.axes().rbegin());
    }
    v1::Selector& where = *matrix.mutable_where();
    if (Contains(matrix.axes(), "model")) AddPatterns(*where.mutable_model(), {"m0", "m1"}, 4);
    if (Contains(matrix.axes(), "flow")) AddPatterns(*where.mutable_flow(), {"f0", "f1", "f2"}, 3);
    if (Contains(matrix.axes(), "flow") || Contains(matrix.axes(), "backend"))
      AddPatterns(*where.mutable_backend(), {"b0", "b1", "*2"}, 3);
    AddPatterns(*where.mutable_tag(), {"t0", "t1"}, 6);
    for (int count = Below(3); count > 0; --count) {
      v1::Row& row = *matrix.add_rows();
      const v1::Flow& flow = catalog_.flows(Below(4));
      if (Contains(matrix.axes(), "model")) row.set_model(Pick({"m0", "m3"}));
      if (Contains(matrix.axes(), "backend")) row.set_backend(flow.backend());
      if (Contains(matrix.axes(), "flow")) row.set_flow(flow.name());
      if (Contains(matrix.axes(), "suite")) row.set_suite("s1");
      AddPatterns(*row.mutable_event(), {"push", "schedule"}, 3);
      row.set_last(OneIn(2));
    }
  }

  void AddRule(bool only_overrides) {
    if (only_overrides || OneIn(2)) {
      v1::Override& rule = *catalog_.add_overrides();
      Fill(*rule.mutable_where());
      if (OneIn(2)) rule.set_runner(Pick({"r1", "r2", "r3"}));
      if (rule.runner().empty() || OneIn(2)) rule.set_timeout_minutes(1 + Below(300));
    } else if (OneIn(3)) {
      v1::Exclude& rule = *catalog_.add_excludes();
      Fill(*rule.mutable_where());
      rule.set_reason("Random.");
    } else {
      v1::Filter& rule = *catalog_.add_filters();
      if (!OneIn(4)) Fill(*rule.mutable_where());
      Fill(OneIn(2) ? *rule.mutable_keep() : *rule.mutable_drop());
    }
  }

  std::mt19937 random_;
  v1::Catalog catalog_;
};

bool FieldMatches(const Field& patterns, const Strings& values) {
  bool any_plain = false;
  bool fits_plain = false;
  for (const std::string& pattern : patterns) {
    const bool negated = pattern[0] == '!';
    any_plain |= !negated;
    for (const std::string& value : values) {
      if (fnmatch(pattern.substr(negated).c_str(), value.c_str(), 0) != 0) continue;
      if (negated) return false;
      fits_plain = true;
    }
  }
  return fits_plain || !any_plain;
}

class NestedLoops {
 public:
  using Values = std::map<std::string, std::string>;

  NestedLoops(const v1::Catalog& catalog, MatrixScenario scenario)
      : catalog_(catalog), matrix_(catalog.matrices(0)), scenario_(std::move(scenario)) {
    Index("model", catalog.models());
    Index("backend", catalog.backends());
    Index("flow", catalog.flows());
    Index("suite", catalog.suites());
  }

  std::string Json() {
    std::vector<Values> first;
    std::vector<Values> last;
    for (const v1::Row& row : matrix_.rows()) {
      Values values = {{"model", row.model()},
                       {"backend", row.backend()},
                       {"flow", row.flow()},
                       {"suite", row.suite()}};
      std::erase_if(values, [](const auto& entry) { return entry.second.empty(); });
      ImplyBackend(values);
      if (!FieldMatches(row.event(), {scenario_.event}) || Contains(first, values) ||
          Contains(last, values))
        continue;
      (row.last() ? last : first).push_back(values);
    }
    std::vector<Values> all = first;
    for (const Values& values : Product()) {
      if (!Contains(first, values) && !Contains(last, values)) all.push_back(values);
    }
    Append(all, last);
    std::erase_if(all, [&](const Values& values) { return IsRemoved(values); });
    return absl::StrCat("{\"include\": [",
                        JoinMapped(all, ", ", [&](const Values& row) { return RowJson(row); }),
                        "]}");
  }

 private:
  template <typename Messages>
  void Index(const std::string& axis, const Messages& messages) {
    for (const auto& value : messages) {
      names_[axis].push_back(value.name());
      printed_[value.name()] = value.label().empty() ? value.name() : value.label();
      Append(tags_[value.name()], value.tags());
    }
  }

  static int NumberOf(const std::string& name) { return name[1] - '0'; }

  // False if the row already has another backend.
  bool ImplyBackend(Values& row) const {
    if (!row.contains("flow")) return true;
    const std::string& backend = catalog_.flows(NumberOf(row["flow"])).backend();
    return row.try_emplace("backend", backend).first->second == backend;
  }

  std::vector<Values> Product() {
    std::vector<Values> rows = {{}};
    for (const std::string& axis : matrix_.axes()) {
      std::vector<Values> longer;
      for (const Values& row : rows) {
        for (const std::string& name : names_[axis]) longer.emplace_back(row)[axis] = name;
      }
      rows = longer;
    }
    std::vector<Values> members;
    for (Values& row : rows) {
      if (!ImplyBackend(row) || !Picks(matrix_.where(), row)) continue;
      if (row.contains("model") && row.contains("backend") &&
          !FieldMatches(catalog_.models(NumberOf(row["model"])).backends(), {row["backend"]})) {
        continue;
      }
      members.push_back(row);
    }
    return members;
  }

  static std::map<std::string, const Field*> AxisFields(const v1::Selector& selector) {
    return {{"model", &selector.model()},
            {"backend", &selector.backend()},
            {"flow", &selector.flow()},
            {"suite", &selector.suite()}};
  }

  bool Applies(const v1::Selector& selector, const Values& row) {
    for (const auto& [axis, field] : AxisFields(selector)) {
      if (!field->empty() && !row.contains(axis)) return false;
    }
    Strings carried;
    for (const auto& [axis, value] : row) {
      for (const std::string& name : names_[axis]) Append(carried, tags_[name]);
    }
    Field plain;
    for (const std::string& tag : selector.tag()) plain.Add(tag.substr(tag[0] == '!'));
    return FieldMatches(plain, carried);
  }

  bool Picks(const v1::Selector& selector, const Values& row) {
    if (!Applies(selector, row)) return false;
    Strings tags;
    for (const auto& [axis, value] : row) {
      if (!FieldMatches(*AxisFields(selector)[axis], {value})) return false;
      Append(tags, tags_[value]);
    }
    return FieldMatches(selector.event(), {scenario_.event}) &&
           FieldMatches(selector.target_os(), {scenario_.target_os}) &&
           FieldMatches(selector.tag(), tags) &&
           std::ranges::none_of(selector.except(),
                                [&](const auto& except) { return Picks(except, row); });
  }

  bool IsRemoved(const Values& row) {
    for (const v1::Filter& rule : catalog_.filters()) {
      const v1::Selector& subject = rule.has_keep() ? rule.keep() : rule.drop();
      if (Picks(rule.where(), row) && Applies(subject, row) &&
          Picks(subject, row) != rule.has_keep())
        return true;
    }
    return std::ranges::any_of(catalog_.excludes(),
                               [&](const auto& rule) { return Picks(rule.where(), row); });
  }

  std::string RowJson(const Values& row) {
    std::string runner = matrix_.runner();
    std::string timeout;
    for (const v1::Override& rule : catalog_.overrides()) {
      if (!Picks(rule.where(), row)) continue;
      if (!rule.runner().empty()) runner = rule.runner();
      if (rule.has_timeout_minutes())
        timeout = absl::StrCat(", \"timeout\": ", rule.timeout_minutes());
    }
    std::string json = "{";
    for (const std::string& axis : matrix_.axes())
      absl::StrAppend(&json, "\"", axis, "\": \"", printed_[row.at(axis)], "\", ");
    return absl::StrCat(json, R"("runner": ")", runner, "\"", timeout, "}");
  }

  const v1::Catalog& catalog_;
  const v1::Matrix& matrix_;
  MatrixScenario scenario_;
  std::map<std::string, Strings> names_;
  std::map<std::string, Strings> tags_;
  std::map<std::string, std::string> printed_;
};

TEST(CatalogProperty, AgreesWithNestedLoops) {
  constexpr int kSeeds = 600;
  int64_t rows = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    const v1::Catalog message = RandomCatalog(seed).message();
    std::string text;
    ASSERT_TRUE(google::protobuf::TextFormat::PrintToString(message, &text));
    Diagnostics diagnostics;
    const auto catalog =
        LoadCatalog(SnapshotOfFiles({{std::string(kCatalogPath), text}}), diagnostics).value();
    ASSERT_TRUE(catalog) << diagnostics.ToString() << text;
    for (const MatrixScenario& scenario :
         {MatrixScenario{"push", "linux"}, MatrixScenario{"schedule", "macos"}}) {
      const Gathered gathered = GatherRows(*catalog, catalog->matrices[0], scenario, 1000).value();
      ASSERT_EQ(MatrixJson(gathered.rows), NestedLoops(message, scenario).Json())
          << "seed " << seed << "\n"
          << text;
      rows += gathered.count;
    }
  }
  EXPECT_GT(rows, 5 * kSeeds) << "The rules leave too little to compare.";
}

}  // namespace

}  // namespace muster::catalog
