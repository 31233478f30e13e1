/* The end of a skip connection: along the last axis, the values that skipped some layers, and then
 * the output of that branch. Pooling rounds up, so a branch's image may have to be cropped. */
#include <stdlib.h>
#include <string.h>

#include "nn/layer.h"

static int64_t channels_of(const lam_shape *shape) { return shape->size[shape->rank - 1]; }

/* What is not an image counts as one row. */
static int64_t rows_of(const lam_shape *shape) {
  return shape->rank == LAM_IMAGE_RANK ? shape->size[LAM_ROWS] : 1;
}

static int64_t cols_of(const lam_shape *shape) {
  return lam_shape_count(shape) / (rows_of(shape) * channels_of(shape));
}

static lam_status make_plan(lam_context *ctx, const lam_layer *layer, lam_layer_plan *plan) {
  (void)layer;
  const lam_shape *branch = &plan->input;
  if (plan->branch_zoom != 0)
    return lam_fail(ctx, LAM_EINVAL, "a skip must upsample as often as it pools, got %d more of %s",
                    abs(plan->branch_zoom), plan->branch_zoom < 0 ? "pool()" : "upsample()");
  if (branch->rank != plan->skipped.rank ||
      (branch->rank != LAM_IMAGE_RANK && cols_of(branch) != cols_of(&plan->skipped)))
    return lam_fail(ctx, LAM_EINVAL, "the layers of a skip must keep every axis but the last");
  plan->output = plan->skipped;
  plan->output.size[branch->rank - 1] += channels_of(branch);
  return LAM_OK;
}

/* Pixels are too short to repay a call of memcpy, so they go in pieces of a known size. */
enum { PIECE = 8 };

static void copy_pixels(int64_t pixels, int64_t channels, const float *from, int64_t from_step,
                        float *to, int64_t to_step) {
  for (int64_t i = 0; i < pixels; i++, from += from_step, to += to_step) {
    if (channels < PIECE) memcpy(to, from, (size_t)channels * sizeof *to);
    for (int64_t next = 0; channels >= PIECE && next < channels; next += PIECE) {
      int64_t j = lam_min(next, channels - PIECE);
      memcpy(to + j, from + j, PIECE * sizeof *to);
    }
  }
}

/* Where a row of the output, counted through all samples, starts in the branch. */
static int64_t branch_offset(const lam_layer_plan *plan, int64_t row) {
  int64_t rows = rows_of(&plan->output);
  return row / rows * lam_shape_count(&plan->input) +
         row % rows * cols_of(&plan->input) * channels_of(&plan->input);
}

static void forward(const lam_pass *pass) {
  const lam_layer_plan *plan = pass->plan;
  int64_t cols = cols_of(&plan->output);
  int64_t skipped = channels_of(&plan->skipped);
  int64_t branch = channels_of(&plan->input);
  int64_t both = skipped + branch;
  for (int64_t row = 0; row < pass->samples * rows_of(&plan->output); row++) {
    float *to = pass->output + row * cols * both;
    copy_pixels(cols, skipped, pass->skipped + row * cols * skipped, skipped, to, both);
    copy_pixels(cols, branch, pass->input + branch_offset(plan, row), branch, to + skipped, both);
  }
}

static void backward(const lam_pass *pass) {
  const lam_layer_plan *plan = pass->plan;
  int64_t cols = cols_of(&plan->output);
  int64_t skipped = channels_of(&plan->skipped);
  int64_t branch = channels_of(&plan->input);
  int64_t both = skipped + branch;
  int64_t width = lam_shape_count(&plan->input);
  bool cropped = width > rows_of(&plan->output) * cols * branch;
  if (cropped) memset(pass->input_gradient, 0, (size_t)(pass->samples * width) * sizeof(float));
  for (int64_t row = 0; row < pass->samples * rows_of(&plan->output); row++)
    copy_pixels(cols, branch, pass->output_gradient + row * cols * both + skipped, both,
                pass->input_gradient + branch_offset(plan, row), branch);
}

static void backward_skipped(const lam_pass *pass) {
  int64_t skipped = channels_of(&pass->plan->skipped);
  int64_t both = channels_of(&pass->plan->output);
  int64_t pixels = pass->samples * lam_shape_count(&pass->plan->skipped) / skipped;
  const float *restrict from = pass->output_gradient;
  float *restrict to = pass->skipped_gradient;
  for (int64_t i = 0; i < pixels; i++)
    for (int64_t j = 0; j < skipped; j++) to[i * skipped + j] += from[i * both + j];
}

const lam_layer_kind lam_join = {
    .name = "join",
    .settings = {{"layers", LAM_SETTING_COUNT}},
    .plan = make_plan,
    .forward = forward,
    .backward = backward,
    .backward_skipped = backward_skipped,
};
