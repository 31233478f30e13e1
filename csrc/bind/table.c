/* lamina.core.table: the rows and numbers of a delimited text file, for lamina.io. */
#include "io/table.h"

#include <string.h>

#include "bind/array.h"
#include "bind/options.h"

static const laml_type table_type;

static char check_separator(lua_State *L, const char *separator) {
  if (strlen(separator) != 1 || !strchr(",;|\t ", *separator))
    laml_raise(L, "a separator is one of , ; | tab and space, got '%s'", separator);
  return *separator;
}

static char kind_letter(lam_span cell) {
  double value = 0;
  lam_cell_kind kind = lam_table_parse(cell, &value);
  return (char)(kind == LAM_CELL_TEXT ? 't' : kind == LAM_CELL_MISSING ? '-' : 'n');
}

static void push_cell(lua_State *L, lam_span cell) {
  enum { LONGEST_CELL = 256 }; /* enough for a name, and a bound on the work of matching one */
  lua_pushlstring(L, cell.begin, (size_t)lam_min(cell.end - cell.begin, LONGEST_CELL));
}

static void push_row(lua_State *L, const lam_table_cursor *row) {
  char kinds[LAM_TABLE_MAX_COLUMNS];
  int count = (int)lam_min(row->filled, LAM_TABLE_MAX_COLUMNS);
  lua_createtable(L, count, 3);
  for (int i = 0; i < count; i++) {
    kinds[i] = kind_letter(row->cells[i]);
    push_cell(L, row->cells[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_pushlstring(L, kinds, (size_t)count);
  lua_setfield(L, -2, "kinds");
  lua_pushinteger(L, row->line);
  lua_setfield(L, -2, "line");
  lua_pushinteger(L, row->count);
  lua_setfield(L, -2, "count");
  lua_pushboolean(L, row->comment);
  lua_setfield(L, -2, "comment");
}

static bool has_number(const lam_table_cursor *row) {
  for (int64_t i = 0; i < lam_min(row->filled, LAM_TABLE_MAX_COLUMNS); i++)
    if (kind_letter(row->cells[i]) == 'n') return true;
  return false;
}

static int table_head(lua_State *L) {
  const lam_table *table = laml_check_object(L, 1, &table_type);
  char separator = check_separator(L, luaL_checkstring(L, 2));
  lua_Integer count = luaL_checkinteger(L, 3);
  bool numbers_only = lua_toboolean(L, 4);
  lam_table_cursor *cursor = lua_newuserdatauv(L, sizeof *cursor, 0);
  lam_table_start(table, separator, cursor);
  lua_newtable(L);
  /* A few wide rows tell as much as many narrow ones. */
  enum { ENOUGH_ROWS = 6, ENOUGH_BYTES = 1 << 15 };
  for (int64_t i = 0, rows = 0, bytes = 0; i < count; i++) {
    const char *begin = cursor->rest.begin;
    if ((rows >= ENOUGH_ROWS && bytes > ENOUGH_BYTES) || !lam_table_next(cursor)) break;
    if (cursor->filled > LAM_TABLE_MAX_COLUMNS)
      laml_raise(L, "'%s' line %" PRId64 ": %" PRId64 " columns, and the limit is %d", table->path,
                 cursor->line, cursor->filled, LAM_TABLE_MAX_COLUMNS);
    if (numbers_only && !has_number(cursor)) continue;
    bytes += cursor->rest.begin - begin;
    push_row(L, cursor);
    lua_rawseti(L, -2, ++rows);
  }
  return 1;
}

static int table_read(lua_State *L) {
  const lam_table *table = laml_check_object(L, 1, &table_type);
  laml_check_keys(L, 2,
                  LAML_NAMES("separator", "decimal", "first_line", "width", "columns", "matrix"));
  const lam_array *columns = laml_to_contiguous(L, laml_push_required(L, 2, "columns"), LAM_I32);
  lam_table_request request = {.separator =
                                   check_separator(L, laml_opt_string(L, 2, "separator", ",")),
                               .decimal = *laml_opt_string(L, 2, "decimal", ""),
                               .first_line = laml_check_integer(L, 2, "first_line"),
                               .width = laml_check_integer(L, 2, "width"),
                               .matrix = laml_opt_boolean(L, 2, "matrix", false),
                               .count = lam_array_count(columns),
                               .columns = columns->data};
  int64_t capacity = lam_table_capacity(table, request.width);
  lam_array values = *laml_new_array(L, LAM_F64, 2, LAML_SHAPE(request.count, capacity));
  lam_table_result result;
  laml_check(L, lam_table_read(laml_context(L), table, &request, values.data, &result));
  values.shape[1] = result.rows;
  laml_push_view(L, lua_gettop(L), values);
  push_cell(L, result.last_label);
  lua_pushinteger(L, result.last_line);
  return 3;
}

static void table_release(void *table) { lam_table_free(table); }

static void table_describe(lua_State *L, const void *table) {
  lua_pushstring(L, ((const lam_table *)table)->path);
}

static const luaL_Reg methods[] = {{"head", table_head}, {"read", table_read}, {NULL, NULL}};

static const laml_type table_type = {"lamina.table_file", table_release, table_describe, methods};

static int table_open(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  lam_table **slot = laml_new_object(L, &table_type);
  laml_check(L, lam_table_open(laml_context(L), path, slot));
  return 1;
}

int luaopen_lamina_core_table(lua_State *L) {
  static const luaL_Reg functions[] = {{"open", table_open}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
