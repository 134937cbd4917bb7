#ifndef MUSTER_LIB_SYNC_IDENTITY_H_
#define MUSTER_LIB_SYNC_IDENTITY_H_

#include <string>

#include "absl/status/status.h"
#include "lib/sync/context.h"
#include "lib/sync/listing.h"

// A history file follows one repository. Names change hands, so it is known by its id.
namespace muster::sync {

// Fails unless `name` is that repository's, now or formerly, or the file follows none yet.
absl::Status CheckName(const Context& context, const std::string& name);

// Fails if the runs are another repository's. The first ones decide which the file follows.
absl::Status CheckOwner(const Context& context, const Listing& runs);

}  // namespace muster::sync

#endif  // MUSTER_LIB_SYNC_IDENTITY_H_
