// Compares and hashes values and unknowns, and collects the sources that they depend on.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/logic/condition.h"

namespace muster::expr {
namespace {

using Kind = Unknown::Kind;

size_t HashOfName(std::string_view name) {
  size_t hash = name.size();
  for (const char c : name) hash = hash * 131 + static_cast<unsigned char>(absl::ascii_tolower(c));
  return hash;
}

bool SameValues(const Value& a, const Value& b, logic::Comparer& comparer);

bool SameObjects(const Object& a, const Object& b, logic::Comparer& comparer) {
  if (a.members.size() != b.members.size() || a.rest.has_value() != b.rest.has_value() ||
      (a.rest && !SameValues(*a.rest, *b.rest, comparer)))
    return false;
  for (size_t i = 0; i < a.members.size(); ++i) {
    const auto& [name, value] = a.members[i];
    const bool in_place = name == b.members[i].name;
    const Value* other = in_place ? &b.members[i].value : b.Find(name);
    if ((comparer.details() && !in_place) || other == nullptr ||
        !SameValues(value, *other, comparer))
      return false;
  }
  return true;
}

bool SameValues(const Value& a, const Value& b, logic::Comparer& comparer) {
  if (a.kind() != b.kind() || (comparer.details() && a.origin() != b.origin())) return false;
  if (a.is_unknown()) return comparer.Same(a.unknown(), b.unknown());
  if (a.is_string()) return a.string() == b.string();
  if (a.is_object())
    return &a.object() == &b.object() || SameObjects(a.object(), b.object(), comparer);
  if (!a.is_array())
    return std::bit_cast<uint64_t>(ToNumber(a)) == std::bit_cast<uint64_t>(ToNumber(b));
  return a.array().filtered == b.array().filtered &&
         std::ranges::equal(a.array().items, b.array().items, [&](const Value& x, const Value& y) {
           return SameValues(x, y, comparer);
         });
}

bool SameSources(const Source& a, const Source& b, bool details) {
  if (a.reader != b.reader) return false;
  if (!details)
    return a.kind == Source::Kind::kStep ? a.name == b.name
                                         : absl::EqualsIgnoreCase(a.name, b.name);
  const auto unreliable_run = [](const Source& it) {
    return it.step != nullptr && it.step->unreliable_run ? it.step->unreliable_run->why : "";
  };
  const bool same_digests = a.input_digests == nullptr || b.input_digests == nullptr
                                ? a.input_digests == b.input_digests
                                : *a.input_digests == *b.input_digests;
  return std::tie(a.name, a.hint, a.location, a.kind) ==
             std::tie(b.name, b.hint, b.location, b.kind) &&
         same_digests && (a.step == nullptr) == (b.step == nullptr) &&
         unreliable_run(a) == unreliable_run(b);
}

}  // namespace

size_t HashOf(const Value& value) {
  if (value.is_unknown()) return value.unknown().hash;
  if (value.is_string()) return std::hash<std::string>()(value.string());
  if (value.is_scalar())
    return logic::MixHashes(static_cast<size_t>(value.kind()),
                            std::bit_cast<uint64_t>(ToNumber(value)));
  size_t hash = 0;
  if (value.is_array()) {
    for (const Value& item : value.array().items) hash = logic::MixHashes(hash, HashOf(item));
    return hash;
  }
  for (const auto& [name, member] : value.object().members)
    hash += logic::MixHashes(HashOfName(name), HashOf(member));
  return value.object().rest ? logic::MixHashes(hash, HashOf(*value.object().rest)) : hash;
}

size_t HashOf(const Unknown& unknown) {
  if (unknown.kind == Kind::kSource) return logic::MixHashes(HashOfName(unknown.source->name), 0);
  size_t hash = logic::MixHashes(HashOfName(unknown.name) + static_cast<size_t>(unknown.kind),
                                 unknown.when.hash());
  for (const Value& operand : unknown.operands) {
    const bool is_key = unknown.kind == Kind::kIndex && operand.is_string();
    const size_t own = is_key ? HashOfName(operand.string()) : HashOf(operand);
    hash = unknown.name == "==" ? hash + logic::MixHashes(own, 0) : logic::MixHashes(hash, own);
  }
  return hash;
}

bool Unknown::SameAs(const Variable& other, logic::Comparer& comparer) const {
  const auto& it = static_cast<const Unknown&>(other);
  const auto same = [&](const Value& a, const Value& b) { return SameValues(a, b, comparer); };
  if (kind != it.kind || name != it.name || !comparer.Same(when, it.when)) return false;
  if (kind == Kind::kSource && !SameSources(*source, *it.source, comparer.details())) return false;
  if (comparer.details())
    return property_type == it.property_type && same(shown, it.shown) &&
           std::ranges::equal(operands, it.operands, same);
  if (kind == Kind::kSource || std::ranges::equal(operands, it.operands, same)) return true;
  if (operands.size() != 2 || it.operands.size() != 2) return false;
  if (name == "==") return same(operands[0], it.operands[1]) && same(operands[1], it.operands[0]);
  return kind == Kind::kIndex && operands[1].is_string() && it.operands[1].is_string() &&
         EqualsFolded(operands[1].string(), it.operands[1].string()) &&
         same(operands[0], it.operands[0]);
}

bool Same(const Value& a, const Value& b) {
  logic::Comparer comparer;
  return SameValues(a, b, comparer);
}

bool Identical(const Value& a, const Value& b) {
  logic::Comparer comparer(/*details=*/true);
  return SameValues(a, b, comparer);
}

void MergeSources(Sources& sources, const Sources& more) {
  if (more.empty()) return;
  const auto hash = [](std::string_view name) { return logic::MixHashes(HashOfName(name), 0); };
  const auto equal = [](std::string_view a, std::string_view b) {
    return absl::EqualsIgnoreCase(a, b);
  };
  absl::flat_hash_set<std::string_view, decltype(hash), decltype(equal)> names(sources.size() +
                                                                               more.size());
  for (const auto& source : sources) names.insert(source->name);
  for (const auto& source : more) {
    if (names.insert(source->name).second) sources.push_back(source);
  }
}

bool AnyIs(const Sources& sources, std::initializer_list<Source::Kind> kinds) {
  return std::ranges::any_of(sources, [&](const auto& it) { return Contains(kinds, it->kind); });
}

bool AllAre(const Sources& sources, std::initializer_list<Source::Kind> kinds) {
  return std::ranges::all_of(sources, [&](const auto& it) { return Contains(kinds, it->kind); });
}

void SourceCollector::Add(const Value& value) {
  if (value.is_unknown()) {
    Add(value.unknown());
  } else if (value.is_array()) {
    for (const Value& item : value.array().items) Add(item);
  } else if (value.is_object() && value.object().rest) {
    Add(*value.object().rest);
  } else if (value.is_object()) {
    for (const Object::Member& member : value.object().members) Add(member.value);
  }
}

void SourceCollector::Add(const Unknown& unknown) {
  if (unknown.kind == Kind::kSource) {
    all_.push_back(unknown.source);
  } else if (seen_.insert(&unknown).second) {
    Add(unknown.when);
    for (const Value& operand : unknown.operands) Add(operand);
  }
}

void SourceCollector::Add(const Condition& condition) {
  if (const logic::Atom* atom = condition.atom()) {
    Add(static_cast<const Unknown&>(*atom->variable));
  } else if (!condition.known() && seen_.insert(condition.node()).second) {
    for (const Condition& part : condition.parts()) Add(part);
  }
}

Sources SourceCollector::Distinct() const {
  if (all_.size() <= 1) return all_;
  Sources distinct;
  MergeSources(distinct, all_);
  return distinct;
}

Sources SourcesOf(const Value& value) {
  SourceCollector collector;
  collector.Add(value);
  return collector.Distinct();
}

Sources SourcesOf(const Condition& condition) {
  SourceCollector collector;
  collector.Add(condition);
  return collector.Distinct();
}

}  // namespace muster::expr
