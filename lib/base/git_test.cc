#include "lib/base/git.h"

#include <optional>

#include "absl/status/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/containers.h"
#include "tests/support/scratch.h"

namespace muster {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class GitTest : public ::testing::Test {
 protected:
  void SetUp() override {
    folder_.Write("dir/a b.txt", "first");
    ASSERT_EQ(folder_.Shell("git init -qb main && ln -s 'a b.txt' dir/link && git add . && "
                            "git commit -qm one && echo second >'dir/a b.txt' && touch new"),
              "");
  }

  GitRepository Repository() const { return GitRepository::At(folder_.root()).value(); }

  testing::Scratch folder_;
};

TEST_F(GitTest, ReadsARevisionAndNotTheWorkingTree) {
  const auto files = Repository().Files("main").value();
  EXPECT_THAT(NamesOf(files->List("dir").value()), ElementsAre("a b.txt", "link"));
  EXPECT_EQ(files->Read("dir/link").value(), "first");
  EXPECT_TRUE(absl::IsNotFound(files->Read("new").status()));
  EXPECT_EQ(files->Read("dir/a b.txt").value(), "first");
}

TEST_F(GitTest, ChangedFilesIncludeUncommittedOnes) {
  EXPECT_THAT(Repository().ChangedFiles("main", std::nullopt).value(),
              ElementsAre("dir/a b.txt", "new"));
}

TEST_F(GitTest, SuggestsARevision) {
  EXPECT_THAT(Repository().Resolve("mian").status().message(), HasSubstr("Did you mean 'main'?"));
}

TEST_F(GitTest, TheDefaultBranchIsTheRemotesHead) {
  EXPECT_EQ(Repository().DefaultBranch(), std::nullopt);
  ASSERT_EQ(folder_.Shell(R"(set -e
      git branch -m rel/1
      git clone -q . clone
      git -C clone worktree add -qb other ../worktree
      git -c core.preferSymlinkRefs=true clone -q . symlink
      git clone -q --bare . bare
      git clone -q --bare . chained
      git -C chained symbolic-ref refs/heads/old refs/heads/rel/1
      git -C chained symbolic-ref HEAD refs/heads/old)"),
            "");
  for (const char* kind : {"/clone", "/worktree", "/symlink", "/bare", "/chained"})
    EXPECT_EQ(GitRepository::At(folder_.root() + kind).value().DefaultBranch(), "rel/1") << kind;
}

TEST_F(GitTest, NamesTheRepositoryAfterItsRemote) {
  EXPECT_EQ(Repository().HostedName(), std::nullopt);
  ASSERT_EQ(folder_.Shell("git remote add origin git@example.com:owner/name.git"), "");
  EXPECT_EQ(Repository().HostedName(), "owner/name");
}

}  // namespace

}  // namespace muster
