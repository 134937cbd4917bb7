#include "tests/support/loopback_server.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace muster::testing {
namespace {

LoopbackServer::Request Parse(const std::string& head) {
  using Halves = std::pair<std::string, std::string>;
  const std::vector<std::string> lines = absl::StrSplit(head, "\r\n", absl::SkipEmpty());
  const std::vector<std::string> words = absl::StrSplit(lines.at(0), ' ');
  const Halves target = absl::StrSplit(words.at(1), absl::MaxSplits('?', 1));
  LoopbackServer::Request request{target.first};
  for (const std::string_view parameter : absl::StrSplit(target.second, '&', absl::SkipEmpty()))
    request.query.insert(Halves(absl::StrSplit(parameter, '=')));
  for (const std::string& line : lines) {
    const Halves header = absl::StrSplit(line, absl::MaxSplits(": ", 1));
    request.headers[absl::AsciiStrToLower(header.first)] = header.second;
  }
  return request;
}

}  // namespace

LoopbackServer::LoopbackServer(Handler handler)
    : handler_(std::move(handler)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, 8) != 0 ||
      getsockname(listener_, generic, &size) != 0)
    throw std::runtime_error("cannot listen on loopback");
  url_ = absl::StrCat("http://127.0.0.1:", ntohs(address.sin_port));
  thread_ = std::thread([this] {
    for (int connection = 0; (connection = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;
         close(connection))
      Answer(connection);
  });
}

LoopbackServer::~LoopbackServer() {
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

void LoopbackServer::Answer(int connection) const {
  std::string head;
  std::array<char, 4096> chunk{};
  while (!head.ends_with("\r\n\r\n")) {
    const ssize_t count = read(connection, chunk.data(), chunk.size());
    if (count <= 0) return;
    head.append(chunk.data(), count);
  }
  Response response;
  BetweenRequests([&] { response = handler_(Parse(head)); });
  std::string text =
      absl::StrCat("HTTP/1.1 ", response.status,
                   " \r\nConnection: close\r\nContent-Length: ", response.body.size(), "\r\n");
  for (const auto& [name, value] : response.headers)
    absl::StrAppend(&text, name, ": ", value, "\r\n");
  absl::StrAppend(&text, "\r\n",
                  response.body.substr(0, response.body.size() / (response.cut_off ? 2 : 1)));
  send(connection, text.data(), text.size(), MSG_NOSIGNAL);
}

}  // namespace muster::testing
