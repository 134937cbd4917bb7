#include "lib/workflow/conform.h"

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/wording.h"
#include "lib/expr/coerce.h"
#include "lib/expr/parser.h"
#include "lib/expr/syntax.h"
#include "lib/workflow/schema.h"
#include "lib/yaml/document.h"
#include "lib/yaml/scalar.h"

namespace muster::workflow {
namespace {

using Scalar = Shape::Scalar;

bool HasExpression(const yaml::Node& node) {
  return node.value.is_string() && absl::StrContains(node.value.string(), "${{");
}

std::string FormsOf(const Shape& shape) {
  std::vector<std::string> forms;
  if (shape.scalar == Scalar::kBoolean) return "true or false";
  if (shape.scalar == Scalar::kNumber) return "a number";
  if (shape.scalar != Scalar::kNone) forms.emplace_back("a single value");
  if (shape.items != nullptr) forms.emplace_back("a list");
  if (!shape.keys.empty() || shape.values != nullptr) forms.emplace_back("a mapping");
  return absl::StrJoin(forms, " or ");
}

bool Fits(const yaml::Node& node, const Shape& shape) {
  if (node.is_sequence()) return shape.items != nullptr;
  if (node.is_mapping()) return !shape.keys.empty() || shape.values != nullptr;
  if (shape.scalar == Scalar::kBoolean) return node.value.is_boolean();
  if (shape.scalar == Scalar::kNumber) return node.value.is_number();
  return shape.scalar != Scalar::kNone || (node.is_null() && shape.noun.empty());
}

class Conformer {
 public:
  // How a value is reached.
  struct Field {
    std::string_view key;
    const Place* place = nullptr;
    Severity severity = Severity::kError;
  };

  explicit Conformer(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  Expressions expressions() && { return std::move(expressions_); }

  void Check(const yaml::Node& node, const Shape& given, Field field) {
    const Shape& shape = given.variant != nullptr ? *given.variant(node) : given;
    if (shape.lenient) field.severity = Severity::kWarning;
    if (field.place != nullptr && Parse(node, shape.scalar, field)) return;
    if (!Fits(node, shape)) {
      const bool has_noun = !shape.noun.empty() && shape.words.empty();
      Report(field, node,
             absl::StrCat(has_noun ? std::string(shape.noun) : absl::StrCat("`", field.key, "`"),
                          " must be ", FormsOf(shape)));
      return;
    }
    if (!shape.missing.empty()) Report(field, node, std::string(shape.missing));
    if (node.is_scalar() && !node.is_null() && !shape.words.empty()) CheckWord(node, shape, field);
    for (const yaml::Node* item : node.items) Check(*item, *shape.items, field);
    if (node.is_mapping()) CheckMapping(node, shape, field);
  }

 private:
  void Report(const Field& field, const yaml::Node& at, std::string message) {
    diagnostics_.Add({field.severity, at.is_scalar() ? at.location : at.location.FirstLine(),
                      std::move(message)});
  }

  void CheckWord(const yaml::Node& node, const Shape& shape, const Field& field) {
    const std::string word = expr::ToText(node.value);
    if (HasWord(shape.words, word)) return;
    const std::vector<std::string> known = absl::StrSplit(shape.words, ' ');
    Report(field, node,
           shape.noun.empty() ? absl::StrCat("`", field.key, "` cannot be ", Quote(word),
                                             "; it takes ", absl::StrJoin(known, " or "))
                              : UnknownName(shape.noun, word, known));
  }

  void CheckMapping(const yaml::Node& node, const Shape& shape, const Field& field) {
    bool keys_are_known = true;
    for (const yaml::Node::Entry& entry : node.entries) {
      if (const Key* key = FindByName(shape.keys, entry.name)) {
        Check(*entry.value, *key->shape,
              {key->name, key->place != nullptr ? key->place : field.place, field.severity});
      } else if (field.place != nullptr &&
                 (IsInsert(entry) || Parse(*entry.key, Scalar::kText, field))) {
        keys_are_known = false;
        Check(*entry.value, kComputed, field);
      } else if (shape.values != nullptr) {
        Check(*entry.value, *shape.values, {entry.name, field.place, field.severity});
      } else {
        ReportUnknown(entry, shape, field);
      }
    }
    for (const Key& key : shape.keys) {
      if (!key.required || !keys_are_known || node.Find(key.name) != nullptr) continue;
      Report(field, node,
             absl::StrCat(
                 shape.noun.empty() ? absl::StrCat("`", field.key, "`") : std::string(shape.noun),
                 " needs `", key.name, "`"));
    }
  }

  void ReportUnknown(const yaml::Node::Entry& entry, const Shape& shape, const Field& field) {
    const std::string meant = NearMiss(entry.name, NamesOf(shape.keys));
    const std::string unexpected = absl::StrCat("unexpected key ", Quote(entry.name));
    if (entry.name == "<<") {
      Report(field, *entry.key, "GitHub does not support YAML's merge key");
    } else if (!meant.empty() && !IsWorkflowKey(entry.name)) {
      Report(field, *entry.key, absl::StrCat(unexpected, "; did you mean ", Quote(meant), "?"));
    } else if (IsWorkflowKey(entry.name)) {
      Report(field, *entry.key,
             absl::StrCat(unexpected, "; ",
                          shape.noun.empty() || !shape.words.empty()
                              ? absl::StrCat("`", field.key, "`")
                              : std::string(shape.noun),
                          " does not take it"));
    } else {
      diagnostics_.Warning(entry.key->location,
                           absl::StrCat("unknown key ", Quote(entry.name),
                                        "; unless it is new, GitHub refuses the file"));
      Check(*entry.value, kComputed, {entry.name, nullptr, Severity::kWarning});
    }
  }

  // False if the node holds no expression.
  bool Parse(const yaml::Node& node, Scalar kind, const Field& field) {
    const bool wrapped = HasExpression(node);
    if (!wrapped && (kind != Scalar::kCondition || !node.value.is_string())) return false;
    std::shared_ptr<const expr::Node>& expression =
        expressions_[{&node, kind == Scalar::kCondition}];
    if (field.place->contexts.empty()) {
      const std::string_view subject = field.place->subject;
      diagnostics_.Error(node.location,
                         absl::StrCat(subject.empty() ? absl::StrCat("`", field.key, "`") : subject,
                                      " cannot hold an expression"));
      return true;
    }
    std::string_view text = node.value.string();
    while ((kind == Scalar::kCondition || kind == Scalar::kLine) &&
           absl::ConsumeSuffix(&text, "\n")) {
    }
    yaml::ScalarLocator locator(node.value.string(), node.location);
    const auto locate = [&](size_t offset) { return locator(offset); };
    expr::Parsed parsed =
        (wrapped ? expr::ParseText : expr::Parse)(text, VocabularyOf(*field.place), locate);
    if (const auto* error = std::get_if<expr::SyntaxError>(&parsed)) {
      diagnostics_.Error(error->location, error->message);
    } else {
      expression = std::make_shared<const expr::Node>(std::get<expr::Node>(std::move(parsed)));
    }
    return true;
  }

  static const expr::Vocabulary& VocabularyOf(const Place& place) {
    thread_local std::map<const Place*, expr::Vocabulary> known;
    const auto [entry, is_new] = known.try_emplace(&place);
    expr::Vocabulary& vocabulary = entry->second;
    if (!is_new) return vocabulary;
    vocabulary = {absl::StrSplit(place.contexts, ' '), place.status_functions, place.hash_files,
                  /*tolerates_unknown_functions=*/true};
    vocabulary.advice = absl::StrCat("; ", place.subject, " can read only ",
                                     Enumerate(vocabulary.contexts, vocabulary.contexts.size()));
    return vocabulary;
  }

  // The value of a key whose meaning is not known.
  static constexpr Shape kComputed{
      .scalar = Scalar::kText, .items = &Conformer::kComputed, .values = &Conformer::kComputed};

  Diagnostics& diagnostics_;
  Expressions expressions_;
};

}  // namespace

Expressions Conform(const yaml::Node& root, const Shape& shape, Diagnostics& diagnostics) {
  Conformer conformer(diagnostics);
  conformer.Check(root, shape, {});
  return std::move(conformer).expressions();
}

std::string NearMiss(std::string_view word, std::span<const std::string> known) {
  std::string closest = ClosestSpelling(word, known);
  // A longer word that merely starts alike may well be a new one.
  return closest.size() > word.size() + 2 ? "" : std::move(closest);
}

bool IsInsert(const yaml::Node::Entry& entry) {
  return HasExpression(*entry.key) && absl::StrReplaceAll(entry.name, {{" ", ""}}) == "${{insert}}";
}

}  // namespace muster::workflow
