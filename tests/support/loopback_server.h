#ifndef MUSTER_TESTS_SUPPORT_LOOPBACK_SERVER_H_
#define MUSTER_TESTS_SUPPORT_LOOPBACK_SERVER_H_

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace muster::testing {

// An HTTP server on 127.0.0.1, which answers one request to a connection.
class LoopbackServer {
 public:
  struct Request {
    std::string path;
    std::map<std::string, std::string> query;
    std::map<std::string, std::string> headers;  // By lower-case name.
  };
  struct Response {
    int status = 200;
    std::string body;
    std::map<std::string, std::string> headers;
    bool cut_off = false;  // Half of the body is sent.
  };
  using Handler = std::function<Response(const Request&)>;

  explicit LoopbackServer(Handler handler);
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;
  ~LoopbackServer();

  const std::string& url() const { return url_; }

  // Runs `work` while no request is handled. A client in another process gives no such order.
  void BetweenRequests(const std::function<void()>& work) const {
    const std::scoped_lock lock(handling_);
    work();
  }

 private:
  void Answer(int connection) const;

  mutable std::mutex handling_;
  Handler handler_;
  int listener_;
  std::string url_;
  std::thread thread_;
};

}  // namespace muster::testing

#endif  // MUSTER_TESTS_SUPPORT_LOOPBACK_SERVER_H_
