#include "nn/tape.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

enum { LINE_FLOATS = LAM_ALIGNMENT / sizeof(float) };

/* Multiplications below which a thread costs more than it saves. */
static const double THREAD_COST = 1.5e6;

/* Images go through in ranges this small, so that each layer finds its input in the cache. */
static const double RANGE_FLOATS = 1 << 18;

lam_tape *lam_tape_create(lam_context *ctx, const lam_network *net) {
  size_t stages = (size_t)net->layer_count + 1;
  lam_tape *tape = lam_calloc(ctx, 1, sizeof *tape + stages * sizeof *tape->stages);
  if (tape) tape->net = net;
  return tape;
}

void lam_tape_free(lam_tape *tape) {
  if (!tape) return;
  lam_free(tape->memory);
  lam_free(tape);
}

static lam_status plan_layer(lam_context *ctx, const lam_network *net, int index,
                             lam_layer_plan *plan) {
  const lam_layer *layer = &net->layers[index];
  plan->last_step_only = index + 1 < net->layer_count && layer[1].kind->reads_last_step;
  lam_status status = layer->kind->plan ? layer->kind->plan(ctx, layer, plan) : LAM_OK;
  if (status == LAM_OK) {
    double bytes = sizeof(float); /* a double, since the count may not fit an integer */
    for (int axis = 0; axis < plan->output.rank; axis++) bytes *= (double)plan->output.size[axis];
    status = lam_memory_check(ctx, bytes);
  }
  if (status == LAM_OK) return LAM_OK;
  char reason[sizeof ctx->message];
  memcpy(reason, ctx->message, sizeof reason);
  return lam_fail(ctx, status, "layer %d, %s: %s", index + 1, lam_layer_describe(layer).text,
                  reason);
}

static void plan_branch(lam_stage *join, int layers) {
  if (layers == 0) return;
  join->plan.skipped = join[-layers].plan.input;
  for (int i = 1; i <= layers; i++) join->plan.branch_zoom += join[-i].plan.zoom;
}

lam_status lam_tape_plan(lam_context *ctx, lam_tape *tape, const lam_array *input, bool training) {
  lam_shape shape = {.rank = input->rank - 1};
  memcpy(shape.size, input->shape + 1, (size_t)shape.rank * sizeof *shape.size);
  if (shape.rank < 1 || lam_shape_count(&shape) == 0)
    return lam_fail(ctx, LAM_EINVAL, "the input must be samples x features, got shape %s",
                    lam_array_shape_text(input).text);
  tape->training = training;
  tape->cost = tape->floats = tape->shared = 0;
  tape->scratch = 0;
  for (int i = 0; i <= tape->net->layer_count; i++) {
    lam_stage *stage = &tape->stages[i];
    int64_t width = lam_shape_count(&shape);
    *stage = (lam_stage){.plan = {.training = training,
                                  .isa = ctx->isa,
                                  .input = shape,
                                  .output = shape,
                                  .cost = (double)width,
                                  .step = 1},
                         .width = width};
    if (i < tape->net->layer_count) {
      plan_branch(stage, lam_layer_branch(&tape->net->layers[i]));
      LAM_TRY(plan_layer(ctx, tape->net, i, &stage->plan));
    }
    shape = stage->plan.output;
    tape->shared += (double)stage->plan.shared;
    tape->cost += stage->plan.cost;
    tape->floats += (training ? 2 : 1) * (double)width + (double)stage->plan.workspace;
    tape->scratch = lam_max(tape->scratch, lam_round_up(stage->plan.scratch, LINE_FLOATS));
  }
  tape->floats += (double)tape->scratch;
  return LAM_OK;
}

static float *take(float **next, int64_t count) {
  float *taken = *next;
  *next += lam_round_up(count, LINE_FLOATS);
  return taken;
}

void lam_tape_seek(lam_tape *tape, int64_t first) {
  tape->first = first;
  tape->samples = lam_min(tape->room, tape->batch - first);
  tape->stages[0].values = tape->memory + first * tape->stages[0].width;
}

static void prepare_layers(const lam_context *ctx, const lam_tape *tape) {
  for (int i = 0; i < tape->net->layer_count; i++) {
    if (!tape->net->layers[i].kind->prepare) continue;
    lam_pass pass = lam_tape_pass(ctx, tape, i, 0, tape->samples, 0);
    pass.layer->kind->prepare(&pass);
  }
}

lam_status lam_tape_reserve(lam_context *ctx, lam_tape *tape, int64_t batch, int64_t room) {
  int stages = tape->net->layer_count + 1;
  double needed = tape->floats * (double)room + tape->shared + 4.0 * LINE_FLOATS * stages +
                  (double)tape->stages[0].width * (double)(batch - room);
  if (needed > (double)tape->capacity) {
    lam_free(tape->memory);
    tape->memory = NULL;
    tape->capacity = 0;
    LAM_TRY(lam_memory_check(ctx, needed * sizeof(float)));
    tape->memory = lam_alloc(ctx, (int64_t)needed, sizeof(float));
    if (!tape->memory) return LAM_ENOMEM;
    tape->capacity = (int64_t)needed;
  }
  tape->batch = batch;
  tape->room = room;
  float *next = tape->memory;
  for (lam_stage *stage = tape->stages; stage < tape->stages + stages; stage++) {
    stage->values = take(&next, (stage == tape->stages ? batch : room) * stage->width);
    stage->workspace = take(&next, room * stage->plan.workspace);
    stage->shared = take(&next, stage->plan.shared);
    if (tape->training) stage->gradients = take(&next, room * stage->width);
  }
  tape->scratches = take(&next, room * tape->scratch);
  lam_tape_seek(tape, 0);
  prepare_layers(ctx, tape);
  return LAM_OK;
}

int lam_tape_threads(const lam_context *ctx, const lam_tape *tape, int64_t samples) {
  double worth = tape->cost * (double)samples / THREAD_COST;
  return (int)fmax(1, fmin(worth, (double)lam_min(ctx->threads, samples)));
}

bool lam_tape_holds_images(const lam_tape *tape) {
  for (int i = 0; i <= tape->net->layer_count; i++)
    if (tape->stages[i].plan.input.rank != LAM_IMAGE_RANK) return false;
  return true;
}

int64_t lam_tape_grain(const lam_tape *tape) {
  int64_t share = lam_ceil_div(tape->samples, tape->net->threads);
  if (!lam_tape_holds_images(tape)) return share;
  return lam_min(share, (int64_t)ceil(RANGE_FLOATS / tape->floats));
}

lam_array lam_tape_view(const lam_tape *tape, int stage, int64_t first, int64_t count) {
  const lam_stage *at = &tape->stages[stage];
  const lam_shape *sample = &at->plan.input;
  int64_t shape[LAM_MAX_RANK] = {count};
  memcpy(shape + 1, sample->size, (size_t)sample->rank * sizeof *shape);
  float *data = at->values ? at->values + first * at->width : NULL;
  return lam_array_over(data, LAM_F32, sample->rank + 1, shape);
}

lam_pass lam_tape_pass(const lam_context *ctx, const lam_tape *tape, int layer, int64_t first,
                       int64_t count, int worker) {
  const lam_network *net = tape->net;
  const lam_stage *before = &tape->stages[layer];
  const lam_stage *after = before + 1;
  const lam_stage *fork = before - lam_layer_branch(&net->layers[layer]);
  lam_pass pass = {.ctx = ctx,
                   .layer = &net->layers[layer],
                   .plan = &before->plan,
                   .first = tape->first + first,
                   .samples = count,
                   .input = before->values + first * before->width,
                   .skipped = fork->values + first * fork->width,
                   .output = after->values + first * after->width,
                   .workspace = before->workspace + first * before->plan.workspace,
                   .shared = before->shared,
                   .scratch = tape->scratches + worker * tape->scratch};
  for (int i = 0; i < pass.layer->parameter_count; i++) {
    pass.weights[i] = net->weights + pass.layer->parameters[i].offset;
    pass.gradients[i] = net->gradients + pass.layer->parameters[i].offset;
  }
  if (!tape->training) return pass;
  pass.input_gradient = before->gradients + first * before->width;
  pass.skipped_gradient = fork->gradients + first * fork->width;
  pass.output_gradient = after->gradients + first * after->width;
  pass.accumulate = tape->first > 0;
  pass.stream = net->stream;
  pass.stream.sample = (uint32_t)layer;
  pass.batch = net->batches;
  return pass;
}
