#include "image/normalise.h"

#include "base/memory.h"
#include "base/parallel.h"

enum { LANES = LAM_TALLY_LANES, FRAME_LANES = 64 };

/* The squares of f32 values are exact in f64, so one pass is enough even under a large offset. */
typedef struct {
  double count, sum, squares, least, greatest;
} summary;

static const summary NOTHING = {.least = INFINITY, .greatest = -INFINITY};

typedef struct {
  const lam_context *ctx;
  const lam_frames *frames;
  lam_normalisation how;
  float *out;
  summary *summaries; /* [frame], for LAM_BY_ALL */
  summary total;
} normalise_job;

static void clear(lam_tally *tally, int64_t lanes) {
  for (int i = 0; i < lanes; i++) {
    tally->count[i] = tally->sum[i] = tally->squares[i] = 0;
    tally->least[i] = INFINITY;
    tally->greatest[i] = -INFINITY;
  }
}

static summary lane(const lam_tally *tally, int i) {
  return (summary){tally->count[i], tally->sum[i], tally->squares[i], tally->least[i],
                   tally->greatest[i]};
}

static summary merge(summary a, summary b) {
  return (summary){a.count + b.count, a.sum + b.sum, a.squares + b.squares,
                   a.least < b.least ? a.least : b.least,
                   a.greatest > b.greatest ? a.greatest : b.greatest};
}

/* Sets lanes [begin, end) to the map for values with this summary. */
static void set_map(lam_rescaling *map, int begin, int end, summary s, lam_normalisation how) {
  double mean = s.sum / s.count;
  double variance = s.squares / s.count - mean * mean;
  double spread = s.greatest - s.least;
  if (how.method != LAM_SCALE_RANGE && spread > 0) spread = variance > 0 ? sqrt(variance) : 0;
  double centre = how.method == LAM_SCALE_STANDARD ? mean : 0;
  if (how.method == LAM_SCALE_RANGE) centre = s.least;
  double gain = spread + how.floor > 0 ? 1 / (spread + how.floor) : 1;
  for (int i = begin; i < end; i++) {
    map->centre[i] = centre;
    map->gain[i] = gain;
  }
}

static summary summarise_frame(const normalise_job *job, int64_t frame) {
  const float *values = lam_frame(job->frames, frame);
  int64_t size = lam_frame_size(job->frames);
  lam_tally tally;
  int64_t lines = size / FRAME_LANES;
  clear(&tally, FRAME_LANES);
  LAM_DISPATCH(job->ctx, lam_tally_add)(&tally, values, FRAME_LANES, lines, FRAME_LANES);
  LAM_DISPATCH(job->ctx, lam_tally_add)
  (&tally, values + lines * FRAME_LANES, size % FRAME_LANES, 1, 0);
  summary total = NOTHING;
  for (int i = 0; i < FRAME_LANES; i++) total = merge(total, lane(&tally, i));
  return total;
}

static void summarise_frames(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const normalise_job *job = data;
  for (int64_t frame = begin; frame < end; frame++)
    job->summaries[frame] = summarise_frame(job, frame);
}

/* The curves of a strip of pixels are still in the cache when they are rescaled. */
static void rescale_pixels(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const normalise_job *job = data;
  const lam_frames *frames = job->frames;
  int64_t size = lam_frame_size(frames);
  lam_tally tally;
  lam_rescaling map;
  clear(&tally, end - begin);
  LAM_DISPATCH(job->ctx, lam_tally_add)
  (&tally, frames->data + begin, end - begin, frames->count, size);
  for (int i = 0; i < end - begin; i++) set_map(&map, i, i + 1, lane(&tally, i), job->how);
  for (int64_t at = begin; at < frames->count * size; at += size)
    LAM_DISPATCH(job->ctx, lam_rescale)(&map, frames->data + at, end - begin, job->out + at);
}

static void rescale_frames(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const normalise_job *job = data;
  int64_t size = lam_frame_size(job->frames);
  lam_rescaling shared;
  if (job->how.by == LAM_BY_ALL) set_map(&shared, 0, LANES, job->total, job->how);
  for (int64_t frame = begin; frame < end; frame++) {
    if (job->how.by == LAM_BY_FRAME)
      set_map(&shared, 0, LANES, summarise_frame(job, frame), job->how);
    const float *values = lam_frame(job->frames, frame);
    float *out = job->out + frame * size;
    for (int64_t i = 0; i < size; i += LANES)
      LAM_DISPATCH(job->ctx, lam_rescale)(&shared, values + i, lam_min(LANES, size - i), out + i);
  }
}

lam_status lam_image_normalise(lam_context *ctx, const lam_frames *frames, lam_normalisation how,
                               float *out) {
  normalise_job job = {.ctx = ctx, .frames = frames, .how = how, .out = out, .total = NOTHING};
  int64_t size = lam_frame_size(frames);
  int64_t grain = lam_ceil_div(LAM_PIXEL_GRAIN, size);
  if (how.by == LAM_BY_PIXEL) {
    lam_parallel_for(ctx, size, LANES, rescale_pixels, &job);
    return LAM_OK;
  }
  if (how.by == LAM_BY_ALL) {
    job.summaries = lam_alloc(ctx, frames->count, sizeof *job.summaries);
    if (!job.summaries) return LAM_ENOMEM;
    lam_parallel_for(ctx, frames->count, grain, summarise_frames, &job);
    for (int64_t frame = 0; frame < frames->count; frame++)
      job.total = merge(job.total, job.summaries[frame]);
  }
  lam_parallel_for(ctx, frames->count, grain, rescale_frames, &job);
  lam_free(job.summaries);
  return LAM_OK;
}
