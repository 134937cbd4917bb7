// A loaded catalog. Its types mirror proto/muster/v1/catalog.proto, which documents each field,
// with imports merged, names checked and source locations added.

#ifndef MUSTER_LIB_CATALOG_CATALOG_H_
#define MUSTER_LIB_CATALOG_CATALOG_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/filter/keys.h"
#include "lib/filter/rules.h"
#include "lib/glob/glob.h"
#include "lib/plan/scenario.h"

namespace muster::catalog {

struct Remote {
  std::string name;
  std::string path;  // It has the same base folder as the catalog's own path.
  std::string url;
};

struct Assumption {
  std::string workflow;
  std::string job;
  std::string output;
  expr::Node value;
  Location location;
};

struct Feed {
  std::string matrix;
  std::string workflow;
  std::string job;
  std::string output;
  std::string count_output;
  std::string target_os;
  expr::Node event;
  int part = 0;  // 0 for the whole matrix.
  Location location;
};

struct RequiredCheck {
  std::string name;
  Location location;

  // These are set only for a check that comes from an exported ruleset.
  bool in_merge_queue = false;
  std::vector<std::string> other_branches;  // Patterns, besides the default branch.
  std::shared_ptr<const SourceFile> file;   // The export, which `location` points into.
};

// What a catalog says about the workflows around it.
struct WorkflowFacts {
  std::optional<std::string> repository;
  std::optional<std::string> default_branch;
  std::vector<Remote> remotes;
  std::vector<Assumption> assumptions;
  std::vector<Feed> feeds;
  std::vector<plan::Scenario> scenarios;
  std::vector<RequiredCheck> required_checks;
};

struct Waiver {
  std::string check;
  std::string file;
  std::vector<std::string> subject;  // Each part is NAME=VALUE.
  std::string message;
  std::string reason;
  Location location;
};

struct Registry {
  std::string axis;
  std::string file;
  std::string pattern;
  filter::Patterns ignore;
  Location location;
};

// An entry of an expectation's `runs`, `never` or `only`.
struct Situation {
  plan::Scenario scenario;  // Its event is empty if any will do.
  std::optional<bool> fork;
  // Except in `runs`, these are the scenario's ref and base as patterns.
  std::optional<glob::Glob> ref;
  std::optional<glob::Glob> base;
  Location location;
};

struct Expectation {
  filter::Patterns jobs;
  std::string workflow;
  std::vector<Situation> runs;
  std::vector<Situation> never;
  std::vector<Situation> only;
  std::string reason;
  Location location;
};

struct Price {
  filter::Pattern runner;
  int64_t usd_micros_per_minute = 0;
};

// What a catalog tells validate and cost.
struct ToolSettings {
  std::vector<Waiver> waivers;
  std::vector<Registry> registries;
  std::vector<Expectation> expectations;
  std::vector<Price> prices;
  bool is_public = false;
};

// The most outputs that a matrix can be split over. Each is written, even if it is empty.
inline constexpr int kMaxParts = 1000;

// The most axes, systems or columns of a matrix, columns of an override, and registries. The work
// for each row grows with these, and with the length of names.
inline constexpr size_t kMaxListed = 100;

inline constexpr size_t kMaxNameBytes = 1000;

// The built-in axes.
inline constexpr std::string_view kModel = "model";
inline constexpr std::string_view kBackend = "backend";
inline constexpr std::string_view kFlow = "flow";
inline constexpr std::string_view kSuite = "suite";

// What rules can select by, besides axes.
inline constexpr std::string_view kMatrix = "matrix";
inline constexpr std::string_view kEvent = "event";
inline constexpr std::string_view kTargetOs = "target_os";
// The dimension that a selector's `affected` tests, as "true" or "false". No axis can be so named.
inline constexpr std::string_view kAffected = "affected?";

// What overrides can set, besides the user's own columns.
inline constexpr std::string_view kRunner = "runner";
inline constexpr std::string_view kTimeout = "timeout";
inline constexpr std::string_view kShards = "shards";

inline constexpr std::string_view kShard = "shard";

struct Paths {
  std::vector<glob::Glob> globs;
  std::vector<Location> places;  // Where each glob is written.
};

struct AxisValue {
  const std::string& printed() const { return label.empty() ? name : label; }

  std::string name;
  std::string label;
  std::vector<std::string> tags;
  filter::Patterns supported_backends;  // Of a model.
  std::string backend;                  // Of a flow.
  Location location;
  Paths paths;
  std::optional<expr::Value> json;
  std::optional<expr::Value> extras;
};

struct Axis {
  // Returns the position of a value, if the axis has it.
  std::optional<int> IndexOf(std::string_view value) const;

  std::string name;
  std::vector<AxisValue> values;
  absl::flat_hash_map<std::string, int> positions;
  Location location;
};

struct Runner {
  std::string name;
  std::vector<std::string> labels;
  Location location;
};

struct Column {
  std::string name;
  std::string from;  // Empty for a column of the user's own.
  bool ignore_labels = false;
  Location location;
};

struct WrittenRow {
  std::vector<int> values;  // A position on each of the matrix's axes.
  filter::Patterns events;
  filter::Patterns target_os;
  bool last = false;
  Location location;
  Paths paths;
  std::optional<expr::Value> json;  // The whole row. It then has no `values`.
};

struct Matrix {
  // Returns whether its rows have a value on this axis. A flow implies a backend.
  bool HasAxis(std::string_view axis) const;

  std::string name;
  std::vector<std::string> axes;
  filter::Selector where;
  Location where_location;
  std::vector<WrittenRow> rows;
  std::vector<std::string> target_os;
  std::vector<Column> columns;
  std::vector<filter::Setting> defaults;
  Location location;
  Paths paths;
};

struct Index;

struct Catalog {
  struct IndexSlot {
    std::once_flag made;
    std::shared_ptr<const Index> index;
  };

  // These return null if nothing has that name.
  const Axis* FindAxis(std::string_view name) const;
  const Runner* FindRunner(std::string_view name) const;
  const Matrix* FindMatrix(std::string_view name) const;

  // The axis must exist, as the built-in ones always do.
  const Axis& axis(std::string_view name) const { return *FindAxis(name); }

  void Add(Axis axis);
  void Add(Runner runner);
  void Add(Matrix matrix);

  std::vector<Axis> axes;
  std::vector<Runner> runners;
  std::vector<Matrix> matrices;
  std::vector<filter::Rule> rules;
  WorkflowFacts facts;
  ToolSettings tool_settings;
  std::vector<std::shared_ptr<const SourceFile>> files;  // The files that it was read from.
  size_t digest = 0;                                     // A hash of those files.

  absl::flat_hash_map<std::string, size_t> axis_positions;
  absl::flat_hash_map<std::string, size_t> runner_positions;
  absl::flat_hash_map<std::string, size_t> matrix_positions;
  std::unique_ptr<IndexSlot> index_slot = std::make_unique<IndexSlot>();  // See Index::Of.
};

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_CATALOG_H_
