/* lamina.core.table: the rows and numbers of delimited text, for lamina.io. */
#include "bind/table.h"

#include <string.h>

#include "base/memory.h"
#include "bind/array.h"
#include "bind/options.h"
#include "io/csv.h"
#include "io/table.h"

static const laml_type table_type;

char laml_check_separator(lua_State *L, const char *name) {
  if (strcmp(name, "tab") == 0) return '\t';
  if (strlen(name) != 1 || !strchr(",;|\t ", *name))
    laml_raise(L, "a separator is one of , ; | tab and space, got '%s'", name);
  return *name;
}

static char kind_letter(lam_cell_kind kind) {
  return (char)(kind == LAM_CELL_TEXT ? 't' : kind == LAM_CELL_MISSING ? '-' : 'n');
}

static void push_cell(lua_State *L, lam_span cell) {
  enum { LONGEST_CELL = 256 }; /* enough for a name, and a bound on the work of matching one */
  lua_pushlstring(L, cell.begin, (size_t)lam_min(cell.end - cell.begin, LONGEST_CELL));
}

static void push_row(lua_State *L, const lam_table_cursor *row) {
  char kinds[LAM_TABLE_MAX_COLUMNS];
  int count = (int)lam_min(row->filled, LAM_TABLE_MAX_COLUMNS);
  lua_createtable(L, count, 4);
  for (int i = 0; i < count; i++) {
    kinds[i] = kind_letter(row->cells[i].kind);
    push_cell(L, row->cells[i].text);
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

static int64_t count_cells(const lam_table_cursor *row, char letter) {
  int64_t count = 0;
  for (int64_t i = 0; i < row->filled; i++) count += kind_letter(row->cells[i].kind) == letter;
  return count;
}

/* A walk over the first rows. A few wide ones tell as much as many narrow ones. */
typedef struct {
  const lam_table *table;
  int64_t left, rows, bytes;
  bool numbers_only;
  lam_table_cursor row;
} head;

/* Takes the arguments `table, separator, count, numbers_only`. */
static head *push_head(lua_State *L) {
  const lam_table *table = laml_check_object(L, 1, &table_type);
  char separator = laml_check_separator(L, luaL_checkstring(L, 2));
  lua_Integer count = luaL_checkinteger(L, 3);
  bool numbers_only = lua_toboolean(L, 4);
  if (lua_getiuservalue(L, 1, 1) == LUA_TNIL) { /* it is large, so the table keeps it */
    lua_newuserdatauv(L, sizeof(head), 0);
    lua_copy(L, -1, -2);
    lua_setiuservalue(L, 1, 1);
  }
  head *walk = lua_touserdata(L, -1);
  walk->table = table;
  walk->left = lam_max(count, 0);
  walk->rows = walk->bytes = 0;
  walk->numbers_only = numbers_only;
  lam_table_start(table, separator, &walk->row);
  return walk;
}

static bool next_of_head(lua_State *L, head *walk) {
  enum { ENOUGH_ROWS = 6, ENOUGH_BYTES = 1 << 15 };
  lam_table_cursor *row = &walk->row;
  while (walk->left-- > 0 && (walk->rows < ENOUGH_ROWS || walk->bytes <= ENOUGH_BYTES)) {
    const char *begin = row->rest.begin;
    if (!lam_table_next(row)) break;
    if (row->filled > LAM_TABLE_MAX_COLUMNS)
      laml_check(L, lam_table_check_columns(laml_context(L), walk->table, row->line, row->filled));
    if (walk->numbers_only && count_cells(row, 'n') == 0) continue;
    walk->bytes += row->rest.begin - begin;
    walk->rows++;
    return true;
  }
  return false;
}

static int table_head(lua_State *L) {
  head *walk = push_head(L);
  lua_newtable(L);
  while (next_of_head(L, walk)) {
    push_row(L, &walk->row);
    lua_rawseti(L, -2, walk->rows);
  }
  return 1;
}

static int table_census(lua_State *L) {
  int64_t numbers = 0, texts = 0;
  for (head *walk = push_head(L); next_of_head(L, walk);) {
    int64_t own = walk->row.comment ? 0 : count_cells(&walk->row, 'n');
    numbers += own;
    if (own > 0) texts += count_cells(&walk->row, 't');
  }
  lua_pushinteger(L, numbers);
  lua_pushinteger(L, texts);
  return 2;
}

static int table_read(lua_State *L) {
  const lam_table *table = laml_check_object(L, 1, &table_type);
  laml_check_keys(L, 2,
                  LAML_NAMES("separator", "decimal", "first_line", "width", "columns", "matrix"));
  const lam_array *columns = laml_to_contiguous(L, laml_push_required(L, 2, "columns"), LAM_I32);
  lam_table_request request = {.separator =
                                   laml_check_separator(L, laml_opt_string(L, 2, "separator", ",")),
                               .decimal = *laml_opt_string(L, 2, "decimal", ""),
                               .first_line = laml_check_integer(L, 2, "first_line"),
                               .width = laml_check_integer(L, 2, "width"),
                               .matrix = laml_opt_boolean(L, 2, "matrix", false),
                               .count = lam_array_count(columns),
                               .columns = columns->data};
  int64_t capacity = lam_table_capacity(table, request.width);
  lam_array values = *laml_new_array(L, LAM_F64, 2, LAML_SHAPE(request.count, capacity));
  if (request.matrix) values.stride[0] = 1, values.stride[1] = request.count; /* row after row */
  lam_table_result result;
  laml_check(L, lam_table_read(laml_context(L), table, &request, &values, &result));
  values.shape[1] = result.rows;
  laml_push_view(L, lua_gettop(L), values);
  push_cell(L, result.last_label);
  lua_pushinteger(L, result.last_line);
  lua_pushinteger(L, result.before_gap);
  return 4;
}

static void table_release(void *table) { lam_table_free(table); }

static void table_describe(lua_State *L, const void *table) {
  lua_pushstring(L, ((const lam_table *)table)->path);
}

static const luaL_Reg methods[] = {
    {"head", table_head}, {"census", table_census}, {"read", table_read}, {NULL, NULL}};

static const laml_type table_type = {"lamina.table_file", table_release, table_describe, methods};

static int table_open(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  lam_table **slot = laml_new_object(L, &table_type);
  laml_check(L, lam_table_open(laml_context(L), path, slot));
  return 1;
}

static int table_format(lua_State *L) {
  const lam_array *values = laml_to_array(L, 1);
  luaL_argcheck(L, values->rank == 2, 1, "expected [row, col]");
  double room = (double)lam_array_count(values) * LAM_CSV_CELL_BYTES;
  laml_check(L, lam_memory_check(laml_context(L), room));
  luaL_Buffer text;
  luaL_pushresultsize(&text, lam_csv_format(values, luaL_buffinitsize(L, &text, (size_t)room)));
  return 1;
}

int luaopen_lamina_core_table(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"open", table_open}, {"format", table_format}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
