#include "lib/sync/list_cursor.h"

#include <algorithm>
#include <cstdint>

namespace muster::sync {

ListCursor::Range ListCursor::Page() const {
  const int64_t position = std::clamp<int64_t>(position_, 0, depth_ - 1);
  Range best;
  for (int64_t size = kLargestPage; size > 0; --size) {
    const int64_t begin = position - position % size;
    if (begin + size > best.end && begin + size <= depth_) best = {begin, begin + size};
  }
  return best;
}

void ListCursor::Back() {
  high_ = Page().begin;
  if (low_ >= high_) low_ = 0;  // The list has changed meanwhile.
  step_ = std::min(2 * step_ + kLargestPage / 2, depth_);
  position_ = std::max(high_ - step_, (low_ + high_) / 2);
}

void ListCursor::Forward(int64_t position) {
  low_ = position;
  if (low_ >= high_) high_ = depth_;
  position_ = std::min(low_ + step_, (low_ + high_) / 2);
  step_ = std::min(2 * step_ + kLargestPage, depth_);
}

}  // namespace muster::sync
