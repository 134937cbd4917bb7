// Phrases, lists and number formats that several reports share.

#ifndef MUSTER_LIB_RENDER_PHRASES_H_
#define MUSTER_LIB_RENDER_PHRASES_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/plan.h"
#include "lib/render/document.h"

namespace muster::render {

// What a table shows for a value that is not known.
inline constexpr std::string_view kUnknownCell = "?";

inline constexpr const char* kCoversJobGraph = "That covers the job graph, and not what steps do.";

// Returns a faint " (path:line)", or nothing if the location is not known.
Line Place(const Location& location);

// Lists what a reader must know before trusting a report.
Items CaveatItems(const Diagnostics& caveats);

Items ReasonItems(std::span<const plan::Reason> reasons);

// Returns the first `most` items, and then one that counts the rest.
Items Capped(Items items, size_t most);

// Returns the flag that gives an unknown a value, or an empty string.
std::string HintOf(const expr::Source& source);

Items UnknownItems(const expr::Sources& sources, size_t most);

// Says why the runs of these unknowns' steps are unreliable, or which steps --run-steps would run.
Document StepsDocument(const expr::Sources& unknowns);

// Names the outputs that were observed by running steps, if there are any.
Document ObservedDocument(std::span<const plan::Plan> plans);

// Formats a whole number with commas between its thousands.
std::string Thousands(int64_t number);

// Formats a number with two decimals, or fewer if it is large. Only zero is shown as zero.
std::string Decimal(double number);
// Does the same, with a plus sign before a positive number.
std::string Signed(double number);

// Returns "42 s", "7.5 min" or "181 min". It never uses hours, because timeouts are in minutes.
std::string Duration(double seconds);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_PHRASES_H_
