/* The allocator of the Lua states that lamina makes. */
#ifndef LAML_HEAP_H
#define LAML_HEAP_H

#include <stddef.h>

enum { LAML_SPARE_BLOCKS = 4 };

/* A fresh large block costs more in page faults than the arithmetic that fills it. So the last few
 * that were freed wait a moment for a request of their size. It starts as all zeros. */
typedef struct {
  struct {
    void *block;
    size_t size;
  } spares[LAML_SPARE_BLOCKS];
  int count;
  int patience; /* small requests until the spares are freed */
} laml_heap;

/* A lua_Alloc whose first argument is a laml_heap. Its blocks are those of malloc. */
void *laml_heap_resize(void *heap, void *block, size_t old_size, size_t size);

/* Frees the spares. */
void laml_heap_trim(laml_heap *heap);

#endif
