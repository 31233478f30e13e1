#include "image/gaussian.h"

#include "base/memory.h"
#include "base/parallel.h"

enum { MAX_SIGMA = 1000 };

typedef struct {
  const lam_context *ctx;
  const lam_frames *frames;
  int64_t radius;
  int64_t room; /* items of `lines` and of `scratch` for each worker */
  const float *weights;
  float *scratch, *out;
  const float **lines;
} gaussian_job;

static double bell(int64_t distance, double sigma) {
  double z = (double)distance / sigma;
  return exp(-0.5 * z * z);
}

static void set_weights(float *weights, int64_t radius, double sigma) {
  double total = 0;
  for (int64_t k = -radius; k <= radius; k++) total += bell(k, sigma);
  for (int64_t k = 0; k <= radius; k++) weights[k] = (float)(bell(k, sigma) / total);
}

static void blur_rows(void *data, int64_t begin, int64_t end, int worker) {
  const gaussian_job *job = data;
  const lam_frames *frames = job->frames;
  float *scratch = job->scratch + worker * job->room;
  lam_blur blur = {.rows = frames->rows,
                   .columns = frames->columns,
                   .radius = job->radius,
                   .weights = job->weights,
                   .lines = job->lines + worker * job->room,
                   .coverage = scratch,
                   .padded = scratch + frames->columns};
  for (int64_t i = begin; i < end; i++) {
    const float *frame = lam_frame(frames, i / blur.rows);
    LAM_DISPATCH(job->ctx, lam_blur_row)(&blur, frame, i % blur.rows, job->out + i * blur.columns);
  }
}

lam_status lam_image_filter(lam_context *ctx, const lam_frames *frames, const float *weights,
                            int64_t radius, float *out) {
  int64_t rows = frames->count * frames->rows;
  int64_t grain = lam_ceil_div(LAM_PIXEL_GRAIN, frames->columns);
  int workers = lam_parallel_workers(ctx, rows, grain);
  gaussian_job job = {
      .ctx = ctx, .frames = frames, .radius = radius, .weights = weights, .out = out};
  job.room = lam_round_up(2 * (frames->columns + job.radius), LAM_ALIGNMENT);
  job.scratch = lam_alloc(ctx, workers * job.room, sizeof(float));
  job.lines = lam_alloc(ctx, workers * job.room, sizeof(float *));
  bool complete = job.scratch && job.lines;
  if (complete) lam_parallel_for(ctx, rows, grain, blur_rows, &job);
  lam_free(job.scratch);
  lam_free(job.lines);
  return complete ? LAM_OK : LAM_ENOMEM;
}

lam_status lam_image_gaussian(lam_context *ctx, const lam_frames *frames, double sigma,
                              float *out) {
  if (!(sigma > 0 && sigma <= MAX_SIGMA))
    return lam_fail(ctx, LAM_EINVAL, "sigma must be above 0 and at most %d pixels, got %g",
                    MAX_SIGMA, sigma);
  float weights[4 * MAX_SIGMA + 1];
  int64_t radius = llround(4 * sigma);
  set_weights(weights, radius, sigma);
  return lam_image_filter(ctx, frames, weights, radius, out);
}
