#include "host/heap.h"

#include <stdlib.h>

enum { LARGE = 1 << 20, PATIENCE = 64 };

void laml_heap_trim(laml_heap *heap) {
  while (heap->count > 0) free(heap->spares[--heap->count].block);
}

static void release(laml_heap *heap, void *block, size_t size) {
  if (size < LARGE || heap->count == LAML_SPARE_BLOCKS) return free(block);
  heap->spares[heap->count].block = block;
  heap->spares[heap->count++].size = size;
  heap->patience = PATIENCE;
}

static void *take_spare(laml_heap *heap, size_t size) {
  for (int i = 0; i < heap->count; i++) {
    void *block = heap->spares[i].block;
    if (heap->spares[i].size != size) continue;
    heap->spares[i] = heap->spares[--heap->count];
    return block;
  }
  return NULL;
}

void *laml_heap_resize(void *heap, void *block, size_t old_size, size_t size) {
  laml_heap *h = heap;
  if (size == 0) {
    if (block) release(h, block, old_size);
    return NULL;
  }
  void *spare = block ? NULL : take_spare(h, size);
  if (spare) return spare;
  if (h->count > 0 && (size >= LARGE || --h->patience == 0)) laml_heap_trim(h);
  return block ? realloc(block, size) : malloc(size);
}
