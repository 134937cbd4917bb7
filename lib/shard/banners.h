#ifndef MUSTER_LIB_SHARD_BANNERS_H_
#define MUSTER_LIB_SHARD_BANNERS_H_

#include <cstdint>
#include <string_view>

namespace muster::shard {

// What npm, npx, Yarn, pnpm, Bun, Corepack and Node print around the output of a script.
enum class Banner : uint8_t {
  kNone,
  kCertain,
  kLikely,   // A test could have this name too.
  kFailure,  // It says that the script failed.
};

// `line` has no colour, and no blanks at its ends.
Banner BannerIn(std::string_view line);

}  // namespace muster::shard

#endif  // MUSTER_LIB_SHARD_BANNERS_H_
