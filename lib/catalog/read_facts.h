#ifndef MUSTER_LIB_CATALOG_READ_FACTS_H_
#define MUSTER_LIB_CATALOG_READ_FACTS_H_

#include "lib/catalog/outline.h"
#include "lib/catalog/resolver.h"
#include "proto/muster/v1/catalog.pb.h"

namespace muster::catalog {

// Adds what a file says about workflows. Every file's matrices must have been read.
void ReadFacts(const v1::Catalog& file, const Outline& outline, Resolver& resolver);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_READ_FACTS_H_
