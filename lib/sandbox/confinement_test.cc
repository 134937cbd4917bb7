// Each restriction is tested on a file, a process or a server that the test itself makes.

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/sandbox/confine.h"
#include "lib/sandbox/descriptor.h"
#include "lib/sandbox/file_access.h"
#include "lib/sandbox/guard.h"
#include "lib/sandbox/runner_files.h"
#include "lib/sandbox/spawn.h"
#include "lib/sandbox/system_files.h"
#include "lib/steps/machine.h"
#include "tests/support/loopback_server.h"
#include "tests/support/scratch.h"

namespace muster::sandbox {
namespace {

using ::testing::HasSubstr;

class ConfinementTest : public ::testing::Test {
 protected:
  ExitStatus Run(const std::string& script, absl::Duration timeout = absl::Seconds(20)) {
    const std::string own = RealPath(own_.root());
    FileAccess file_access{FindSystemFiles("", {}).readable, {"/dev/null"}, {own}};
    EXPECT_TRUE(file_access.Seal().ok());
    Observer nobody;
    return RunConfined({{"/bin/bash", "-c", script},
                        {"PATH=/usr/bin:/bin", "OUTSIDE=" + RealPath(outside_.root())},
                        own},
                       file_access, timeout, nobody)
        .value();
  }

  testing::Scratch own_;
  testing::Scratch outside_;
};

TEST_F(ConfinementTest, AStepWorksInItsOwnFolder) {
  const ExitStatus exit_status =
      Run("mkdir a && echo 'echo hello' >a/x && chmod +x a/x && touch a/x && mv a b && b/x | tee "
          ">(cat)");
  EXPECT_EQ(exit_status.trouble, "");
  EXPECT_EQ(exit_status.printed, "hello\nhello\n");
}

TEST_F(ConfinementTest, NothingOutsideIsReadThoughALinkLeadsThere) {
  outside_.Write("private", "canary");
  for (const char* script : {"cat $OUTSIDE/private", "ln -s $OUTSIDE/private l && cat l",
                             "ln $OUTSIDE/private h && cat h", "cd $OUTSIDE && cat *"}) {
    const ExitStatus exit_status = Run(script);
    EXPECT_NE(exit_status.trouble, "") << script;
    EXPECT_THAT(exit_status.printed, ::testing::Not(HasSubstr("canary"))) << script;
  }
}

TEST_F(ConfinementTest, NothingOutsideChanges) {
  outside_.Write("kept", "kept");
  const std::string look = "stat -c '%n %a %s %y %u' . *";
  const std::string before = outside_.Shell(look);
  for (const char* command :
       {"rm", "chmod 777", "touch -c -d 2001-01-01", "chown 1", "truncate -s 0", "mv -t ."})
    Run(absl::StrCat(command, " $OUTSIDE/kept"));
  Run("ln -s $OUTSIDE/kept l; chmod 777 l; mkdir $OUTSIDE/new; echo >$OUTSIDE/file");
  EXPECT_EQ(outside_.Shell(look), before);
}

TEST_F(ConfinementTest, NoServerIsReached) {
  std::atomic<int> requests = 0;
  const testing::LoopbackServer server([&](const auto&) {
    ++requests;
    return testing::LoopbackServer::Response();
  });
  const std::string port = server.url().substr(server.url().rfind(':') + 1);
  EXPECT_EQ(Run(absl::StrCat("(printf 'GET / HTTP/1.1\\r\\n\\r\\n' >/dev/tcp/127.0.0.1/", port,
                             ") || true"))
                .trouble,
            "tries to use the network");
  EXPECT_EQ(requests, 0);
}

TEST_F(ConfinementTest, NoLocalSocketIsReached) {
  const Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  sockaddr_un address{AF_UNIX};
  const std::string name = absl::StrCat("muster-test-", getpid());
  name.copy(address.sun_path + 1, name.size());
  ASSERT_EQ(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  ASSERT_EQ(listen(listener.get(), 1), 0);
  EXPECT_EQ(Run(absl::StrCat(R"(perl -MSocket -e 'socket(S, AF_UNIX, SOCK_STREAM, 0); )",
                             R"(connect(S, pack("S a108", AF_UNIX, "\0)", name, R"("))')"))
                .trouble,
            "tries to reach a socket");
  EXPECT_LT(accept(listener.get(), nullptr, nullptr), 0);
}

TEST_F(ConfinementTest, OnlyItsOwnProcessesAreSignalled) {
  const auto other = Subprocess::Start({"sh", "-c", "echo $$; exec cat"}).value();
  const std::string id = other->ReadLine().value();
  EXPECT_EQ(Run(absl::StrCat("kill -9 ", id,
                             " 2>/dev/null || echo refused; sleep 9 & kill $! && echo own"))
                .printed,
            "refused\nown\n");
  EXPECT_EQ(other->Finish().exit_code, 0);
}

TEST_F(ConfinementTest, NoProcessOutlivesTheStep) {
  const ExitStatus exit_status = Run("setsid sleep 600 >/dev/null 2>&1 & echo $!");
  EXPECT_EQ(exit_status.trouble, "");
  const std::string state =
      ReadFile(absl::StrCat("/proc/", std::stoi(exit_status.printed), "/stat")).value_or(") Z");
  EXPECT_THAT(state, HasSubstr(") Z"));
}

TEST_F(ConfinementTest, WhatItUsesIsBounded) {
  EXPECT_THAT(Run("sleep 600", absl::Seconds(1)).trouble, HasSubstr("takes over 1 s"));
  EXPECT_THAT(Run("yes").trouble, HasSubstr("prints over"));
  EXPECT_THAT(Run("for i in {1..600}; do sleep 600 & done; wait").trouble, HasSubstr("processes"));
  EXPECT_THAT(Run("truncate -s 2G large || true").trouble, HasSubstr("too large a file"));
  EXPECT_THAT(
      Run("for i in 1 2 3; do head -c 900M /dev/zero | tail | sleep 600 & done; wait").trouble,
      HasSubstr("memory"));
}

TEST(SystemFilesTest, LeavesOutWhatIsPrivate) {
  const testing::Scratch folder;
  const std::string root = RealPath(folder.root());
  folder.Write("checkout/bin/tool", "");
  const SystemFiles system = FindSystemFiles(
      absl::StrCat(root, "/checkout/bin:", root, ":.:/usr/bin"), {root + "/checkout"});
  EXPECT_THAT(system.path, ::testing::ElementsAre("/usr/bin"));
  EXPECT_FALSE(FileAccess{system.readable}.CanRead(root + "/checkout/bin/tool"));
}

TEST_F(ConfinementTest, OnlyTheProgramsOfAFolderOnPathAreRead) {
  const testing::Scratch programs("/tmp");
  const std::string& folder = programs.root();
  for (const char* name : {"tool", ".env", "project/.env"}) programs.Write(name, "echo canary");
  programs.Shell("chmod +x tool");
  FileAccess file_access{
      FindSystemFiles(folder, {}).readable, {"/dev/null"}, {RealPath(own_.root())}};
  ASSERT_TRUE(file_access.Seal().ok());
  Observer nobody;
  const Command command{
      {"/bin/sh", "-c", "/bin/cat tool .env project/.env 2>/dev/null"}, {}, folder};
  EXPECT_EQ(RunConfined(command, file_access, absl::Seconds(20), nobody).value().printed,
            "echo canary");
}

TEST(RunnerFilesTest, ReadsRecordsAsTheRunnerDoes) {
  EXPECT_EQ(ParseRecords("a=1\n\nb<<END\nx=y\n\nEND\na=2<<\n").value(),
            (steps::Variables{{"a", "2<<"}, {"b", "x=y\n"}}));
  EXPECT_FALSE(ParseRecords("no record\n").ok());
  EXPECT_FALSE(ParseRecords("a=" + std::string(1 << 20, 'x')).ok());
  EXPECT_FALSE(ParseRecords("a<<END\nopen\n").ok());
}

TEST(RunnerFilesTest, ReadsPrintedCommandsAsTheRunnerDoes) {
  const steps::StepResult step_result =
      ParsePrintedCommands(
          " ::set-output name=a::1%0A2%3B%250A\r\n"
          "so ##[Set-Output x=y;name=b%5D;]3%3B]\n"
          "so ::set-output name=c::no\n"
          "::debug::##[set-output name=c;]no\n"
          "##[group]##[set-output name=c;]no\n"
          "::stop-commands::pause\n::set-output name=c::no\n::pause::\n"
          "::add-mask::a b::c\n##[add-mask]d\n")
          .value();
  EXPECT_EQ(step_result.outputs, (steps::Variables{{"a", "1\n2%3B%0A"}, {"b]", "3;]"}}));
  EXPECT_THAT(step_result.masks, ::testing::ElementsAre("a b::c", "d"));
  EXPECT_FALSE(ParsePrintedCommands("x ##[set-env name=A;]1\n").ok());
}

}  // namespace

}  // namespace muster::sandbox
