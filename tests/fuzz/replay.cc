// Runs a fuzz target on its seeds, and on every input that has made it fail.

#include <cstdlib>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "lib/base/file_tree.h"
#include "tests/fuzz/target.h"

namespace muster::testing {
namespace {

TEST(Corpus, HoldsForEveryInput) {
  const DirectoryTree corpus(std::getenv("CORPUS"));
  const std::vector<std::string> names = corpus.List(".").value();
  ASSERT_FALSE(names.empty());
  for (const std::string& name : names) EXPECT_TRUE(HoldsFor(corpus.Read(name).value())) << name;
}

}  // namespace

}  // namespace muster::testing
