#ifndef MUSTER_LIB_RENDER_PHRASES_H_
#define MUSTER_LIB_RENDER_PHRASES_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/render/document.h"

namespace muster::render {

// What a table shows for a value that is not known.
inline constexpr std::string_view kUnknownCell = "?";

// A faint " (path:line)", or nothing for a place that is not known.
Line Place(const Location& location);

// What a reader must know before trusting a report.
Items CaveatItems(const Diagnostics& caveats);

Items ReasonItems(std::span<const plan::Reason> reasons);

// The first `most` items, and then one that counts the rest.
Items Capped(Items items, size_t most);

// The flag that settles an unknown, or an empty string.
std::string HintOf(const expr::Source& source);

// Each unknown with its hint.
Items UnknownItems(const expr::Sources& sources, size_t most);

// Of these unknowns: why runs of their steps are not believed, or that --run-steps could settle
// them.
Document StepsDocument(const expr::Sources& unknowns);

// A whole number with commas between its thousands.
std::string Thousands(int64_t number);

// With two decimals, or fewer for a large number. Only zero reads as zero.
std::string Decimal(double number);
// The same with a plus for a rise.
std::string Signed(double number);

// "42 s", "7.5 min" or "181 min". Timeouts are in minutes, so no time is in hours.
std::string Duration(double seconds);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_PHRASES_H_
