#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "tests/fuzz/target.h"  // For HoldsFor.

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (!muster::testing::HoldsFor(std::string(data, data + size))) std::abort();

  return 0;
}
