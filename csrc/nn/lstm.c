/* Long short-term memory, from a state of zero:
 *
 *   (i, f, g, o) = x W + h U + b
 *   c' = sigmoid(f) c + sigmoid(i) tanh(g)
 *   h' = sigmoid(o) tanh(c')
 */
#include "nn/lstm.h"

#include <math.h>
#include <string.h>

#include "linalg/gemm.h"

enum { INPUTS, UNITS, MEMORY };
enum { WEIGHT, RECURRENT, BIAS };

static void declare(lam_layer *layer) {
  int64_t inputs = (int64_t)layer->settings[INPUTS];
  int64_t units = (int64_t)layer->settings[UNITS];
  int64_t gates = LAM_GATES * units;
  double spread = 1 / sqrt((double)units);
  layer->parameter_count = 3;
  layer->parameters[WEIGHT] =
      (lam_parameter){.name = "weight", .shape = {2, {inputs, gates}}, .spread = spread};
  layer->parameters[RECURRENT] =
      (lam_parameter){.name = "recurrent", .shape = {2, {units, gates}}, .spread = spread};
  layer->parameters[BIAS] =
      (lam_parameter){.name = "bias", .shape = {1, {gates}}, .spread = spread};
}

/* Tallec and Ollivier, "Can recurrent neural networks warp time?": a forget bias of ln T keeps a
 * cell for about T steps, and the times are spread evenly over the span to be remembered. */
static void lengthen_memory(const lam_layer *layer, float *weights) {
  if (isnan(layer->settings[MEMORY])) return;
  int64_t units = (int64_t)layer->settings[UNITS];
  float *bias = weights + layer->parameters[BIAS].offset;
  float *forget = bias + LAM_GATE_FORGET * units;
  for (int64_t j = 0; j < units; j++) {
    double uniform = fmax(0, (forget[j] / layer->parameters[BIAS].spread + 1) / 2);
    forget[j] = (float)log1p(uniform * (layer->settings[MEMORY] - 2));
    bias[LAM_GATE_INPUT * units + j] = -forget[j];
  }
}

static lam_lstm_layout lay_out(const lam_layer *layer, const lam_layer_plan *plan) {
  static const int64_t lanes[] = {[LAM_BASELINE] = 4, [LAM_AVX2] = 8, [LAM_AVX512] = 16};
  lam_lstm_layout l = {.inputs = (int64_t)layer->settings[INPUTS],
                       .units = (int64_t)layer->settings[UNITS],
                       .steps = plan->input.size[0],
                       .lanes = lanes[plan->isa]};
  l.padded = lam_round_up(l.units, l.lanes);
  l.depth = l.units + l.inputs + 1;
  int64_t columns = LAM_GATES * l.padded;
  l.cells = columns;
  l.operand = l.cells + l.padded;
  l.record = l.operand + lam_round_up(l.depth, l.lanes);
  l.records = plan->training ? l.steps + 1 : 2;
  l.recurrent = l.depth * columns;
  l.input = l.recurrent + columns * lam_round_up(l.units, LAM_GATES * l.lanes);
  l.gradient = l.input + columns * l.inputs;
  l.shared = plan->training ? l.gradient + l.depth * columns : l.recurrent;
  return l;
}

static lam_status make_plan(lam_context *ctx, const lam_layer *layer, lam_layer_plan *plan) {
  lam_lstm_layout l = lay_out(layer, plan);
  if (plan->input.rank != 2 && !(plan->input.rank == 1 && l.inputs == 1))
    return lam_fail(ctx, LAM_EINVAL, "expects samples x steps x features, got %d axes",
                    plan->input.rank + 1);
  if (plan->input.rank == 2 && plan->input.size[1] != l.inputs)
    return lam_fail(ctx, LAM_EINVAL, "expects %" PRId64 " features, got %" PRId64, l.inputs,
                    plan->input.size[1]);
  plan->output = (lam_shape){2, {plan->last_step_only ? 1 : l.steps, l.units}};
  plan->workspace = l.records * l.record;
  plan->shared = l.shared;
  plan->cost = (double)l.steps * (double)l.recurrent;
  return LAM_OK;
}

/* The parameter that holds row `row` of the stacked matrix, and the offset of that row in it. */
static int find_row(const lam_lstm_layout *l, int64_t row, int64_t *offset) {
  int parameter = row < l->units ? RECURRENT : row < l->depth - 1 ? WEIGHT : BIAS;
  int64_t first = parameter == RECURRENT ? 0 : parameter == WEIGHT ? l->units : row;
  *offset = (row - first) * LAM_GATES * l->units;
  return parameter;
}

/* Vector number `vector` of the columns: its place in a row of a parameter, and how full it is. */
static int64_t find_vector(const lam_lstm_layout *l, int64_t vector, int64_t *count) {
  int64_t unit = vector / LAM_GATES * l->lanes;
  *count = lam_min(l->lanes, l->units - unit);
  return vector % LAM_GATES * l->units + unit;
}

static void scatter(const float *from, int64_t count, float scale, float *to, int64_t stride) {
  for (int64_t i = 0; i < count; i++) to[i * stride] = scale * from[i];
}

static void prepare(const lam_pass *pass) {
  lam_lstm_layout l = lay_out(pass->layer, pass->plan);
  int64_t panel = LAM_GATES * l.lanes;
  int64_t columns = LAM_GATES * l.padded;
  memset(pass->shared, 0, (size_t)lam_min(l.shared, l.gradient) * sizeof(float));
  for (int64_t vector = 0; vector < columns / l.lanes; vector++) {
    int64_t count = 0;
    int64_t place = find_vector(&l, vector, &count);
    int64_t column = vector * l.lanes;
    float scale = (float)(vector % LAM_GATES == LAM_GATE_CANDIDATE ? -2 * M_LOG2E : -M_LOG2E);
    float *stacked = pass->shared + column / panel * l.depth * panel + column % panel;
    for (int64_t row = 0, offset = 0; row < l.depth; row++) {
      int parameter = find_row(&l, row, &offset);
      const float *from = pass->weights[parameter] + offset + place;
      scatter(from, count, scale, stacked + row * panel, 1);
      if (!pass->plan->training || parameter == BIAS) continue;
      int64_t at = parameter == WEIGHT
                       ? l.input + column * l.inputs + row - l.units
                       : l.recurrent + (row / panel * columns + column) * panel + row % panel;
      scatter(from, count, 1, pass->shared + at, parameter == WEIGHT ? l.inputs : panel);
    }
  }
}

static void forward(const lam_pass *pass) {
  lam_lstm_layout l = lay_out(pass->layer, pass->plan);
  LAM_DISPATCH(pass->plan, lam_lstm_forward)(&l, pass);
}

/* dx = d(i, f, g, o) W^T waits for no other step, so it takes all of them at once. */
static void backward(const lam_pass *pass) {
  lam_lstm_layout l = lay_out(pass->layer, pass->plan);
  LAM_DISPATCH(pass->plan, lam_lstm_backward)(&l, pass);
  for (int64_t i = 0; pass->input_gradient && i < pass->samples; i++)
    lam_gemm(pass->ctx, &(lam_product){.rows = l.steps,
                                       .columns = l.inputs,
                                       .depth = LAM_GATES * l.padded,
                                       .a = pass->workspace + i * pass->plan->workspace,
                                       .a_row = l.record,
                                       .a_depth = 1,
                                       .b = pass->shared + l.input,
                                       .b_row = l.inputs,
                                       .c = pass->input_gradient + i * l.steps * l.inputs,
                                       .c_row = l.inputs});
}

/* d(U, W, b) = z^T d(i, f, g, o) over every record, shared out by columns. */
static void differentiate(const lam_pass *pass, int part, int parts) {
  lam_lstm_layout l = lay_out(pass->layer, pass->plan);
  int64_t columns = LAM_GATES * l.padded;
  int64_t begin = columns / l.lanes * part / parts;
  int64_t end = columns / l.lanes * (part + 1) / parts;
  float *stacked = pass->shared + l.gradient;
  lam_gemm(pass->ctx, &(lam_product){.rows = l.depth,
                                     .columns = (end - begin) * l.lanes,
                                     .depth = pass->samples * l.records,
                                     .a = pass->workspace + l.operand,
                                     .a_row = 1,
                                     .a_depth = l.record,
                                     .b = pass->workspace + begin * l.lanes,
                                     .b_row = l.record,
                                     .c = stacked + begin * l.lanes,
                                     .accumulate = pass->accumulate,
                                     .c_row = columns});
  for (int64_t row = 0, offset = 0; row < l.depth; row++) {
    float *to = pass->gradients[find_row(&l, row, &offset)];
    for (int64_t vector = begin, count = 0; vector < end; vector++) {
      int64_t place = find_vector(&l, vector, &count);
      scatter(stacked + row * columns + vector * l.lanes, count, 1, to + offset + place, 1);
    }
  }
}

const lam_layer_kind lam_lstm = {
    .name = "lstm",
    .settings = {{"inputs", LAM_SETTING_COUNT},
                 {"units", LAM_SETTING_COUNT},
                 {"memory", LAM_SETTING_SPAN}},
    .declare = declare,
    .initialise = lengthen_memory,
    .plan = make_plan,
    .prepare = prepare,
    .forward = forward,
    .backward = backward,
    .differentiate = differentiate,
};
