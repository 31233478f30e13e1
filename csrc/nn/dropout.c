/* In training, zeroes each item with a given probability and scales up the others, so that the
 * mean stays and prediction need do nothing. The mask is cheaper to make twice than to keep. */
#include "nn/dropout.h"

#include <string.h>

#include "nn/layer.h"

enum { RATE };

static void apply_mask(const lam_pass *pass, const float *from, float *to) {
  int64_t width = lam_shape_count(&pass->plan->input);
  lam_mask mask = {.rate = pass->layer->settings[RATE],
                   .first = pass->first * width,
                   .count = pass->samples * width};
  lam_random_bits(pass->ctx, pass->stream, 2 * pass->batch, 2, mask.key);
  LAM_DISPATCH(pass->ctx, lam_mask_apply)(mask, from, to);
}

static void forward(const lam_pass *pass) {
  int64_t count = pass->samples * lam_shape_count(&pass->plan->input);
  if (pass->plan->training) apply_mask(pass, pass->input, pass->output);
  else memcpy(pass->output, pass->input, (size_t)count * sizeof(float));
}

static void backward(const lam_pass *pass) {
  apply_mask(pass, pass->output_gradient, pass->input_gradient);
}

const lam_layer_kind lam_dropout = {
    .name = "dropout",
    .settings = {{"rate", LAM_SETTING_FRACTION}},
    .forward = forward,
    .backward = backward,
};
