#ifndef MUSTER_TESTS_BENCHMARKS_KEYSTROKES_H_
#define MUSTER_TESTS_BENCHMARKS_KEYSTROKES_H_

#include <string>

#include "tests/benchmarks/measure.h"

namespace muster::testing {

// Starts the language server, and types at the end of the largest workflow of the repository. It
// measures the time from each keystroke to the findings for that version.
Measurement MeasureKeystrokes(const std::string& server, const std::string& repository, int count);

}  // namespace muster::testing

#endif  // MUSTER_TESTS_BENCHMARKS_KEYSTROKES_H_
