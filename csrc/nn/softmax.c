/* Turns the last axis into probabilities. */
#include "nn/softmax.h"

#include <math.h>

#include "nn/layer.h"

double lam_softmax_row(const float *logits, int64_t count, int64_t chosen, float *p) {
  float largest = logits[0];
  for (int64_t j = 1; j < count; j++) largest = logits[j] > largest ? logits[j] : largest;
  double sum = 0;
  for (int64_t j = 0; j < count; j++) {
    float term = expf(logits[j] - largest);
    if (p) p[j] = term;
    sum += term;
  }
  for (int64_t j = 0; p && j < count; j++) p[j] /= (float)sum;
  return log(sum) + ((double)largest - logits[chosen]);
}

static int64_t classes_of(const lam_pass *pass) {
  return pass->plan->input.size[pass->plan->input.rank - 1];
}

static void forward(const lam_pass *pass) {
  int64_t classes = classes_of(pass);
  int64_t count = pass->samples * lam_shape_count(&pass->plan->input);
  for (int64_t at = 0; at < count; at += classes)
    lam_softmax_row(pass->input + at, classes, 0, pass->output + at);
}

/* dx = y (dy - y . dy) */
static void backward(const lam_pass *pass) {
  int64_t classes = classes_of(pass);
  int64_t count = pass->samples * lam_shape_count(&pass->plan->input);
  const float *y = pass->output;
  const float *dy = pass->output_gradient;
  for (int64_t at = 0; at < count; at += classes) {
    float mean = 0;
    for (int64_t j = at; j < at + classes; j++) mean += y[j] * dy[j];
    for (int64_t j = at; j < at + classes; j++) pass->input_gradient[j] = y[j] * (dy[j] - mean);
  }
}

const lam_layer_kind lam_softmax = {.name = "softmax", .forward = forward, .backward = backward};
