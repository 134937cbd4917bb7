#ifndef MUSTER_TESTS_FUZZ_TARGET_H_
#define MUSTER_TESTS_FUZZ_TARGET_H_

#include <string>

namespace muster::testing {

// Feeds any bytes to a parser and to what uses its result. False if an invariant does not hold.
bool HoldsFor(const std::string& input);

}  // namespace muster::testing

#endif  // MUSTER_TESTS_FUZZ_TARGET_H_
