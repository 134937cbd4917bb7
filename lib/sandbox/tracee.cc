#include "lib/sandbox/tracee.h"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/path.h"
#include "lib/sandbox/descriptor.h"

namespace muster::sandbox {
namespace {

constexpr size_t kPage = 4096;

// It stops at the end of a page, since the next one may not be there.
std::string ReadMemory(pid_t id, uint64_t address, size_t most) {
  std::string bytes(std::min(most, kPage - address % kPage), '\0');
  const iovec ours{bytes.data(), bytes.size()};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process.
  const iovec theirs{reinterpret_cast<void*>(address), bytes.size()};
  bytes.resize(std::max<ssize_t>(process_vm_readv(id, &ours, 1, &theirs, 1, 0), 0));
  return bytes;
}

std::string TargetOf(const std::string& link) {
  std::error_code ignored;
  return std::filesystem::read_symlink(link, ignored);
}

}  // namespace

Tracee::Tracee(pid_t id) : id_(id) { ptrace(PTRACE_GETREGS, id, nullptr, &registers_); }

uint64_t Tracee::Argument(size_t position) const {
  return std::array{registers_.rdi, registers_.rsi, registers_.rdx}.at(position);
}

std::optional<std::string> Tracee::TextAt(uint64_t address) const {
  std::string text;
  while (address != 0 && text.size() < kPage) {
    const std::string more = ReadMemory(id_, address + text.size(), kPage);
    if (more.empty()) return std::nullopt;
    text += more.substr(0, more.find('\0'));
    if (absl::StrContains(more, '\0')) break;
  }
  return text;
}

std::vector<std::string> Tracee::TextsAt(uint64_t address) const {
  constexpr size_t kMost = 64;
  std::vector<std::string> texts;
  for (uint64_t next = 0; texts.size() < kMost; address += sizeof next) {
    const std::string pointer = ReadMemory(id_, address, sizeof next);
    if (pointer.size() < sizeof next) break;
    std::memcpy(&next, pointer.data(), sizeof next);
    if (next == 0) break;
    texts.push_back(TextAt(next).value_or(""));
  }
  return texts;
}

std::string Tracee::PathFrom(int folder, const std::string& path) const {
  const std::string own = absl::StrCat("/proc/", id_, "/");
  if (std::string_view rest = path; absl::ConsumePrefix(&rest, "/proc/self/"))
    return absl::StrCat(own, rest);
  if (path.starts_with('/')) return path;
  return JoinPath(folder == AT_FDCWD ? own + "cwd" : absl::StrCat(own, "fd/", folder), path);
}

std::string Tracee::Program() const {
  return BaseName(TargetOf(absl::StrCat("/proc/", id_, "/exe")));
}

void Tracee::Answer(int result) {
  user_regs_struct skipped = registers_;
  skipped.orig_rax = ~uint64_t{0};
  skipped.rax = static_cast<int64_t>(result);
  // A call that cannot be held back must not be made.
  if (ptrace(PTRACE_SETREGS, id_, nullptr, &skipped) != 0) kill(id_, SIGKILL);
}

std::optional<PinnedFile> PinnedFile::At(const std::string& path) {
  Descriptor descriptor(open(path.c_str(), O_PATH | O_CLOEXEC));
  if (!descriptor.valid()) return std::nullopt;
  std::string real_path = TargetOf(descriptor.Link());
  return PinnedFile{std::move(descriptor), std::move(real_path)};
}

}  // namespace muster::sandbox
