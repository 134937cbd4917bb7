// The places where a job is defined or called, and the tests that tell it from others there.

#ifndef MUSTER_LIB_EDIT_SITES_H_
#define MUSTER_LIB_EDIT_SITES_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/text_edit.h"
#include "lib/edit/request.h"
#include "lib/edit/target.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/workflow/library.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"
#include "lib/yaml/editor.h"

namespace muster::edit {

// An expression's test for one value, such as `matrix.os == 'linux'`.
struct Test {
  std::vector<std::string> path;
  expr::Value value;
};
using Tests = std::vector<Test>;

// Returns the expression that holds if all the tests do, and the one that holds otherwise.
std::string AllHold(std::span<const Test> tests);
std::string OneFails(std::span<const Test> tests);

// Returns what is inside ${{ }}, if that is the whole text, and otherwise the text itself.
std::string_view Unwrapped(std::string_view text);

// One job on the way from a workflow to the target: a call, or the target's own definition.
struct Site {
  // Returns the tests that tell its rows from the others of its matrix. Of a product, each axis on
  // which they agree has one.
  Tests RowTests() const;
  bool Has(const expr::Value& row) const;
  bool HasOtherRows() const;

  const plan::Level& level;
  const workflow::Workflow& workflow;
  const workflow::JobSpec& job;
  yaml::Editor editor;
  const yaml::Node& node;
  std::vector<expr::Value> rows;  // Those of its matrix that lead to the target.

  // Ways to tell the target's caller from others, the simplest first. The first tests nothing but
  // the request's event.
  std::vector<Tests> guards;
};

// Returns the sites in the repository's own workflows, the outermost first.
std::vector<Site> SitesOf(const Target& target, const Request& request,
                          const workflow::Library& library);

// One way to make an edit. It may turn out to change other jobs too.
using Candidates = std::vector<TextEdits>;

// Returns the catalog's row that the target is, or null.
const plan::CatalogKey* CatalogKeyOf(const Target& target);

}  // namespace muster::edit

#endif  // MUSTER_LIB_EDIT_SITES_H_
