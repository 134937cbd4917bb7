#include "lib/evaluate/outcome.h"

#include <cstddef>

#include "absl/hash/hash.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"

namespace muster::evaluate {

size_t Ending::Fingerprint() const {
  return absl::HashOf(ran.Fingerprint(), failed.Fingerprint(), all_succeeded.Fingerprint(),
                      any_failed.Fingerprint(),
                      expr::Fingerprint(assumed_result.value_or(expr::Value())),
                      expr::Fingerprint(expr::Value::Of(outputs)));
}

}  // namespace muster::evaluate
