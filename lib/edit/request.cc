#include "lib/edit/request.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "lib/base/quoting.h"

namespace muster::edit {
namespace {

std::string Word(std::string_view text) { return " " + ForShell(text); }

}  // namespace

std::string CommandFor(const Request& request) {
  std::string flags;
  if (request.event) flags += " -e" + Word(*request.event);
  if (request.review_by)
    absl::StrAppend(&flags, " --issue", Word(request.issue), " --until ",
                    absl::FormatCivilTime(*request.review_by));
  if (!request.reason.empty()) flags += " --reason" + Word(request.reason);
  for (const std::string& workflow : request.workflows) flags += " --workflow" + Word(workflow);
  const std::string operands =
      Word(request.job) +
      (request.timeout_minutes ? absl::StrCat(" ", *request.timeout_minutes) : "");
  return absl::StrCat("muster edit ", request.timeout_minutes ? "timeout" : "exclude",
                      request.job.starts_with('-') ? flags + " --" + operands : operands + flags);
}

}  // namespace muster::edit
