#include "image/curves.h"

#include "base/memory.h"
#include "base/parallel.h"

typedef struct {
  const lam_context *ctx;
  const lam_frames *frames, *other;
  const lam_area_word *words;
  int64_t word_count;
  float *out;
} curve_job;

static void average(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const curve_job *job = data;
  lam_frames some = *job->frames;
  for (int64_t first = begin; first < end; first += LAM_AREA_FRAMES) {
    some.data = lam_frame(job->frames, first);
    some.count = lam_min(LAM_AREA_FRAMES, end - first);
    LAM_DISPATCH(job->ctx, lam_area_means)(&some, job->words, job->word_count, job->out + first);
  }
}

lam_status lam_image_area_curve(lam_context *ctx, const lam_frames *frames, const uint8_t *mask,
                                float *out) {
  int64_t size = lam_frame_size(frames);
  lam_area_word *words = lam_alloc(ctx, lam_ceil_div(size, LAM_MASK_WORD), sizeof *words);
  if (!words) return LAM_ENOMEM;
  int64_t count = 0;
  for (int64_t first = 0; first < size; first += LAM_MASK_WORD) {
    words[count] = (lam_area_word){first, lam_mask_word(mask + first, size - first)};
    count += words[count].marked != 0;
  }
  curve_job job = {.ctx = ctx, .frames = frames, .words = words, .word_count = count, .out = out};
  int64_t grain =
      lam_round_up(lam_ceil_div(LAM_PIXEL_GRAIN, count * LAM_MASK_WORD + 1), LAM_AREA_FRAMES);
  lam_parallel_for(ctx, frames->count, grain, average, &job);
  lam_free(words);
  return count > 0 ? LAM_OK : lam_fail(ctx, LAM_EINVAL, "the mask marks no pixel");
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
