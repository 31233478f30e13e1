/* Native memory, counted against a context's limit. Call from the context's own thread only. */
#ifndef LAM_MEMORY_H
#define LAM_MEMORY_H

#include "base/context.h"

enum { LAM_ALIGNMENT = 64 };

/* Room for `count` items, aligned and not cleared; release it with lam_free. A count of 0 is valid.
 * On failure it returns NULL with the message written, and the caller returns LAM_ENOMEM. */
void *lam_alloc(lam_context *ctx, int64_t count, size_t item_size);

/* The same, cleared. */
void *lam_calloc(lam_context *ctx, int64_t count, size_t item_size);

/* Accepts NULL. */
void lam_free(void *block);

/* Fails, naming the size, unless `bytes` more fit. A double, so that no product overflows. */
lam_status lam_memory_check(lam_context *ctx, double bytes);

/* Asks for huge pages under a large block: they make its first touch several times cheaper. */
void lam_memory_advise(void *block, size_t bytes);

#endif
