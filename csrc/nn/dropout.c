/* In training, zeroes each item with a given probability and scales up the others, so that the
 * mean stays and prediction need do nothing. The workspace holds each item's factor. */
#include <string.h>

#include "nn/layer.h"

enum { RATE };

static lam_status make_plan(lam_context *ctx, const lam_layer *layer, lam_layer_plan *plan) {
  (void)ctx, (void)layer;
  if (plan->training) plan->workspace = lam_shape_count(&plan->input);
  return LAM_OK;
}

/* Drawing is most of the layer's cost, so each item takes only half a word of the stream. */
static void draw_factors(const lam_pass *pass, int64_t count) {
  enum { PAGE = 2 * LAM_RANDOM_PAGE };
  double rate = pass->layer->settings[RATE];
  uint16_t threshold = (uint16_t)(rate * 0x1p16);
  float scale = (float)(1 / (1 - rate));
  uint64_t next = pass->first_sample * (uint64_t)pass->plan->workspace;
  for (float *factors = pass->workspace; count > 0;) {
    union {
      uint32_t words[LAM_RANDOM_PAGE];
      uint16_t halves[PAGE];
    } page;
    lam_random_bits(pass->ctx, pass->stream, next / PAGE * LAM_RANDOM_PAGE, LAM_RANDOM_PAGE,
                    page.words);
    int64_t skipped = (int64_t)(next % PAGE);
    int64_t taken = lam_min(count, PAGE - skipped);
    for (int64_t i = 0; i < taken; i++) factors[i] = page.halves[skipped + i] < threshold ? 0 : scale;
    next += (uint64_t)taken;
    factors += taken;
    count -= taken;
  }
}

static void multiply(const float *values, const float *factors, int64_t count, float *out) {
  for (int64_t i = 0; i < count; i++) out[i] = values[i] * factors[i];
}

static void forward(const lam_pass *pass) {
  int64_t count = pass->samples * lam_shape_count(&pass->plan->input);
  if (pass->plan->training) {
    draw_factors(pass, count);
    multiply(pass->input, pass->workspace, count, pass->output);
  } else {
    memcpy(pass->output, pass->input, (size_t)count * sizeof(float));
  }
}

static void backward(const lam_pass *pass) {
  int64_t count = pass->samples * pass->plan->workspace;
  multiply(pass->output_gradient, pass->workspace, count, pass->input_gradient);
}

const lam_layer_kind lam_dropout = {
    .name = "dropout",
    .settings = {{"rate", LAM_SETTING_FRACTION}},
    .plan = make_plan,
    .forward = forward,
    .backward = backward,
};
