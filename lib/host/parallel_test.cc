#include "lib/host/parallel.h"

#include <atomic>
#include <cstddef>
#include <new>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace muster {
namespace {

TEST(ParallelFor, DoesEachItemOnceInLoopAfterLoop) {
  for (size_t count = 0; count < 200; ++count) {
    std::vector<int> visits(count);
    ParallelFor(count, [&](size_t i) { ++visits[i]; });
    EXPECT_THAT(visits, ::testing::Each(1));
  }
}

TEST(ParallelFor, Nests) {
  const std::vector<size_t> sizes(20);
  std::atomic<int> visits = 0;
  ParallelFor(sizes, [&](size_t) { ParallelFor(sizes, [&](size_t) { ++visits; }); });
  EXPECT_EQ(visits, 400);
}

TEST(ParallelFor, PassesOnWhatIsThrownAndStaysUsable) {
  const std::vector<size_t> sizes(100);
  EXPECT_THROW(ParallelFor(sizes, [](size_t) { throw std::bad_alloc(); }), std::bad_alloc);
  std::atomic<int> visits = 0;
  ParallelFor(sizes, [&](size_t) { ++visits; });
  EXPECT_EQ(visits, 100);
}

}  // namespace
}  // namespace muster
