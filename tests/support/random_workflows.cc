#include "tests/support/random_workflows.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "lib/base/changes.h"
#include "lib/base/file_tree.h"
#include "lib/plan/scenario.h"

namespace muster::testing {
namespace {

using absl::StrCat;
using absl::Substitute;
using Words = std::vector<std::string>;

Words Split(std::string_view words) { return absl::StrSplit(words, ' '); }

// Something that an expression reads, and the literals that it is compared with.
struct Operand {
  std::string text;
  std::string_view literals;
};

constexpr std::string_view kTexts =
    "'fast' 'FAST' 'slow' 'fa' 'st' '' '1' '0' 1 0 'true' true null";
constexpr std::string_view kNumbers = "0 1 2 '1' '1.0' '01' '' true false";
constexpr std::string_view kFlags = "true false 'true' 'false' 1 0 ''";
constexpr std::string_view kNames = "'main' 'MAIN' 'dev' 'release/' 'release/1' 'v' 'v1' '1' 1 ''";

// Each decision has a key, and follows from that key and the seed alone. So an edit, which decides
// one key differently, leaves the rest of the text as it is.
class Writer {
 public:
  Writer(uint32_t seed, std::string edited, uint32_t step)
      : seed_(seed), edited_(std::move(edited)), step_(step) {}

  MemoryTree::Files Files() {
    return {{".github/workflows/ci.yml", StrCat("on:\n", Triggers(), "jobs:\n", Jobs("j", 4))},
            {".github/workflows/called.yml",
             StrCat("on:\n  workflow_call:\n    inputs:\n      mode: {type: string}\n"
                    "      flag: {type: boolean}\njobs:\n",
                    Jobs("k", 2))}};
  }

  const Words& keys() const { return keys_; }

 private:
  struct Scope {
    bool called = false;
    Words needs;
  };

  size_t Pick(const std::string& key, size_t count) {
    keys_.push_back(key);
    uint64_t state = seed_;
    for (const char c : key) {
      state = (state + static_cast<unsigned char>(c)) * 0x9E3779B97F4A7C15U;
      state ^= state >> 29U;
    }
    const size_t shift = key == edited_ && count > 1 ? 1 + (step_ % (count - 1)) : 0;
    return ((state >> 16U) + shift) % count;
  }
  bool OneIn(const std::string& key, size_t count) { return Pick(key, count) == 0; }
  std::string OneOf(const std::string& key, const Words& words) {
    return words[Pick(key, words.size())];
  }

  // A line such as `branches: [main, dev]`, or nothing.
  std::string Filter(const std::string& key, std::string_view name, std::string_view patterns) {
    const size_t form = Pick(key, name == "types" ? 2 : 4);
    if (form == 0 || form == 3) return "";
    Words list = {OneOf(key + "1", Split(patterns))};
    if (OneIn(key + "+", 2)) list.push_back(OneOf(key + "2", Split(patterns)));
    if (OneIn(key + "~", 2)) std::swap(list.front(), list.back());
    if (form == 1 && name != "types" && OneIn(key + "!", 3)) {
      list.insert(list.begin() + 1, "!" + OneOf(key + "3", Split(patterns)));
    }
    return StrCat("    ", name, form == 2 ? "-ignore" : "", ": ['", absl::StrJoin(list, "', '"),
                  "']\n");
  }

  std::string Triggers() {
    constexpr std::string_view kBranches = "main dev release/* release/1 ** * v1";
    constexpr std::string_view kPaths = "src/** docs/** **.md src/a.c **";
    std::string text;
    if (!OneIn("push", 5)) {
      text += "  push:\n" + Filter("push.b", "branches", kBranches);
      text += Filter("push.t", "tags", "v* v1 ** main");
      text += Filter("push.p", "paths", kPaths);
    }
    if (!OneIn("pull", 5)) {
      text += "  pull_request:\n" + Filter("pull.b", "branches", kBranches);
      text += Filter("pull.t", "types", "opened synchronize labeled reopened edited");
      text += Filter("pull.p", "paths", kPaths);
    }
    return StrCat(text, "  workflow_dispatch:\n    inputs:\n      mode: {type: string, default: ",
                  OneOf("default", {"fast", "slow"}),
                  "}\n      flag: {type: boolean}\n      count: {type: number}\n"
                  "      level: {type: choice, options: [fast, slow, '1']}\n");
  }

  Operand Read(const std::string& key, const Scope& scope) {
    std::vector<Operand> all = {
        {"github.ref",
         "'refs/heads/main' 'refs/heads/MAIN' 'refs/heads/dev' 'refs/heads/' 'refs/tags/' "
         "'refs/tags/v1' 'refs/heads/release/' 'refs/pull/' '/merge' 'main'"},
        {"github.ref_name", kNames},
        {"github.ref_type", "'tag' 'branch' 'TAG' 'b'"},
        {"github.base_ref", kNames},
        {"github.event_name", "'push' 'pull_request' 'workflow_dispatch' 'pu'"},
        {"github.event.action", "'opened' 'labeled' 'Labeled' 'synchronize' 'edited' 'ed' ''"},
        {"vars.MODE", kTexts},
        {"vars.MODE", kTexts},
        {"vars.COUNT", kNumbers},
        {"inputs.mode", kTexts},
        {"inputs.flag", kFlags},
        {"github.event.inputs.flag", kFlags}};
    if (!scope.called)
      all.insert(all.end(), {{"inputs.count", kNumbers}, {"inputs.level", kTexts}});
    // Most conditions keep to a few operands, so that their terms bear on each other.
    Operand operand = all[Pick(OneIn(key + "own", 2) ? key : "usual", all.size())];
    if (!scope.needs.empty() && OneIn(key + "need", 3)) {
      const std::string need = "needs." + OneOf(key + "which", scope.needs);
      operand = scope.called || OneIn(key + "result", 2)
                    ? Operand{need + ".result", "'success' 'skipped' 'failure' 'SUCCESS' 's'"}
                    : Operand{need + ".outputs.out", kTexts};
    }
    const size_t spelling = Pick(key + "case", 6);
    if (spelling == 0) absl::AsciiStrToLower(&operand.text);
    if (spelling == 1) absl::AsciiStrToUpper(&operand.text);
    return operand;
  }

  std::string Comparison(const std::string& key, const Scope& scope) {
    const size_t form = Pick(key + "form", 12);
    if (form == 0) {
      return StrCat("contains(github.event.pull_request.labels.*.name, ",
                    OneOf(key + "label", {"'ci'", "'CI'", "'full'"}), ")");
    }
    const Operand operand = Read(key + "x", scope);
    if (form == 1) return operand.text;
    std::string a = operand.text;
    std::string b = OneIn(key + "two", 10) ? Read(key + "y", scope).text
                                           : OneOf(key + "literal", Split(operand.literals));
    if (form < 5)
      return Substitute("$0($1, $2)", Split("startsWith endsWith contains")[form - 2], a, b);
    if (form == 5) return Substitute("($0 $1 $2)", a, OneOf(key + "order", Split("< <= > >=")), b);
    if (OneIn(key + "swap", 2)) std::swap(a, b);
    const bool equal = form > 7;
    return OneIn(key + "not", 4) ? Substitute("!($0 $1 $2)", a, equal ? "!=" : "==", b)
                                 : Substitute("($0 $1 $2)", a, equal ? "==" : "!=", b);
  }

  std::string Test(const std::string& key, const Scope& scope, int depth) {
    const size_t form = depth == 0 ? 0 : Pick(key + "op", 6);
    if (form < 2) return Comparison(key, scope);
    std::string a = Test(key + "l", scope, depth - 1);
    if (form == 2) return "!" + a;
    std::string b = Test(key + "r", scope, depth - 1);
    if (OneIn(key + "turn", 2)) std::swap(a, b);
    const bool both = form == 3;
    return OneIn(key + "morgan", 4) ? Substitute("!(!$0 $1 !$2)", a, both ? "||" : "&&", b)
                                    : Substitute("($0 $1 $2)", a, both ? "&&" : "||", b);
  }

  // One of two texts by a condition, or else whatever an operand holds.
  std::string Text(const std::string& key, const Scope& scope, std::string_view words) {
    std::string usual = OneOf(key + "a", Split(words));
    switch (Pick(key, 6)) {
      case 0:
        return Substitute("$${{ $0 && '$1' || '$2' }}", Test(key + "if", scope, 1), usual,
                          OneOf(key + "b", Split(words)));
      case 1:
        return Substitute("x-$${{ $0 || '$1' }}", Read(key + "x", scope).text, usual);
      default:
        return usual;
    }
  }

  std::string If(const std::string& key, const Scope& scope) {
    Words parts;
    if (!scope.needs.empty() && OneIn(key + "status", 2))
      parts.push_back(OneOf(key + "function", Split("always() !cancelled() success() failure()")));
    if (!OneIn(key, 4)) parts.push_back(Test(key + ".", scope, 2));
    if (parts.empty()) return "";
    const char* join = parts.size() > 1 && OneIn(key + "or", 4) ? " || " : " && ";
    return StrCat("    if: ${{ ", absl::StrJoin(parts, join), " }}\n");
  }

  std::string Matrix(const std::string& key, const Scope& scope) {
    std::string text = StrCat("    strategy:\n      matrix:\n        os: ",
                              OneOf(key + "os", {"[linux, mac]", "[mac, linux]", "[linux]"}),
                              "\n        v: ", OneOf(key + "v", {"[1, 2]", "[2, 1]", "[1, 2, 3]"}));
    if (OneIn(key + "exclude", 3)) return text + "\n";
    return StrCat(text, "\n        exclude:\n          - v: ", OneOf(key + "ev", {"1", "2", "3"}),
                  "\n            os: ", Text(key + "eos", scope, "linux mac none"), "\n");
  }

  // `computes` tells whether the job has an output for later ones to read.
  std::string Body(const std::string& id, const Scope& scope, bool computes) {
    const bool has_matrix = !computes && OneIn(id + "matrix", 2);
    std::string text = has_matrix ? Matrix(id + "m", scope) : "";
    if (OneIn(id + "named", 3)) text += StrCat("    name: ", Text(id + "n", scope, "A B"), "\n");
    if (!computes && !scope.called && OneIn(id + "calls", 2)) {
      text += "    uses: ./.github/workflows/called.yml\n    with:\n      mode: ";
      text += Text(id + "mode", scope, "fast slow");
      return StrCat(text, "\n      flag: ${{ !", Test(id + "flag", scope, 1), " }}\n");
    }
    text += "    runs-on: ";
    text +=
        has_matrix && OneIn(id + "on", 2) ? "${{ matrix.os }}" : Text(id + "r", scope, "linux mac");
    if (computes) text += "\n    outputs:\n      out: ${{ steps.s.outputs.out }}";
    return text + "\n    steps: [{id: s, uses: some/action@v1}]\n";
  }

  // The first half of the jobs have an output, and only those are needed.
  std::string Jobs(std::string_view prefix, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) {
      const std::string id = StrCat(prefix, i);
      Scope scope{.called = prefix == "k"};
      for (int need = 0; need < i && need < count / 2; ++need) {
        if (OneIn(StrCat(id, "needs", need), 2)) scope.needs.push_back(StrCat(prefix, need));
      }
      absl::StrAppend(&text, "  ", id, ":\n");
      if (!scope.needs.empty())
        absl::StrAppend(&text, "    needs: [", absl::StrJoin(scope.needs, ", "), "]\n");
      text += If(id + "if", scope);
      text += Body(id, scope, /*computes=*/i < count / 2 && !scope.called);
    }
    return text;
  }

  uint32_t seed_;
  std::string edited_;
  uint32_t step_;
  Words keys_;
};

}  // namespace

MemoryTree::Files RandomWorkflows(uint32_t seed, uint32_t edit) {
  Writer original(seed, "", 0);
  MemoryTree::Files files = original.Files();
  if (edit == 0) return files;
  std::mt19937 random((seed * 1000) + edit);
  while (true) {
    const std::string& key = original.keys()[random() % original.keys().size()];
    MemoryTree::Files edited = Writer(seed, key, static_cast<uint32_t>(random())).Files();
    if (edited != files) return edited;
  }
}

std::vector<plan::Scenario> ConcreteScenarios(uint32_t seed, int count) {
  std::mt19937 random(seed);
  const auto any = [&](std::string_view words) {
    const Words all = Split(words);
    return all[random() % all.size()];
  };
  constexpr std::string_view kValues = "fast FAST slow fastest  1 0 1.0 true";
  constexpr std::string_view kBranches = "main main MAIN dev release/1 release/2 v1 1 a/b";
  std::vector<plan::Scenario> scenarios;
  for (int i = 0; i < count; ++i) {
    plan::Scenario& it = scenarios.emplace_back();
    it.event = any("push pull_request workflow_dispatch");
    if (it.event == "pull_request") {
      it.activity_type = any("opened synchronize labeled reopened edited");
      it.base = any(kBranches);
      if (it.activity_type == "labeled" || random() % 2 == 0) it.labels = {any("ci CI full other")};
      if (random() % 4 == 0) it.labels.emplace_back("full");
    } else {
      it.ref =
          random() % 3 == 0 ? "refs/tags/" + any("v1 v2 main 1") : plan::FullRef(any(kBranches));
    }
    if (it.event == "workflow_dispatch") {
      it.inputs = {{"mode", any(kValues)},
                   {"flag", any("true false")},
                   {"count", any("0 1 2")},
                   {"level", any("fast slow 1")}};
    }
    it.context = {{"vars.MODE", any(kValues)}, {"vars.COUNT", any("0 1 2 1.0 01  x")}};
    it.assumptions = {{"", "j0", "out", any(kValues)}, {"", "j1", "out", any(kValues)}};
    constexpr std::string_view kFiles = "src/a.c src/b.md docs/a.md docs/b.txt other";
    const std::array files = {any(kFiles), any(kFiles)};
    it.changed_files = ModifiedFiles(files);
    const auto pairs = [](const plan::Assignments& all) {
      return absl::StrJoin(all, " ", absl::PairFormatter("="));
    };
    it.name = absl::StrJoin({it.event, it.activity_type.value_or(""), it.ref.value_or(""),
                             it.base.value_or(""), absl::StrJoin(it.labels, ","), pairs(it.inputs),
                             pairs(it.context), "j0.out=" + it.assumptions[0].value,
                             "j1.out=" + it.assumptions[1].value, files[0], files[1]},
                            " ");
  }
  return scenarios;
}

}  // namespace muster::testing
