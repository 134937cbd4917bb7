#ifndef MUSTER_LIB_HISTORY_FIELDS_H_
#define MUSTER_LIB_HISTORY_FIELDS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "lib/history/records.h"
#include "simdjson.h"

namespace muster::history {

// The members of a JSON object that matter to a job or a run, as the REST API or `gh` spells them.
// One is reused for many objects, so that its strings keep their memory.
struct Fields {
  // Fails for a member of the wrong type.
  absl::Status Read(simdjson::dom::object object);
  RunRecord ToRun() const;

  int64_t id = 0;
  bool is_job = false;
  bool is_run = false;
  JobRecord job;  // Also holds what runs have in common with jobs.
  std::string path;
  std::string event;
  std::string commit;
  std::string head_repository;
  Time updated = 0;

  std::optional<simdjson::dom::object> wrapped;  // By a webhook.
  std::optional<simdjson::dom::array> list;
  std::string message;  // Of an error.
};

}  // namespace muster::history

#endif  // MUSTER_LIB_HISTORY_FIELDS_H_
