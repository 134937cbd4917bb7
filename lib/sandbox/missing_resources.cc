#include "lib/sandbox/missing_resources.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <span>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/wording.h"
#include "lib/sandbox/guard.h"
#include "lib/sandbox/stand_ins.h"
#include "lib/sandbox/store.h"
#include "lib/sandbox/system_files.h"
#include "re2/re2.h"

namespace muster::sandbox {
namespace {

bool IsNamedLikeScript(const std::string& path) {
  static const LazyRE2 kScript = {R"((\.(sh|bash|py|[cm]?js|ts|rb|pl|pm|jq|awk|mk)|/Makefile)$)"};
  return RE2::PartialMatch(path, *kScript);
}

// Returns up to `most` bytes of a regular file, and an empty string for any other kind.
std::string ContentOf(const PinnedFile& file, size_t most) {
  struct stat status{};
  fstat(file.descriptor.get(), &status);
  if (!S_ISREG(status.st_mode)) return "";
  std::string start(std::min<size_t>(most, status.st_size), '\0');
  std::ifstream(file.descriptor.Link()).read(start.data(), std::ssize(start));
  return start;
}

}  // namespace

std::string MissingResources::InScript(std::string_view text) {
  // Running twice does not reveal a random choice among few values, so the text is searched.
  static const LazyRE2 kChance = {
      R"(\$\{?S?RANDOM\b|\bRANDOM *%|\bshuf |\brandom\.(choices?|sample|shuffle|rand\w*)\(|Math\.random\()"};
  static const LazyRE2 kWeekday = {R"(\bdate\b.*%[uwaA]|weekday\(|\bget(UTC)?Day\()"};
  static const LazyRE2 kSize = {
      R"(\b(du|stat) | -size |-printf .*%[sk]|\bls +-\w*[lsS]|ls-tree.* (-\w*l|--long)\b|cat-file -s|getsize|st_size|[sS]tat(Sync)?\(|File\.size)"};
  static const LazyRE2 kMember = {
      R"(\b(pull_request|repository|head|base|repo|user|sender)(?:\.|["']\]\[["'])(\w+))"};
  static const LazyRE2 kWord = {R"((\w+))"};
  // A random delimiter of a block is common, and decides nothing.
  static const LazyRE2 kDelimiter = {R"((?im)^.*(EOF|delim|mktemp).*$)"};
  std::string code(text);
  RE2::GlobalReplace(&code, *kDelimiter, "");
  if (RE2::PartialMatch(code, *kChance)) return "makes a random choice";
  if (RE2::PartialMatch(code, *kWeekday)) return "asks for the day of the week";
  if (places_.lacks_files && RE2::PartialMatch(code, *kSize))
    return "may ask for the size of a file that is not available";
  std::string_view rest = text;
  for (std::string_view object, key; RE2::FindAndConsume(&rest, *kMember, &object, &key);
       rest = text.substr(key.data() - text.data()))
    members_.insert(absl::StrCat(object, ".", key));
  for (std::string word; RE2::FindAndConsume(&text, *kWord, &word);) words_.insert(word);
  return InWordsSoFar();
}

bool MissingResources::ReadPayloadOrNames() const {
  // A bare "GITHUB_" is the start of a computed name.
  return read_payload_ || words_.contains("GITHUB_WORKFLOW") || words_.contains("GITHUB_JOB") ||
         words_.contains("GITHUB_");
}

std::string MissingResources::InWordsSoFar() const {
  for (const std::string& name : launch_.unknown_variables) {
    if (words_.contains(name)) return absl::StrCat("reads $", name, ", which is not known");
  }
  if (!read_payload_) return "";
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

std::string MissingResources::Starts(const std::string& caller,
                                     std::span<const std::string> arguments) {
  const std::string program = arguments.empty() ? "" : BaseName(arguments[0]);
  if (program == "gh" && absl::StrContains(absl::StrJoin(arguments, " "), ".patch"))
    return "asks gh for a patch";
  if (program != "git" || caller.starts_with("git")) return "";
  const GitQuestion question = QuestionOf(arguments.subspan(1), places_.has_history);
  places_.has_history |= question.verb == "fetch";
  using About = GitQuestion::About;
  const bool is_made_up = question.about == About::kChanges ||
                          (question.about == About::kMessages && event_info_.has_plain_commits);
  if (question.about == About::kTree || (is_made_up && ShowsChanges(event_info_))) return "";
  return absl::StrCat("runs git ", question.verb, ", which needs ",
                      is_made_up && !event_info_.changed_files ? "--changed" : "the real history");
}

// A pipe or a substitution hides these failures. Exit code 1 often just means "no".
std::string MissingResources::Fails(const std::string& program, int exit_code) {
  constexpr int kFatalInGit = 128;
  static const LazyRE2 kInterpreter = {R"((python|node|ruby|java)[\d.]*)"};
  const bool may_have_lacked =
      RE2::FullMatch(program, *kInterpreter) || (HasWord("jq yq", program) && exit_code > 1) ||
      (program == "git" && exit_code >= kFatalInGit && places_.has_history);
  return may_have_lacked
             ? absl::StrCat("runs ", program, ", which fails with exit code ", exit_code)
             : "";
}

std::string MissingResources::Reads(const PinnedFile& file) {
  const std::string& path = file.real_path;
  if (path == places_.payload) {
    read_payload_ = true;
    return InWordsSoFar();
  }
  if (!path.starts_with(places_.job) || absl::StrContains(path, "/.git/")) return "";
  for (const std::string& submodule : places_.submodules) {
    if (path == submodule) return absl::StrCat("looks into the submodule ", BaseName(path));
  }
  const std::string start = ContentOf(file, kPlaceholderFile.size() + 1);
  if (start == kPlaceholderFile)
    return absl::StrCat("reads ", BaseName(path), ", which is not available");
  const bool is_script = start.starts_with("#!") || IsNamedLikeScript(path);
  return is_script && scripts_.insert(path).second ? InScript(ContentOf(file, kMaxSourceBytes))
                                                   : "";
}

std::string MissingResources::Misses(const std::string& path, bool to_run_it) {
  for (const std::string& submodule : places_.submodules) {
    if (path.starts_with(submodule + "/"))
      return absl::StrCat("looks into the submodule ", BaseName(submodule));
  }
  const std::string name = BaseName(path);
  if (name == kOtherQuestion)
    return event_info_.changed_files ? "asks gh for more than a pull request's files"
                                     : "runs gh, which can only list the files of --changed";
  const bool is_searched = to_run_it || path == JoinPath(places_.missing, name);
  return is_searched && !FindProgram(places_.path, name)
             ? absl::StrCat("needs ", name, ", which is not installed outside the home folder")
             : "";
}

}  // namespace muster::sandbox
