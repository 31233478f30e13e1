/* lamina.core.nn: networks. Weights and gradients are the two rows of an array that the network
 * keeps as its user value, so the views that Lua holds stay valid after the network is closed. */
#include "bind/nn.h"

#include <math.h>

#include "bind/array.h"
#include "bind/options.h"
#include "nn/finite.h"
#include "nn/network.h"

static lam_network *check_network(lua_State *L) {
  return laml_check_object(L, 1, &laml_network_type);
}

static float *push_output(lua_State *L, const lam_array *input) {
  lam_array output;
  laml_check(L, lam_network_output(laml_context(L), check_network(L), input, &output));
  return laml_new_array(L, LAM_F32, output.rank, output.shape)->data;
}

static int network_forward(lua_State *L) {
  check_network(L);
  const lam_array *input = laml_to_array(L, 2);
  float *output = push_output(L, input);
  laml_check(L, lam_network_forward(laml_context(L), check_network(L), input, output));
  return 1;
}

static int network_predict(lua_State *L) {
  check_network(L);
  const lam_array *input = laml_to_array(L, 2);
  float *output = push_output(L, input);
  laml_check(L, lam_network_predict(laml_context(L), check_network(L), input, output));
  return 1;
}

static int network_backward(lua_State *L) {
  check_network(L);
  const lam_array *gradient = laml_to_array(L, 2);
  laml_check(L, lam_network_backward(laml_context(L), check_network(L), gradient));
  return 0;
}

/* Pushes a table of views into `buffer`, under names such as "3.weight". */
static int push_parameters(lua_State *L, float *buffer) {
  lua_settop(L, 1);
  lua_getiuservalue(L, 1, 1);
  lua_newtable(L);
  for (int i = 0; i < check_network(L)->layer_count; i++) {
    lam_layer layer = check_network(L)->layers[i];
    for (int j = 0; j < layer.parameter_count; j++) {
      const lam_parameter *p = &layer.parameters[j];
      lua_pushfstring(L, "%d.%s", i + 1, p->name);
      laml_push_view(L, 2,
                     lam_array_over(buffer + p->offset, LAM_F32, p->shape.rank, p->shape.size));
      lua_rawset(L, 3);
    }
  }
  return 1;
}

static int network_parameters(lua_State *L) {
  return push_parameters(L, check_network(L)->weights);
}

static int network_gradients(lua_State *L) {
  return push_parameters(L, check_network(L)->gradients);
}

/* Appends a table of the layer's options, if any was given, to the list on top of the stack. */
static void append_options(lua_State *L, const lam_layer *layer) {
  int first = lam_layer_argument_count(layer->kind);
  bool given = false;
  for (int j = first; j < lam_layer_setting_count(layer->kind); j++) {
    if (isnan(layer->settings[j])) continue;
    if (!given) lua_newtable(L);
    given = true;
    lua_pushinteger(L, (lua_Integer)layer->settings[j]);
    lua_setfield(L, -2, layer->kind->settings[j].name);
  }
  if (given) lua_rawseti(L, -2, first + 2);
}

static int network_architecture(lua_State *L) {
  lua_createtable(L, check_network(L)->layer_count, 0);
  for (int i = 0; i < check_network(L)->layer_count; i++) {
    lam_layer layer = check_network(L)->layers[i];
    lua_newtable(L);
    lua_pushstring(L, layer.kind->name);
    lua_rawseti(L, -2, 1);
    for (int j = 0; j < lam_layer_argument_count(layer.kind); j++) {
      if (layer.kind->settings[j].range != LAM_SETTING_FRACTION)
        lua_pushinteger(L, (lua_Integer)layer.settings[j]);
      else lua_pushnumber(L, layer.settings[j]);
      lua_rawseti(L, -2, j + 2);
    }
    append_options(L, &layer);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

static void describe(lua_State *L, const void *object) {
  (void)object;
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  int64_t weights = 0;
  for (int i = 0; i < check_network(L)->layer_count; i++) {
    lam_layer layer = check_network(L)->layers[i];
    luaL_addstring(&text, i ? " -> " : "");
    luaL_addstring(&text, lam_layer_describe(&layer).text);
    for (int j = 0; j < layer.parameter_count; j++)
      weights += lam_shape_count(&layer.parameters[j].shape);
  }
  lua_pushfstring(L, "; %I parameters", (lua_Integer)weights);
  luaL_addvalue(&text);
  luaL_pushresult(&text);
}

static void release(void *net) { lam_network_free(net); }

static const luaL_Reg methods[] = {{"forward", network_forward},
                                   {"backward", network_backward},
                                   {"predict", network_predict},
                                   {"parameters", network_parameters},
                                   {"gradients", network_gradients},
                                   {"architecture", network_architecture},
                                   {NULL, NULL}};

const laml_type laml_network_type = {"lamina.network", release, describe, methods};

static int nn_sequential(lua_State *L) {
  laml_check_keys(L, 2, LAML_NAMES("seed"));
  uint64_t seed = (uint64_t)laml_opt_integer(L, 2, "seed", 1);
  const laml_chain *chain = laml_push_chain(L, 1);
  lam_context *ctx = laml_context(L);
  lam_network **slot = laml_new_object(L, &laml_network_type);
  laml_check(L, lam_network_create(ctx, chain->layers, chain->count, slot));
  float *storage = laml_new_array(L, LAM_F32, 2, LAML_SHAPE(2, (*slot)->size))->data;
  lua_setiuservalue(L, -2, 1);
  lam_network_initialise(ctx, *slot, seed, storage, storage + (*slot)->size);
  return 1;
}

static int nn_count_weights(lua_State *L) {
  const laml_chain *chain = laml_push_chain(L, 1);
  double count = 0;
  for (int64_t i = 0; i < chain->count; i++)
    for (int j = 0; j < chain->layers[i].parameter_count; j++)
      count += (double)lam_shape_count(&chain->layers[i].parameters[j].shape);
  lua_pushnumber(L, count);
  return 1;
}

static int nn_check_finite(lua_State *L) {
  const char *what = luaL_checkstring(L, 2);
  const lam_array *array = laml_to_contiguous(L, 1, LAM_F32);
  int64_t rows = array->shape[0];
  int64_t width = lam_array_count(array) / lam_max(rows, 1);
  laml_check(L, lam_check_finite(laml_context(L), what, array->data, rows, width));
  return 0;
}

int luaopen_lamina_core_nn(lua_State *L) {
  static const luaL_Reg functions[] = {{"sequential", nn_sequential},
                                       {"count_weights", nn_count_weights},
                                       {"check_finite", nn_check_finite},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  laml_add_layers(L);
  laml_add_losses(L);
  laml_add_optimisers(L);
  return 1;
}
