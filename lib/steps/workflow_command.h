#ifndef MUSTER_LIB_STEPS_WORKFLOW_COMMAND_H_
#define MUSTER_LIB_STEPS_WORKFLOW_COMMAND_H_

#include <optional>
#include <string>
#include <string_view>

namespace muster::steps {

// What a printed line asks of the runner: `::verb name=NAME::DATA` from its start, or
// `##[verb name=NAME;]DATA` from anywhere in it.
struct WorkflowCommand {
  std::string verb;  // In lower case.
  std::string name;
  std::string data;
};

// The runner also takes the `token` of an earlier `stop-commands` for a verb.
std::optional<WorkflowCommand> ParseWorkflowCommand(std::string_view line,
                                                    std::string_view token = "");

// Whether text holds the start of a command that bears on outputs or variables.
bool MentionsWorkflowCommand(std::string_view text);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_WORKFLOW_COMMAND_H_
