/* lamina.histogram: counts of values in equal bins. */
#include "bind/histogram.h"

#include <string.h>

#include "bind/array.h"
#include "bind/options.h"
#include "stats/histogram.h"

static const laml_type histogram_type;

static lam_histogram *check_histogram(lua_State *L, int arg) {
  return laml_check_object(L, arg, &histogram_type);
}

static double *push_vector(lua_State *L, int64_t count) {
  return laml_new_array(L, LAM_F64, 1, &count)->data;
}

/* Puts an array of one item in the place of a number. */
static void wrap_number(lua_State *L, int arg) {
  if (lua_type(L, arg) != LUA_TNUMBER) return;
  *push_vector(L, 1) = lua_tonumber(L, arg);
  lua_replace(L, arg);
}

static const double *check_weights(lua_State *L, int arg, const lam_array *values) {
  wrap_number(L, arg);
  const lam_array *weights = laml_to_contiguous(L, arg, LAM_F64);
  if (!lam_array_same_shape(weights, values))
    laml_raise(L, "weights must have the shape of the values, %s, got %s",
               lam_array_shape_text(values).text, lam_array_shape_text(weights).text);
  return weights->data;
}

static int histogram_add(lua_State *L) {
  lam_histogram *histogram = check_histogram(L, 1);
  wrap_number(L, 2);
  const lam_array *values = laml_to_array(L, 2);
  const double *weights = lua_isnoneornil(L, 3) ? NULL : check_weights(L, 3, values);
  laml_check(L, lam_histogram_add(laml_context(L), histogram, values, weights));
  lua_settop(L, 1);
  return 1;
}

static int histogram_merge(lua_State *L) {
  lam_histogram *into = check_histogram(L, 1);
  laml_check(L, lam_histogram_merge(laml_context(L), into, check_histogram(L, 2)));
  lua_settop(L, 1);
  return 1;
}

static int histogram_reset(lua_State *L) {
  lam_histogram_reset(check_histogram(L, 1));
  lua_settop(L, 1);
  return 1;
}

static int histogram_counts(lua_State *L) {
  const lam_histogram *histogram = check_histogram(L, 1);
  laml_check_keys(L, 2, LAML_NAMES("fold"));
  bool fold = laml_opt_boolean(L, 2, "fold", false);
  lam_histogram_counts(histogram, fold, push_vector(L, histogram->bins));
  return 1;
}

static int histogram_edges(lua_State *L) {
  const lam_histogram *histogram = check_histogram(L, 1);
  int64_t count = histogram->bins + 1;
  memcpy(push_vector(L, count), histogram->edges, (size_t)count * sizeof(double));
  return 1;
}

static int histogram_centres(lua_State *L) {
  const lam_histogram *histogram = check_histogram(L, 1);
  double *centres = push_vector(L, histogram->bins);
  for (int64_t i = 0; i < histogram->bins; i++)
    centres[i] = histogram->edges[i] / 2 + histogram->edges[i + 1] / 2;
  return 1;
}

static int histogram_density(lua_State *L) {
  const lam_histogram *histogram = check_histogram(L, 1);
  laml_check(L, lam_histogram_density(laml_context(L), histogram, push_vector(L, histogram->bins)));
  return 1;
}

static int histogram_underflow(lua_State *L) {
  lua_pushnumber(L, lam_histogram_slot(check_histogram(L, 1), 0));
  return 1;
}

static int histogram_overflow(lua_State *L) {
  const lam_histogram *histogram = check_histogram(L, 1);
  lua_pushnumber(L, lam_histogram_slot(histogram, histogram->bins + 1));
  return 1;
}

static int histogram_nans(lua_State *L) {
  const lam_histogram *histogram = check_histogram(L, 1);
  lua_pushnumber(L, lam_histogram_slot(histogram, histogram->bins + 2));
  return 1;
}

static int histogram_total(lua_State *L) {
  lua_pushnumber(L, lam_histogram_total(check_histogram(L, 1)));
  return 1;
}

static int histogram_quantile(lua_State *L) {
  const lam_histogram *histogram = check_histogram(L, 1);
  double value = 0;
  laml_check(L, lam_histogram_quantile(laml_context(L), histogram, luaL_checknumber(L, 2), &value));
  lua_pushnumber(L, value);
  return 1;
}

static void histogram_release(void *histogram) { lam_histogram_free(histogram); }

static void histogram_describe(lua_State *L, const void *object) {
  const lam_histogram *histogram = object;
  laml_push_format(L, "%" PRId64 " bins from %g to %g, total %.15g", histogram->bins,
                   histogram->edges[0], histogram->edges[histogram->bins],
                   lam_histogram_total(histogram));
}

static const luaL_Reg methods[] = {{"add", histogram_add},
                                   {"merge", histogram_merge},
                                   {"reset", histogram_reset},
                                   {"counts", histogram_counts},
                                   {"edges", histogram_edges},
                                   {"centres", histogram_centres},
                                   {"density", histogram_density},
                                   {"underflow", histogram_underflow},
                                   {"overflow", histogram_overflow},
                                   {"nans", histogram_nans},
                                   {"total", histogram_total},
                                   {"quantile", histogram_quantile},
                                   {NULL, NULL}};

static const laml_type histogram_type = {"lamina.histogram", histogram_release, histogram_describe,
                                         methods};

static const lam_histogram *push_histogram(lua_State *L, int options) {
  int64_t bins = laml_check_integer(L, options, "bins");
  double range[2] = {0};
  laml_push_required(L, options, "range");
  laml_opt_numbers(L, options, "range", 2, range);
  lam_histogram **slot = laml_new_object(L, &histogram_type);
  laml_check(L, lam_histogram_new(laml_context(L), bins, range[0], range[1], slot));
  return *slot;
}

static int histogram_new(lua_State *L) {
  laml_check_keys(L, 1, LAML_NAMES("bins", "range"));
  push_histogram(L, 1);
  return 1;
}

int laml_histograms(lua_State *L) {
  const lam_array *values = laml_to_array(L, 1);
  laml_check_keys(L, 2, LAML_NAMES("bins", "range", "fold"));
  if (values->rank < 2)
    laml_raise(L, "histograms needs [sample, ...] values of 2 or more axes, got 1");
  bool fold = laml_opt_boolean(L, 2, "fold", false);
  const lam_histogram *layout = push_histogram(L, 2);
  lam_array *counts = laml_new_array(L, LAM_F64, 2, LAML_SHAPE(values->shape[0], layout->bins));
  laml_check(L, lam_histogram_each(laml_context(L), layout, values, fold, counts->data));
  return 1;
}

int luaopen_lamina_histogram(lua_State *L) {
  lua_pushcfunction(L, histogram_new);
  return 1;
}
