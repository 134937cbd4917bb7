// Evaluation makes many small objects on several threads, which mimalloc serves faster than glibc.
// The other forms of new and delete come down to these. mimalloc's own would abort, and not throw.

#include <mimalloc.h>

#include <cstddef>
#include <new>

#if !__has_feature(address_sanitizer)

void* operator new(size_t size) {
  void* block = mi_malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept { mi_free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { mi_free(block); }

#endif
