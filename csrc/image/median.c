#include "image/median.h"

#include "base/memory.h"
#include "base/parallel.h"

enum { MAX_RADIUS = 255, LEAST_SIDE = 32, GREATEST_SIDE = 128 };

typedef struct {
  const lam_context *ctx;
  const lam_frames *frames;
  int64_t radius, side;
  int64_t down, across; /* tiles of a frame */
  int64_t room;         /* words of `scratch` for each worker */
  uint64_t *scratch;
  float *out;
} median_job;

static void filter_tiles(void *data, int64_t begin, int64_t end, int worker) {
  const median_job *job = data;
  uint64_t *room = job->scratch + worker * job->room;
  for (int64_t i = begin; i < end; i++) {
    lam_tile tile = {.frame = i / (job->down * job->across),
                     .top = i / job->across % job->down * job->side,
                     .left = i % job->across * job->side,
                     .radius = job->radius};
    tile.rows = lam_min(job->side, job->frames->rows - tile.top);
    tile.columns = lam_min(job->side, job->frames->columns - tile.left);
    LAM_DISPATCH(job->ctx, lam_median_tile)(job->frames, &tile, room, job->out);
  }
}

lam_status lam_image_median(lam_context *ctx, const lam_frames *frames, int64_t radius,
                            float *out) {
  if (radius < 1 || radius > MAX_RADIUS)
    return lam_fail(ctx, LAM_EINVAL, "radius must be in 1..%d, got %" PRId64, MAX_RADIUS, radius);
  /* A smaller tile spends more on sorting its margin, and a larger one on finding the median. */
  int64_t side = lam_min(GREATEST_SIDE, lam_max(LEAST_SIDE, 6 * radius));
  int64_t padded = side + 2 * radius;
  median_job job = {.ctx = ctx,
                    .frames = frames,
                    .radius = radius,
                    .side = side,
                    .down = lam_ceil_div(frames->rows, side),
                    .across = lam_ceil_div(frames->columns, side),
                    .room = lam_median_room(padded * padded),
                    .out = out};
  int64_t tiles = frames->count * job.down * job.across;
  int64_t grain = lam_ceil_div(LAM_PIXEL_GRAIN, job.room);
  job.scratch =
      lam_alloc(ctx, lam_parallel_workers(ctx, tiles, grain) * job.room, sizeof(uint64_t));
  if (!job.scratch) return LAM_ENOMEM;
  lam_parallel_for(ctx, tiles, grain, filter_tiles, &job);
  lam_free(job.scratch);
  return LAM_OK;
}
