#include "lib/workflow/digest.h"

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include "absl/hash/hash.h"
#include "absl/strings/ascii.h"
#include "lib/base/containers.h"
#include "lib/expr/coerce.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

size_t DigestOf(const yaml::Node& node) {
  if (node.is_scalar()) {
    const std::string other = node.value.is_string() ? "" : expr::ToText(node.value);
    return absl::HashOf(
        absl::StripTrailingAsciiWhitespace(node.value.is_string() ? node.value.string() : other));
  }
  size_t digest = 0;
  for (const yaml::Node* item : node.items) digest = absl::HashOf(digest, DigestOf(*item));
  for (const yaml::Node::Entry& entry : node.entries)
    digest += absl::HashOf(entry.name, DigestOf(*entry.value));
  return digest;
}

size_t DigestOf(const yaml::Node& mapping, std::initializer_list<std::string_view> keys) {
  size_t digest = 0;
  for (const yaml::Node::Entry& entry : mapping.entries) {
    if (Contains(keys, entry.name)) digest += absl::HashOf(entry.name, DigestOf(*entry.value));
  }
  return digest;
}

}  // namespace muster::workflow
