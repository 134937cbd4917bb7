// The parts that the lines of a diff report are made of.

#ifndef MUSTER_LIB_RENDER_DIFF_PHRASES_H_
#define MUSTER_LIB_RENDER_DIFF_PHRASES_H_

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/diff/keys.h"
#include "lib/render/document.h"

namespace muster::render {

// One line of a report's opening, with its details.
struct Statement {
  Item item;
  // The names of what the change takes away. A comment never hides these behind a fold.
  std::vector<std::string> losses;
};
using Statements = std::vector<Statement>;

inline constexpr size_t kMostInLine = 3;
inline constexpr size_t kMostLosses = 20;

inline Line operator+(Line line, const Line& more) { return line += more; }

inline std::string TextOf(const Line& line) { return JoinMapped(line.spans, "", &Span::text); }

Span Shortened(const std::string& text);

// Returns "a, b and c", and well beyond `most` names "a, b and 7 more".
Line Listed(std::span<const std::string> names, size_t most = kMostInLine);

// Returns " before → after". Of two long texts, it shows only the words that differ and a few more.
Line FromTo(const std::string& before, const std::string& after);

// Returns " gains a, and loses b", or one half of that.
Line GainsAndLoses(std::span<const std::string> added, std::span<const std::string> removed,
                   size_t most = kMostInLine);

// Returns "ci.yml", "lint and test in ci.yml", or "43 jobs in ci.yml and 2 more".
Line Owners(std::span<const diff::Owner> owners);

// Returns an error's message, with the parts between backticks as names.
Line ErrorLine(const Diagnostic& error);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DIFF_PHRASES_H_
