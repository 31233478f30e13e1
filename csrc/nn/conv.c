/* y[r][c] = b + sum over i, j of x[r + i - h][c + j - h] W[i][j], with h = size / 2, from 0.
 *
 * Each sample leaves its own gradient of W and b in the workspace, while its images are still in
 * the cache. They are then added in the order of the samples, whichever threads made them. */
#include "nn/conv.h"

#include <math.h>
#include <string.h>

#include "nn/layer.h"
#include "nn/winograd.h"

enum { INPUTS, OUTPUTS, SIZE };
enum { WEIGHT, BIAS };

static lam_convolution sizes_of(const lam_layer *layer) {
  return (lam_convolution){.size = (int64_t)layer->settings[SIZE],
                           .inputs = (int64_t)layer->settings[INPUTS],
                           .outputs = (int64_t)layer->settings[OUTPUTS]};
}

static lam_convolution convolution_of(const lam_pass *pass, int64_t sample) {
  lam_convolution conv = sizes_of(pass->layer);
  conv.rows = pass->plan->input.size[LAM_ROWS];
  conv.cols = pass->plan->input.size[LAM_COLS];
  conv.scratch = pass->scratch;
  conv.above = pass->above;
  conv.below = pass->below;
  conv.input = pass->input + sample * lam_shape_count(&pass->plan->input);
  return conv;
}

/* The convolution that takes the output's gradient to the input's. */
static lam_convolution adjoint_of(lam_convolution conv, const float *output_gradient) {
  int64_t inputs = conv.inputs;
  conv.inputs = conv.outputs;
  conv.outputs = inputs;
  conv.input = output_gradient;
  return conv;
}

/* With fewer channels or pixels, the transforms cost more than they save. */
static bool suits_winograd(lam_convolution conv, const lam_shape *image) {
  return conv.size == 3 && lam_min(conv.inputs, conv.outputs) >= LAM_CONV_LANES &&
         lam_min(image->size[LAM_ROWS], image->size[LAM_COLS]) > LAM_WINOGRAD_SIDE;
}

static bool uses_winograd(const lam_layer_plan *plan) { return plan->step == LAM_WINOGRAD_SIDE; }

static int64_t filter_size(const lam_layer_plan *plan, lam_convolution conv) {
  if (uses_winograd(plan)) return lam_winograd_filter_size(&conv);
  return lam_conv_filter_size(conv.size, conv.inputs, conv.outputs);
}

/* It follows the layer's own in the shared memory. */
static float *adjoint_filter(const lam_pass *pass) {
  return pass->shared + filter_size(pass->plan, sizes_of(pass->layer));
}

static int64_t count_of(const lam_layer *layer, int parameter) {
  return lam_shape_count(&layer->parameters[parameter].shape);
}

/* A variance of 2 / fan-in keeps the signal's size through ReLU: "Delving Deep into Rectifiers". */
static void declare(lam_layer *layer) {
  lam_convolution conv = sizes_of(layer);
  layer->parameter_count = 2;
  layer->parameters[WEIGHT] =
      (lam_parameter){.name = "weight",
                      .shape = {4, {conv.size, conv.size, conv.inputs, conv.outputs}},
                      .spread = sqrt(6 / (double)(conv.size * conv.size * conv.inputs))};
  layer->parameters[BIAS] = (lam_parameter){.name = "bias", .shape = {1, {conv.outputs}}};
}

static lam_status make_plan(lam_context *ctx, const lam_layer *layer, lam_layer_plan *plan) {
  LAM_TRY(lam_layer_expect_image(ctx, plan));
  lam_convolution conv = sizes_of(layer);
  if (plan->input.size[LAM_CHANNELS] != conv.inputs)
    return lam_fail(ctx, LAM_EINVAL, "expects %" PRId64 " channels, got %" PRId64, conv.inputs,
                    plan->input.size[LAM_CHANNELS]);
  plan->output.size[LAM_CHANNELS] = conv.outputs;
  plan->reach = conv.size / 2;
  plan->cost *= (double)(conv.size * conv.size * conv.outputs);
  if (suits_winograd(conv, &plan->input)) {
    plan->step = LAM_WINOGRAD_SIDE;
    plan->scratch = lam_winograd_scratch_size(&conv, plan->training);
  }
  plan->shared = filter_size(plan, conv);
  if (!plan->training) return LAM_OK;
  plan->shared += filter_size(plan, adjoint_of(conv, NULL));
  plan->workspace = lam_round_up(count_of(layer, WEIGHT) + conv.outputs, LAM_CONV_LANES);
  return LAM_OK;
}

static void pack(const lam_pass *pass, lam_convolution conv, bool adjoint, float *filter) {
  const float *weights = pass->weights[WEIGHT];
  if (uses_winograd(pass->plan))
    LAM_DISPATCH(pass->ctx, lam_winograd_pack)(&conv, weights, adjoint, filter);
  else LAM_DISPATCH(pass->ctx, lam_conv_pack)(&conv, weights, adjoint, filter);
}

static void prepare(const lam_pass *pass) {
  lam_convolution conv = convolution_of(pass, 0);
  pack(pass, conv, false, pass->shared);
  if (pass->plan->training) pack(pass, adjoint_of(conv, NULL), true, adjoint_filter(pass));
}

static void forward(const lam_pass *pass) {
  const float *bias = pass->weights[BIAS];
  for (int64_t i = 0; i < pass->samples; i++) {
    lam_convolution conv = convolution_of(pass, i);
    float *y = pass->output + i * lam_shape_count(&pass->plan->output);
    if (uses_winograd(pass->plan))
      LAM_DISPATCH(pass->ctx, lam_winograd_apply)(&conv, pass->shared, bias, y);
    else LAM_DISPATCH(pass->ctx, lam_conv_apply)(&conv, pass->shared, bias, y);
  }
}

static void backward(const lam_pass *pass) {
  const float *filter = adjoint_filter(pass);
  int64_t width = lam_shape_count(&pass->plan->input);
  for (int64_t i = 0; i < pass->samples; i++) {
    const float *dy = pass->output_gradient + i * lam_shape_count(&pass->plan->output);
    float *dx = pass->input_gradient ? pass->input_gradient + i * width : NULL;
    float *dw = pass->workspace + i * pass->plan->workspace;
    lam_convolution conv = convolution_of(pass, i);
    lam_convolution adjoint = adjoint_of(conv, dy);
    LAM_DISPATCH(pass->ctx, lam_conv_bias_gradient)(&conv, dy, dw + count_of(pass->layer, WEIGHT));
    if (uses_winograd(pass->plan)) {
      LAM_DISPATCH(pass->ctx, lam_winograd_backward)(&adjoint, filter, conv.input, dx, dw);
    } else {
      LAM_DISPATCH(pass->ctx, lam_conv_weight_gradient)(&conv, dy, dw);
      if (dx) LAM_DISPATCH(pass->ctx, lam_conv_apply)(&adjoint, filter, NULL, dx);
    }
  }
}

static void differentiate(const lam_pass *pass, int part, int parts) {
  const float *terms = pass->workspace;
  for (int parameter = WEIGHT; parameter <= BIAS; parameter++) {
    int64_t count = count_of(pass->layer, parameter);
    int64_t begin = count * part / parts;
    int64_t end = count * (part + 1) / parts;
    float *sums = pass->gradients[parameter];
    if (!pass->accumulate) memset(sums + begin, 0, (size_t)(end - begin) * sizeof *sums);
    for (int64_t i = 0; i < pass->samples; i++)
      for (int64_t j = begin; j < end; j++) sums[j] += terms[i * pass->plan->workspace + j];
    terms += count;
  }
}

const lam_layer_kind lam_conv = {
    .name = "conv",
    .settings = {{"inputs", LAM_SETTING_COUNT},
                 {"outputs", LAM_SETTING_COUNT},
                 {"size", LAM_SETTING_WINDOW}},
    .declare = declare,
    .plan = make_plan,
    .prepare = prepare,
    .forward = forward,
    .backward = backward,
    .differentiate = differentiate,
};
