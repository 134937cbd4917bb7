// Runs a fuzz target on its seeds, and on every input that has made it fail.

#include <cstdlib>
#include <filesystem>

#include "gtest/gtest.h"
#include "lib/host/file_io.h"
#include "tests/fuzz/target.h"

namespace muster::testing {
namespace {

TEST(Corpus, HoldsForEveryInput) {
  int inputs = 0;
  for (const auto& input : std::filesystem::directory_iterator(std::getenv("CORPUS"))) {
    EXPECT_TRUE(HoldsFor(ReadFile(input.path()).value())) << input;
    ++inputs;
  }
  EXPECT_GT(inputs, 0);
}

}  // namespace

}  // namespace muster::testing
