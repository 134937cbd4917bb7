#include "lib/render/job_drawing.h"

#include <array>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/plan/plan.h"
#include "lib/render/document.h"
#include "lib/render/job_graph.h"

namespace muster::render {
namespace {

using Mark = JobGraph::Mark;

constexpr int kLongestLabel = 100;

// How each Mark looks. Colour only repeats what the words and the lines say.
struct Look {
  std::string_view word;
  std::string_view mermaid_node;
  std::string_view mermaid_edge;
  std::string_view dot;
};

const Look& LookOf(Mark mark) {
  static constexpr auto kLooks = std::to_array<Look>({
      {"", "", "-->", ""},
      {"depends", "fill:#fff4d6,color:#1f2630,stroke:#8f5b00,stroke-dasharray:6 3", "",
       R"(, style="rounded,filled,dashed", fillcolor="#fff4d6", color="#8f5b00")"},
      {"skipped", "fill:#f1f4f8,color:#5f6b7a,stroke:#5f6b7a,stroke-dasharray:2 3", "",
       R"(, style="rounded,filled,dotted", fillcolor="#f1f4f8", fontcolor="#5f6b7a")"},
      {"added", "fill:#dff5e3,color:#1f2630,stroke:#1a7f37,stroke-width:3px", "== added ==>",
       ", penwidth=3"},
      {"removed", "fill:#fde7e5,color:#1f2630,stroke:#c8372d,stroke-dasharray:2 3",
       "-. removed .->", ", style=dotted"},
  });
  return kLooks.at(static_cast<size_t>(mark));
}

// Returns the positions of each workflow's nodes, under the file's name.
Groups<std::string, size_t> ByWorkflow(const JobGraph& graph) {
  Groups<std::string, size_t> boxes;
  for (size_t i = 0; i < graph.nodes.size(); ++i)
    boxes[BaseName(graph.nodes[i].group.first().workflow)].push_back(i);
  return boxes;
}

// Even in quotes, Mermaid reads HTML, Markdown, formulas, icons and some of its own syntax. So only
// what is known to be harmless stays, and the rest is written as a character code.
std::string MermaidText(std::string_view raw) {
  const std::string text = Printable(Ellipsize(raw, kLongestLabel));
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool joins_words = i > 0 && absl::StrContains("-_.", c) &&
                             absl::ascii_isalnum(text[i - 1]) && absl::ascii_isalnum(text[i + 1]);
    const bool is_punctuation =
        (i > 0 && absl::StrContains(" ,(/", c)) || (c == ')' && text.find('(') < i);
    if (absl::ascii_isalnum(c) || !absl::ascii_isascii(c) || joins_words || is_punctuation) {
      escaped += c;
    } else {
      absl::StrAppend(&escaped, "#", static_cast<int>(c), ";");
    }
  }
  // These start a statement anywhere in a line, a link, and Mermaid's own form of character codes.
  return absl::StrReplaceAll(
      escaped, {{"direction", "directio#110;"}, {"www.", "www#46;"}, {"ﬂ°", "ﬂ °"}, {"¶ß", "¶ ß"}});
}

std::string DotText(std::string_view raw) {
  return absl::StrReplaceAll(Printable(Ellipsize(raw, kLongestLabel)),
                             {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
}

// The note is Muster's own text, which needs no escaping.
std::string LabelOf(const JobGraph::Node& node, std::string (*escape)(std::string_view),
                    std::string_view line_break) {
  const std::string note = NoteOf(node);
  return absl::StrCat("\"", escape(node.group.Name()), note.empty() ? "" : line_break, note, "\"");
}

}  // namespace

std::string StatusText(const plan::Tally& tally) {
  if (tally.runs + tally.depends + tally.skipped == 0) return "matrix not known";
  std::vector<std::string> parts;
  if (tally.runs > 0) parts.push_back(Count(tally.runs, "runs", "run"));
  if (tally.depends > 0) parts.push_back(absl::StrCat(tally.depends, " may run"));
  if (tally.skipped > 0) parts.push_back(absl::StrCat(tally.skipped, " skipped"));
  if (tally.unexpanded > 0) parts.emplace_back("more not known");
  if (parts.size() > 1) return absl::StrJoin(parts, ", ");
  if (tally.runs > 0) return "runs";
  return tally.depends > 0 ? "may run" : "skipped";
}

std::string NoteOf(const JobGraph::Node& node) {
  const auto& [group, mark, hidden_needs] = node;
  const bool is_counted = group.tally.unexpanded == 0;
  std::vector<std::string> parts;
  if (group.is_matrix && is_counted) parts.push_back(Count(std::ssize(group.jobs), "job"));
  const bool is_partial = group.is_matrix && (group.tally.skipped > 0 || !is_counted);
  if (mark == Mark::kDepends || mark == Mark::kSkipped || is_partial)
    parts.push_back(StatusText(group.tally));
  if (mark == Mark::kAdded || mark == Mark::kRemoved) parts.emplace_back(LookOf(mark).word);
  if (hidden_needs > 0) parts.push_back(Count(hidden_needs, "need") + " not shown");
  return absl::StrJoin(parts, ", ");
}

std::string ToMermaid(const JobGraph& graph) {
  std::string text = "flowchart LR\n";
  std::set<Mark> marks;
  for (const auto& [workflow, nodes] : ByWorkflow(graph)) {
    absl::StrAppend(&text, "  subgraph w", nodes[0], "[\"", MermaidText(workflow),
                    "\"]\n    direction LR\n");
    for (const size_t i : nodes) {
      const Mark mark = graph.nodes[i].mark;
      absl::StrAppend(&text, "    j", i, "[", LabelOf(graph.nodes[i], MermaidText, "<br>"), "]",
                      mark == Mark::kPlain ? "" : ":::", LookOf(mark).word, "\n");
      if (mark != Mark::kPlain) marks.insert(mark);
    }
    text += "  end\n";
  }
  for (const auto& [from, to, mark] : graph.edges)
    absl::StrAppend(&text, "  j", from, " ", LookOf(mark).mermaid_edge, " j", to, "\n");
  for (const Mark mark : marks)
    absl::StrAppend(&text, "  classDef ", LookOf(mark).word, " ", LookOf(mark).mermaid_node, "\n");
  return text;
}

std::string ToDot(const JobGraph& graph) {
  std::string text = R"(digraph jobs {
  graph [rankdir=LR, fontname=Helvetica, labeljust=l, style=rounded, color="#9aa6b5"]
  node [shape=box, fontname=Helvetica, style="rounded,filled", fillcolor="#e3eefc"]
)";
  for (const auto& [workflow, nodes] : ByWorkflow(graph)) {
    absl::StrAppend(&text, "  subgraph cluster_", nodes[0], " {\n    label=\"", DotText(workflow),
                    "\"\n");
    for (const size_t i : nodes) {
      absl::StrAppend(&text, "    j", i, " [label=", LabelOf(graph.nodes[i], DotText, "\\n"),
                      LookOf(graph.nodes[i].mark).dot, "]\n");
    }
    text += "  }\n";
  }
  for (const auto& [from, to, mark] : graph.edges) {
    absl::StrAppend(&text, "  j", from, " -> j", to);
    if (mark != Mark::kPlain)
      absl::StrAppend(&text, " [label=", LookOf(mark).word, LookOf(mark).dot, "]");
    text += '\n';
  }
  return text + "}\n";
}

Document NeedsChangeDocument(const JobGraph& graph) {
  Diagram diagram{{"The change to ", Name("needs")}, ToMermaid(graph)};
  if (graph.nodes.empty() || graph.edges.size() > kMostMermaidEdges ||
      diagram.mermaid.size() > kMostMermaidBytes)
    return {};
  if (graph.hidden_changes > 0)
    diagram.title += {", without " + Count(graph.hidden_changes, "more edit")};
  return {std::move(diagram)};
}

}  // namespace muster::render
