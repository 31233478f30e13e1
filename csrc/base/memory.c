#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

/* Stands before each block, so that freeing needs neither the context nor the size. */
typedef struct {
  _Alignas(LAM_ALIGNMENT) lam_context *ctx;
  size_t bytes;
} header;

static const double GIGABYTE = 1e9;

lam_status lam_memory_check(lam_context *ctx, double bytes) {
  if (bytes >= 0 && bytes + (double)ctx->memory_used <= (double)ctx->memory_limit) return LAM_OK;
  return lam_fail(
      ctx, LAM_ENOMEM, "not enough memory: this needs %.3g GB, and the limit is %.3g GB",
      (bytes + (double)ctx->memory_used) / GIGABYTE, (double)ctx->memory_limit / GIGABYTE);
}

void lam_memory_advise(void *block, size_t bytes) {
  if (bytes < 2 * (size_t)HUGE_PAGE) return;
  size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
  madvise((char *)block - into_page, bytes + into_page, MADV_HUGEPAGE);
}

void *lam_alloc(lam_context *ctx, int64_t count, size_t item_size) {
  if (lam_memory_check(ctx, (double)count * (double)item_size) != LAM_OK) return NULL;
  size_t bytes = (size_t)count * item_size;
  void *start = NULL;
  if (posix_memalign(&start, LAM_ALIGNMENT, sizeof(header) + bytes) != 0) {
    lam_explain(ctx, "not enough memory for %.3g GB more", (double)bytes / GIGABYTE);
    return NULL;
  }
  lam_memory_advise(start, sizeof(header) + bytes);
  header *head = start;
  *head = (header){.ctx = ctx, .bytes = bytes};
  ctx->memory_used += bytes;
  return head + 1;
}

void *lam_calloc(lam_context *ctx, int64_t count, size_t item_size) {
  void *block = lam_alloc(ctx, count, item_size);
  if (block) memset(block, 0, (size_t)count * item_size);
  return block;
}

void lam_free(void *block) {
  if (!block) return;
  header *head = (header *)block - 1;
  head->ctx->memory_used -= head->bytes;
  free(head);
}
