#include "tests/benchmarks/keystrokes.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "lib/host/file_io.h"
#include "lib/lsp/protocol.h"
#include "tests/benchmarks/measure.h"

namespace muster::testing {
namespace {

using lsp::Json;

std::string LargestWorkflow(const std::string& repository) {
  std::filesystem::directory_entry largest;
  for (const auto& file : std::filesystem::directory_iterator(repository + "/.github/workflows")) {
    if (!largest.exists() || file.file_size() > largest.file_size()) largest = file;
  }
  return largest.path();
}

void AwaitFindings(lsp::Channel& channel, int version) {
  while (const std::optional<Json> message = channel.Receive()) {
    if (lsp::At(*message, "/params/version") == version) return;
  }
  throw std::runtime_error("the server has stopped");
}

}  // namespace

Measurement MeasureKeystrokes(const std::string& server, const std::string& repository, int count) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::runtime_error("socketpair failed");
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    execl(server.c_str(), server.c_str(), nullptr);
    _exit(127);
  }
  close(ends[1]);
  lsp::Channel channel(ends[0], ends[0]);
  const std::string path = LargestWorkflow(repository);
  const std::string uri = "file://" + path;
  std::string text = std::string(ReadText(path).value().text()) + "# ";
  channel.Send(
      {{"id", 0}, {"method", "initialize"}, {"params", {{"rootUri", "file://" + repository}}}});
  channel.Send({{"method", "textDocument/didOpen"},
                {"params", {{"textDocument", {{"uri", uri}, {"version", 0}, {"text", text}}}}}});
  AwaitFindings(channel, 0);
  std::vector<Measurement> keystrokes;
  for (int version = 1; version <= count; ++version) {
    text += 'x';
    const absl::Time start = absl::Now();
    channel.Send({{"method", "textDocument/didChange"},
                  {"params",
                   {{"textDocument", {{"uri", uri}, {"version", version}}},
                    {"contentChanges", Json::array({{{"text", text}}})}}}});
    AwaitFindings(channel, version);
    keystrokes.push_back({absl::ToDoubleMilliseconds(absl::Now() - start)});
  }
  close(ends[0]);
  rusage usage{};
  wait4(child, nullptr, 0, &usage);
  keystrokes[0].peak_megabytes = static_cast<double>(usage.ru_maxrss) / 1024;
  return MedianAndPeak(std::move(keystrokes));
}

}  // namespace muster::testing
