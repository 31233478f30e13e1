#include "io/batch.h"

#include <stdatomic.h>

#include "base/array_view.h"
#include "base/parallel.h"

typedef struct {
  lam_context share; /* what each frame's context starts as */
  lam_frame_loader *load;
  const void *source;
  const lam_array *frames;
  _Atomic int64_t done_until; /* the earliest frame that has failed, or their count */
} batch;

static lam_status load_frame(lam_context *ctx, const batch *job, int64_t index) {
  lam_array frame = lam_array_pick(job->frames, 0, index);
  return job->load(ctx, job->source, index, &frame);
}

static void load_frames(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  batch *job = data;
  for (int64_t index = begin; index < end && index < job->done_until; index++) {
    lam_context own = job->share;
    if (load_frame(&own, job, index) == LAM_OK) continue;
    int64_t known = job->done_until;
    while (index < known && !atomic_compare_exchange_weak(&job->done_until, &known, index)) {
    }
  }
}

lam_status lam_batch_load(lam_context *ctx, lam_frame_loader *load, const void *source,
                          const lam_array *frames) {
  int64_t count = frames->shape[0];
  size_t room = ctx->memory_limit > ctx->memory_used ? ctx->memory_limit - ctx->memory_used : 0;
  batch job = {.share = {.memory_limit = room / (size_t)lam_parallel_workers(ctx, count, 1),
                         .isa = ctx->isa,
                         .threads = 1},
               .load = load,
               .source = source,
               .frames = frames,
               .done_until = count};
  lam_parallel_for(ctx, count, 1, load_frames, &job);
  /* Repeating a failed frame here gives its message, or lets it use all of the memory. */
  for (int64_t index = job.done_until; index < count; index++)
    LAM_TRY(load_frame(ctx, &job, index));
  return LAM_OK;
}

lam_status lam_batch_store(lam_context *ctx, const char *path, const lam_array *values,
                           const lam_array *frame) {
  if (!lam_array_same_shape(values, frame))
    return lam_fail(ctx, LAM_EINVAL, "'%s' is %s, but the first frame is %s", path,
                    lam_array_shape_text(values).text, lam_array_shape_text(frame).text);
  lam_array_copy(ctx, values, frame);
  return LAM_OK;
}
