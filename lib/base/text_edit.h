// Edits to spans of files, and the fix that a finding offers.

#ifndef MUSTER_LIB_BASE_TEXT_EDIT_H_
#define MUSTER_LIB_BASE_TEXT_EDIT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "lib/base/source.h"

namespace muster {

// Replaces a span with text whose lines end in LF. An empty span inserts.
struct TextEdit {
  bool operator==(const TextEdit&) const = default;

  Location span;
  std::string text;
};

using TextEdits = std::vector<TextEdit>;

struct Fix {
  // What a fix is meant to change about the jobs. It is refused if it changes anything else.
  enum Effect : uint8_t {
    kNothing = 0,
    kRunner = 1,
    kTimeout = 2,
    kSettings = 4,  // Concurrency, and the other settings of a job or a run.
    kNeeds = 8,
    kWhenJobsRun = 16,  // Conditions and triggers.
    kRows = 32,         // The rows of a matrix, their values, and the names of checks.
    kAnything = 63,
  };

  std::string title;  // Such as "Replace ubuntu-20.04 with ubuntu-24.04".
  TextEdits edits;
  bool safe = false;  // It is no guess, and adds, removes and renames no job.
  int effects = kNothing;
};

// Whether both cannot be applied together. Two insertions at one place can.
bool Overlap(const TextEdit& a, const TextEdit& b);

// Returns the new text for a program that edits the file itself.
std::string WithLineEndsOfFile(const TextEdit& edit);

// Returns the file's bytes with those of the edits that are in it, which must not overlap. New text
// gets the file's encoding, and the line ends of the line that it is on.
std::string Apply(const SourceFile& file, TextEdits edits);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_TEXT_EDIT_H_
