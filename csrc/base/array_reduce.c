#include "base/array_reduce.h"

#include <math.h>

#include "base/array_view.h"

/* The fold of a reduction's first pass. A spread takes a second, about the mean. */
static lam_fold first_fold(lam_reduction what) {
  if (what == LAM_REDUCE_MIN || what == LAM_REDUCE_ARGMIN) return LAM_FOLD_MIN;
  if (what == LAM_REDUCE_MAX || what == LAM_REDUCE_ARGMAX) return LAM_FOLD_MAX;
  return what == LAM_REDUCE_NONZERO ? LAM_FOLD_NONZERO : LAM_FOLD_SUM;
}

static bool is_spread(lam_reduction what) {
  return what == LAM_REDUCE_VARIANCE || what == LAM_REDUCE_DEVIATION;
}

static double place_of(double value, lam_run line, int64_t length) {
  int64_t i = 0;
  for (; i < length - 1; i++) {
    double x = lam_item_load(line.data, line.dtype, i * line.stride);
    if (x == value || isnan(x)) break;
  }
  return (double)(i + 1);
}

/* The result, from the total of the last pass over `line`. */
static double conclude(lam_reduction what, double total, lam_run line, int64_t length) {
  if (what == LAM_REDUCE_MEAN || what == LAM_REDUCE_VARIANCE) return total / (double)length;
  if (what == LAM_REDUCE_DEVIATION) return sqrt(total / (double)length);
  return what >= LAM_REDUCE_ARGMIN ? place_of(total, line, length) : total;
}

typedef struct {
  const lam_context *ctx;
  lam_fold fold;
  double centre;
  bool begun[LAM_WALK_PARTS];
  double totals[LAM_WALK_PARTS];
} whole_job;

static double join(lam_fold fold, double a, double b) {
  if (fold < LAM_FOLD_MIN) return a + b;
  return isnan(a) || (fold == LAM_FOLD_MIN ? a < b : a > b) ? a : b;
}

static void fold_run(void *job, const lam_run runs[], int64_t count, int part) {
  whole_job *j = job;
  lam_lines line = {.starts = runs[0], .count = 1, .length = count, .step = runs[0].stride};
  double total = 0;
  LAM_DISPATCH(j->ctx, lam_fold_lines)(j->fold, &line, &j->centre, &total);
  j->totals[part] = j->begun[part] ? join(j->fold, j->totals[part], total) : total;
  j->begun[part] = true;
}

static double fold_whole(lam_context *ctx, lam_fold fold, const lam_array *array, double centre) {
  whole_job job = {.ctx = ctx, .fold = fold, .centre = centre};
  lam_array_walk(ctx, 1, array, LAM_WALK_GRAIN, fold_run, &job);
  for (int part = 1; part < LAM_WALK_PARTS && job.begun[part]; part++)
    job.totals[0] = join(fold, job.totals[0], job.totals[part]);
  return job.totals[0];
}

double lam_array_reduce(lam_context *ctx, lam_reduction what, const lam_array *array) {
  int64_t count = lam_array_count(array);
  double total = fold_whole(ctx, first_fold(what), array, 0);
  if (is_spread(what)) total = fold_whole(ctx, LAM_FOLD_SQUARES, array, total / (double)count);
  return conclude(what, total, (lam_run){array->data, array->stride[0], array->dtype}, count);
}

/* The walk covers the other axes: each item that it visits starts a line. */
typedef struct {
  const lam_context *ctx;
  lam_reduction what;
  int64_t length, step, out_step;
} axis_job;

static void reduce_block(const axis_job *j, lam_run starts, lam_run out, int64_t count) {
  lam_lines lines = {.starts = starts, .count = count, .length = j->length, .step = j->step};
  _Alignas(64) double totals[LAM_RUN_BLOCK];
  LAM_DISPATCH(j->ctx, lam_fold_lines)(first_fold(j->what), &lines, NULL, totals);
  if (is_spread(j->what)) {
    double means[LAM_RUN_BLOCK];
    for (int64_t i = 0; i < count; i++) means[i] = totals[i] / (double)j->length;
    LAM_DISPATCH(j->ctx, lam_fold_lines)(LAM_FOLD_SQUARES, &lines, means, totals);
  }
  for (int64_t i = 0; i < count; i++) {
    lam_run line = {lam_run_skip(starts, i).data, j->step, starts.dtype};
    totals[i] = conclude(j->what, totals[i], line, j->length);
  }
  LAM_DISPATCH(j->ctx, lam_run_copy)(&(lam_run){totals, 1, LAM_F64}, &out, count);
}

static void reduce_run(void *job, const lam_run runs[], int64_t count, int part) {
  (void)part;
  for (int64_t done = 0; done < count; done += LAM_RUN_BLOCK)
    reduce_block(job, lam_run_skip(runs[0], done), lam_run_skip(runs[1], done),
                 lam_min(LAM_RUN_BLOCK, count - done));
}

/* Lines that lie side by side in memory must be taken many at a time, or each wastes the cache. */
static int64_t lines_per_task(const lam_array *array, int axis) {
  int64_t lines = LAM_WALK_GRAIN / lam_max(array->shape[axis], 1);
  return lam_max(lines, imaxabs(array->stride[axis]) == 1 ? 1 : LAM_RUN_BLOCK);
}

void lam_array_reduce_axis(lam_context *ctx, lam_reduction what, const lam_array *array, int axis,
                           const lam_array *out) {
  axis_job job = {ctx, what, .length = array->shape[axis], .step = array->stride[axis]};
  lam_array_walk(ctx, 2, (lam_array[]){lam_array_pick(array, axis, 0), *out},
                 lines_per_task(array, axis), reduce_run, &job);
}

static void cumsum_run(void *job, const lam_run runs[], int64_t count, int part) {
  (void)part;
  const axis_job *j = job;
  int64_t width = imaxabs(j->step) < imaxabs(runs[0].stride) ? 1 : LAM_RUN_BLOCK;
  double totals[LAM_RUN_BLOCK];
  for (int64_t done = 0; done < count; done += width) {
    lam_run in = lam_run_skip(runs[0], done);
    lam_run out = lam_run_skip(runs[1], done);
    int64_t lines = lam_min(width, count - done);
    for (int64_t i = 0; i < lines; i++) totals[i] = 0;
    for (int64_t k = 0; k < j->length; k++)
      for (int64_t i = 0; i < lines; i++) {
        totals[i] += lam_item_load(in.data, in.dtype, i * in.stride + k * j->step);
        lam_item_store(out.data, out.dtype, i * out.stride + k * j->out_step, totals[i]);
      }
  }
}

void lam_array_cumsum(lam_context *ctx, const lam_array *array, int axis, const lam_array *out) {
  axis_job job = {
      .length = array->shape[axis], .step = array->stride[axis], .out_step = out->stride[axis]};
  lam_array_walk(ctx, 2,
                 (lam_array[]){lam_array_pick(array, axis, 0), lam_array_pick(out, axis, 0)},
                 lines_per_task(array, axis), cumsum_run, &job);
}
