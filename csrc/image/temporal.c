#include "image/temporal.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "linalg/gemm.h"

/* Sums are kept for a fixed number of parts, so they do not depend on the thread count. */
enum { WIDTH = LAM_STRIP_WIDTH, PARTS = 32 };

typedef struct {
  const lam_context *ctx;
  const lam_temporal *map;
  int64_t grain; /* pixels in a part */
  int64_t room;  /* of each worker's scratch: sums, or a strip and then its product */
  float *scratch, *out;
} temporal_job;

static void sum_part(void *data, int64_t begin, int64_t end, int worker) {
  const temporal_job *job = data;
  float *sums = job->scratch + worker * job->room;
  for (int64_t first = begin; first < end; first += LAM_RUN_WIDTH) {
    int64_t width = lam_min(LAM_RUN_WIDTH, end - first);
    LAM_DISPATCH(job->ctx, lam_temporal_sums)(job->map, first, width, sums, job->out);
  }
}

/* Standardising needs a whole curve first, so a strip of them is held in the second cache. */
static void project_strip(const temporal_job *job, int64_t first, int64_t width, float *strip,
                          float *out, int64_t out_row) {
  const lam_temporal *map = job->map;
  LAM_DISPATCH(job->ctx, lam_temporal_strip)(map, first, width, strip);
  lam_gemm(job->ctx, &(lam_product){.rows = map->outputs,
                                    .columns = width,
                                    .depth = map->frames.count,
                                    .a = map->weights,
                                    .a_row = map->frames.count,
                                    .a_depth = 1,
                                    .b = strip,
                                    .b_row = WIDTH,
                                    .c = out,
                                    .c_row = out_row});
}

static void project_part(void *data, int64_t begin, int64_t end, int worker) {
  const temporal_job *job = data;
  for (int64_t first = begin; first < end; first += WIDTH)
    project_strip(job, first, lam_min(WIDTH, end - first), job->scratch + worker * job->room,
                  job->out + first, lam_frame_size(&job->map->frames));
}

/* `product` follows `strip`, so one loop clears a pixel in both. */
static void clear_missing(float *strip, const float *product, int64_t rows, int64_t width) {
  for (int64_t i = 0; i < width; i++)
    if (!lam_is_present(product[i]))
      for (int64_t row = 0; row < rows; row++) strip[row * WIDTH + i] = 0;
}

static void scatter_part(void *data, int64_t begin, int64_t end, int worker) {
  const temporal_job *job = data;
  int64_t count = job->map->frames.count;
  int64_t outputs = job->map->outputs;
  float *strip = job->scratch + worker * job->room;
  float *product = strip + count * WIDTH;
  float *sums = job->out + begin / job->grain * count * outputs;
  for (int64_t first = begin; first < end; first += WIDTH) {
    int64_t width = lam_min(WIDTH, end - first);
    project_strip(job, first, width, strip, product, WIDTH);
    clear_missing(strip, product, count + outputs, width);
    lam_gemm(job->ctx, &(lam_product){.rows = count,
                                      .columns = outputs,
                                      .depth = width,
                                      .a = strip,
                                      .a_row = WIDTH,
                                      .a_depth = 1,
                                      .b = product,
                                      .b_row = WIDTH,
                                      .b_transposed = true,
                                      .c = sums,
                                      .c_row = outputs,
                                      .accumulate = true});
  }
}

static lam_status run(lam_context *ctx, const lam_temporal *map, lam_task *task, float *out) {
  int64_t pixels = lam_frame_size(&map->frames);
  temporal_job job = {.ctx = ctx, .map = map, .out = out};
  job.grain = lam_round_up(lam_ceil_div(pixels, PARTS), WIDTH);
  job.room =
      task == sum_part ? map->outputs * LAM_RUN_PITCH : (map->frames.count + map->outputs) * WIDTH;
  job.scratch =
      lam_alloc(ctx, lam_parallel_workers(ctx, pixels, job.grain) * job.room, sizeof(float));
  if (!job.scratch) return LAM_ENOMEM;
  lam_parallel_for(ctx, pixels, job.grain, task, &job);
  lam_free(job.scratch);
  return LAM_OK;
}

lam_status lam_temporal_project(lam_context *ctx, const lam_temporal *map, float *out) {
  return run(ctx, map, map->form == LAM_CURVE_STANDARD ? project_part : sum_part, out);
}

lam_status lam_temporal_scatter(lam_context *ctx, const lam_temporal *map, double *out) {
  int64_t size = map->frames.count * map->outputs;
  float *sums = lam_calloc(ctx, PARTS * size, sizeof *sums);
  if (!sums) return LAM_ENOMEM;
  lam_status status = run(ctx, map, scatter_part, sums);
  for (int64_t i = 0; i < size; i++) {
    out[i] = 0;
    for (int64_t part = 0; part < PARTS; part++) out[i] += sums[part * size + i];
  }
  lam_free(sums);
  return status;
}
