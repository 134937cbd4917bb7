#ifndef MUSTER_LIB_EXPR_INDEX_H_
#define MUSTER_LIB_EXPR_INDEX_H_

#include "lib/expr/value.h"

namespace muster::expr {

// `base[key]`, which is also `base.key`.
Value Index(const Value& base, const Value& key);

// `base.*`
Value Wildcard(const Value& base);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_INDEX_H_
