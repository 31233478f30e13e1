#include "stats/scale.h"

#include "base/array_walk.h"
#include "base/parallel.h"

typedef struct {
  const lam_array *x, *out;
  const double *centre, *scale;
  int64_t features;
} scale_job;

static inline void scale_row(const scale_job *job, lam_dtype dtype, int64_t row) {
  const double *centre = job->centre;
  const double *scale = job->scale;
  const void *x = job->x->data;
  void *out = job->out->data;
  int64_t count = job->features;
  for (int64_t i = 0, at = row * count; i < count; i++, at++)
    lam_item_store(out, dtype, at, (lam_item_load(x, dtype, at) - centre[i]) / scale[i]);
}

/* A constant type lets the loop vectorise. */
static void scale_range(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const scale_job *job = data;
  for (int64_t row = begin; row < end; row++)
    if (job->x->dtype == LAM_F32) scale_row(job, LAM_F32, row);
    else scale_row(job, LAM_F64, row);
}

void lam_scale_features(lam_context *ctx, const lam_array *x, const double *centre,
                        const double *scale, const lam_array *out) {
  scale_job job = {x, out, centre, scale, x->shape[x->rank - 1]};
  if (job.features == 0) return;
  int64_t grain = LAM_WALK_GRAIN / job.features + 1;
  lam_parallel_for(ctx, lam_array_count(x) / job.features, grain, scale_range, &job);
}
