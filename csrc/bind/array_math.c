/* Operators and item-by-item methods. */
#include "base/array_math.h"

#include "base/array_view.h"
#include "bind/array_parts.h"

enum { MOST_INPUTS = LAM_WALK_ARRAYS - 1 };

typedef struct {
  const char *name;
  lam_op op;
  int inputs;
} operation;

typedef union {
  float f32;
  double f64;
  int32_t i32;
  uint16_t u16;
  uint8_t u8;
} item;

static bool holds_exactly(lam_dtype dtype, double value) {
  item cell;
  lam_item_store(&cell, dtype, 0, value);
  return lam_item_load(&cell, dtype, 0) == value;
}

/* The common type of arguments first..last. A Lua number takes the type of the arrays beside it,
 * unless that is an integer type which cannot hold it. */
static lam_dtype common_dtype(lua_State *L, const lam_array inputs[], int first, int last) {
  lam_dtype common = LAM_U8;
  bool any_array = false;
  for (int arg = first; arg <= last; arg++) {
    if (inputs[arg - 1].rank == 0) continue;
    common = lam_dtype_common(common, inputs[arg - 1].dtype);
    any_array = true;
  }
  for (int arg = first; arg <= last && !lam_dtype_is_float(common); arg++)
    if (inputs[arg - 1].rank == 0 && !holds_exactly(common, lua_tonumber(L, arg))) return LAM_F64;
  return any_array ? common : LAM_F64;
}

static int push_mapped(lua_State *L, lam_op op, int count) {
  lam_array inputs[MOST_INPUTS] = {0};
  lam_array out = {.rank = 1, .shape = {1}};
  for (int i = 0; i < count; i++) {
    if (lua_type(L, i + 1) == LUA_TNUMBER) continue; /* its rank stays 0 */
    inputs[i] = *laml_to_array(L, i + 1);
    lam_array before = out;
    if (!lam_array_widen(&out, &inputs[i]))
      laml_raise(L, "shapes %s and %s do not broadcast", lam_array_shape_text(&before).text,
                 lam_array_shape_text(&inputs[i]).text);
  }
  lam_dtype common = common_dtype(L, inputs, op == LAM_OP_WHERE ? 2 : 1, count);
  item numbers[MOST_INPUTS];
  for (int i = 0; i < count; i++) {
    if (inputs[i].rank > 0) continue;
    inputs[i] = (lam_array){.data = &numbers[i], .dtype = common};
    lam_item_store(&numbers[i], common, 0, lua_tonumber(L, i + 1));
  }
  const lam_array *result = laml_new_array(L, lam_op_dtype(op, common), out.rank, out.shape);
  lam_array_map(laml_context(L), op, count, inputs, result);
  return 1;
}

int laml_array_where(lua_State *L) {
  laml_to_array(L, 1);
  return push_mapped(L, LAM_OP_WHERE, 3);
}

static int array_operate(lua_State *L) {
  const operation *called = lua_touserdata(L, lua_upvalueindex(1));
  if (called->op == LAM_OP_POWER && lua_type(L, 2) == LUA_TNUMBER && lua_tonumber(L, 2) == 2) {
    lua_copy(L, 1, 2); /* the commonest power, and thirty times quicker as a product */
    return push_mapped(L, LAM_OP_MULTIPLY, 2);
  }
  return push_mapped(L, called->op, called->inputs);
}

void laml_add_array_math(lua_State *L) {
  static const operation operations[] = {{"__unm", LAM_OP_NEGATE, 1},
                                         {"__add", LAM_OP_ADD, 2},
                                         {"__sub", LAM_OP_SUBTRACT, 2},
                                         {"__mul", LAM_OP_MULTIPLY, 2},
                                         {"__div", LAM_OP_DIVIDE, 2},
                                         {"__pow", LAM_OP_POWER, 2},
                                         {"__mod", LAM_OP_MODULO, 2},
                                         {"abs", LAM_OP_ABS, 1},
                                         {"sqrt", LAM_OP_SQRT, 1},
                                         {"exp", LAM_OP_EXP, 1},
                                         {"log", LAM_OP_LOG, 1},
                                         {"sin", LAM_OP_SIN, 1},
                                         {"cos", LAM_OP_COS, 1},
                                         {"tanh", LAM_OP_TANH, 1},
                                         {"floor", LAM_OP_FLOOR, 1},
                                         {"ceil", LAM_OP_CEIL, 1},
                                         {"round", LAM_OP_ROUND, 1},
                                         {"minimum", LAM_OP_MINIMUM, 2},
                                         {"maximum", LAM_OP_MAXIMUM, 2},
                                         {"clip", LAM_OP_CLIP, 3},
                                         {"lt", LAM_OP_LESS, 2},
                                         {"le", LAM_OP_LESS_EQUAL, 2},
                                         {"gt", LAM_OP_GREATER, 2},
                                         {"ge", LAM_OP_GREATER_EQUAL, 2},
                                         {"eq", LAM_OP_EQUAL, 2},
                                         {"ne", LAM_OP_NOT_EQUAL, 2},
                                         {"isnan", LAM_OP_IS_NAN, 1},
                                         {"isfinite", LAM_OP_IS_FINITE, 1},
                                         {0}};
  for (const operation *each = operations; each->name; each++) {
    lua_pushlightuserdata(L, (void *)each);
    lua_pushcclosure(L, array_operate, 1);
    lua_setfield(L, each->name[0] == '_' ? -3 : -2, each->name);
  }
}
