/* y = x W + b along the last axis. W is [inputs][outputs]: only the input's gradient needs its
 * transpose, and neither prediction nor a first layer asks for that. */
#include <math.h>

#include "linalg/gemm.h"
#include "nn/layer.h"

enum { INPUTS, OUTPUTS };
enum { WEIGHT, BIAS };

static int64_t inputs_of(const lam_layer *layer) { return (int64_t)layer->settings[INPUTS]; }
static int64_t outputs_of(const lam_layer *layer) { return (int64_t)layer->settings[OUTPUTS]; }

static int64_t rows_of(const lam_pass *pass) {
  return pass->samples * (lam_shape_count(&pass->plan->input) / inputs_of(pass->layer));
}

static void declare(lam_layer *layer) {
  int64_t inputs = inputs_of(layer);
  int64_t outputs = outputs_of(layer);
  double spread = 1 / sqrt((double)inputs);
  layer->parameter_count = 2;
  layer->parameters[WEIGHT] =
      (lam_parameter){.name = "weight", .shape = {2, {inputs, outputs}}, .spread = spread};
  layer->parameters[BIAS] =
      (lam_parameter){.name = "bias", .shape = {1, {outputs}}, .spread = spread};
}

static lam_status make_plan(lam_context *ctx, const lam_layer *layer, lam_layer_plan *plan) {
  int last = plan->input.rank - 1;
  if (plan->input.size[last] != inputs_of(layer))
    return lam_fail(ctx, LAM_EINVAL, "expects %" PRId64 " features, got %" PRId64, inputs_of(layer),
                    plan->input.size[last]);
  plan->output.size[last] = outputs_of(layer);
  plan->cost *= (double)outputs_of(layer);
  return LAM_OK;
}

static void forward(const lam_pass *pass) {
  int64_t inputs = inputs_of(pass->layer);
  int64_t outputs = outputs_of(pass->layer);
  lam_gemm(pass->ctx, &(lam_product){.rows = rows_of(pass),
                                     .columns = outputs,
                                     .depth = inputs,
                                     .a = pass->input,
                                     .a_row = inputs,
                                     .a_depth = 1,
                                     .b = pass->weights[WEIGHT],
                                     .b_row = outputs,
                                     .c = pass->output,
                                     .c_row = outputs,
                                     .bias = pass->weights[BIAS]});
}

/* dx = dy W^T */
static void backward(const lam_pass *pass) {
  if (!pass->input_gradient) return;
  int64_t inputs = inputs_of(pass->layer);
  int64_t outputs = outputs_of(pass->layer);
  lam_gemm(pass->ctx, &(lam_product){.rows = rows_of(pass),
                                     .columns = inputs,
                                     .depth = outputs,
                                     .a = pass->output_gradient,
                                     .a_row = outputs,
                                     .a_depth = 1,
                                     .b = pass->weights[WEIGHT],
                                     .b_row = outputs,
                                     .b_transposed = true,
                                     .c = pass->input_gradient,
                                     .c_row = inputs});
}

/* dW = x^T dy, shared out by rows; db = 1^T dy. */
static void differentiate(const lam_pass *pass, int part, int parts) {
  static const float one = 1;
  int64_t inputs = inputs_of(pass->layer);
  int64_t outputs = outputs_of(pass->layer);
  int64_t first = inputs * part / parts;
  lam_product product = {.rows = inputs * (part + 1) / parts - first,
                         .columns = outputs,
                         .depth = rows_of(pass),
                         .a = pass->input + first,
                         .a_row = 1,
                         .a_depth = inputs,
                         .b = pass->output_gradient,
                         .b_row = outputs,
                         .c = pass->gradients[WEIGHT] + first * outputs,
                         .accumulate = pass->accumulate,
                         .c_row = outputs};
  lam_gemm(pass->ctx, &product);
  if (part > 0) return;
  product.rows = 1;
  product.a = &one;
  product.a_depth = 0;
  product.c = pass->gradients[BIAS];
  lam_gemm(pass->ctx, &product);
}

const lam_layer_kind lam_linear = {
    .name = "linear",
    .settings = {{"inputs", LAM_SETTING_COUNT}, {"outputs", LAM_SETTING_COUNT}},
    .declare = declare,
    .plan = make_plan,
    .forward = forward,
    .backward = backward,
    .differentiate = differentiate,
};
