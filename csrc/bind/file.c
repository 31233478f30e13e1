/* lamina.core.file: whole files as strings. */
#include "io/file.h"
#include "bind/state.h"

typedef struct {
  const char *bytes;
  size_t length;
} text;

static lam_status write_text(lam_context *ctx, FILE *file, const void *content) {
  (void)ctx;
  const text *t = content;
  fwrite(t->bytes, 1, t->length, file);
  return LAM_OK;
}

static int file_write(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  text content;
  content.bytes = luaL_checklstring(L, 2, &content.length);
  laml_check(L, lam_file_write(laml_context(L), path, write_text, &content));
  return 0;
}

int luaopen_lamina_core_file(lua_State *L) {
  static const luaL_Reg functions[] = {{"write", file_write}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
