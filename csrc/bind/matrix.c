/* lamina.core.matrix: frames saved as text, for lamina.io. */
#include "io/matrix.h"

#include "bind/batch.h"
#include "bind/options.h"
#include "bind/table.h"

static void matrix_release(void *matrix) { lam_matrix_free(matrix); }

static void matrix_describe(lua_State *L, const void *matrix) {
  lua_pushstring(L, lam_array_shape_text(&((const lam_matrix *)matrix)->frames).text);
}

static const laml_type matrix_type = {"lamina.matrix", matrix_release, matrix_describe,
                                      (const luaL_Reg[]){{NULL, NULL}}};

static lam_matrix_style check_style(lua_State *L, int arg) {
  laml_check_keys(L, arg, LAML_NAMES("separator", "decimal", "rows"));
  lam_matrix_style style = {.decimal = *laml_opt_string(L, arg, "decimal", ""),
                            .rows = laml_opt_integer(L, arg, "rows", 0)};
  const char *separator = laml_opt_string(L, arg, "separator", "");
  if (*separator) style.separator = laml_check_separator(L, separator);
  return style;
}

static int matrix_read(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  lam_matrix_style style = check_style(L, 2);
  lam_context *ctx = laml_context(L);
  lam_matrix **matrix = laml_new_object(L, &matrix_type);
  lua_toclose(L, -1);
  laml_check(L, lam_matrix_read(ctx, path, style, matrix));
  const lam_array *frames = &(*matrix)->frames;
  lam_array numbers = lam_array_over((*matrix)->numbers, LAM_F64, 1, frames->shape);
  lam_array rests = lam_array_over((*matrix)->rests, LAM_F64, 1, frames->shape);
  lam_array_copy(ctx, frames, laml_new_array(L, LAM_F32, 3, frames->shape));
  lam_array_copy(ctx, &numbers, laml_new_array(L, LAM_F64, 1, frames->shape));
  lam_array_copy(ctx, &rests, laml_new_array(L, LAM_F64, 1, frames->shape));
  return 3;
}

static int matrix_read_files(lua_State *L) {
  lua_settop(L, 4);
  lam_matrix_style style = check_style(L, 4);
  const char **paths = laml_check_paths(L, 1);
  const lam_array *frames = laml_new_frames(L, (int64_t)lua_rawlen(L, 1), 2);
  laml_check(L, lam_matrix_read_files(laml_context(L), paths, style, frames));
  return 1;
}

int luaopen_lamina_core_matrix(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"read", matrix_read}, {"read_files", matrix_read_files}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
