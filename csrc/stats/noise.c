#include "stats/noise.h"

#include "base/array_walk.h"
#include "base/parallel.h"

enum { BLOCK = 4 * LAM_RANDOM_PAGE };

typedef struct {
  const lam_context *ctx;
  lam_stream stream;
  double std;
  const lam_array *x, *out;
} noise_job;

static inline void add_block(const noise_job *job, lam_dtype dtype, int64_t first, int64_t count) {
  float normal[BLOCK];
  lam_random_normal(job->ctx, job->stream, (uint64_t)first, count, normal);
  const void *x = job->x->data;
  void *out = job->out->data;
  double std = job->std;
  for (int64_t i = 0; i < count; i++)
    lam_item_store(out, dtype, first + i, lam_item_load(x, dtype, first + i) + std * normal[i]);
}

/* A constant type lets the loop vectorise. */
static void add_range(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const noise_job *job = data;
  for (int64_t first = begin; first < end; first += BLOCK)
    if (job->x->dtype == LAM_F32) add_block(job, LAM_F32, first, lam_min(BLOCK, end - first));
    else add_block(job, LAM_F64, first, lam_min(BLOCK, end - first));
}

void lam_add_noise(lam_context *ctx, lam_stream stream, double std, const lam_array *x,
                   const lam_array *out) {
  noise_job job = {ctx, stream, std, x, out};
  lam_parallel_for(ctx, lam_array_count(x), LAM_WALK_GRAIN, add_range, &job);
}
