#include "nn/layer.h"

#include <math.h>
#include <stdio.h>

extern const lam_layer_kind lam_linear, lam_relu, lam_tanh, lam_sigmoid, lam_silu, lam_dropout,
    lam_softmax, lam_lstm, lam_last, lam_average, lam_conv, lam_max_pool, lam_upsample;

const lam_layer_kind *const lam_layer_kinds[] = {
    &lam_linear,  &lam_relu,     &lam_tanh,     &lam_sigmoid, &lam_silu,
    &lam_dropout, &lam_softmax,  &lam_lstm,     &lam_last,    &lam_average,
    &lam_conv,    &lam_max_pool, &lam_upsample, &lam_join,    NULL};

int64_t lam_shape_count(const lam_shape *shape) {
  int64_t count = 1;
  for (int axis = 0; axis < shape->rank; axis++) count *= shape->size[axis];
  return count;
}

int lam_layer_branch(const lam_layer *layer) {
  return layer->kind == &lam_join ? (int)layer->settings[0] : 0;
}

lam_status lam_layer_expect_image(lam_context *ctx, const lam_layer_plan *plan) {
  if (plan->input.rank == LAM_IMAGE_RANK) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL, "expects samples x rows x columns x channels, got %d axes",
                  plan->input.rank + 1);
}

int lam_layer_setting_count(const lam_layer_kind *kind) {
  int count = 0;
  while (kind->settings[count].name) count++;
  return count;
}

int lam_layer_argument_count(const lam_layer_kind *kind) {
  int count = 0;
  while (kind->settings[count].name && kind->settings[count].range != LAM_SETTING_SPAN) count++;
  return count;
}

static lam_status check_setting(lam_context *ctx, const lam_layer_kind *kind, int i, double value) {
  const lam_setting *setting = &kind->settings[i];
  if (setting->range == LAM_SETTING_FRACTION && !(value >= 0 && value < 1))
    return lam_fail(ctx, LAM_EINVAL, "%s: %s must be at least 0 and below 1, got %g", kind->name,
                    setting->name, value);
  if (setting->range == LAM_SETTING_WINDOW && !(value <= LAM_MAX_WINDOW && fmod(value, 2) == 1))
    return lam_fail(ctx, LAM_EINVAL, "%s: %s must be an odd integer in 1..%d, got %.15g",
                    kind->name, setting->name, LAM_MAX_WINDOW, value);
  bool is_span = setting->range == LAM_SETTING_SPAN;
  if (setting->range == LAM_SETTING_FRACTION || (is_span && isnan(value))) return LAM_OK;
  int least = is_span ? 2 : 1;
  if (!(value >= least && value <= LAM_MAX_FEATURES && value == floor(value)))
    return lam_fail(ctx, LAM_EINVAL, "%s: %s must be an integer in %d..%d, got %.15g", kind->name,
                    setting->name, least, LAM_MAX_FEATURES, value);
  return LAM_OK;
}

lam_status lam_layer_init(lam_context *ctx, const lam_layer_kind *kind, const double settings[],
                          lam_layer *layer) {
  *layer = (lam_layer){.kind = kind};
  for (int i = 0; i < lam_layer_setting_count(kind); i++) {
    LAM_TRY(check_setting(ctx, kind, i, settings[i]));
    layer->settings[i] = settings[i];
  }
  if (kind->declare) kind->declare(layer);
  return LAM_OK;
}

lam_layer_text lam_layer_describe(const lam_layer *layer) {
  lam_layer_text out;
  size_t used = (size_t)snprintf(out.text, sizeof out.text, "%s(", layer->kind->name);
  for (int i = 0; i < lam_layer_setting_count(layer->kind); i++) {
    char *end = out.text + used;
    size_t room = sizeof out.text - used;
    double value = layer->settings[i];
    if (i < lam_layer_argument_count(layer->kind))
      used += (size_t)snprintf(end, room, "%s%.8g", i ? ", " : "", value);
    else if (!isnan(value))
      used += (size_t)snprintf(end, room, ", { %s = %.8g }", layer->kind->settings[i].name, value);
  }
  snprintf(out.text + used, sizeof out.text - used, ")");
  return out;
}
