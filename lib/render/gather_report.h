// Renders the results of `gather`: a matrix's rows, job counts, and the answers to --why.

#ifndef MUSTER_LIB_RENDER_GATHER_REPORT_H_
#define MUSTER_LIB_RENDER_GATHER_REPORT_H_

#include <span>
#include <string>

#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/catalog/explain.h"
#include "lib/catalog/rows.h"
#include "lib/catalog/usage.h"
#include "lib/render/document.h"

namespace muster::render {

Document RowsDocument(const catalog::Matrix& matrix, const catalog::MatrixScenario& scenario,
                      std::span<const catalog::Row> rows);

Document CountsDocument(std::span<const catalog::MatrixCount> counts);
std::string CountsJson(std::span<const catalog::MatrixCount> counts);

Document VerdictsDocument(std::span<const catalog::Verdict> verdicts);
std::string VerdictsJson(std::span<const catalog::Verdict> verdicts);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_GATHER_REPORT_H_
