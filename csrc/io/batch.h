/* Decodes many frames side by side, each from a file or a page of its own. */
#ifndef LAM_BATCH_H
#define LAM_BATCH_H

#include "base/array.h"

/* Fills `frame`. The context is this call's own, so it may allocate and fail as on any thread. */
typedef lam_status lam_frame_loader(lam_context *ctx, const void *source, int64_t index,
                                    const lam_array *frame);

/* Fills `frames`, [frame, row, col]. Of several failures, the earliest frame's is reported. */
lam_status lam_batch_load(lam_context *ctx, lam_frame_loader *load, const void *source,
                          const lam_array *frames);

/* Copies `values`, read from `path`, to `frame`. Fails if their sizes differ. */
lam_status lam_batch_store(lam_context *ctx, const char *path, const lam_array *values,
                           const lam_array *frame);

#endif
