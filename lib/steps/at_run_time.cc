#include "lib/steps/at_run_time.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"

namespace muster::steps {
namespace {

expr::Source SourceNamed(std::string name, const Location& location) {
  thread_local const auto none = std::make_shared<const expr::Ingredients>();
  return {.name = std::move(name),
          .location = location,
          .ingredients = none,
          .kind = expr::Source::Kind::kStep};
}

}  // namespace

expr::Value AtRunTime(std::string name, const Location& location) {
  return expr::NewUnknown(SourceNamed(std::move(name), location), expr::Unknown::Type::kScalar);
}

expr::Value ContextAtRunTime(std::string name, const Location& location) {
  return expr::NewUnknownContext(SourceNamed(std::move(name), location), expr::Unknown::Type::kAny);
}

std::optional<expr::Ingredients> IngredientsOf(const expr::Value& value) {
  std::optional<expr::Ingredients> all;
  for (const auto& source : expr::SourcesOf(value)) {
    if (source->ingredients == nullptr) continue;
    if (!all) all.emplace();
    all->insert(source->ingredients->begin(), source->ingredients->end());
  }
  return all;
}

}  // namespace muster::steps
