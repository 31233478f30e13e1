#include "image/curves.h"

#include "base/parallel.h"

typedef struct {
  const lam_context *ctx;
  const lam_frames *frames, *other;
  lam_pixels pixels;
  float *out;
} curve_job;

static void gather(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const curve_job *job = data;
  LAM_DISPATCH(job->ctx, lam_gather_curves)(job->frames, job->pixels, begin, end, job->out);
}

void lam_image_curves(lam_context *ctx, const lam_frames *frames, lam_pixels pixels, float *out) {
  curve_job job = {.ctx = ctx, .frames = frames, .pixels = pixels, .out = out};
  lam_parallel_for(ctx, pixels.count, LAM_CURVE_BLOCK, gather, &job);
}

static void average(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const curve_job *job = data;
  for (int64_t frame = begin; frame < end; frame++) {
    const float *values = lam_frame(job->frames, frame);
    job->out[frame] = LAM_DISPATCH(job->ctx, lam_mean_of_pixels)(values, job->pixels);
  }
}

void lam_image_mean_curve(lam_context *ctx, const lam_frames *frames, lam_pixels pixels,
                          float *out) {
  curve_job job = {.ctx = ctx, .frames = frames, .pixels = pixels, .out = out};
  int64_t grain = lam_ceil_div(LAM_PIXEL_GRAIN, pixels.count + 1);
  lam_parallel_for(ctx, frames->count, grain, average, &job);
}

static void correlate(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const curve_job *job = data;
  LAM_DISPATCH(job->ctx, lam_correlate)(job->frames, job->other, begin, end - begin, job->out);
}

void lam_image_correlation(lam_context *ctx, const lam_frames *a, const lam_frames *b, float *out) {
  curve_job job = {.ctx = ctx, .frames = a, .other = b, .out = out};
  lam_parallel_for(ctx, lam_frame_size(a), LAM_CORRELATION_LANES, correlate, &job);
}
