#ifndef MUSTER_LIB_YAML_REPAIR_H_
#define MUSTER_LIB_YAML_REPAIR_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace muster::yaml {

// libyaml refuses three things that YAML 1.2 and GitHub allow: punctuation in anchors, surrogate
// pairs in escapes, and a block scalar whose text starts with a tab. Given libyaml's complaint and
// the character that it points at, this returns text that says the same in a way that it takes.
std::optional<std::string> RepairYaml(std::string text, std::string_view problem,
                                      std::string_view context, size_t character);

// Puts back the tabs that a repair replaced.
std::string RestoreTabs(std::string_view scalar);

}  // namespace muster::yaml

#endif  // MUSTER_LIB_YAML_REPAIR_H_
