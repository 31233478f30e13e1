/* The layers that turn a sequence into one vector: its last step, or its mean over the steps. */
#include <string.h>

#include "nn/layer.h"

static lam_status make_plan(lam_context *ctx, const lam_layer *layer, lam_layer_plan *plan) {
  (void)layer;
  if (plan->input.rank != 2)
    return lam_fail(ctx, LAM_EINVAL, "expects samples x steps x features, got %d axes",
                    plan->input.rank + 1);
  plan->output = (lam_shape){1, {plan->input.size[1]}};
  return LAM_OK;
}

/* Both take the mean of the steps from this one on. */
static int64_t first_step(const lam_pass *pass) {
  return pass->layer->kind->reads_last_step ? pass->plan->input.size[0] - 1 : 0;
}

static void forward(const lam_pass *pass) {
  int64_t steps = pass->plan->input.size[0];
  int64_t width = pass->plan->input.size[1];
  int64_t first = first_step(pass);
  memset(pass->output, 0, (size_t)(pass->samples * width) * sizeof(float));
  for (int64_t i = 0; i < pass->samples; i++) {
    float *mean = pass->output + i * width;
    for (int64_t step = first; step < steps; step++)
      for (int64_t j = 0; j < width; j++) mean[j] += pass->input[(i * steps + step) * width + j];
    for (int64_t j = 0; j < width; j++) mean[j] /= (float)(steps - first);
  }
}

static void backward(const lam_pass *pass) {
  int64_t steps = pass->plan->input.size[0];
  int64_t width = pass->plan->input.size[1];
  int64_t first = first_step(pass);
  for (int64_t i = 0; i < pass->samples; i++)
    for (int64_t step = 0; step < steps; step++) {
      float share = step < first ? 0 : 1 / (float)(steps - first);
      float *to = pass->input_gradient + (i * steps + step) * width;
      for (int64_t j = 0; j < width; j++) to[j] = share * pass->output_gradient[i * width + j];
    }
}

const lam_layer_kind lam_last = {.name = "last",
                                 .reads_last_step = true,
                                 .plan = make_plan,
                                 .forward = forward,
                                 .backward = backward};
const lam_layer_kind lam_average = {
    .name = "average", .plan = make_plan, .forward = forward, .backward = backward};
