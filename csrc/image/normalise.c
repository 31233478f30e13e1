#include "image/normalise.h"

#include "base/memory.h"
#include "base/parallel.h"

enum { LANES = LAM_TALLY_LANES };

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

static void clear(lam_tally *tally) {
  for (int i = 0; i < LANES; i++) {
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
  double spread = s.greatest - s.least;
  if (how.method != LAM_SCALE_RANGE && spread > 0)
    spread = sqrt(fmax(0, s.squares / s.count - mean * mean));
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
  clear(&tally);
  for (int64_t i = 0; i < size; i += LANES)
    LAM_DISPATCH(job->ctx, lam_tally_add)(&tally, values + i, lam_min(LANES, size - i));
  summary total = NOTHING;
  for (int i = 0; i < lam_min(LANES, size); i++) total = merge(total, lane(&tally, i));
  return total;
}

static void summarise_frames(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const normalise_job *job = data;
  for (int64_t frame = begin; frame < end; frame++)
    job->summaries[frame] = summarise_frame(job, frame);
}

static void rescale(const normalise_job *job, const lam_rescaling *map, int64_t at, int64_t count) {
  LAM_DISPATCH(job->ctx, lam_rescale)(map, job->frames->data + at, count, job->out + at);
}

static void normalise_frames(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const normalise_job *job = data;
  int64_t size = lam_frame_size(job->frames);
  for (int64_t frame = begin; frame < end; frame++) {
    lam_rescaling map;
    summary s = job->how.by == LAM_BY_ALL ? job->total : summarise_frame(job, frame);
    set_map(&map, 0, LANES, s, job->how);
    for (int64_t i = 0; i < size; i += LANES)
      rescale(job, &map, frame * size + i, lam_min(LANES, size - i));
  }
}

static void normalise_pixels(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const normalise_job *job = data;
  const lam_frames *frames = job->frames;
  lam_tally tally;
  clear(&tally);
  for (int64_t frame = 0; frame < frames->count; frame++)
    LAM_DISPATCH(job->ctx, lam_tally_add)(&tally, lam_frame(frames, frame) + begin, end - begin);
  lam_rescaling map;
  for (int i = 0; i < LANES; i++) set_map(&map, i, i + 1, lane(&tally, i), job->how);
  for (int64_t frame = 0; frame < frames->count; frame++)
    rescale(job, &map, frame * lam_frame_size(frames) + begin, end - begin);
}

lam_status lam_image_normalise(lam_context *ctx, const lam_frames *frames, lam_normalisation how,
                               float *out) {
  normalise_job job = {ctx, frames, how, out, NULL, NOTHING};
  if (how.by == LAM_BY_PIXEL) {
    lam_parallel_for(ctx, lam_frame_size(frames), LANES, normalise_pixels, &job);
    return LAM_OK;
  }
  int64_t grain = lam_ceil_div(LAM_PIXEL_GRAIN, lam_frame_size(frames));
  if (how.by == LAM_BY_ALL) {
    job.summaries = lam_alloc(ctx, frames->count, sizeof(summary));
    if (!job.summaries) return LAM_ENOMEM;
    lam_parallel_for(ctx, frames->count, grain, summarise_frames, &job);
    for (int64_t frame = 0; frame < frames->count; frame++)
      job.total = merge(job.total, job.summaries[frame]);
    lam_free(job.summaries);
  }
  lam_parallel_for(ctx, frames->count, grain, normalise_frames, &job);
  return LAM_OK;
}
