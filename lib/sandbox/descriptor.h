// Owns a file descriptor and closes it. A negative number means that there is none.

#ifndef MUSTER_LIB_SANDBOX_DESCRIPTOR_H_
#define MUSTER_LIB_SANDBOX_DESCRIPTOR_H_

#include <unistd.h>

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"

namespace muster::sandbox {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (valid()) close(number_);
  }

  bool valid() const { return number_ >= 0; }
  int get() const { return number_; }

  // Returns a path that leads to this file even if it is renamed or replaced.
  std::string Link() const { return absl::StrCat("/proc/self/fd/", number_); }

 private:
  int number_;
};

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_DESCRIPTOR_H_
