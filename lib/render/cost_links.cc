#include "lib/render/cost_links.h"

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/source.h"
#include "lib/cost/ledger.h"
#include "lib/cost/report.h"
#include "lib/history/history.h"
#include "lib/render/document.h"
#include "lib/render/json.h"

namespace muster::render {
namespace {

std::string UrlOf(const cost::Report& report, const history::PastJob& job, std::string_view path) {
  const std::string& repository =
      job.repository == 0 ? report.site.repository : report.ledger.history.texts[job.repository];
  if (report.site.server.empty() || repository.empty()) return "";
  return absl::StrCat(report.site.server, "/", UriOf(absl::StrCat(repository, "/", path)));
}

}  // namespace

Span RunLink(const cost::Report& report, const history::PastJob& job, int64_t run, Span words) {
  if (run != 0) words.link = UrlOf(report, job, absl::StrCat("actions/runs/", run));
  return words;
}

Line LinkedPlace(const cost::Report& report, const cost::Series& series, const Location& location) {
  const std::string_view path = location.known() ? location.path() : series.workflow;
  Span place = Faint(location.known() ? location.FileAndLine()
                                      : absl::StrCat(series.repository,
                                                     series.repository.empty() ? "" : " ", path));
  if (place.text.empty()) return {};
  // The checkout's revision may be another repository's, and so may a file with any other path.
  const history::PastJob& job = *series.entries[0]->job;
  const bool is_own =
      job.repository == 0 ||
      absl::EqualsIgnoreCase(report.ledger.history.texts[job.repository], report.site.repository);
  if (path.starts_with(".github/"))
    place.link = UrlOf(report, job,
                       absl::StrCat("blob/", is_own ? report.site.revision : "HEAD", "/", path));
  if (!place.link.empty() && is_own && location.is_span())
    absl::StrAppend(&place.link, "#L", location.line());
  return {Faint(" ("), place, Faint(")")};
}

}  // namespace muster::render
