/* An image flows through the layers in bands of a few rows, and each stage holds only the rows that
 * later layers still need. Threads take parts of the image; only where two parts meet is a row
 * computed twice. */
#include "nn/band.h"

#include <math.h>
#include <string.h>

#include "base/array_view.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "nn/finite.h"

enum { BAND_FLOATS = 1 << 19, LEAST_BAND_ROWS = 4, LEAST_PART_ROWS = 48 };

/* The rows of one stage, for one band. */
typedef struct {
  int64_t first, end; /* it holds these */
  int64_t fresh;      /* and those from this one on are still to be computed */
  int64_t dropped;    /* rows at the start of its buffer that have to make way */
  int64_t wanted_first, wanted_end;
} window;

typedef struct {
  lam_context *ctx;
  lam_tape *tape;
  const lam_array *input;
  float *output;
  int last;            /* the stage of the output */
  int64_t band, parts; /* rows in a band of the output, and parts in an image */
  window *windows;     /* for each worker and stage */
  lam_fault faults[LAM_MAX_THREADS];
} band_job;

static int64_t rows_of(const lam_stage *stage) { return stage->plan.input.size[LAM_ROWS]; }

static int64_t row_floats(const lam_stage *stage) {
  return stage->plan.input.size[LAM_COLS] * stage->plan.input.size[LAM_CHANNELS];
}

/* The row of a layer's input at which a row of its output starts. */
static int64_t source_row(const lam_stage *stage, int64_t row) {
  int zoom = stage->plan.zoom;
  return lam_min(zoom > 0 ? row / 2 : zoom < 0 ? 2 * row : row, rows_of(stage));
}

static void want(window *w, int64_t first, int64_t end) {
  w->wanted_first = lam_min(w->wanted_first, first);
  w->wanted_end = lam_max(w->wanted_end, end);
}

static void move_window(window *w, int64_t step, int64_t rows) {
  int64_t first = w->wanted_first / step * step;
  w->dropped = first - w->first;
  w->first = first;
  w->fresh = lam_max(w->end, first);
  w->end = lam_max(w->fresh, lam_min(lam_round_up(w->wanted_end, step), rows));
}

/* Moves the windows on to the rows that rows [first, end) of the output need. */
static void advance(const band_job *job, window windows[], int64_t first, int64_t end) {
  for (int i = 0; i <= job->last; i++) windows[i].wanted_first = INT64_MAX;
  want(&windows[job->last], first, end);
  for (int i = job->last - 1; i >= 0; i--) {
    const lam_stage *stage = &job->tape->stages[i];
    window *out = &windows[i + 1];
    move_window(out, stage->plan.step, rows_of(stage + 1));
    want(&windows[i], lam_max(source_row(stage, out->fresh) - stage->plan.reach, 0),
         lam_min(source_row(stage, out->end) + stage->plan.reach, rows_of(stage)));
    int branch = lam_layer_branch(&job->tape->net->layers[i]);
    if (branch) want(&windows[i - branch], out->fresh, out->end);
  }
  move_window(&windows[0], 1, rows_of(job->tape->stages));
}

/* One band on its way through a worker's share of the tape. */
typedef struct {
  band_job *job;
  int worker;
  const window *windows;
  int64_t sample, first, end; /* rows of the output */
} band;

static float *row_at(const band *b, int index, int64_t row) {
  const lam_stage *stage = &b->job->tape->stages[index];
  return stage->values + b->worker * stage->width +
         (row - b->windows[index].first) * row_floats(stage);
}

static void drop_rows(const band *b, int index) {
  const window *w = &b->windows[index];
  int64_t kept = (w->fresh - w->first) * row_floats(&b->job->tape->stages[index]);
  if (kept == 0) return;
  memmove(row_at(b, index, w->first), row_at(b, index, w->first + w->dropped),
          (size_t)kept * sizeof(float));
}

static void read_rows(const band *b) {
  const window *w = &b->windows[0];
  if (w->fresh == w->end) return;
  lam_array image = lam_array_narrow(b->job->input, 0, b->sample, 1, 1);
  lam_array from = lam_array_narrow(&image, 1, w->fresh, w->end - w->fresh, 1);
  lam_array to = lam_array_over(row_at(b, 0, w->fresh), LAM_F32, from.rank, from.shape);
  lam_array_copy(b->job->ctx, &from, &to);
}

/* The layer sees the fresh rows as a short image. */
static void run_layer(const band *b, int index) {
  const lam_stage *stage = &b->job->tape->stages[index];
  const window *in = &b->windows[index];
  const window *out = in + 1;
  if (out->fresh == out->end) return;
  int64_t first = source_row(stage, out->fresh);
  int64_t end = source_row(stage, out->end);
  lam_layer_plan plan = stage->plan;
  plan.input.size[LAM_ROWS] = end - first;
  plan.output.size[LAM_ROWS] = plan.skipped.size[LAM_ROWS] = out->end - out->fresh;
  lam_pass pass = lam_tape_pass(b->job->ctx, b->job->tape, index, b->worker, 1, b->worker);
  pass.plan = &plan;
  pass.input = row_at(b, index, first);
  pass.skipped = row_at(b, index - lam_layer_branch(pass.layer), first);
  pass.output = row_at(b, index + 1, out->fresh);
  pass.above = first - in->first;
  pass.below = in->end - end;
  pass.layer->kind->forward(&pass);
}

static bool is_finite(const band *b, int index) {
  const window *w = &b->windows[index];
  int64_t count = (w->end - w->first) * row_floats(&b->job->tape->stages[index]);
  return lam_find_nonfinite(row_at(b, index, w->first), count) < 0;
}

static void run_band(const band *b) {
  band_job *job = b->job;
  for (int i = 0; i <= job->last; i++) drop_rows(b, i);
  read_rows(b);
  for (int i = 0; i < job->last; i++) run_layer(b, i);
  const lam_stage *last = &job->tape->stages[job->last];
  memcpy(job->output + (b->sample * rows_of(last) + b->first) * row_floats(last),
         row_at(b, job->last, b->first),
         (size_t)((b->end - b->first) * row_floats(last)) * sizeof(float));
  if (is_finite(b, 0) && is_finite(b, job->last)) return;
  int stage = 0;
  while (is_finite(b, stage)) stage++;
  lam_fault_lower(&job->faults[b->worker], (lam_fault){b->sample, stage});
}

/* Widens each stage to hold its window. */
static void measure_band(const band *b) {
  for (int i = 0; i <= b->job->last; i++) {
    lam_stage *stage = &b->job->tape->stages[i];
    int64_t rows = b->windows[i].end - b->windows[i].first;
    stage->width = lam_max(stage->width, rows * row_floats(stage));
  }
}

/* Parts are counted through all samples. */
static void each_band(band_job *job, int64_t part, int worker, void (*visit)(const band *b)) {
  window *windows = job->windows + (int64_t)worker * (job->last + 1);
  memset(windows, 0, (size_t)(job->last + 1) * sizeof *windows);
  int64_t rows = rows_of(&job->tape->stages[job->last]);
  int64_t end = rows * (part % job->parts + 1) / job->parts;
  band b = {.job = job, .worker = worker, .windows = windows, .sample = part / job->parts};
  for (b.first = rows * (part % job->parts) / job->parts; b.first < end; b.first = b.end) {
    b.end = lam_min(b.first + job->band, end);
    advance(job, windows, b.first, b.end);
    visit(&b);
  }
}

static void run_parts(void *job, int64_t begin, int64_t end, int worker) {
  for (int64_t part = begin; part < end; part++) each_band(job, part, worker, run_band);
}

/* Gives each worker the place of one sample on a tape whose stages are cut to their windows. */
static lam_status reserve(band_job *job, int workers) {
  lam_tape *tape = job->tape;
  for (int i = 0; i <= job->last; i++) {
    tape->floats -= (double)tape->stages[i].width;
    tape->stages[i].width = 0;
  }
  for (int64_t part = 0; part < job->parts; part++) each_band(job, part, 0, measure_band);
  for (int i = 0; i <= job->last; i++) tape->floats += (double)tape->stages[i].width;
  return lam_tape_reserve(job->ctx, tape, workers, workers);
}

lam_status lam_predict_bands(lam_context *ctx, lam_tape *tape, const lam_array *input,
                             float *output, lam_fault *fault) {
  band_job job = {.ctx = ctx, .tape = tape, .input = input, .output = output};
  job.last = tape->net->layer_count;
  int64_t rows = rows_of(&tape->stages[job.last]);
  job.band = (int64_t)fmax(LEAST_BAND_ROWS, (double)rows * BAND_FLOATS / tape->floats);
  job.parts = lam_max(1, lam_min(ctx->threads, rows / LEAST_PART_ROWS));
  int64_t parts = input->shape[0] * job.parts;
  int workers = lam_parallel_workers(ctx, parts, 1);
  job.windows = lam_alloc(ctx, (int64_t)workers * (job.last + 1), sizeof *job.windows);
  lam_status status = job.windows ? reserve(&job, workers) : LAM_ENOMEM;
  for (int i = 0; i < workers; i++) job.faults[i] = *fault;
  if (status == LAM_OK) lam_parallel_for(ctx, parts, 1, run_parts, &job);
  for (int i = 0; i < workers; i++) lam_fault_lower(fault, job.faults[i]);
  lam_free(job.windows);
  return status;
}
