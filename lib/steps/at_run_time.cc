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

expr::Source SourceNamed(std::string name) {
  return {.name = std::move(name), .ingredients = std::make_shared<expr::Ingredients>()};
}

}  // namespace

expr::Value AtRunTime(std::string name) {
  return expr::NewUnknown(SourceNamed(std::move(name)), expr::Unknown::Type::kScalar);
}

expr::Value ContextAtRunTime(std::string name) {
  return expr::NewUnknownContext(SourceNamed(std::move(name)), expr::Unknown::Type::kAny);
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
