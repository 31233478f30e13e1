/* The forward pass. Each thread takes a range of samples through all the layers, so a batch costs
 * one parallel loop however deep the network is. */
#include <math.h>
#include <string.h>

#include "base/array_view.h"
#include "base/parallel.h"
#include "nn/band.h"
#include "nn/finite.h"
#include "nn/tape.h"

/* Prediction's block: enough samples to repay reading the weights, few enough to stay in cache. */
enum { BLOCK_SAMPLES = 96, BLOCK_FLOATS = 1 << 22 };

/* A training batch that needs more tape than this goes through in parts, and the backward pass runs
 * each part but one forward again: up to a third more time, for a fraction of the memory. */
static const double TAPE_FLOATS = 1 << 27;

typedef struct {
  lam_context *ctx;
  const lam_tape *tape;
  const lam_array *input;
  float *output;
  int64_t grain;
  lam_fault *faults; /* the earliest that each worker has met */
} forward_job;

/* The first of `count` samples from `slot` on that is not finite at a stage, or `count`. */
static int64_t first_bad_sample(const lam_stage *stage, int64_t slot, int64_t count) {
  int64_t at = lam_find_nonfinite(stage->values + slot * stage->width, count * stage->width);
  return at < 0 ? count : at / stage->width;
}

/* Only the two ends are checked; the stages between are searched once there is a fault to place. */
static void check_range(const lam_tape *tape, int64_t slot, int64_t begin, int64_t count,
                        lam_fault *earliest) {
  int64_t bad = lam_min(first_bad_sample(&tape->stages[0], slot, count),
                        first_bad_sample(&tape->stages[tape->net->layer_count], slot, count));
  if (bad == count || begin + bad >= earliest->sample) return;
  int stage = 0;
  while (first_bad_sample(&tape->stages[stage], slot + bad, 1) == 1) stage++;
  *earliest = (lam_fault){begin + bad, stage};
}

static void run_layers(const lam_context *ctx, const lam_tape *tape, int64_t slot, int64_t count,
                       int worker) {
  for (int i = 0; i < tape->net->layer_count; i++) {
    lam_pass pass = lam_tape_pass(ctx, tape, i, slot, count, worker);
    pass.layer->kind->forward(&pass);
  }
}

static void forward_range(void *argument, int64_t begin, int64_t end, int worker) {
  const forward_job *job = argument;
  const lam_tape *tape = job->tape;
  int64_t count = end - begin;
  /* Training keeps every sample. Prediction reuses one block of the tape for each worker. */
  int64_t slot = tape->training ? begin : worker * job->grain;

  lam_array from = *job->input;
  from.data = (char *)from.data + begin * from.stride[0] * (int64_t)lam_dtype_size(from.dtype);
  from.shape[0] = count;
  lam_array to = lam_tape_view(tape, 0, slot, count);
  lam_array_copy(job->ctx, &from, &to);
  run_layers(job->ctx, tape, slot, count, worker);
  const lam_stage *last = &tape->stages[tape->net->layer_count];
  memcpy(job->output + begin * last->width, last->values + slot * last->width,
         (size_t)(count * last->width) * sizeof(float));
  check_range(tape, slot, begin, count, &job->faults[worker]);
}

static lam_status report(lam_context *ctx, const lam_network *net, lam_fault first) {
  if (first.stage == 0)
    return lam_fail(ctx, LAM_EINVAL, "the input is not finite in row %" PRId64, first.sample + 1);
  return lam_fail(ctx, LAM_ENUMERIC,
                  "layer %d, %s: the output is not finite in row %" PRId64
                  "; if training has diverged, lower the rate or scale the data",
                  first.stage, lam_layer_describe(&net->layers[first.stage - 1]).text,
                  first.sample + 1);
}

static lam_status run(lam_context *ctx, const lam_tape *tape, const lam_array *input, float *output,
                      int64_t grain) {
  int64_t samples = input->shape[0];
  int workers = lam_parallel_workers(ctx, samples, grain);
  lam_fault faults[LAM_MAX_THREADS];
  lam_fault first = {.sample = samples};
  for (int i = 0; i < workers; i++) faults[i] = first;
  forward_job job = {ctx, tape, input, output, grain, faults};
  lam_parallel_for(ctx, samples, grain, forward_range, &job);
  for (int i = 0; i < workers; i++) lam_fault_lower(&first, faults[i]);
  if (first.sample == samples) return LAM_OK;
  first.sample += tape->first;
  return report(ctx, tape->net, first);
}

static void replay_range(void *argument, int64_t begin, int64_t end, int worker) {
  const forward_job *job = argument;
  run_layers(job->ctx, job->tape, begin, end - begin, worker);
}

void lam_tape_replay(lam_context *ctx, const lam_tape *tape) {
  lam_parallel_for(ctx, tape->samples, lam_tape_grain(tape), replay_range,
                   &(forward_job){.ctx = ctx, .tape = tape});
}

/* From the last part to the first, which the backward pass then finds on the tape. */
static lam_status record(lam_context *ctx, lam_tape *tape, const lam_array *input, float *output) {
  int64_t width = tape->stages[tape->net->layer_count].width;
  for (int64_t part = lam_ceil_div(tape->batch, tape->room) - 1; part >= 0; part--) {
    lam_tape_seek(tape, part * tape->room);
    lam_array rows = lam_array_narrow(input, 0, tape->first, tape->samples, 1);
    LAM_TRY(run(ctx, tape, &rows, output + tape->first * width, lam_tape_grain(tape)));
  }
  return LAM_OK;
}

lam_status lam_network_forward(lam_context *ctx, lam_network *net, const lam_array *input,
                               float *output) {
  int64_t samples = input->shape[0];
  net->recorded = false;
  if (samples == 0) return lam_fail(ctx, LAM_EINVAL, "a training batch cannot be empty");
  LAM_TRY(lam_tape_plan(ctx, net->tape, input, true));
  int64_t most = (int64_t)fmax(1, TAPE_FLOATS / net->tape->floats);
  int64_t room = lam_ceil_div(samples, lam_ceil_div(samples, most));
  LAM_TRY(lam_tape_reserve(ctx, net->tape, samples, room));
  net->batches++;
  net->threads = lam_tape_threads(ctx, net->tape, room);
  LAM_TRY(record(ctx, net->tape, input, output));
  net->recorded = true;
  return LAM_OK;
}

static lam_status predict(lam_context *ctx, lam_tape *tape, const lam_array *input, float *output) {
  LAM_TRY(lam_tape_plan(ctx, tape, input, false));
  int64_t samples = input->shape[0];
  if (lam_tape_holds_images(tape) && tape->floats > BLOCK_FLOATS) {
    lam_fault first = {.sample = samples};
    LAM_TRY(lam_predict_bands(ctx, tape, input, output, &first));
    return first.sample == samples ? LAM_OK : report(ctx, tape->net, first);
  }
  int64_t block = lam_min(BLOCK_SAMPLES, (int64_t)(BLOCK_FLOATS / tape->floats));
  block = lam_max(1, lam_min(block, lam_ceil_div(samples, lam_tape_threads(ctx, tape, samples))));
  int64_t room = block * lam_parallel_workers(ctx, samples, block);
  LAM_TRY(lam_tape_reserve(ctx, tape, room, room));
  return run(ctx, tape, input, output, block);
}

lam_status lam_network_predict(lam_context *ctx, const lam_network *net, const lam_array *input,
                               float *output) {
  lam_tape *tape = lam_tape_create(ctx, net);
  lam_status status = tape ? predict(ctx, tape, input, output) : LAM_ENOMEM;
  lam_tape_free(tape);
  return status;
}
