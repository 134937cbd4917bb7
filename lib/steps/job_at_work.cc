#include "lib/steps/job_at_work.h"

#include <cstddef>
#include <map>
#include <string>

#include "lib/base/source.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/parser.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"

namespace muster::steps {

expr::Value ReadContext(const std::string& path, const expr::Scope& scope) {
  thread_local std::map<std::string, expr::Node> nodes;
  const auto [entry, is_new] = nodes.try_emplace(path);
  if (is_new)
    entry->second = std::get<expr::Node>(
        expr::Parse(path, {.contexts = {"github"}}, [](size_t) { return Location(); }));
  return expr::Evaluate(entry->second, scope).value();
}

}  // namespace muster::steps
