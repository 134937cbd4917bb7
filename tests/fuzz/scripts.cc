// The shell's parser and reader. No script is run.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/expr/describe.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/steps/script.h"
#include "lib/steps/script_syntax.h"
#include "tests/fuzz/target.h"  // What this defines.

namespace muster::testing {
namespace {

using expr::Value;
using steps::Writes;

void AppendWord(const steps::ShellWord& word, std::string& text) {
  for (const steps::Piece& piece : word.pieces)
    absl::StrAppend(&text, static_cast<int>(piece.kind), piece.quoted ? "'" : ":", piece.text);
  text += ' ';
}

void AppendTree(const steps::Command& command, std::string& text) {
  absl::StrAppend(&text, "(", static_cast<int>(command.kind), " ");
  for (const steps::ShellWord& word : command.words) AppendWord(word, text);
  for (const auto& [symbol, target] : command.redirections) AppendWord(target, text += symbol);
  for (const steps::Command& part : command.parts) AppendTree(part, text);
  text += ')';
}

// Empty if it does not parse.
std::string Tree(const std::string& script) {
  std::string text;
  if (const auto command = steps::ParseScript(script)) AppendTree(*command, text);
  return text;
}

// Every variable holds `filling`, or is unknown if that is null.
std::optional<steps::ScriptEffect> Read(const std::string& text, const char* filling) {
  const std::vector<Value> pasted(std::ranges::count(text, steps::kPasted),
                                  expr::NewUnknownText({"pasted"}));
  return steps::ReadScript({text, pasted, "script"}, [&](const std::string& name) {
    return filling != nullptr ? Value::String(filling)
                              : expr::NewUnknown({"env." + name}, expr::Unknown::Type::kScalar);
  });
}

// Whether each write that is sure in one reading is possible in the other.
bool Allows(const Writes& other, const Writes& one) {
  const auto is_possible = [&](const Writes::Write& sure) {
    return std::ranges::any_of(other.later, [&](const Writes::Write& it) {
      return it.name == sure.name && !it.when.is_false() &&
             (it.value.is_unknown() || sure.value.is_unknown() ||
              expr::Alike(it.value, sure.value));
    });
  };
  return !other.spoiled.is_false() || std::ranges::all_of(one.later, [&](const Writes::Write& it) {
    return !it.when.is_true() || is_possible(it);
  });
}

bool Agree(const Writes& a, const Writes& b) { return Allows(a, b) && Allows(b, a); }

}  // namespace

bool HoldsFor(const std::string& input) {
  const std::string tree = Tree(input);
  if (tree != Tree("# it's $(a comment\n\n  " + input)) return false;
  const std::optional<steps::ScriptEffect> open = Read(input, nullptr);
  if (!open) return true;
  return !tree.empty() && std::ranges::all_of(std::vector{"", "a", "true"}, [&](const char* value) {
    const std::optional<steps::ScriptEffect> filled = Read(input, value);
    return !filled || (Agree(open->outputs, filled->outputs) && Agree(open->env, filled->env));
  });
}

}  // namespace muster::testing
