#include "io/match.h"

#include "base/memory.h"
#include "base/simd.h"

/* A chained hash table. Consecutive numbers fall into consecutive buckets, which keeps the usual
 * file in the cache. */
typedef struct {
  const int32_t *rows;
  uint32_t last;        /* bucket */
  int32_t *head, *next; /* positions from 1; 0 ends a chain */
} row_index;

static bool same(const int32_t *a, const int32_t *b, int64_t width) {
  for (int64_t i = 0; i < width; i++)
    if (a[i] != b[i]) return false;
  return true;
}

/* The link that holds the row's position, or the empty one at the end of its chain. */
LAM_INLINE int32_t *find(const row_index *index, const int32_t *row, int64_t width) {
  uint32_t hash = 0;
  for (int64_t i = 0; i < width; i++) hash = hash * 2654435761U + (uint32_t)row[i];
  int32_t *link = &index->head[hash <= index->last ? hash : hash % (index->last + 1)];
  while (*link && !same(index->rows + (*link - 1) * width, row, width))
    link = &index->next[*link - 1];
  return link;
}

LAM_INLINE void match(const row_index *index, int64_t count, int64_t width, const lam_array *wanted,
                      int32_t *out) {
  for (int64_t i = 0; i < count; i++) {
    int32_t *link = find(index, index->rows + i * width, width);
    if (!*link) *link = (int32_t)i + 1;
  }
  for (int64_t i = 0; i < wanted->shape[0]; i++)
    out[i] = *find(index, (const int32_t *)wanted->data + i * width, width);
}

lam_status lam_match_rows(lam_context *ctx, const lam_array *known, const lam_array *wanted,
                          int32_t *out) {
  int64_t count = known->shape[0];
  row_index index = {.rows = known->data, .last = (uint32_t)(count + 1) & ~1U};
  index.head = lam_calloc(ctx, index.last + 1 + count, sizeof *index.head);
  if (!index.head) return LAM_ENOMEM;
  index.next = index.head + index.last + 1;
  if (known->rank > 1) match(&index, count, known->shape[1], wanted, out);
  else match(&index, count, 1, wanted, out);
  lam_free(index.head);
  return LAM_OK;
}
