#include "lib/host/save.h"

#include <array>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/patch.h"
#include "tests/support/scratch.h"

namespace muster {
namespace {

TEST(Save, WritesAllFilesAndKeepsTheirModes) {
  const testing::Scratch folder;
  ASSERT_EQ(folder.Shell("printf old >a && printf old >b && chmod 750 b"), "");
  const std::array<FileChange, 2> changes = {
      {{"a", "old", "new", folder.Path("a")}, {"b", "old", "new", folder.Path("b")}}};
  EXPECT_TRUE(Save(changes).ok());
  EXPECT_EQ(folder.Shell("cat a b; stat -c %a b"), "newnew750\n");
}

TEST(Save, WritesNoneIfOneChangedMeanwhile) {
  const testing::Scratch folder;
  ASSERT_EQ(folder.Shell("printf old >a && printf other >b"), "");
  const std::array<FileChange, 2> changes = {
      {{"a", "old", "new", folder.Path("a")}, {"b", "old", "new", folder.Path("b")}}};
  EXPECT_THAT(Save(changes).message(), ::testing::StartsWith("b changed while"));
  EXPECT_EQ(folder.Shell("cat a b; echo"), "oldother\n");
}

TEST(Save, UndoesTheFirstIfTheSecondCannotBeWritten) {
  const testing::Scratch folder;
  // The name of its draft is too long.
  const std::string name(255, 'b');
  ASSERT_EQ(folder.Shell("printf old >a && printf old >" + name), "");
  const std::array<FileChange, 2> changes = {
      {{"a", "old", "new", folder.Path("a")}, {name, "old", "new", folder.Path(name)}}};
  EXPECT_FALSE(Save(changes).ok());
  EXPECT_EQ(folder.Shell("cat a b*; echo"), "oldold\n");
}

}  // namespace

}  // namespace muster
