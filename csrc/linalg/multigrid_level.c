#include "linalg/multigrid_level.h"

#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"

lam_status lam_level_init(lam_context *ctx, lam_level *level, int64_t columns, int64_t rows,
                          bool finest) {
  enum { VECTOR_PLANES = 8 };
  level->columns = columns;
  level->rows = rows;
  /* Restriction reads two nodes past an odd edge. */
  level->stride = lam_round_up(columns + 3, LAM_LEVEL_ALIGN);
  /* An odd count of cache lines, so that the planes fall into different sets of the cache. */
  int64_t plane = level->plane = lam_level_node(level, 0, rows + 3) | LAM_LEVEL_ALIGN;
  int64_t planes = VECTOR_PLANES + (finest ? 1 : 4 * LAM_LINKS);
  level->scaling = lam_calloc(ctx, planes * plane, sizeof(double));
  level->sums = lam_alloc(ctx, lam_ceil_div(2 * plane, LAM_LEVEL_GRAIN), sizeof(double));
  if (!level->scaling || !level->sums) return LAM_ENOMEM;
  level->right = level->scaling + 2 * plane;
  level->solution = level->right + 2 * plane;
  level->scratch = level->solution + 2 * plane;
  *(finest ? &level->stiffness : &level->stencil) = level->scratch + 2 * plane;
  return LAM_OK;
}

void lam_level_release(lam_level *level) {
  lam_free(level->scaling);
  lam_free(level->sums);
}

void lam_level_sweep(lam_context *ctx, lam_sweep sweep) {
  lam_parallel_for(ctx, (sweep.level->rows + 1) * sweep.level->stride, LAM_LEVEL_GRAIN,
                   LAM_DISPATCH(ctx, lam_sweep_task), &sweep);
}

double lam_level_dot(lam_context *ctx, const lam_level *level, const double *x, const double *y) {
  lam_vector_job job = {.level = level, .x = x, .y = y};
  lam_parallel_for(ctx, 2 * level->plane, LAM_LEVEL_GRAIN, LAM_DISPATCH(ctx, lam_dot_task), &job);
  double sum = 0;
  for (int64_t i = 0; i < lam_ceil_div(2 * level->plane, LAM_LEVEL_GRAIN); i++)
    sum += level->sums[i];
  return sum;
}

void lam_level_mix(lam_context *ctx, const lam_level *level, double a, const double *x, double b,
                   double *y) {
  lam_vector_job job = {.a = a, .x = x, .b = b};
  job.out = y;
  lam_parallel_for(ctx, 2 * level->plane, 4 * (int64_t)LAM_LEVEL_GRAIN,
                   LAM_DISPATCH(ctx, lam_mix_task), &job);
}

void lam_level_clear(const lam_level *level, double *x) {
  memset(x, 0, 2 * (size_t)level->plane * sizeof *x);
}

static void for_rows(lam_context *ctx, const lam_level *level, lam_task *task, const void *job) {
  lam_parallel_for(ctx, level->rows + 1, lam_ceil_div(LAM_LEVEL_GRAIN, level->stride), task,
                   (void *)job);
}

void lam_level_prolong(lam_context *ctx, const lam_level *fine) {
  for_rows(ctx, fine, LAM_DISPATCH(ctx, lam_prolong_task), fine);
}

void lam_level_restrict(lam_context *ctx, const lam_level *fine) {
  for_rows(ctx, fine + 1, LAM_DISPATCH(ctx, lam_restrict_task), fine);
}
