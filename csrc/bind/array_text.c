/* An array as text: nested brackets, aligned columns, and only the edges of a large one. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bind/array_parts.h"

enum { MOST_SHOWN = 200, EDGE = 3, LINE_WIDTH = 80, ITEM_BYTES = 32 };

/* A first pass, without a buffer, measures the items. */
typedef struct {
  const lam_array *array;
  bool elided;
  int before, after; /* the widest text before the decimal point, and from it on */
  luaL_Buffer *buffer;
} printer;

static void put(const printer *p, const char *text, int times) {
  for (int i = 0; p->buffer && i < times; i++) luaL_addstring(p->buffer, text);
}

/* Returns how many characters stand before the decimal point, or would. */
static int format_item(char text[ITEM_BYTES], lam_dtype dtype, double value) {
  if (isnan(value)) return snprintf(text, ITEM_BYTES, "nan");
  bool whole = value == floor(value) && fabs(value) < 1e10;
  snprintf(text, ITEM_BYTES, whole || !lam_dtype_is_float(dtype) ? "%.0f" : "%.6g", value);
  size_t before = strspn(text, "-0123456789inf");
  size_t point = strcspn(text + before, "0123456789e"); /* whatever the locale made of it */
  if (point > 0) {
    text[before] = '.';
    memmove(text + before + 1, text + before + point, strlen(text + before + point) + 1);
  }
  return (int)before;
}

static void print_item(printer *p, int64_t offset) {
  char text[ITEM_BYTES];
  lam_dtype dtype = p->array->dtype;
  int before = format_item(text, dtype, lam_item_load(p->array->data, dtype, offset));
  int after = (int)strlen(text) - before;
  p->before = (int)lam_max(p->before, before);
  p->after = (int)lam_max(p->after, after);
  put(p, " ", p->before - before);
  put(p, text, 1);
  put(p, " ", p->after - after);
}

/* What goes before entry number `shown` of an axis. */
static void separate(const printer *p, int axis, int64_t shown) {
  int rank = p->array->rank;
  int per_line = (LINE_WIDTH - 2 * rank) / (p->before + p->after + 1);
  bool same_line = axis == rank - 1 && (p->elided || shown % per_line != 0);
  put(p, "\n", same_line ? 0 : axis < rank - 2 ? 2 : 1);
  put(p, " ", same_line ? 1 : axis + 1);
}

static void print_axis(printer *p, int axis, int64_t offset) {
  int64_t size = p->array->shape[axis];
  put(p, "[", 1);
  for (int64_t i = 0, shown = 0; i < size; i++, shown++) {
    if (i > 0) separate(p, axis, shown);
    int64_t at = offset + i * p->array->stride[axis];
    if (p->elided && i == EDGE && size > 2 * EDGE) {
      put(p, "...", 1);
      i = size - EDGE - 1;
    } else if (axis == p->array->rank - 1) print_item(p, at);
    else print_axis(p, axis + 1, at);
  }
  put(p, "]", 1);
}

int laml_array_tostring(lua_State *L) {
  const lam_array *array = luaL_checkudata(L, 1, LAML_ARRAY);
  if (laml_array_is_closed(L, 1)) {
    lua_pushliteral(L, LAML_ARRAY " (closed)");
    return 1;
  }
  lua_pushfstring(L, LAML_ARRAY " (%s, %s)", lam_array_shape_text(array).text,
                  lam_dtype_names[array->dtype]);
  if (lam_array_count(array) == 0) return 1;
  printer p = {.array = array, .elided = lam_array_count(array) > MOST_SHOWN};
  print_axis(&p, 0, 0);
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  p.buffer = &buffer;
  put(&p, "\n", 1);
  print_axis(&p, 0, 0);
  luaL_pushresult(&buffer);
  lua_concat(L, 2);
  return 1;
}
