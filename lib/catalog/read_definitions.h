#ifndef MUSTER_LIB_CATALOG_READ_DEFINITIONS_H_
#define MUSTER_LIB_CATALOG_READ_DEFINITIONS_H_

#include "lib/catalog/outline.h"
#include "lib/catalog/resolver.h"
#include "proto/muster/v1/catalog.pb.h"

namespace muster::catalog {

// Adds a file's axes, values and runners, and the names of its matrices, systems and columns.
void ReadDefinitions(const v1::Catalog& file, const Outline& outline, Resolver& resolver);

// Ties the file's models and flows to their backends, which any file may define.
void LinkBackends(const v1::Catalog& file, const Outline& outline, Resolver& resolver);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_READ_DEFINITIONS_H_
