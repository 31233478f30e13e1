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

static void draw_factors(const lam_pass *pass, int64_t count) {
  double rate = pass->layer->settings[RATE];
  uint32_t threshold = (uint32_t)(rate * 0x1p32);
  float scale = (float)(1 / (1 - rate));
  uint64_t first = pass->first_sample * (uint64_t)pass->plan->workspace;
  uint32_t bits[LAM_RANDOM_PAGE];
  for (int64_t done = 0, taken = 0; done < count; done += taken) {
    uint64_t next = first + (uint64_t)done;
    taken = lam_min(count - done, LAM_RANDOM_PAGE - (int64_t)(next % LAM_RANDOM_PAGE));
    lam_random_bits(pass->ctx, pass->stream, next, taken, bits);
    for (int64_t i = 0; i < taken; i++) pass->workspace[done + i] = bits[i] < threshold ? 0 : scale;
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
