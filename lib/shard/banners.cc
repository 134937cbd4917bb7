#include "lib/shard/banners.h"

#include <string_view>

#include "re2/re2.h"

namespace muster::shard {

Banner BannerIn(std::string_view line) {
  // pnpm puts thin spaces around its labels.
  static const LazyRE2 kFailure = {
      R"(^(?:npm (?:ERR!|error)(?: |$))"
      R"(|error Command |error: script |error: ".*" exited |Usage Error: |➤ .*Failed with errors)"
      R"(|(?:➤ YN\d{4}: )?\[[^\]]+\]: Process exited \(exit code [1-9])"
      R"(|[\x{2009}\[]?(?:ELIFECYCLE|ERR_PNPM_\w+)[\x{2009}\] ]))"};
  static const LazyRE2 kCertain = {
      R"(^(?:[>$](?: |$))"  // The command.
      R"(|npm (?:warn|WARN|notice|info|verb|verbose|http|timing|sill|silly)(?: |$))"  // npm
      R"(|npx: |Need to install the following|Ok to proceed\? \(y\)\s*\w*$)"          // npx
      R"(|(?:yarn|bun)(?: [\w-]+)? v\d+\.\d|(?:✨ +)?Done in \d)"  // Yarn and Bun
      R"(|(?:➤ YN\d{4}: )?\[[^\]]+\]: Process (?:started|exited \(exit code 0\)))"
      R"(|Resolving dependencies$|Resolved, downloaded |Saved lockfile$|\[[\d.]+m?s\] ")"
      R"(|[\x{2009}\[]WARN[\x{2009}\]]|Scope: |Progress: resolved |Packages: [-+]|\++$)"  // pnpm
      R"(|Already up.to.date$|Lockfile is up.to.date|[^\s:]+ \S+\$ |[^\s:]+ \S+: Done$)"
      R"(|! (?:Corepack|The local project|For more details) )"
      R"(|\(node:\d+\) |\(Use `node |[╭│╰┌└]))"};
  static const LazyRE2 kLikely = {
      R"(^(?:(?:warning|warn:|WARN|info|success|verbose|note:) |➤ |\[\d/\d\] )"
      R"(|@?[\w./-]+@\d+\.\d+[\w.+-]*$))"};
  if (RE2::PartialMatch(line, *kFailure)) return Banner::kFailure;
  if (RE2::PartialMatch(line, *kCertain)) return Banner::kCertain;
  return RE2::PartialMatch(line, *kLikely) ? Banner::kLikely : Banner::kNone;
}

}  // namespace muster::shard
