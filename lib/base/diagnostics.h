// Errors and warnings about the input, as opposed to failures of the tool.

#ifndef MUSTER_LIB_BASE_DIAGNOSTICS_H_
#define MUSTER_LIB_BASE_DIAGNOSTICS_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/base/source.h"

namespace muster {

enum class Severity { kError, kWarning, kNote };

// "error", "warning" or "note".
std::string_view NameOf(Severity severity);

struct Fix;

struct Diagnostic {
  // Shares ownership of the file, so that the errors of a file that fails to load stay valid.
  void KeepFile() {
    if (location.known()) file = location.file->weak_from_this().lock();
  }

  Severity severity = Severity::kError;
  Location location;
  std::string message;
  std::shared_ptr<const SourceFile> file;  // Set when it is collected.
  std::shared_ptr<const Fix> fix;          // Null if the advice cannot be written out.
};

// Returns "path:line:column: error: message", the source line and an underline, each ending in a
// line break. The result is safe to print, whatever the input held.
std::string FormatDiagnostic(const Diagnostic& diagnostic);

// Collects diagnostics in order. The same one is kept once, however many scenarios meet it.
class Diagnostics {
 public:
  void Add(Diagnostic diagnostic);
  void Error(Location location, std::string message);
  void Warning(Location location, std::string message);
  void AddAll(const Diagnostics& others);

  const std::vector<Diagnostic>& all() const { return all_; }
  bool has_errors() const { return errors_ > 0; }

  std::string ToString() const;

 private:
  std::vector<Diagnostic> all_;
  absl::flat_hash_set<std::string> seen_;
  int errors_ = 0;
};

}  // namespace muster

#endif  // MUSTER_LIB_BASE_DIAGNOSTICS_H_
