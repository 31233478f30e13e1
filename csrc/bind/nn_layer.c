/* One constructor for each kind of layer. A layer is a description; its network has the weights. */
#include <math.h>

#include "base/memory.h"
#include "bind/nn.h"
#include "bind/options.h"
#include "nn/layer.h"

static void describe(lua_State *L, const void *layer) {
  lua_pushstring(L, lam_layer_describe(layer).text);
}

const laml_type laml_layer_type = {"lamina.layer", lam_free, describe,
                                   (const luaL_Reg[]){{NULL, NULL}}};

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
  lam_context *ctx = laml_context(L);
  lam_layer **slot = laml_new_object(L, &laml_layer_type);
  *slot = lam_alloc(ctx, 1, sizeof **slot);
  laml_check(L, *slot ? lam_layer_init(ctx, kind, settings, *slot) : LAM_ENOMEM);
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
}
