/* Runs a library in a process of its own. The libraries of some formats crash or loop on damaged
 * files, print, and keep global state; none of that reaches the caller. */
#ifndef LAM_ISOLATE_H
#define LAM_ISOLATE_H

#include "base/context.h"

/* Memory that both processes see. */
typedef struct {
  size_t mapped;
  bool finished;
  lam_status status;
  char message[sizeof((lam_context){0}).message];
  max_align_t result[];
} lam_outcome;

/* Fills `result`, which starts cleared. It must not start a parallel loop. It need not release
 * anything, as its process ends with it. */
typedef lam_status lam_isolated_task(lam_context *ctx, const void *job, void *result);

/* Runs a task that reads the file at `path` and leaves up to `bytes` of result. Its message comes
 * back after the file's name. The caller frees *out, even on failure. */
lam_status lam_isolate(lam_context *ctx, const char *path, lam_isolated_task *task, const void *job,
                       size_t bytes, lam_outcome **out);

void lam_outcome_free(lam_outcome *outcome); /* accepts NULL */

#endif
