/* lamina.core.scan: the numbers of mesh files, for lamina.io. */
#include "io/scan.h"

#include <string.h>

#include "bind/array.h"
#include "io/match.h"

/* The bytes of the string at 1, between the positions at 2 and 3. */
static lam_span check_stretch(lua_State *L) {
  size_t length = 0;
  const char *text = luaL_checklstring(L, 1, &length);
  luaL_argcheck(L, length <= LAM_TABLE_MAX_BYTES, 1, "too long");
  int64_t first = lam_min(lam_max(luaL_checkinteger(L, 2), 1), (int64_t)length + 1) - 1;
  int64_t end = lam_max(lam_min(luaL_checkinteger(L, 3), (int64_t)length), first);
  return (lam_span){text + first, text + end};
}

static void *set_array(lua_State *L, const char *key, lam_dtype dtype, int64_t count) {
  void *data = laml_new_array(L, dtype, 1, LAML_SHAPE(count))->data;
  lua_setfield(L, -2, key);
  return data;
}

/* Pushes a table with room for what was counted, and returns the scan that fills it. */
static lam_scan push_rows(lua_State *L, const lam_scan *counted) {
  lam_scan scan = {0};
  lua_newtable(L);
  scan.values = set_array(L, "values", LAM_F64, counted->count);
  scan.starts = set_array(L, "starts", LAM_I32, counted->rows);
  scan.lengths = set_array(L, "lengths", LAM_I32, counted->rows);
  scan.places = set_array(L, "places", LAM_I32, counted->rows);
  return scan;
}

static void push_position(lua_State *L, const char *at) {
  lua_pushinteger(L, at - lua_tostring(L, 1) + 1);
}

static int push_fault(lua_State *L, const lam_scan *scan) {
  lua_pushnil(L);
  push_position(L, scan->fault);
  push_position(L, scan->stop);
  return 3;
}

static int scan_text(lua_State *L) {
  lam_span text = check_stretch(L);
  bool commas = lua_toboolean(L, 4);
  lam_scan scan = {0};
  lam_scan_text(text, commas, &scan);
  scan = push_rows(L, &scan);
  lam_scan_text(text, commas, &scan);
  return scan.fault ? push_fault(L, &scan) : 1;
}

static int scan_gmsh_elements(lua_State *L) {
  lam_span bytes = check_stretch(L);
  int64_t elements = luaL_checkinteger(L, 4);
  const lam_array *nodes = laml_to_contiguous(L, 5, LAM_I32);
  lam_scan scan = {0};
  lam_scan_gmsh_elements(bytes, elements, nodes->data, lam_array_count(nodes), &scan);
  if (scan.fault) return push_fault(L, &scan);
  scan = push_rows(L, &scan);
  lam_scan_gmsh_elements(bytes, elements, nodes->data, lam_array_count(nodes), &scan);
  push_position(L, scan.stop);
  return 2;
}

static int scan_binary(lua_State *L) {
  lam_span bytes = check_stretch(L);
  const char *layout = luaL_checkstring(L, 4);
  int64_t count = luaL_checkinteger(L, 5);
  int64_t size = lam_scan_record_size(layout);
  luaL_argcheck(L, size > 0, 4, "empty layout");
  if (count < 0 || count > (bytes.end - bytes.begin) / size) return 0;
  const lam_array *out = laml_new_array(L, LAM_F64, 2, LAML_SHAPE(count, (int64_t)strlen(layout)));
  lam_scan_binary(bytes.begin, layout, count, out->data);
  push_position(L, bytes.begin + count * size);
  return 2;
}

static int scan_match(lua_State *L) {
  const lam_array *known = laml_to_contiguous(L, 1, LAM_I32);
  const lam_array *wanted = laml_to_contiguous(L, 2, LAM_I32);
  luaL_argcheck(L, known->rank <= 2 && known->shape[0] < INT32_MAX, 1, "expected a list of rows");
  bool alike =
      wanted->rank == known->rank && (known->rank == 1 || wanted->shape[1] == known->shape[1]);
  luaL_argcheck(L, alike, 2, "rows of another width");
  const lam_array *out = laml_new_array(L, LAM_I32, 1, wanted->shape);
  laml_check(L, lam_match_rows(laml_context(L), known, wanted, out->data));
  return 1;
}

int luaopen_lamina_core_scan(lua_State *L) {
  static const luaL_Reg functions[] = {{"text", scan_text},
                                       {"binary", scan_binary},
                                       {"gmsh_elements", scan_gmsh_elements},
                                       {"match", scan_match},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  lua_pushinteger(L, LAM_TABLE_MAX_BYTES);
  lua_setfield(L, -2, "max_bytes");
  return 1;
}
