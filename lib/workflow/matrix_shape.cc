#include "lib/workflow/matrix_shape.h"

#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/expr/value.h"
#include "lib/workflow/template.h"

namespace muster::workflow {
namespace {

using expr::Value;

absl::Status CheckEntries(const std::string& keyword, const Value& list, Location& blame) {
  for (const Value& entry : list.array().items) {
    if (entry.is_unknown()) continue;
    if (!entry.is_object())
      return WrongType(absl::StrCat("each item of a matrix's `", keyword, "` is a mapping"), entry,
                       blame);
    if (!entry.object().members.empty()) continue;
    blame = entry.origin();
    return absl::InvalidArgumentError(keyword == "exclude"
                                          ? "Matrix exclude filter must not be empty"
                                          : "Matrix include mapping does not contain any values");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckMatrixShape(const Value& matrix, Location& blame) {
  if (matrix.is_unknown()) return absl::OkStatus();
  if (!matrix.is_object()) return WrongType("a matrix is a mapping", matrix, blame);
  for (const auto& [key, list] : matrix.object().members) {
    if (list.is_unknown()) continue;
    if (!list.is_array())
      return WrongType(absl::StrCat("the matrix's ", Quote(key), " takes a list"), list, blame);
    if (key == "include" || key == "exclude") {
      RETURN_IF_ERROR(CheckEntries(key, list, blame));
    } else if (list.array().items.empty()) {
      blame = list.origin();
      return absl::InvalidArgumentError(
          absl::StrCat("Matrix vector ", Quote(key), " does not contain any values"));
    }
  }
  return absl::OkStatus();
}

}  // namespace muster::workflow
