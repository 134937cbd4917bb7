#include "lib/sandbox/step_observer.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/wording.h"
#include "lib/host/file_io.h"
#include "lib/sandbox/file_access.h"
#include "lib/sandbox/guard.h"
#include "lib/sandbox/origin.h"
#include "lib/sandbox/spawn.h"
#include "lib/sandbox/stand_ins.h"
#include "lib/sandbox/store.h"
#include "lib/sandbox/system_files.h"
#include "lib/steps/machine.h"
#include "re2/re2.h"

namespace muster::sandbox {
namespace {

// Returns a regular file, or nullopt for any other kind. Of a large file, it returns the start.
std::optional<std::string> ContentOf(const PinnedFile& file, size_t most) {
  struct stat status{};
  fstat(file.descriptor.get(), &status);
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  std::string start(std::min<size_t>(most, status.st_size), '\0');
  std::ifstream(file.descriptor.Link()).read(start.data(), std::ssize(start));
  return start;
}

// A program can read only a variable whose name, or its start, is in one of its files.
std::set<std::string> GithubNamesIn(std::string_view bytes) {
  std::set<std::string> names;
  for (size_t at = 0; (at = bytes.find("GITHUB_", at)) != std::string_view::npos; ++at)
    names.emplace(
        bytes.substr(at, bytes.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_", at) - at));
  return names;
}

bool IsBelow(std::string_view folder, std::string_view path) {
  return absl::ConsumePrefix(&path, folder) &&
         (path.empty() || path.starts_with('/') || folder == "/");
}

std::string StemOf(const std::string& path) {
  const std::string name = BaseName(path);
  return name.substr(0, name.find('.'));
}

}  // namespace

StepObserver::StepObserver(Surroundings surroundings, const steps::Launch& launch,
                           const steps::Variables& environment)
    : in_(surroundings), launch_(launch), path_(absl::StrSplit(environment.at("PATH"), ':')) {
  // What is not known of the runner differs between the two runs.
  const bool second_time = in_.event_info.second_time;
  const auto may_be = [&](const char* name, std::string_view value) {
    return launch.variables.contains(name) ? launch.variables.at(name) == value : !second_time;
  };
  const auto set = [](auto& field, std::string_view text) { text.copy(field, text.size()); };
  set(names.sysname, may_be("RUNNER_OS", "Linux") ? "Linux" : "Darwin");
  set(names.machine, may_be("RUNNER_ARCH", "X64") ? "x86_64" : "aarch64");
  set(names.nodename, second_time ? "other" : "runner");
  set(names.release, second_time ? "7.0.0" : "6.8.0");
  cores = second_time ? ~uint64_t{0} : 1;
  for (const auto& [name, value] : launch.variables) consulted.facts.merge(GithubNamesIn(value));
}

std::string StepObserver::InScript(std::string_view text) {
  // These make no system call, and running twice does not reveal a choice among few values.
  static const LazyRE2 kChance = {
      R"(\$\{?S?RANDOM\b|\bRANDOM *%|\bshuf |\brandom\.(choices?|sample|shuffle|rand\w*)\(|Math\.random\(|weekday\(|\bget(UTC)?Day\()"};
  static const LazyRE2 kHardware = {R"(\b(cpus|totalmem|freemem)\()"};
  static const LazyRE2 kImage = {
      R"(\b(HOSTTYPE|MACHTYPE|OSTYPE|GOARCH|archname|dumpmachine|(process|os)\.arch|command -v)\b|(?m:(^|[(`!&|]|if) *(which|type|hash) ))"};
  static const LazyRE2 kSize = {
      R"(\b(du|stat) | -size |-printf .*%[sk]|\bls +-\w*[lsS]|ls-tree.* (-\w*l|--long)\b|cat-file -s|getsize|st_size|[sS]tat(Sync)?\(|File\.size)"};
  static const LazyRE2 kMember = {
      R"(\b(pull_request|repository|head|base|repo|user|sender|owner|merge_group|workflow_run)(?:\.|["']\]\[["'])(\w+))"};
  static const LazyRE2 kPath = {
      R"re((?:^|[\s=<(]["']?|[,\[]["'])(~|\$HOME"?|\$\{HOME\}"?|)((?:/[\w.+-]+)+)(\*?))re"};
  static const LazyRE2 kWord = {R"((\w+))"};
  // A random delimiter of a block is common, and decides nothing.
  static const LazyRE2 kDelimiter = {R"((?im)^.*(EOF|delim|mktemp).*$)"};
  consulted.facts.merge(GithubNamesIn(absl::AsciiStrToUpper(text)));
  std::string code(text);
  RE2::GlobalReplace(&code, *kDelimiter, "");
  if (RE2::PartialMatch(code, *kChance)) return "depends on chance or the day of the week";
  if (RE2::PartialMatch(code, *kHardware) ||
      (!launch_.on_usual_runner && RE2::PartialMatch(code, *kImage)))
    return "asks about this machine, which is not its runner";
  if (in_.job.lacks_files && RE2::PartialMatch(code, *kSize))
    return "may ask for the size of a file that is not available";
  std::string_view rest = code;
  for (std::string home, path, star; RE2::FindAndConsume(&rest, *kPath, &home, &path, &star);)
    named_paths_.insert((home.empty() ? "" : in_.site.At("job/home")) +
                        (star.empty() ? path : path.substr(0, path.rfind('/'))));
  rest = text;
  for (std::string_view object, key; RE2::FindAndConsume(&rest, *kMember, &object, &key);
       rest = text.substr(key.data() - text.data()))
    members_.insert(absl::StrCat(object, ".", key));
  for (std::string word; RE2::FindAndConsume(&text, *kWord, &word);) words_.insert(word);
  return InWordsSoFar();
}

std::string StepObserver::InWordsSoFar() {
  for (const std::string& name : launch_.unknown_variables) {
    if (words_.contains(name))
      return absl::StrCat("reads $", lacked_variable = name, ", which is not known");
  }
  for (const char* key : {"patch", "previous_filename"}) {
    if (ran_gh_ && words_.contains(key))
      return absl::StrCat("may ask gh for a file's ", Quote(key));
  }
  if (!consulted.facts.contains(kPayload)) return "";
  for (const std::string& member : members_) {
    if (!launch_.known_members.contains(member) && !member.ends_with(".get"))
      return absl::StrCat("may read the event's ", Quote(member), ", which is not known");
  }
  for (const std::string& key : launch_.unknown_keys) {
    if (words_.contains(key))
      return absl::StrCat("may read the event's ", Quote(key), ", which is not known");
  }
  return "";
}

std::string StepObserver::Starts(const Process& caller, const Process& process) {
  static const LazyRE2 kAboutMachine = {
      R"((df|groups|id|logname|whoami)( .*)?|\S+ --?version|(node|npm|perl|python\S*|ruby|rustc) -[vV]+|go version)"};
  static const LazyRE2 kOneOfFewTimes = {R"(date .*\+%-?[^sNFT])"};
  if (process.arguments.empty()) return "";
  const std::string name = BaseName(process.arguments[0]);
  const std::span arguments = std::span(process.arguments).subspan(1);
  const std::string line =
      JoinMapped(arguments, "", [](const std::string& it) { return " " + it; });
  if (!process.prints_to_log && RE2::FullMatch(name + line, *kAboutMachine))
    return absl::StrCat("runs ", name, line, ", which tells about this machine");
  if (!process.prints_to_log && RE2::FullMatch(name + line, *kOneOfFewTimes))
    return "asks for the day or the time";
  if (HasWord("env printenv", name + line)) consulted.facts.insert("GITHUB_");
  const auto script =
      std::ranges::find_if(arguments, [](const std::string& it) { return !it.starts_with('-'); });
  if (script != arguments.end() && process.program.starts_with("python"))
    started_.insert(StemOf(*script));
  return name == "git" && !caller.program.starts_with("git") ? AsksGit(arguments) : "";
}

std::string StepObserver::AsksGit(std::span<const std::string> arguments) {
  using About = GitQuestion::About;
  consulted.facts.insert(kGit);
  const auto [verb, about] = QuestionOf(arguments, in_.job.has_history);
  in_.job.has_history |= verb == "fetch";
  if (about == About::kTree || (about != About::kMore && in_.job.history_is_real)) return "";
  const Changes* changes = in_.event_info.changes;
  if (about == About::kMore)
    return absl::StrCat("runs git ", verb, ", which may need more than Muster has");
  if (about == About::kChanges && changes == nullptr)
    return absl::StrCat("runs git ", verb, ", which needs --changed");
  // Made-up commits cannot tell which file became which.
  if (about == About::kChanges && HasBase(in_.event_info) && !changes->may_hide_renames() &&
      !Contains(changes->kinds(), ChangeKind::kRenamedTo, &ChangeKinds::value_type::second))
    return "";
  return absl::StrCat("runs git ", verb, ", which needs the real history");
}

// A pipe or a substitution hides a failure. Only these programs answer "no" with an exit code.
std::string StepObserver::Fails(const Process& process, int exit_code) {
  constexpr int kCommandFailed = 123;
  const std::span<const std::string> arguments = process.arguments;
  bool says_no =
      HasWord("[ bash cmp dash diff expr false git grep jq rg test timeout yq", process.program) &&
      exit_code == 1;
  if (process.program == "xargs") says_no = exit_code == kCommandFailed;
  // The commit that git does not find may exist.
  if (process.program == "git" && in_.job.has_history &&
      (Contains(arguments, "rev-parse") || Contains(arguments, "cat-file") ||
       Contains(arguments, "fetch")))
    says_no &=
        in_.job.history_is_real && !absl::StrContains(absl::StrJoin(arguments, " "), "origin");
  return says_no
             ? ""
             : absl::StrCat("runs ", process.program, ", which fails with exit code ", exit_code);
}

std::string StepObserver::Uses(const Process& process, Use use, const std::string& path,
                               const std::string& whole) {
  static const LazyRE2 kStream = {
      R"(/dev/(null|zero|tty|std(in|out|err)|fd/\d+)|/proc/self/fd/\d+)"};
  if (path.starts_with('/') && !IsBelow(root_, path))
    return RE2::FullMatch(path, *kStream)
               ? ""
               : OnMachine(use, std::string(absl::StripSuffix(path, path == "/" ? "" : "/")));
  const std::optional<PinnedFile> file = PinnedFile::At(whole, use != Use::kChange);
  const std::string real(absl::StripSuffix(file ? file->real_path : RealPath(whole), "/"));
  if (!real.starts_with('/')) return "";
  if (!IsBelow(root_, real)) return OnMachine(use, real);
  consulted.paths.insert(real);
  const bool in_git = absl::StrContains(real, "/.git/");
  if (in_git) consulted.facts.insert(kGit);
  // Python looks for the compiled form of each module that it imports.
  if (real.ends_with(".pyc")) started_.insert(StemOf(real));
  for (const std::string& submodule : in_.job.submodules) {
    if (IsBelow(submodule, real) && (use == Use::kRead || real != submodule))
      return absl::StrCat("looks into the submodule ", BaseName(submodule));
  }
  if (use == Use::kWrite || use == Use::kChange) return Writes(use, real);
  if (!file) return Misses(use, real);
  return use == Use::kLook || in_git ? "" : Reads(process, *file);
}

std::string StepObserver::Writes(Use use, const std::string& path) {
  const FileAccess& file_access = in_.site.step_access();
  if (!file_access.Owns(path))
    return use == Use::kWrite && file_access.CanWrite(path) ? "" : OnMachine(use, path);
  consulted.wrote = true;
  // A folder that is renamed takes its files along.
  consulted.may_lack_paths |= IsFolder(path);
  if (!absl::StrContains(path, "/.git/")) in_.checkouts.NoteChange(path);
  return "";
}

std::string StepObserver::OnMachine(Use use, const std::string& path) {
  if (use == Use::kChange && IsFolder(path)) return "";  // `mkdir -p` tries each folder on the way.
  if (use == Use::kWrite || use == Use::kChange)
    return absl::StrCat("writes to ", path, ", outside its copy");
  // Programs look for the root of a project in the folders above, and Python lists the folder of a
  // script.
  if (IsBelow(path, root_) || Contains(path_, path)) return "";
  // A script asks about a file that it names, while a program only looks for its own settings.
  const auto is_program = [&] {
    return !IsFolder(path) && access(path.c_str(), X_OK) == 0 &&
           in_.site.step_access().CanRead(RealPath(path));
  };
  if ((named_paths_.contains(path) && !is_program()) || path.ends_with("os-release"))
    return absl::StrCat("looks at ", path, ", which may differ on its runner");
  if (use == Use::kLook || IsBelow("/proc", path) || IsBelow("/sys", path)) return "";
  if (use == Use::kRun && !Exists(path)) return Misses(use, path);
  const auto [entry, is_new] = in_.machine_files.try_emplace(path, std::set<std::string>());
  if (const std::optional<PinnedFile> file = is_new ? PinnedFile::At(path) : std::nullopt) {
    entry->second = std::nullopt;
    if (in_.site.step_access().CanRead(file->real_path))
      entry->second = GithubNamesIn(ContentOf(*file, kMostDiskBytes).value_or(""));
  }
  if (!entry->second && HasWord("/etc/host.conf /etc/hosts /etc/resolv.conf", path))
    return "tries to use the network";
  if (!entry->second)
    return absl::StrCat(use == Use::kRun ? "runs " : "reads ", path, ", outside its copy");
  consulted.facts.insert(entry->second->begin(), entry->second->end());
  return "";
}

std::string StepObserver::Misses(Use use, const std::string& path) const {
  const std::string name = BaseName(path);
  if (name == kOtherQuestion)
    return in_.event_info.changes != nullptr
               ? "asks gh for more than a pull request's files"
               : "runs gh, which can only list the files of --changed";
  if (named_paths_.contains(path) && IsBelow(in_.site.At("job/home"), path))
    return absl::StrCat("looks for ", name, " in the home folder of its runner");
  const bool is_searched = use == Use::kRun || IsBelow(in_.site.At("missing"), path);
  return is_searched && !FindProgram(path_, name)
             ? absl::StrCat("needs ", name, ", which is not installed outside the home folder")
             : "";
}

std::string StepObserver::Reads(const Process& process, const PinnedFile& file) {
  const std::string& path = file.real_path;
  const std::string_view place = std::string_view(path).substr(root_.size());
  if (place.starts_with("/git/"))
    return process.program.starts_with("git") ? "" : "reads the commits without git";
  if (place == "/facts/event.json" || place == "/facts/pull") {
    ran_gh_ |= place == "/facts/pull";
    consulted.facts.insert(place == "/facts/pull" ? kGit : kPayload);
    return InWordsSoFar();
  }
  if (!place.starts_with("/job")) return "";
  const std::optional<std::string> content = ContentOf(file, kMaxSourceBytes);
  if (!content) {
    consulted.listed.insert(path);
    return "";
  }
  if (content->starts_with(kPlaceholderFile))
    return absl::StrCat("reads ", BaseName(path), ", which is not available");
  consulted.facts.merge(GithubNamesIn(content->size() < kMaxSourceBytes ? *content : "GITHUB_"));
  return IsRunBy(process, path) && scripts_.insert(path).second ? InScript(*content) : "";
}

// Tells a script from a file that is only searched: an interpreter of its language opens it.
bool StepObserver::IsRunBy(const Process& process, const std::string& path) const {
  static const LazyRE2 kInterpreters = {
      R"((ba|da|z)?sh (.*\.(sh|bash|env)|[^.]*)|node ([^.]*|.*\.[cm]?[jt]s)|ruby\S* ([^.]*|.*\.rb)|perl\S* ([^.]*|.*\.p[lm])|\w*awk .*\.awk|jq .*\.jq|make .*(akefile.*|\.mk))"};
  if (process.program.starts_with("python")) return started_.contains(StemOf(path));
  const bool is_its_script = process.arguments.size() > 1 && process.program.ends_with("sh") &&
                             BaseName(process.arguments[1]) == BaseName(path);
  return is_its_script ||
         RE2::FullMatch(absl::StrCat(process.program, " ", BaseName(path)), *kInterpreters);
}

}  // namespace muster::sandbox
