/* Indexing, slicing and reshaping: the methods that give items or views. */
#include "base/array_view.h"
#include "bind/array_parts.h"

static bool to_integer(lua_State *L, int arg, int64_t *out) {
  int whole = 0;
  *out = lua_tointegerx(L, arg, &whole);
  return whole && lua_type(L, arg) == LUA_TNUMBER;
}

static int64_t check_whole(lua_State *L, int arg, const char *what) {
  int64_t value = 0;
  if (to_integer(L, arg, &value)) return value;
  laml_raise(L, "%s takes integers, got %s", what,
             lua_type(L, arg) == LUA_TNUMBER ? lua_tostring(L, arg) : luaL_typename(L, arg));
}

int laml_check_integers(lua_State *L, int arg, const char *what, int64_t out[LAM_MAX_RANK]) {
  if (!lua_istable(L, arg)) {
    out[0] = check_whole(L, arg, what);
    return 1;
  }
  int64_t count = (int64_t)lua_rawlen(L, arg);
  if (count < 1 || count > LAM_MAX_RANK)
    laml_raise(L, "an array has 1 to %d axes, got %" PRId64, LAM_MAX_RANK, count);
  for (int i = 0; i < count; i++) {
    lua_rawgeti(L, arg, i + 1);
    out[i] = check_whole(L, -1, what);
    lua_pop(L, 1);
  }
  return (int)count;
}

int laml_check_axis(lua_State *L, const lam_array *array, lua_Integer axis) {
  if (axis < 1 || axis > array->rank)
    laml_raise(L, "axis must be in 1..%d, got %lld", array->rank, axis);
  return (int)axis - 1;
}

/* Returns the index counted from 0. */
static int64_t check_index(lua_State *L, int64_t index, int64_t size, int axis) {
  if (index < 1 || index > size)
    laml_raise(L, "index %" PRId64 " is outside 1..%" PRId64 " on axis %d", index, size, axis + 1);
  return index - 1;
}

/* A view of the array at index 1, or its item where no axis is left. */
static int push_part(lua_State *L, lam_array part) {
  if (part.rank > 0) laml_push_view(L, 1, part);
  else laml_push_item(L, part.dtype, lam_item_load(part.data, part.dtype, 0));
  return 1;
}

static lam_array check_row(lua_State *L) {
  const lam_array *array = laml_check_array(L, 1);
  int64_t index = check_whole(L, 2, "an array's [ ]");
  return lam_array_pick(array, 0, check_index(L, index, array->shape[0], 0));
}

int laml_array_index(lua_State *L) {
  if (lua_type(L, 2) == LUA_TSTRING) {
    lua_rawget(L, lua_upvalueindex(1));
    return 1;
  }
  int64_t size = laml_check_array(L, 1)->shape[0];
  if (lua_tointeger(L, 2) == size + 1)
    laml_raise(L,
               "index %" PRId64 " is outside 1..%" PRId64
               " on axis 1 (loop with `for i = 1, #a`, not ipairs)",
               size + 1, size);
  return push_part(L, check_row(L));
}

int laml_array_newindex(lua_State *L) {
  lam_array row = check_row(L);
  if (row.rank > 0) laml_assign(L, &row, 3);
  else lam_item_store(row.data, row.dtype, 0, luaL_checknumber(L, 3));
  return 0;
}

static int64_t check_offset(lua_State *L, const lam_array *array, int given) {
  if (given != array->rank)
    laml_raise(L, "an array of shape %s takes one index per axis, got %d",
               lam_array_shape_text(array).text, given);
  int64_t offset = 0;
  for (int axis = 0; axis < given; axis++)
    offset += array->stride[axis] *
              check_index(L, luaL_checkinteger(L, axis + 2), array->shape[axis], axis);
  return offset;
}

static int array_get(lua_State *L) {
  const lam_array *array = laml_check_array(L, 1);
  int64_t offset = check_offset(L, array, lua_gettop(L) - 1);
  laml_push_item(L, array->dtype, lam_item_load(array->data, array->dtype, offset));
  return 1;
}

static int array_set(lua_State *L) {
  const lam_array *array = laml_check_array(L, 1);
  luaL_checkany(L, 2);
  int64_t offset = check_offset(L, array, lua_gettop(L) - 2);
  lam_item_store(array->data, array->dtype, offset, luaL_checknumber(L, lua_gettop(L)));
  return 0;
}

/* One that is too far back stays as it is, for the error message. */
static int64_t from_end(int64_t index, int64_t size) {
  return index < 0 && index >= -size ? size + 1 + index : index;
}

/* Applies the {first, last, step} at `arg` to one axis of `view`. */
static lam_array slice_range(lua_State *L, int arg, const lam_array *view, int axis) {
  int64_t entry[3] = {0, 0, 1}, size = view->shape[axis];
  bool given[3] = {false};
  for (lua_pushnil(L); lua_next(L, arg); lua_pop(L, 1)) {
    int64_t key = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
    luaL_argcheck(L, key >= 1 && key <= 3, arg, "a range is {first, last, step}");
    entry[key - 1] = check_whole(L, -1, "a slice");
    given[key - 1] = true;
  }
  int64_t step = entry[2];
  luaL_argcheck(L, step != 0, arg, "the step cannot be 0");
  int64_t first = given[0] ? from_end(entry[0], size) : step > 0 ? 1 : size;
  int64_t last = given[1] ? from_end(entry[1], size) : step > 0 ? size : 1;
  bool empty = step > 0 ? last < first : last > first;
  if (empty && lam_min(first, last) >= 0 && lam_max(first, last) <= size + 1)
    return lam_array_narrow(view, axis, 0, 0, 1);
  first = check_index(L, first, size, arg - 2);
  last = check_index(L, last, size, arg - 2);
  return lam_array_narrow(view, axis, first, (last - first) / step + 1, step);
}

static int array_slice(lua_State *L) {
  lam_array view = *laml_check_array(L, 1);
  int given = lua_gettop(L) - 1;
  if (given > view.rank)
    laml_raise(L, "cannot slice %d axes of an array of shape %s", given,
               lam_array_shape_text(&view).text);
  for (int axis = given - 1; axis >= 0; axis--) { /* backwards, since axes drop out */
    if (lua_istable(L, axis + 2)) {
      view = slice_range(L, axis + 2, &view, axis);
    } else {
      int64_t index = from_end(check_whole(L, axis + 2, "a slice"), view.shape[axis]);
      view = lam_array_pick(&view, axis, check_index(L, index, view.shape[axis], axis));
    }
  }
  return push_part(L, view);
}

/* Fills in a -1, and says whether the shape then holds `count` items. */
static bool complete_shape(lam_array *view, int64_t count) {
  int64_t *unknown = NULL;
  int64_t known = 1;
  double span = 1; /* an empty axis must not hide an overflow */
  for (int axis = 0; axis < view->rank; axis++) {
    int64_t size = view->shape[axis];
    span *= (double)lam_max(size, 1);
    if (size == -1 && !unknown) unknown = &view->shape[axis];
    else if (size < 0 || span > 0x1p48) return false;
    else known *= size;
  }
  if (!unknown) return known == count;
  if (known == 0 || count % known != 0) return false;
  *unknown = count / known;
  return true;
}

static lam_array to_reshaped(lua_State *L, int arg, lam_array view) {
  const lam_array *array = laml_check_array(L, arg);
  if (!complete_shape(&view, lam_array_count(array)))
    laml_raise(L, "cannot reshape %s into %s", lam_array_shape_text(array).text,
               lam_array_shape_text(&view).text);
  if (!lam_array_reshape(array, &view))
    lam_array_reshape(laml_to_contiguous(L, arg, array->dtype), &view);
  return view;
}

lam_array laml_to_vector(lua_State *L, int arg) {
  return to_reshaped(L, arg, (lam_array){.rank = 1, .shape = {-1}});
}

static int array_reshape(lua_State *L) {
  luaL_argcheck(L, lua_gettop(L) <= 2, 3, "a shape is one list, as in { 2, 3 }");
  lam_array view = {0};
  view.rank = laml_check_integers(L, 2, "a shape", view.shape);
  return push_part(L, to_reshaped(L, 1, view));
}

static int array_flatten(lua_State *L) { return push_part(L, laml_to_vector(L, 1)); }

static int array_transpose(lua_State *L) {
  const lam_array *array = laml_check_array(L, 1);
  int64_t order[LAM_MAX_RANK];
  for (int axis = 0; axis < array->rank; axis++) order[axis] = array->rank - axis;
  bool valid =
      lua_isnoneornil(L, 2) || laml_check_integers(L, 2, "transpose", order) == array->rank;
  lam_array view = *array;
  bool used[LAM_MAX_RANK] = {false};
  for (int axis = 0; valid && axis < array->rank; axis++) {
    int old = laml_check_axis(L, array, order[axis]);
    valid = !used[old];
    used[old] = true;
    view.shape[axis] = array->shape[old];
    view.stride[axis] = array->stride[old];
  }
  if (!valid) laml_raise(L, "transpose takes a list with each axis in 1..%d once", array->rank);
  return push_part(L, view);
}

static int array_flip(lua_State *L) {
  const lam_array *array = laml_check_array(L, 1);
  int axis = laml_check_axis(L, array, luaL_optinteger(L, 2, 1));
  return push_part(L,
                   lam_array_narrow(array, axis, array->shape[axis] - 1, array->shape[axis], -1));
}

const luaL_Reg laml_array_view_methods[] = {
    {"get", array_get},         {"set", array_set},
    {"slice", array_slice},     {"reshape", array_reshape},
    {"flatten", array_flatten}, {"transpose", array_transpose},
    {"flip", array_flip},       {NULL, NULL}};
