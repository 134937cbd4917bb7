#ifndef MUSTER_LIB_SANDBOX_GIT_QUESTION_H_
#define MUSTER_LIB_SANDBOX_GIT_QUESTION_H_

#include <span>
#include <string>

namespace muster::sandbox {

// What a step's git command rests on.
struct GitQuestion {
  enum class About {
    kTree,
    kChanges,   // Which files the event changes.
    kMessages,  // And what its commits say.
    kHistory,   // Anything else, which no made-up commit can tell.
  };

  std::string verb;
  About about = About::kHistory;
};

// `arguments` follow the program's name. Without history, no other commit than HEAD is there to
// name.
GitQuestion QuestionOf(std::span<const std::string> arguments, bool has_history);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_GIT_QUESTION_H_
