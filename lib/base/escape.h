#ifndef MUSTER_LIB_BASE_ESCAPE_H_
#define MUSTER_LIB_BASE_ESCAPE_H_

#include <string>
#include <string_view>

namespace muster {

// Spells out what would act on a terminal or a CI log instead of showing: control characters, line
// breaks, text direction marks, invalid UTF-8 and the `##[` that opens a workflow command.
std::string Printable(std::string_view text);

// Breaks the `::` at the start of any line, which the Actions runner would read as a command.
std::string DisarmWorkflowCommands(std::string_view lines);

// A JSON string in ASCII, as Python's json.dumps writes it, but never holding `##[`.
std::string JsonString(std::string_view text);

// A JSON number, without a fraction if it is whole. `number` must be finite.
std::string JsonNumber(double number);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_ESCAPE_H_
