#ifndef MUSTER_LIB_CHECKS_SINK_H_
#define MUSTER_LIB_CHECKS_SINK_H_

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/checks/outline.h"
#include "lib/checks/subject.h"

namespace muster::checks {

struct Finding : Diagnostic {
  std::string check;
  Subject subject;
};

// Collects one check's findings in order. The same one is kept once, however many scenarios meet
// it.
class Sink {
 public:
  explicit Sink(std::string_view check) : check_(check) {}

  void Error(Location location, Subject subject, std::string message);
  void Warning(Location location, Subject subject, std::string message);
  void Note(Location location, Subject subject, std::string message);

  void Report(Severity severity, Location location, Subject subject, std::string message) {
    Add({severity, location, std::move(message)}, std::move(subject));
  }

  // For what loading or evaluating found. Its subject is what is written at its place.
  void PassOn(const Diagnostic& problem);
  void PassOnAll(const Diagnostics& problems);
  void PassOnErrors(const Diagnostics& problems);

  // The check lacks what it looks at, so that what would silence it is not known to be idle.
  void CannotTell() { can_tell_ = false; }
  bool can_tell() const { return can_tell_; }

  const std::string& check() const { return check_; }
  const std::vector<Finding>& all() const { return all_; }

 private:
  void Add(Diagnostic diagnostic, Subject subject);

  std::string check_;
  bool can_tell_ = true;
  std::vector<Finding> all_;
  absl::flat_hash_set<std::string> seen_;
  std::map<const SourceFile*, Outline> outlines_;
};

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_SINK_H_
