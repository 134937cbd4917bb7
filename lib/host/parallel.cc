#include "lib/host/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <numeric>
#include <span>
#include <system_error>
#include <thread>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/functional/function_ref.h"

namespace muster {
namespace {

using Task = absl::FunctionRef<void()>;

// Threads that wait between loops, since a new one can take milliseconds to get a core.
class Helpers {
 public:
  Helpers() {
    constexpr int kMostThreads = 8;
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    for (int threads = 1; threads < std::min(cores, kMostThreads); ++threads) {
      try {
        std::thread(&Helpers::Serve, this).detach();
      } catch (const std::system_error&) {
        break;  // The callers do the work themselves.
      }
    }
  }

  // Runs `task` here, and on each helper that is free before it ends.
  void Share(const Task& task) {
    if (in_use_.test_and_set()) {
      task();
      return;
    }
    std::unique_lock lock(mutex_);
    task_ = &task;
    lock.unlock();
    changed_.notify_all();
    task();
    lock.lock();
    task_ = nullptr;
    changed_.wait(lock, [&] { return working_ == 0; });
    in_use_.clear();
  }

 private:
  [[noreturn]] void Serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return task_ != nullptr; });
      const Task& task = *task_;
      ++working_;
      lock.unlock();
      task();
      lock.lock();
      task_ = nullptr;  // All its items are taken, so no other thread needs to start it.
      if (--working_ == 0) changed_.notify_all();
    }
  }

  std::atomic_flag in_use_;
  std::mutex mutex_;
  std::condition_variable changed_;
  const Task* task_ = nullptr;
  int working_ = 0;
};

}  // namespace

void ParallelFor(std::span<const size_t> sizes, absl::FunctionRef<void(size_t)> work) {
  std::vector<size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return sizes[i]; });
  std::atomic<size_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
  const auto drain = [&] {
    try {
      for (size_t i = next++; i < order.size(); i = next++) work(order[i]);
    } catch (...) {
      next = order.size();
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  };
  if (order.size() > 1) {
    static absl::NoDestructor<Helpers> helpers;
    helpers->Share(drain);
  } else {
    drain();
  }
  if (failure) std::rethrow_exception(failure);
}

void ParallelFor(size_t count, absl::FunctionRef<void(size_t)> work) {
  ParallelFor(std::vector<size_t>(count), work);
}

}  // namespace muster

#if __has_feature(thread_sanitizer)
// RE2 guards its lazy patterns and its cache of states with locks of the prebuilt Abseil, which the
// sanitizer cannot see.
extern "C" const char* __tsan_default_suppressions() {
  return "race:re2::LazyRE2\n"
         "race_top:re2/re2.h\n"
         "race:re2::DFA\n"
         "called_from_lib:libabsl_raw_hash_set.so\n";
}
#endif
