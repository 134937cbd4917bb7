#ifndef MUSTER_LIB_CATALOG_READ_MATRICES_H_
#define MUSTER_LIB_CATALOG_READ_MATRICES_H_

#include "lib/catalog/outline.h"
#include "lib/catalog/resolver.h"
#include "proto/muster/v1/catalog.pb.h"

namespace muster::catalog {

// Adds a file's matrices. Every file's definitions must have been read.
void ReadMatrices(const v1::Catalog& file, const Outline& outline, Resolver& resolver);

// Reports the columns that nothing gives a value. Every file's rules must have been read.
void CheckColumnsAreFilled(Resolver& resolver);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_READ_MATRICES_H_
