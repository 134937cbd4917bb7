#ifndef MUSTER_LIB_WORKFLOW_DIGEST_H_
#define MUSTER_LIB_WORKFLOW_DIGEST_H_

#include <cstddef>
#include <initializer_list>
#include <string_view>

#include "lib/yaml/document.h"

namespace muster::workflow {

// Equal for two nodes that say the same, whatever their layout and the order of their keys.
size_t DigestOf(const yaml::Node& node);

// The same for the values of those `keys` that a mapping has. Zero if it has none of them.
size_t DigestOf(const yaml::Node& mapping, std::initializer_list<std::string_view> keys);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_DIGEST_H_
