#ifndef MUSTER_LIB_CATALOG_READ_UPKEEP_H_
#define MUSTER_LIB_CATALOG_READ_UPKEEP_H_

#include "lib/catalog/outline.h"
#include "lib/catalog/resolver.h"
#include "proto/muster/v1/catalog.pb.h"

namespace muster::catalog {

// Adds a file's waivers, registries and prices. Every file's definitions must have been read.
void ReadUpkeep(const v1::Catalog& file, const Outline& outline, Resolver& resolver);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_READ_UPKEEP_H_
