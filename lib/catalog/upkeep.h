#ifndef MUSTER_LIB_CATALOG_UPKEEP_H_
#define MUSTER_LIB_CATALOG_UPKEEP_H_

#include <cstdint>
#include <string>
#include <vector>

#include "lib/base/source.h"
#include "lib/filter/pattern.h"

namespace muster::catalog {

struct Waiver {
  std::string check;
  std::string file;
  std::string message;
  std::string reason;
  Location location;
};

struct Registry {
  std::string axis;
  std::string file;
  std::string pattern;
  filter::Patterns ignore;
  Location location;
};

struct Price {
  filter::Pattern runner;
  int64_t usd_micros_per_minute = 0;
};

// What a catalog tells validate and cost.
struct Upkeep {
  std::vector<Waiver> waivers;
  std::vector<Registry> registries;
  std::vector<Price> prices;
  bool is_public = false;
};

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_UPKEEP_H_
