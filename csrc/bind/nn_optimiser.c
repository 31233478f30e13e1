/* nn.adam and nn.sgd. An optimiser keeps its network as its user value. */
#include <math.h>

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

static void release(void *optimiser) { lam_optimiser_free(optimiser); }

static void describe(lua_State *L, const void *object) {
  const lam_optimiser *optimiser = object;
  laml_push_format(L, "%s, rate %g, %" PRId64 " steps",
                   optimiser->options.method == LAM_ADAM ? "adam" : "sgd", optimiser->options.rate,
                   optimiser->steps);
}

static const luaL_Reg methods[] = {{"step", optimiser_step},
                                   {"rate", optimiser_rate},
                                   {"network", optimiser_network},
                                   {NULL, NULL}};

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
