// Renders a diff's forecast as a document and as JSON.

#ifndef MUSTER_LIB_RENDER_FORECAST_REPORT_H_
#define MUSTER_LIB_RENDER_FORECAST_REPORT_H_

#include "lib/cost/forecast.h"
#include "lib/render/document.h"
#include "lib/render/json.h"

namespace muster::render {

Document ForecastDocument(const cost::Forecast& forecast);
Json ForecastJson(const cost::Forecast& forecast);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_FORECAST_REPORT_H_
