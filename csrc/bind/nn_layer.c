/* One constructor for each kind of layer. A layer is a description; its network has the weights. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "bind/nn.h"
#include "bind/options.h"
#include "nn/network.h"

static void describe(lua_State *L, const void *object) {
  const laml_chain *chain = object;
  if (chain->count == 1) lua_pushstring(L, lam_layer_describe(chain->layers).text);
  else lua_pushfstring(L, "skip of %I layers", (lua_Integer)chain->count - 1);
}

const laml_type laml_layer_type = {"lamina.layer", lam_free, describe,
                                   (const luaL_Reg[]){{NULL, NULL}}};

static laml_chain *push_empty_chain(lua_State *L, int64_t room) {
  lam_context *ctx = laml_context(L);
  laml_chain **slot = laml_new_object(L, &laml_layer_type);
  *slot = lam_calloc(ctx, 1, sizeof **slot + (size_t)room * sizeof(lam_layer));
  laml_check(L, *slot ? LAM_OK : LAM_ENOMEM);
  return *slot;
}

static const laml_chain *check_item(lua_State *L, int arg, int64_t index) {
  lua_rawgeti(L, arg, index);
  const laml_chain *item = laml_test_object(L, -1, &laml_layer_type);
  if (!item)
    laml_raise(L, "item %" PRId64 " must be a layer, such as nn.relu(), got %s", index,
               laml_test_object(L, -1, &laml_network_type) ? "a network" : luaL_typename(L, -1));
  lua_pop(L, 1);
  return item;
}

laml_chain *laml_push_chain(lua_State *L, int arg) {
  luaL_checktype(L, arg, LUA_TTABLE);
  int64_t items = 0;
  for (lua_pushnil(L); lua_next(L, arg); lua_pop(L, 1), items++)
    if (!lua_isinteger(L, -2))
      laml_raise(L,
                 "options follow the list of layers, as in nn.sequential({ ... }, { seed = 1 })");
  int64_t count = 0;
  for (int64_t i = 1; i <= items; i++) count += check_item(L, arg, i)->count;
  if (count > LAM_MAX_LAYERS)
    laml_raise(L, "a network has 1 to %d layers, got %" PRId64, LAM_MAX_LAYERS, count);
  laml_chain *chain = push_empty_chain(L, count + 1);
  for (int64_t i = 1; i <= items; i++) {
    const laml_chain *item = check_item(L, arg, i);
    /* That allocation may have run a finaliser. */
    if (chain->count + item->count > count) laml_raise(L, "the list of layers has changed");
    memcpy(chain->layers + chain->count, item->layers, (size_t)item->count * sizeof(lam_layer));
    chain->count += item->count;
  }
  return chain;
}

static void append(lua_State *L, laml_chain *chain, const lam_layer_kind *kind,
                   const double settings[]) {
  laml_check(L, lam_layer_init(laml_context(L), kind, settings, &chain->layers[chain->count++]));
}

static int skip_new(lua_State *L) {
  if (lua_gettop(L) != 1 || !lua_istable(L, 1) || lua_rawlen(L, 1) == 0)
    laml_raise(L, "skip takes one list of layers, as in nn.skip { nn.pool(), nn.upsample() }");
  laml_chain *chain = laml_push_chain(L, 1);
  append(L, chain, &lam_join, (const double[]){(double)chain->count});
  return 1;
}

/* From the table that follows the arguments. */
static void read_options(lua_State *L, const lam_layer_kind *kind, double settings[]) {
  int first = lam_layer_argument_count(kind);
  const char *names[LAM_MAX_SETTINGS + 1] = {NULL};
  for (int i = first; kind->settings[i].name; i++) names[i - first] = kind->settings[i].name;
  laml_check_keys(L, first + 1, names);
  for (int i = first; kind->settings[i].name; i++)
    settings[i] = laml_opt_number(L, first + 1, kind->settings[i].name, NAN);
}

static int layer_new(lua_State *L) {
  const lam_layer_kind *kind = lua_touserdata(L, lua_upvalueindex(1));
  int count = lam_layer_argument_count(kind);
  bool has_options = lam_layer_setting_count(kind) > count;
  int most = count + has_options;
  if (lua_gettop(L) > most)
    laml_raise(L, "%s takes %d argument%s, got %d", kind->name, most, most == 1 ? "" : "s",
               lua_gettop(L));
  double settings[LAM_MAX_SETTINGS] = {0};
  for (int i = 0; i < count; i++) {
    if (lua_type(L, i + 1) != LUA_TNUMBER)
      laml_raise(L, "%s: %s must be a number, got %s", kind->name, kind->settings[i].name,
                 luaL_typename(L, i + 1));
    settings[i] = lua_tonumber(L, i + 1);
  }
  if (has_options) read_options(L, kind, settings);
  append(L, push_empty_chain(L, 1), kind, settings);
  return 1;
}

/* They get a table of their own, so that a file can name a layer and nothing else. */
void laml_add_layers(lua_State *L) {
  lua_newtable(L);
  for (const lam_layer_kind *const *kind = lam_layer_kinds; *kind; kind++) {
    lua_pushlightuserdata(L, (void *)*kind);
    lua_pushcclosure(L, layer_new, 1);
    lua_setfield(L, -2, (*kind)->name);
  }
  lua_setfield(L, -2, "layers");
  lua_pushcfunction(L, skip_new);
  lua_setfield(L, -2, "skip");
}
