#include "lib/checks/sink.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/checks/subject.h"

namespace muster::checks {

void Sink::Error(Location location, Subject subject, std::string message) {
  Add({Severity::kError, location, std::move(message)}, std::move(subject));
}

void Sink::Warning(Location location, Subject subject, std::string message) {
  Add({Severity::kWarning, location, std::move(message)}, std::move(subject));
}

void Sink::Note(Location location, Subject subject, std::string message) {
  Add({Severity::kNote, location, std::move(message)}, std::move(subject));
}

void Sink::PassOn(const Diagnostic& problem) {
  const Location& at = problem.location;
  Add(problem, at.known()
                   ? outlines_.try_emplace(at.file, *at.file).first->second.SubjectAt(at.line())
                   : Subject());
}

void Sink::PassOnAll(const Diagnostics& problems) {
  for (const Diagnostic& problem : problems.all()) PassOn(problem);
}

void Sink::PassOnErrors(const Diagnostics& problems) {
  for (const Diagnostic& problem : problems.all()) {
    if (problem.severity == Severity::kError) PassOn(problem);
  }
}

void Sink::Add(Diagnostic diagnostic, Subject subject) {
  std::string key =
      absl::StrCat(diagnostic.location.ToString(), NameOf(diagnostic.severity), diagnostic.message);
  if (!seen_.insert(std::move(key)).second) return;
  diagnostic.KeepFile();
  all_.push_back({std::move(diagnostic), check_, std::move(subject)});
}

}  // namespace muster::checks
