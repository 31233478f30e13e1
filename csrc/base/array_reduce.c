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

/* The result, from the total of the last pass. */
static double conclude(lam_reduction what, double total, int64_t length) {
  if (what == LAM_REDUCE_MEAN || what == LAM_REDUCE_VARIANCE) return total / (double)length;
  return what == LAM_REDUCE_DEVIATION ? sqrt(total / (double)length) : total;
}

static double fold_run(const lam_context *ctx, lam_fold fold, lam_run run, int64_t count,
                       double centre) {
  lam_lines line = {.starts = run, .count = 1, .length = count, .step = run.stride};
  double total = 0;
  LAM_DISPATCH(ctx, lam_fold_lines)(fold, &line, &centre, &total);
  return total;
}

/* Only the stretch that holds the extreme is read a second time. */
static double place_of_extreme(const lam_context *ctx, lam_fold fold, lam_run run, int64_t count) {
  enum { STRETCH = 4096 };
  double best = 0;
  int64_t start = 0;
  for (int64_t done = 0; done < count && !isnan(best); done += STRETCH) {
    double extreme =
        fold_run(ctx, fold, lam_run_skip(run, done), lam_min(STRETCH, count - done), 0);
    if (done > 0 && (fold == LAM_FOLD_MIN ? extreme >= best : extreme <= best)) continue;
    best = extreme;
    start = done;
  }
  return (double)start +
         fold_run(ctx, LAM_FOLD_PLACE, lam_run_skip(run, start), count - start, best);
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

static void fold_part(void *job, const lam_run runs[], int64_t count, int part) {
  whole_job *j = job;
  double total = fold_run(j->ctx, j->fold, runs[0], count, j->centre);
  j->totals[part] = j->begun[part] ? join(j->fold, j->totals[part], total) : total;
  j->begun[part] = true;
}

static double fold_whole(lam_context *ctx, lam_fold fold, const lam_array *array, double centre) {
  whole_job job = {.ctx = ctx, .fold = fold, .centre = centre};
  lam_array_walk(ctx, 1, array, LAM_WALK_GRAIN, fold_part, &job);
  for (int part = 1; part < LAM_WALK_PARTS && job.begun[part]; part++)
    job.totals[0] = join(fold, job.totals[0], job.totals[part]);
  return job.totals[0];
}

double lam_array_reduce(lam_context *ctx, lam_reduction what, const lam_array *array) {
  int64_t count = lam_array_count(array);
  if (what >= LAM_REDUCE_ARGMIN)
    return place_of_extreme(ctx, first_fold(what),
                            (lam_run){array->data, array->stride[0], array->dtype}, count);
  double total = fold_whole(ctx, first_fold(what), array, 0);
  if (is_spread(what)) total = fold_whole(ctx, LAM_FOLD_SQUARES, array, total / (double)count);
  return conclude(what, total, count);
}

/* The walk covers the other axes: each item that it visits starts a line. */
typedef struct {
  const lam_context *ctx;
  lam_reduction what;
  bool running; /* sums, in place of `what` */
  int64_t length, step, out_step;
} axis_job;

static void reduce_lines(const axis_job *j, const lam_lines *lines, lam_run out) {
  _Alignas(64) double firsts[LAM_FOLD_LINES];
  _Alignas(64) double seconds[LAM_FOLD_LINES];
  double *totals = firsts;
  LAM_DISPATCH(j->ctx, lam_fold_lines)(first_fold(j->what), lines, NULL, firsts);
  if (is_spread(j->what) || j->what >= LAM_REDUCE_ARGMIN) {
    for (int64_t i = 0; is_spread(j->what) && i < lines->count; i++) firsts[i] /= (double)j->length;
    totals = seconds;
    LAM_DISPATCH(j->ctx, lam_fold_lines)
    (is_spread(j->what) ? LAM_FOLD_SQUARES : LAM_FOLD_PLACE, lines, firsts, totals);
  }
  for (int64_t i = 0; i < lines->count; i++) totals[i] = conclude(j->what, totals[i], j->length);
  LAM_DISPATCH(j->ctx, lam_run_copy)(&(lam_run){totals, 1, LAM_F64}, &out, lines->count);
}

/* Lines that are read one by one come a few at a time, so that a second pass finds them in the
 * cache. */
static void visit_lines(void *job, const lam_run runs[], int64_t count, int part) {
  (void)part;
  const axis_job *j = job;
  bool apart = lam_lines_are_apart(&(lam_lines){runs[0], count, j->length, j->step});
  int64_t most = apart ? 1 + (LAM_FOLD_LINES - 1) / (j->length + 1) : LAM_FOLD_LINES;
  for (int64_t done = 0; done < count; done += most) {
    lam_lines in = {lam_run_skip(runs[0], done), lam_min(most, count - done), j->length, j->step};
    lam_lines out = {lam_run_skip(runs[1], done), in.count, j->length, j->out_step};
    if (j->running) LAM_DISPATCH(j->ctx, lam_accumulate_lines)(&in, &out);
    else reduce_lines(j, &in, out.starts);
  }
}

/* Lines that lie side by side in memory must be taken many at a time, or each wastes the cache. */
static int64_t lines_per_task(const lam_array *array, int axis) {
  int64_t lines = LAM_WALK_GRAIN / lam_max(array->shape[axis], 1);
  return lam_max(lines, imaxabs(array->stride[axis]) == 1 ? 1 : LAM_FOLD_LINES);
}

void lam_array_reduce_axis(lam_context *ctx, lam_reduction what, const lam_array *array, int axis,
                           const lam_array *out) {
  axis_job job = {ctx, what, .length = array->shape[axis], .step = array->stride[axis]};
  lam_array_walk(ctx, 2, (lam_array[]){lam_array_pick(array, axis, 0), *out},
                 lines_per_task(array, axis), visit_lines, &job);
}

void lam_array_cumsum(lam_context *ctx, const lam_array *array, int axis, const lam_array *out) {
  axis_job job = {ctx, .running = true, .length = array->shape[axis], .step = array->stride[axis],
                  .out_step = out->stride[axis]};
  lam_array_walk(ctx, 2,
                 (lam_array[]){lam_array_pick(array, axis, 0), lam_array_pick(out, axis, 0)},
                 lines_per_task(array, axis), visit_lines, &job);
}
