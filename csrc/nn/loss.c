#include "nn/loss.h"

#include <math.h>
#include <string.h>

#include "nn/finite.h"
#include "nn/softmax.h"

/* A plain list of targets fits a single column of predictions. Nothing else is broadcast. */
static bool shapes_fit(const lam_array *prediction, const lam_array *target) {
  bool is_column = prediction->rank == 2 && prediction->shape[1] == 1;
  return (target->rank == prediction->rank || (is_column && target->rank == 1)) &&
         memcmp(target->shape, prediction->shape, (size_t)target->rank * sizeof(int64_t)) == 0;
}

lam_status lam_loss_mse(lam_context *ctx, const lam_array *prediction, const lam_array *target,
                        double *value, float *gradient) {
  if (!shapes_fit(prediction, target))
    return lam_fail(ctx, LAM_EINVAL, "the target must have the prediction's shape, %s, got %s",
                    lam_array_shape_text(prediction).text, lam_array_shape_text(target).text);
  int64_t count = lam_array_count(prediction);
  if (count == 0) return lam_fail(ctx, LAM_EINVAL, "an empty batch has no loss");
  const float *predicted = prediction->data;
  const float *wanted = target->data;
  double sum = 0;
  double scale = 2 / (double)count;
  for (int64_t i = 0; i < count; i++) {
    double error = (double)predicted[i] - wanted[i];
    sum += error * error;
    if (gradient) gradient[i] = (float)(scale * error);
  }
  *value = sum / (double)count;
  if (isfinite(sum)) return LAM_OK; /* squares of finite floats cannot overflow a double */
  int64_t rows = prediction->shape[0];
  LAM_TRY(lam_check_finite(ctx, "the target", wanted, rows, count / rows));
  return lam_check_finite(ctx, "the prediction", predicted, rows, count / rows);
}

/* -ln p = ln s + |z| + 2 ln(1 + exp(-|z|)), with z = (centre - target) / s. */
lam_status lam_loss_likelihood(lam_context *ctx, const lam_array *prediction,
                               const lam_array *target, double *value, float *gradient) {
  int64_t rows = target->shape[0];
  int64_t k = target->rank == 2 ? target->shape[1] : 1;
  if (prediction->rank != 2 || target->rank > 2 || prediction->shape[0] != rows ||
      prediction->shape[1] != 2 * k)
    return lam_fail(ctx, LAM_EINVAL,
                    "the prediction needs a centre and a scale for each target, got shape %s for "
                    "targets of shape %s",
                    lam_array_shape_text(prediction).text, lam_array_shape_text(target).text);
  if (rows * k == 0) return lam_fail(ctx, LAM_EINVAL, "an empty batch has no loss");
  const float *predicted = prediction->data;
  const float *wanted = target->data;
  LAM_TRY(lam_check_finite(ctx, "the target", wanted, rows, k));
  LAM_TRY(lam_check_finite(ctx, "the prediction", predicted, rows, 2 * k));
  double sum = 0;
  double share = 1 / (double)(rows * k);
  for (int64_t i = 0; i < rows * k; i++) {
    int64_t at = i + i / k * k;
    double precision = exp(-(double)predicted[at + k]);
    double z = ((double)predicted[at] - wanted[i]) * precision;
    double tail = exp(-fabs(z));
    double slope = copysign((1 - tail) / (1 + tail), z);
    sum += predicted[at + k] + fabs(z) + 2 * log1p(tail);
    if (!gradient) continue;
    gradient[at] = (float)(share * slope * precision);
    gradient[at + k] = (float)(share * (1 - z * slope));
  }
  *value = sum * share;
  if (isfinite(sum)) return LAM_OK;
  return lam_fail(ctx, LAM_ENUMERIC, "a predicted scale is too small: the training has diverged");
}

/* One label for each row of logits: as a list, or as a column. */
static bool labels_fit(const lam_array *logits, const lam_array *labels) {
  int axes = logits->rank - 1;
  return axes > 0 &&
         (labels->rank == axes || (labels->rank == logits->rank && labels->shape[axes] == 1)) &&
         memcmp(labels->shape, logits->shape, (size_t)axes * sizeof(int64_t)) == 0;
}

lam_status lam_loss_cross_entropy(lam_context *ctx, const lam_array *prediction,
                                  const lam_array *target, double *value, float *gradient) {
  if (!labels_fit(prediction, target))
    return lam_fail(ctx, LAM_EINVAL,
                    "the target must hold one class number for each row of logits, got shape %s "
                    "for logits of shape %s",
                    lam_array_shape_text(target).text, lam_array_shape_text(prediction).text);
  if (lam_array_count(prediction) == 0)
    return lam_fail(ctx, LAM_EINVAL, "an empty batch has no loss");
  const float *logits = prediction->data;
  const float *labels = target->data;
  int64_t rows = lam_array_count(target);
  int64_t classes = prediction->shape[prediction->rank - 1];
  LAM_TRY(lam_check_finite(ctx, "the prediction", logits, rows, classes));
  double sum = 0;
  for (int64_t row = 0; row < rows; row++) {
    double label = labels[row];
    if (!(label >= 1 && label <= (double)classes && label == floor(label)))
      return lam_fail(ctx, LAM_EINVAL,
                      "the target must be a class number in 1..%" PRId64 ", got %g in row %" PRId64,
                      classes, label, row + 1);
    int64_t chosen = (int64_t)label - 1;
    float *p = gradient ? gradient + row * classes : NULL;
    sum += lam_softmax_row(logits + row * classes, classes, chosen, p);
    for (int64_t j = 0; p && j < classes; j++) p[j] = (p[j] - (float)(j == chosen)) / (float)rows;
  }
  *value = sum / (double)rows;
  return LAM_OK;
}
