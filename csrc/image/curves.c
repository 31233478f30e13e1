#include "image/curves.h"

#include "base/parallel.h"

/* A block reads and writes whole cache lines, and stays in the first cache. */
enum { BLOCK_FRAMES = 16, BLOCK_PIXELS = 256 };

typedef struct {
  const lam_context *ctx;
  const lam_frames *frames, *other;
  lam_pixels pixels;
  float *out;
} curve_job;

static int64_t place(lam_pixels pixels, int64_t i) {
  return pixels.numbers ? pixels.numbers[i] - 1 : i;
}

static void gather(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const curve_job *job = data;
  int64_t length = job->frames->count;
  int64_t size = lam_frame_size(job->frames);
  for (int64_t first = 0; first < length; first += BLOCK_FRAMES)
    for (int64_t i = begin; i < end; i++) {
      const float *from = job->frames->data + place(job->pixels, i);
      float *restrict curve = job->out + i * length;
      for (int64_t frame = first; frame < lam_min(length, first + BLOCK_FRAMES); frame++)
        curve[frame] = from[frame * size];
    }
}

void lam_image_curves(lam_context *ctx, const lam_frames *frames, lam_pixels pixels, float *out) {
  curve_job job = {.frames = frames, .pixels = pixels, .out = out};
  lam_parallel_for(ctx, pixels.count, BLOCK_PIXELS, gather, &job);
}

static void average(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const curve_job *job = data;
  for (int64_t frame = begin; frame < end; frame++) {
    const float *values = lam_frame(job->frames, frame);
    double sum = 0;
    int64_t count = 0;
    for (int64_t i = 0; i < job->pixels.count; i++) {
      float value = values[place(job->pixels, i)];
      if (!lam_is_present(value)) continue;
      sum += value;
      count++;
    }
    job->out[frame] = count > 0 ? (float)(sum / (double)count) : NAN;
  }
}

void lam_image_mean_curve(lam_context *ctx, const lam_frames *frames, lam_pixels pixels,
                          float *out) {
  curve_job job = {.frames = frames, .pixels = pixels, .out = out};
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
