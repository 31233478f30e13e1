/* Pooling keeps the largest of each 2 x 2 pixels; upsampling repeats each pixel 2 x 2 times. */
#include "nn/resample.h"

static lam_status make_plan(lam_context *ctx, const lam_layer *layer, lam_layer_plan *plan) {
  LAM_TRY(lam_layer_expect_image(ctx, plan));
  bool pools = layer->kind->variant == LAM_POOL;
  for (int axis = LAM_ROWS; axis <= LAM_COLS; axis++) {
    int64_t size = plan->input.size[axis];
    plan->output.size[axis] = pools ? lam_ceil_div(size, 2) : 2 * size;
  }
  plan->step = pools ? 1 : 2;
  plan->zoom = pools ? -1 : 1;
  return LAM_OK;
}

static void forward(const lam_pass *pass) {
  LAM_DISPATCH(pass->ctx, lam_resample_forward)(pass->layer->kind->variant, pass);
}

static void backward(const lam_pass *pass) {
  LAM_DISPATCH(pass->ctx, lam_resample_backward)(pass->layer->kind->variant, pass);
}

const lam_layer_kind lam_max_pool = {.name = "pool",
                                     .variant = LAM_POOL,
                                     .plan = make_plan,
                                     .forward = forward,
                                     .backward = backward};
const lam_layer_kind lam_upsample = {.name = "upsample",
                                     .variant = LAM_UPSAMPLE,
                                     .plan = make_plan,
                                     .forward = forward,
                                     .backward = backward};
