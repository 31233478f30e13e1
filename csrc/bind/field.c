/* lamina.field */
#include "bind/array.h"
#include "bind/mesh.h"
#include "bind/options.h"
#include "field/sample.h"

static const laml_type field_type;

static const lam_kl *check_field(lua_State *L) { return laml_check_object(L, 1, &field_type); }

static int field_kl(lua_State *L) {
  laml_check_keys(L, 1, LAML_NAMES("mesh", "region", "length", "kernel", "variance", "terms"));
  const char *const *kernels =
      LAML_NAMES("squared_exponential", "exponential", "radial_exponential");
  lam_kl_options options = {.kernel = laml_opt_choice(L, 1, "kernel", 0, kernels),
                            .share = laml_opt_number(L, 1, "variance", LAM_KL_DEFAULT_SHARE)};
  if (laml_push_option(L, 1, "length") == LUA_TTABLE)
    laml_opt_numbers(L, 1, "length", 2, options.length);
  else options.length[0] = options.length[1] = laml_check_number(L, 1, "length");
  if (laml_has_option(L, 1, "terms")) {
    if (laml_has_option(L, 1, "variance")) laml_raise(L, "give either 'terms' or 'variance'");
    options.terms = laml_check_integer(L, 1, "terms");
    if (options.terms < 1) laml_raise(L, "terms must be positive, got %" PRId64, options.terms);
  }
  const lam_mesh *mesh = laml_check_mesh_option(L, 1);
  if (laml_push_option(L, 1, "region") != LUA_TNIL)
    options.region = laml_check_group(L, -1, "region", &mesh->regions);
  laml_check(L, lam_kl_create(laml_context(L), mesh, &options, laml_new_object(L, &field_type)));
  return 1;
}

/* Reads a number into *same, or a list with a value for each sample, which settles *count. */
static lam_per_sample read_per_sample(lua_State *L, const char *key, double *same, int64_t *count) {
  if (laml_push_option(L, 2, key) != LUA_TTABLE && !laml_test_array(L, -1)) {
    *same = laml_opt_number(L, 2, key, *same);
    return (lam_per_sample){same, 0};
  }
  const lam_array *each = laml_to_contiguous(L, -1, LAM_F64);
  if (each->rank != 1 || (*count >= 0 && each->shape[0] != *count))
    laml_raise(L, "option '%s' must be a number, or a list with one for each sample; got %s values",
               key, lam_array_shape_text(each).text);
  *count = each->shape[0];
  return (lam_per_sample){each->data, 1};
}

static int push_samples(lua_State *L, bool lognormal) {
  const lam_kl *field = check_field(L);
  laml_check_keys(L, 2, LAML_NAMES("mean", "std", "count", "seed", "first"));
  if (lognormal) {
    laml_push_required(L, 2, "mean");
    laml_push_required(L, 2, "std");
  }
  int64_t count = laml_opt_integer(L, 2, "count", -1);
  if (laml_has_option(L, 2, "count") && count < 1)
    laml_raise(L, "count must be positive, got %" PRId64, count);
  double mean = 0;
  double std = 1;
  lam_draw draw = {.lognormal = lognormal,
                   .seed = (uint64_t)laml_opt_integer(L, 2, "seed", 1),
                   .first = lam_max(laml_opt_integer(L, 2, "first", 1), 0) - 1};
  draw.mean = read_per_sample(L, "mean", &mean, &count);
  draw.std = read_per_sample(L, "std", &std, &count);
  bool batched = count >= 0;
  draw.count = batched ? count : 1;
  const int64_t shape[] = {draw.count, field->points};
  const lam_array *out = laml_new_array(L, LAM_F32, 1 + batched, shape + !batched);
  laml_check(L, lam_kl_sample(laml_context(L), field, &draw, out->data));
  return 1;
}

static int field_gaussian(lua_State *L) { return push_samples(L, false); }

static int field_lognormal(lua_State *L) { return push_samples(L, true); }

static int field_terms(lua_State *L) {
  lua_pushinteger(L, check_field(L)->terms);
  return 1;
}

static int field_variance_kept(lua_State *L) {
  lua_pushnumber(L, check_field(L)->share);
  return 1;
}

static int field_eigenvalues(lua_State *L) {
  const lam_kl *field = check_field(L);
  if (field->layers && lua_isnoneornil(L, 2))
    laml_raise(L,
               "a field this large finds its eigenvalues on demand; say how many: eigenvalues(10)");
  int64_t count = lam_min(luaL_optinteger(L, 2, field->terms), field->terms);
  if (count < 1) laml_raise(L, "count must be positive, got %" PRId64, count);
  const lam_array *values = laml_new_array(L, LAM_F64, 1, LAML_SHAPE(count));
  laml_check(L, lam_kl_eigenvalues(laml_context(L), field, (int32_t)count, values->data));
  return 1;
}

static void field_describe(lua_State *L, const void *object) {
  const lam_kl *field = object;
  laml_push_format(L, "%d points; %d terms keep %.4g%% of the variance", field->points,
                   field->terms, 100 * field->share);
}

static void field_release(void *field) { lam_kl_free(field); }

static const luaL_Reg field_methods[] = {{"gaussian", field_gaussian},
                                         {"lognormal", field_lognormal},
                                         {"terms", field_terms},
                                         {"variance_kept", field_variance_kept},
                                         {"eigenvalues", field_eigenvalues},
                                         {NULL, NULL}};

static const laml_type field_type = {"lamina.field", field_release, field_describe, field_methods};

int luaopen_lamina_field(lua_State *L) {
  static const luaL_Reg functions[] = {{"kl", field_kl}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
