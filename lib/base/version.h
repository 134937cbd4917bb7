// The version of Muster.

#ifndef MUSTER_LIB_BASE_VERSION_H_
#define MUSTER_LIB_BASE_VERSION_H_

#include <string_view>

namespace muster {

inline constexpr std::string_view kVersion = "0.3.0";

}  // namespace muster

#endif  // MUSTER_LIB_BASE_VERSION_H_
