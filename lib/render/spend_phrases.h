// Formats amounts of money, and changes in runner time, cost and waits.

#ifndef MUSTER_LIB_RENDER_SPEND_PHRASES_H_
#define MUSTER_LIB_RENDER_SPEND_PHRASES_H_

#include <string>
#include <string_view>

#include "lib/cost/job_graph.h"
#include "lib/cost/prices.h"
#include "lib/cost/usage.h"
#include "lib/render/document.h"
#include "lib/render/json.h"

namespace muster::render {

// Returns "$1,234" or "$0.18", with a sign if it is a change.
std::string Dollars(double usd, bool is_change = false);

// Returns "$12.40", with a plus after it if some of the time has no price, or "unpriced".
std::string Money(const cost::Usage& usage);

// Returns "+3.02 runner hours a day, +$12.40 a month", and says what has no price.
std::string DailyChange(const cost::Spend& change);

// Adds a daily change to `json`, as hours a day and money a month.
void SetDailyChange(const cost::Spend& change, Json& json);

// Returns "1.27 hours a day, $13.97 a month".
std::string DailyUsage(const cost::Usage& usage, double days);

// Returns "ci.yml on push", with what is known of the two.
std::string RunsTitle(const std::string& workflow, std::string_view event);

// Says how a median wait changes.
Line WaitChangeLine(const cost::WaitChange& wait);
Json WaitChangeJson(const cost::WaitChange& wait);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_SPEND_PHRASES_H_
