// Replaces malloc and `new` with mimalloc, which conda-forge's build does not do by itself. Parsing
// and evaluation make many small objects on several threads, and mimalloc is faster at that.

#include <malloc.h>
#include <mimalloc.h>

#include <cstddef>
#include <cstdlib>
#include <new>

#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
void* malloc(size_t size) noexcept { return mi_malloc(size); }
void* calloc(size_t count, size_t size) noexcept { return mi_calloc(count, size); }
void* realloc(void* block, size_t size) noexcept { return mi_realloc(block, size); }
void* memalign(size_t alignment, size_t size) noexcept { return mi_memalign(alignment, size); }
void* aligned_alloc(size_t alignment, size_t size) noexcept { return mi_memalign(alignment, size); }
int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  return mi_posix_memalign(block, alignment, size);
}
size_t malloc_usable_size(void* block) noexcept { return mi_usable_size(block); }
void free(void* block) noexcept { mi_free(block); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// These save two calls on every object. mimalloc's own `new` would abort instead of throwing.
void* operator new(size_t size) {
  void* block = mi_malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
void operator delete(void* block) noexcept { mi_free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { mi_free(block); }

#endif
