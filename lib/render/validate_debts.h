#ifndef MUSTER_LIB_RENDER_VALIDATE_DEBTS_H_
#define MUSTER_LIB_RENDER_VALIDATE_DEBTS_H_

#include <span>
#include <string>

#include "lib/checks/debts.h"
#include "lib/render/document.h"

namespace muster::render {

Document DebtsDocument(std::span<const checks::Debt> debts);
std::string DebtsJson(std::span<const checks::Debt> debts);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_VALIDATE_DEBTS_H_
