/* Runs a library in a process of its own. The libraries of some formats crash or loop on damaged
 * files, print, and keep global state; none of that reaches the caller. */
#ifndef LAM_ISOLATE_H
#define LAM_ISOLATE_H

#include "base/context.h"

/* Fills `result`, which starts cleared, and may lower *bytes to what it has used. It must not start
 * a parallel loop. It need not release anything, as its process ends with it. */
typedef lam_status lam_isolated_task(lam_context *ctx, const void *job, void *result,
                                     size_t *bytes);

/* Runs a task that reads the file at `path` and leaves up to `bytes` in *result. If that is NULL it
 * gets a block of the size used, which the caller frees, even on failure. The task's message comes
 * back after the file's name. */
lam_status lam_isolate(lam_context *ctx, const char *path, lam_isolated_task *task, const void *job,
                       void **result, size_t bytes);

#endif
