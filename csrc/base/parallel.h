/* The one parallel loop. */
#ifndef LAM_PARALLEL_H
#define LAM_PARALLEL_H

#include "base/context.h"

/* Does items [begin, end) of `job`. `worker` is below lam_parallel_workers() and picks scratch
 * memory. A task neither allocates nor writes the context's message; it records a failure in its
 * job, for the caller to report. */
typedef void lam_task(void *job, int64_t begin, int64_t end, int worker);

/* Covers [0, count) with ranges of `grain` items, handed to whichever thread is free. The ranges do
 * not depend on the thread count, so neither do sums kept per range. A loop started from inside a
 * task runs on that task's thread, as worker 0. */
void lam_parallel_for(lam_context *ctx, int64_t count, int64_t grain, lam_task *task, void *job);

/* How many threads that loop may use: at least 1. */
int lam_parallel_workers(const lam_context *ctx, int64_t count, int64_t grain);

/* Joins the threads. Accepts NULL. */
void lam_pool_free(lam_pool *pool);

#endif
