#include "image/normalise.h"

#include "base/memory.h"
#include "base/parallel.h"

enum { LANES = LAM_TALLY_LANES, FRAMES_AHEAD = 4 };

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
  lam_rescaling *maps; /* [pixel / LANES], for LAM_BY_PIXEL */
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

static void map_pixels(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const normalise_job *job = data;
  const lam_frames *frames = job->frames;
  lam_tally tally;
  clear(&tally);
  for (int64_t frame = 0; frame < frames->count; frame++) {
    /* The processor cannot foresee a jump of a whole frame. */
    const float *later = lam_frame(frames, lam_min(frame + FRAMES_AHEAD, frames->count - 1));
    for (int64_t i = begin; i < end; i += LAM_ALIGNMENT / sizeof *later)
      __builtin_prefetch(later + i);
    LAM_DISPATCH(job->ctx, lam_tally_add)(&tally, lam_frame(frames, frame) + begin, end - begin);
  }
  for (int i = 0; i < LANES; i++)
    set_map(&job->maps[begin / LANES], i, i + 1, lane(&tally, i), job->how);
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
    for (int64_t i = 0; i < size; i += LANES) {
      const lam_rescaling *map = job->maps ? &job->maps[i / LANES] : &shared;
      LAM_DISPATCH(job->ctx, lam_rescale)(map, values + i, lam_min(LANES, size - i), out + i);
    }
  }
}

lam_status lam_image_normalise(lam_context *ctx, const lam_frames *frames, lam_normalisation how,
                               float *out) {
  normalise_job job = {.ctx = ctx, .frames = frames, .how = how, .out = out, .total = NOTHING};
  int64_t size = lam_frame_size(frames);
  int64_t grain = lam_ceil_div(LAM_PIXEL_GRAIN, size);
  if (how.by == LAM_BY_PIXEL) {
    job.maps = lam_alloc(ctx, lam_ceil_div(size, LANES), sizeof *job.maps);
    if (!job.maps) return LAM_ENOMEM;
    lam_parallel_for(ctx, size, LANES, map_pixels, &job);
  } else if (how.by == LAM_BY_ALL) {
    job.summaries = lam_alloc(ctx, frames->count, sizeof *job.summaries);
    if (!job.summaries) return LAM_ENOMEM;
    lam_parallel_for(ctx, frames->count, grain, summarise_frames, &job);
    for (int64_t frame = 0; frame < frames->count; frame++)
      job.total = merge(job.total, job.summaries[frame]);
  }
  lam_parallel_for(ctx, frames->count, grain, rescale_frames, &job);
  lam_free(job.maps);
  lam_free(job.summaries);
  return LAM_OK;
}
