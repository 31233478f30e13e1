/* One constructor for each loss. */
#include "bind/array.h"
#include "bind/nn.h"
#include "nn/loss.h"

typedef struct {
  const char *name;
  lam_loss *evaluate;
} loss_kind;

static const loss_kind kinds[] = {{"mse", lam_loss_mse},
                                  {"likelihood", lam_loss_likelihood},
                                  {"cross_entropy", lam_loss_cross_entropy}};

static const laml_type loss_type;

/* Pushes the gradient if it is wanted, then the value. */
static int evaluate(lua_State *L, bool with_gradient) {
  const loss_kind *kind = laml_check_object(L, 1, &loss_type);
  const lam_array *prediction = laml_to_contiguous(L, 2, LAM_F32);
  const lam_array *target = laml_to_contiguous(L, 3, LAM_F32);
  float *gradient =
      with_gradient ? laml_new_array(L, LAM_F32, prediction->rank, prediction->shape)->data : NULL;
  double value = 0;
  laml_check(L, kind->evaluate(laml_context(L), prediction, target, &value, gradient));
  lua_pushnumber(L, value);
  return with_gradient ? 2 : 1;
}

static int loss_value(lua_State *L) { return evaluate(L, false); }
static int loss_gradient(lua_State *L) { return evaluate(L, true); }

static void release(void *kind) { (void)kind; }

static void describe(lua_State *L, const void *kind) {
  lua_pushstring(L, ((const loss_kind *)kind)->name);
}

static const luaL_Reg methods[] = {
    {"value", loss_value}, {"gradient", loss_gradient}, {NULL, NULL}};

static const laml_type loss_type = {"lamina.loss", release, describe, methods};

static int loss_new(lua_State *L) {
  const loss_kind *kind = lua_touserdata(L, lua_upvalueindex(1));
  if (lua_gettop(L) > 0) laml_raise(L, "%s takes no arguments", kind->name);
  *(const loss_kind **)laml_new_object(L, &loss_type) = kind;
  return 1;
}

void laml_add_losses(lua_State *L) {
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
    lua_pushlightuserdata(L, (void *)&kinds[i]);
    lua_pushcclosure(L, loss_new, 1);
    lua_setfield(L, -2, kinds[i].name);
  }
}
