#include "lib/host/git.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "tests/support/scratch.h"

namespace muster {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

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
  EXPECT_THAT(
      Repository().ChangedFiles("main", std::nullopt).value()->kinds(),
      ElementsAre(Pair("dir/a b.txt", ChangeKind::kModified), Pair("new", ChangeKind::kAdded)));
}

TEST_F(GitTest, AGitLfsFileIsChangedOnlyIfItDiffersFromItsPointer) {
  ASSERT_EQ(folder_.Shell(R"sh(set -e
      for name in edited grown same 'same\too' script; do
        printf 'version 1\noid sha256:%s\nsize 5\n' "$(echo data | sha256sum | cut -c-64)" >"$name"
      done
      git add . && git commit -qm pointers
      echo data | tee same 'same\too' >script && chmod +x script
      echo DATA >edited && echo more data >grown)sh"),
            "");
  EXPECT_THAT(Repository().ChangedFiles("main", std::nullopt).value()->paths(),
              ElementsAre("edited", "grown", "script"));
}

TEST_F(GitTest, KnowsWhatHappenedToEachFile) {
  ASSERT_EQ(folder_.Shell("seq 50 >old && seq 9 >gone && git add . && git commit -qm two && "
                          "git mv old moved && git rm -q gone dir/link && echo x >dir/link && "
                          "echo text >fresh && git add . && git commit -qm three"),
            "");
  const ChangeKinds kinds = {{"dir/link", ChangeKind::kTypeChanged},
                             {"fresh", ChangeKind::kAdded},
                             {"gone", ChangeKind::kDeleted},
                             {"moved", ChangeKind::kRenamedTo},
                             {"old", ChangeKind::kRenamedFrom}};
  EXPECT_EQ(Repository().ChangedFiles("HEAD^", "HEAD").value()->kinds(), kinds);
  const std::vector<SharedChanges> recent = Repository().RecentChanges("HEAD", 5).value();
  ASSERT_EQ(recent.size(), 2);
  EXPECT_EQ(recent[0]->kinds(), kinds);
  EXPECT_THAT(recent[1]->paths(), ElementsAre("dir/a b.txt", "gone", "new", "old"));
}

TEST_F(GitTest, AnUncommittedMoveMayBeARename) {
  EXPECT_FALSE(Repository().ChangedFiles("main", std::nullopt).value()->may_hide_renames());
  ASSERT_EQ(folder_.Shell("mv 'dir/a b.txt' dir/c.txt"), "");
  EXPECT_TRUE(Repository().ChangedFiles("main", std::nullopt).value()->may_hide_renames());
}

TEST_F(GitTest, TheWorkingTreeLacksWhatGitIgnores) {
  ASSERT_EQ(folder_.Shell("printf '%s\\n' '*.txt' build >.gitignore && mkdir build sub && "
                          "touch dir/c.txt build/x sub/a sub/.env && git -C sub init -q && "
                          "echo .env >sub/.gitignore"),
            "");
  const auto files = Repository().WorkingTree();
  EXPECT_THAT(NamesOf(files->List("dir").value()), ElementsAre("a b.txt", "link"));
  for (const char* path : {"dir/c.txt", "build/x", "sub/.env"})
    EXPECT_TRUE(absl::IsNotFound(files->Read(path).status())) << path;
  for (const char* path : {"dir/a b.txt", "new", "sub/a"})
    EXPECT_TRUE(files->Read(path).ok()) << path;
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

TEST_F(GitTest, SuggestsTheRemotesBranch) {
  ASSERT_EQ(folder_.Shell("git update-ref refs/remotes/origin/dev main"), "");
  EXPECT_THAT(Repository().Resolve("dev").status().message(),
              HasSubstr("Did you mean 'origin/dev'?"));
}

TEST_F(GitTest, SaysThatHistoriesAreUnrelated) {
  ASSERT_EQ(folder_.Shell("git checkout -q --orphan other && git commit -qm other"), "");
  EXPECT_THAT(Repository().MergeBase("main", "other").status().message(),
              HasSubstr("Their histories are unrelated."));
}

TEST_F(GitTest, AFileThatCameAndWentIsNoChange) {
  ASSERT_EQ(folder_.Shell("git add new && git commit -qm two && rm new"), "");
  EXPECT_THAT(Repository().ChangedFiles("HEAD^", std::nullopt).value()->paths(),
              ElementsAre("dir/a b.txt"));
}

TEST_F(GitTest, WithoutTheContentsAnEditedRenameIsADeletionAndAnAddition) {
  ASSERT_EQ(folder_.Shell(R"(set -e
      seq 50 >old && git add . && git commit -qm two
      git mv old moved && echo 51 >>moved && git commit -qam three
      git config uploadpack.allowFilter true
      git clone -q --bare --filter=blob:none "file://$PWD" partial)"),
            "");
  const SharedChanges changes =
      GitRepository::At(folder_.Path("partial")).value().ChangedFiles("HEAD^", "HEAD").value();
  EXPECT_THAT(changes->kinds(),
              ElementsAre(Pair("moved", ChangeKind::kAdded), Pair("old", ChangeKind::kDeleted)));
  EXPECT_TRUE(changes->may_hide_renames());
}

TEST_F(GitTest, AFileOutsideASparseCheckoutIsNotCalledMissing) {
  ASSERT_EQ(folder_.Shell("git checkout -q . && git sparse-checkout set other"), "");
  EXPECT_THAT(Repository().WorkingTree()->KindOf("dir/a b.txt").status().message(),
              HasSubstr("this sparse checkout leaves out dir/a b.txt"));
}

TEST_F(GitTest, AFolderWithWorkflowsIsNoBareRepository) {
  ASSERT_EQ(folder_.Shell("git clone -q --bare . bare"), "");
  EXPECT_TRUE(GitRepository::At(folder_.Path("bare")));
  folder_.Write("bare/.github/x", "");
  EXPECT_FALSE(GitRepository::At(folder_.Path("bare")));
}

TEST_F(GitTest, RefusesNamesThatGitWouldMisread) {
  EXPECT_EQ(Repository().Fetch(folder_.root(), "a:b").message(), "that is not a valid ref");
  EXPECT_EQ(Repository().Resolve(std::string("main\0x", 6)).status().message(),
            "an argument holds a zero byte");
}

TEST(ServerInUrl, IsTheWebServerWithoutCredentials) {
  for (const char* url : {"https://api.example.com", "https://me:se@cret@example.com/o/r.git",
                          "git@example.com:o/r.git", "ssh://git@ssh.example.com:443/o/r"})
    EXPECT_EQ(ServerInUrl(url), "https://example.com") << url;
  EXPECT_EQ(ServerInUrl("http://example.com:8080/api/v3"), "http://example.com:8080");
  for (const char* url : {"", "../r", "git@work:o/r.git", "javascript://example.com/o/r"})
    EXPECT_EQ(ServerInUrl(url), "") << url;
}

}  // namespace

}  // namespace muster
