/* lamina.core.file: whole files as strings, and locks on folders. */
#include "io/file.h"

#include <dirent.h>
#include <sys/file.h>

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

static void lock_release(void *folder) { closedir(folder); }

static void lock_describe(lua_State *L, const void *folder) {
  (void)folder;
  lua_pushliteral(L, "held");
}

static const laml_type lock_type = {"lamina.lock", lock_release, lock_describe,
                                    (const luaL_Reg[]){{NULL, NULL}}};

/* The lock is on the folder itself, so it leaves no file and ends with its process. */
static int file_lock(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  DIR **folder = laml_new_object(L, &lock_type);
  *folder = opendir(path);
  if (!*folder || flock(dirfd(*folder), LOCK_EX) != 0) lua_pushnil(L);
  return 1;
}

int luaopen_lamina_core_file(lua_State *L) {
  static const luaL_Reg functions[] = {{"write", file_write}, {"lock", file_lock}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
