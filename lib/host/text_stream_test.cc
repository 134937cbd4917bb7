#include <string>
#include <string_view>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/host/file_io.h"
#include "tests/support/scratch.h"

namespace muster {
namespace {

using std::string_view_literals::operator""sv;

TEST(TextStream, JoinsACharacterThatAChunkCutsAndPlacesHalfOfOne) {
  std::string bytes = "\xFF\xFE";
  std::string expected;
  for (int i = 0; i < 200'000; ++i) {
    bytes += "\x3D\xD8\x00\xDE"sv;
    expected += "😀";
  }
  const testing::Scratch folder;
  folder.Write("whole", bytes);
  folder.Write("cut", bytes + "\x3D\xD8");
  EXPECT_TRUE(ReadText(folder.Path("whole"))->text() == expected);
  EXPECT_THAT(ReadText(folder.Path("cut")).status().message(),
              ::testing::HasSubstr("cut:1:200001: this is not UTF-16LE text"));
}

}  // namespace

}  // namespace muster
