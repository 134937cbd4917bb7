#ifndef MUSTER_LIB_SYNC_LIST_CURSOR_H_
#define MUSTER_LIB_SYNC_LIST_CURSOR_H_

#include <cstdint>

namespace muster::sync {

// A place in a list that is read by page numbers, while new items push the rest down and deleted
// ones pull it up. If the place turns out to be wrong, it searches in growing steps, then by
// halves.
class ListCursor {
 public:
  static constexpr int64_t kLargestPage = 100;

  // The positions from `begin` up to `end`, counted from zero.
  struct Range {
    int64_t size() const { return end - begin; }

    int64_t begin = 0;
    int64_t end = 0;
  };

  // No page may end beyond `depth`, which is a multiple of the largest page.
  ListCursor(int64_t position, int64_t depth) : position_(position), depth_(depth), high_(depth) {}

  int64_t position() const { return position_; }

  // The page that holds the position and most of what follows. Choosing the size of a page is the
  // only way to make it overlap the one before.
  Range Page() const;

  // The place is before that page.
  void Back();
  // The place is at `position` or after it.
  void Forward(int64_t position);

 private:
  int64_t position_;
  int64_t depth_;
  int64_t low_ = 0;
  int64_t high_;
  int64_t step_ = 0;
};

}  // namespace muster::sync

#endif  // MUSTER_LIB_SYNC_LIST_CURSOR_H_
