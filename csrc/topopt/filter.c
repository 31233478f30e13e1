#include "topopt/filter.h"

#include <math.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "topopt/grid.h"

static const double MAX_PRODUCTS = 1e12; /* about a minute */
enum { PRODUCTS_IN_A_TASK = 1 << 20 };

lam_status lam_cone_create(lam_context *ctx, int64_t columns, int64_t rows, double radius,
                           lam_cone **out) {
  LAM_TRY(lam_grid_check_size(ctx, columns, rows));
  if (!(radius > 1))
    return lam_fail(ctx, LAM_EINVAL,
                    "a filter radius of %g elements reaches no neighbour; it must exceed 1",
                    radius);
  int64_t across = lam_round_up((int64_t)fmin(ceil(radius), (double)columns), LAM_CONE_GROUP);
  int64_t up = (int64_t)fmin(ceil(radius), (double)rows);
  if ((double)(columns * rows) * (double)(across * up) > MAX_PRODUCTS)
    return lam_fail(ctx, LAM_EINVAL,
                    "a filter radius of %g elements is too large for a grid of %" PRId64
                    " x %" PRId64 "; use a coarser grid",
                    radius, columns, rows);
  lam_cone *cone = *out = lam_alloc(ctx, 1, sizeof *cone + (size_t)(across * up) * sizeof(double));
  if (!cone) return LAM_ENOMEM;
  *cone = (lam_cone){columns, rows, radius, across, up};
  for (int64_t j = 0; j < up; j++)
    for (int64_t i = 0; i < across; i++)
      cone->weights[j * across + i] =
          fmax(0, radius - hypot((double)i, (double)j)) * (i ? 1 : 0.5) * (j ? 1 : 0.5);
  return LAM_OK;
}

typedef struct {
  const lam_context *ctx;
  const lam_cone *cone;
  const double *values;
  double *out, *scratch;
  int64_t scratch_each;
} filtering;

static void filter_rows(void *argument, int64_t begin, int64_t end, int worker) {
  const filtering *job = argument;
  double *scratch = job->scratch + worker * job->scratch_each;
  for (int64_t row = begin; row < end; row++) {
    double *out = job->out + row * job->cone->columns;
    LAM_DISPATCH(job->ctx, lam_cone_row)(job->cone, job->values, row, scratch, out);
  }
}

lam_status lam_cone_apply(lam_context *ctx, const lam_cone *cone, const double *values,
                          double *out) {
  filtering job = {.ctx = ctx, .cone = cone, .values = values};
  job.out = out;
  job.scratch_each = (cone->up + LAM_CONE_GROUP) * lam_cone_line(cone);
  int64_t grain = lam_ceil_div(PRODUCTS_IN_A_TASK, cone->columns * cone->across * cone->up);
  int workers = lam_parallel_workers(ctx, cone->rows, grain);
  job.scratch = lam_calloc(ctx, workers * job.scratch_each, sizeof(double));
  if (!job.scratch) return LAM_ENOMEM;
  lam_parallel_for(ctx, cone->rows, grain, filter_rows, &job);
  lam_free(job.scratch);
  return LAM_OK;
}
