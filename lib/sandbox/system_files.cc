#include "lib/sandbox/system_files.h"

#include <glob.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/host/file_io.h"
#include "lib/sandbox/file_access.h"

namespace muster::sandbox {
namespace {

constexpr std::string_view kBesideBin = "{lib,lib32,lib64,libexec,share,include,pkg,pyvenv.cfg}";

// The system's programs, and of /etc, which holds keys and passwords, only what they need.
constexpr std::string_view kOfTheSystem =
    "{/etc/{ld.so.cache,passwd,group,nsswitch.conf,localtime,mime.types,locale.alias,gnutls/"
    "config,ssl/"
    "openssl.cnf,python3*,perl,java-*},/dev/{zero,random,urandom},{,/usr}/{bin,sbin}}";

std::vector<std::string> Matching(const std::string& pattern) {
  glob_t found{};
  ::glob(pattern.c_str(), GLOB_BRACE, nullptr, &found);
  const absl::Cleanup release = [&] { globfree(&found); };
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

// A folder on PATH may hold anything else too, so a step may read only the programs in it.
void AddPrograms(const std::string& folder, std::vector<std::string>& readable) {
  const std::string real = RealPath(folder);
  if (FileAccess{readable}.CanRead(real)) return;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(real, error)) {
    const std::string program = RealPath(entry.path());
    if (entry.is_regular_file(error) && access(program.c_str(), X_OK) == 0 &&
        PathWithin(real, program))
      readable.push_back(program);
  }
}

void AddSubstitutes(SystemFiles& system) {
  const FileAccess file_access{system.readable};
  std::set<std::string> hidden;
  for (const std::string& folder : system.path) {
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
      const std::string name = entry.path().filename();
      if (entry.is_symlink(error) && !file_access.CanRead(RealPath(entry.path()))) {
        hidden.insert(name);
      } else if (hidden.contains(name)) {
        system.substitutes.try_emplace(name, entry.path());
      }
    }
  }
  const std::optional<std::string> python = system.substitutes.contains("python3")
                                                ? system.substitutes["python3"]
                                                : FindProgram(system.path, "python3");
  if (python) system.substitutes["python"] = *python;
}

void AddHomes(std::vector<std::string>& folders) {
  const passwd* user = getpwuid(getuid());
  for (const char* home : {std::getenv("HOME"), user == nullptr ? nullptr : user->pw_dir}) {
    // A container's user may have the root for a home.
    if (home != nullptr && RealPath(home).size() > 1) folders.emplace_back(home);
  }
}

}  // namespace

SystemFiles FindSystemFiles(std::string_view user_path, std::vector<std::string> private_folders) {
  AddHomes(private_folders);
  private_folders = Mapped(private_folders, RealPath);
  const auto is_private = [&](const std::string& path) {
    const std::string real = RealPath(path);
    return std::ranges::any_of(private_folders, [&](const std::string& it) {
      return PathWithin(it, real) || PathWithin(real, it);
    });
  };

  SystemFiles system;
  std::vector<std::string> candidates = Matching(absl::StrCat("{,/usr,/usr/local}/", kBesideBin));
  Append(candidates, Matching(std::string(kOfTheSystem)));
  for (const std::string& folder : std::vector<std::string>(absl::StrSplit(user_path, ':'))) {
    if (!folder.starts_with('/') || !IsFolder(folder) || is_private(folder)) continue;
    AppendUnique(system.path, folder);

    if (BaseName(folder) == "bin")
      Append(candidates, Matching(absl::StrCat(folder, "/../", kBesideBin)));
  }
  for (const std::string& path : candidates) {
    if (!is_private(path)) AppendUnique(system.readable, RealPath(path));
  }
  for (const std::string& folder : system.path) AddPrograms(folder, system.readable);
  AddSubstitutes(system);
  return system;
}

std::optional<std::string> FindProgram(std::span<const std::string> path, std::string_view name) {
  for (const std::string& folder : path) {
    if (std::string file = JoinPath(folder, name); access(file.c_str(), X_OK) == 0) return file;
  }
  return std::nullopt;
}

}  // namespace muster::sandbox
