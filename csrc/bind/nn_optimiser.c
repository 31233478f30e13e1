/* nn.adam and nn.sgd. An optimiser keeps its network as its user value. */
#include <math.h>
#include <string.h>

#include "bind/array.h"
#include "bind/nn.h"
#include "bind/options.h"
#include "nn/optimiser.h"

static const laml_type optimiser_type;

static int optimiser_step(lua_State *L) {
  lam_optimiser *optimiser = laml_check_object(L, 1, &optimiser_type);
  lua_getiuservalue(L, 1, 1);
  lam_optimiser_step(laml_context(L), optimiser, laml_check_object(L, -1, &laml_network_type));
  return 0;
}

static int optimiser_rate(lua_State *L) {
  lam_optimiser *optimiser = laml_check_object(L, 1, &optimiser_type);
  double before = optimiser->options.rate;
  laml_check(L, lam_optimiser_set_rate(laml_context(L), optimiser, luaL_optnumber(L, 2, before)));
  lua_pushnumber(L, before);
  return 1;
}

static int optimiser_network(lua_State *L) {
  laml_check_object(L, 1, &optimiser_type);
  lua_getiuservalue(L, 1, 1);
  return 1;
}

/* Of the optimiser in slot 1. A Lua allocation can close either, so no pointer is kept across one.
 */
static lam_network *check_own_network(lua_State *L) {
  laml_check_object(L, 1, &optimiser_type);
  lua_getiuservalue(L, 1, 1);
  lam_network *net = laml_check_object(L, -1, &laml_network_type);
  lua_pop(L, 1);
  return net;
}

static int64_t count_moments(lua_State *L) {
  const lam_optimiser *optimiser = laml_check_object(L, 1, &optimiser_type);
  return (optimiser->squares ? 2 : 1) * check_own_network(L)->size;
}

static void set_numbers(lua_State *L, const char *key, const double numbers[], size_t size) {
  int64_t count = (int64_t)(size / sizeof *numbers);
  memcpy(laml_new_array(L, LAM_F64, 1, LAML_SHAPE(count))->data, numbers, size);
  lua_setfield(L, -2, key);
}

static int optimiser_state(lua_State *L) {
  int64_t count = count_moments(L);
  lua_newtable(L);
  float *moments = laml_new_array(L, LAM_F32, 1, LAML_SHAPE(count))->data;
  const lam_network *net = check_own_network(L);
  const lam_optimiser *optimiser = laml_check_object(L, 1, &optimiser_type);
  memcpy(moments, optimiser->means, (size_t)count * sizeof *moments);
  lam_optimiser_options o = optimiser->options;
  uint64_t seed = net->stream.seed;
  double counters[] = {(double)optimiser->steps, (double)net->batches};
  double settings[] = {o.rate,    o.weight_decay,         o.clip,        o.momentum, o.beta2,
                       o.epsilon, (uint32_t)(seed >> 32), (uint32_t)seed};
  lua_setfield(L, -2, "moments");
  set_numbers(L, "counters", counters, sizeof counters);
  set_numbers(L, "settings", settings, sizeof settings);
  return 1;
}

/* Pushes one of the arrays of the state in slot 2, and returns its items. */
static const void *push_items(lua_State *L, const char *key, lam_dtype dtype, int64_t count) {
  lua_getfield(L, 2, key);
  const lam_array *given = laml_test_array(L, -1);
  if (!given || lam_array_count(given) != count)
    luaL_error(L, "the state's '%s' must be an array of %I items", key, (lua_Integer)count);
  return laml_to_contiguous(L, lua_gettop(L), dtype)->data;
}

static int optimiser_restore(lua_State *L) {
  int64_t count = count_moments(L);
  luaL_checktype(L, 2, LUA_TTABLE);
  double counters[2];
  memcpy(counters, push_items(L, "counters", LAM_F64, 2), sizeof counters);
  for (int i = 0; i < 2; i++)
    luaL_argcheck(L, counters[i] >= 0 && counters[i] <= 0x1p53, 2, "a counter is out of range");
  const float *moments = push_items(L, "moments", LAM_F32, count);
  check_own_network(L)->batches = (uint64_t)counters[1];
  lam_optimiser *optimiser = laml_check_object(L, 1, &optimiser_type);
  optimiser->steps = (int64_t)counters[0];
  memcpy(optimiser->means, moments, (size_t)count * sizeof *moments);
  return 0;
}

static void release(void *optimiser) { lam_optimiser_free(optimiser); }

static void describe(lua_State *L, const void *object) {
  const lam_optimiser *optimiser = object;
  laml_push_format(L, "%s, rate %g, %" PRId64 " steps",
                   optimiser->options.method == LAM_ADAM ? "adam" : "sgd", optimiser->options.rate,
                   optimiser->steps);
}

static const luaL_Reg methods[] = {{"step", optimiser_step},       {"rate", optimiser_rate},
                                   {"network", optimiser_network}, {"state", optimiser_state},
                                   {"restore", optimiser_restore}, {NULL, NULL}};

static const laml_type optimiser_type = {"lamina.optimiser", release, describe, methods};

static int push_optimiser(lua_State *L, lam_optimiser_options options) {
  options.clip = laml_opt_number(L, 2, "clip", INFINITY);
  lam_optimiser **slot = laml_new_object(L, &optimiser_type);
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 1);
  const lam_network *net = laml_check_object(L, 1, &laml_network_type);
  laml_check(L, lam_optimiser_create(laml_context(L), net, options, slot));
  return 1;
}

static int nn_adam(lua_State *L) {
  laml_check_keys(L, 2, LAML_NAMES("rate", "weight_decay", "betas", "epsilon", "clip"));
  double betas[2] = {0.9, 0.999};
  laml_opt_numbers(L, 2, "betas", 2, betas);
  lam_optimiser_options options = {.method = LAM_ADAM,
                                   .rate = laml_opt_number(L, 2, "rate", 1e-3),
                                   .weight_decay = laml_opt_number(L, 2, "weight_decay", 0),
                                   .momentum = betas[0],
                                   .beta2 = betas[1],
                                   .epsilon = laml_opt_number(L, 2, "epsilon", 1e-8)};
  return push_optimiser(L, options);
}

static int nn_sgd(lua_State *L) {
  laml_check_keys(L, 2, LAML_NAMES("rate", "weight_decay", "momentum", "clip"));
  lam_optimiser_options options = {.method = LAM_SGD,
                                   .rate = laml_opt_number(L, 2, "rate", 1e-2),
                                   .weight_decay = laml_opt_number(L, 2, "weight_decay", 0),
                                   .momentum = laml_opt_number(L, 2, "momentum", 0)};
  return push_optimiser(L, options);
}

void laml_add_optimisers(lua_State *L) {
  static const luaL_Reg functions[] = {{"adam", nn_adam}, {"sgd", nn_sgd}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
