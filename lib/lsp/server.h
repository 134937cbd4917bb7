// The language server. It turns requests into calls of the library, and never runs a step.

#ifndef MUSTER_LIB_LSP_SERVER_H_
#define MUSTER_LIB_LSP_SERVER_H_

#include "lib/lsp/protocol.h"

namespace muster::lsp {

// Serves until the editor says `exit` or closes the input. Returns whether it said `shutdown`
// first.
bool Serve(Channel channel);

}  // namespace muster::lsp

#endif  // MUSTER_LIB_LSP_SERVER_H_
