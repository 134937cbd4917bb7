// The Language Server Protocol's messages, positions and URIs.

#ifndef MUSTER_LIB_LSP_PROTOCOL_H_
#define MUSTER_LIB_LSP_PROTOCOL_H_

#include <optional>
#include <string>
#include <string_view>

#include "lib/base/source.h"
#include "lib/render/json.h"

namespace muster::lsp {

using render::Json;

// Reads and writes messages on two descriptors.
class Channel {
 public:
  Channel(int in, int out) : in_(in), out_(out) {}

  // Returns whether a message starts to arrive within some milliseconds.
  bool HasMessage(int milliseconds) const;
  // Returns nothing at the end of the input, and a discarded value for a message that is not JSON.
  std::optional<Json> Receive();
  void Send(Json message) const;

 private:
  int in_;
  int out_;
  std::string unread_;
};

// These read a member at a path such as "/textDocument/uri". What is missing is null, empty or
// zero.
const Json& At(const Json& json, const char* path);
std::string TextAt(const Json& json, const char* path);

// A position's character counts UTF-16 units.
Json RangeOf(const Location& span);
Location SpanAt(const SourceFile& file, const Json& start, const Json& end);

// Returns an empty path unless the URI is that of a file.
std::string PathOfUri(std::string_view uri);

}  // namespace muster::lsp

#endif  // MUSTER_LIB_LSP_PROTOCOL_H_
