/* lamina.core.file: files written whole, and locks on folders. */
#include "io/file.h"

#include <dirent.h>
#include <sys/file.h>

#include "bind/parts.h"

typedef struct {
  lua_State *L;
  int last;     /* the arguments from 2 to this one are the parts */
  bool *raised; /* the error is then on top of the stack */
} parts;

/* Of a string or a contiguous array. */
static void put(lua_State *L, int index, FILE *file) {
  const lam_array *array = laml_test_array(L, index);
  if (array)
    fwrite(array->data, lam_dtype_size(array->dtype), (size_t)lam_array_count(array), file);
  else fwrite(lua_tostring(L, index), 1, lua_rawlen(L, index), file);
}

static lam_status write_parts(lam_context *ctx, FILE *file, const void *content) {
  (void)ctx;
  const parts *p = content;
  for (int arg = 2; arg <= p->last; arg++) {
    if (!lua_isfunction(p->L, arg)) put(p->L, arg, file);
    for (int64_t number = 1; lua_isfunction(p->L, arg) && !ferror(file); number++) {
      *p->raised = !laml_pull_part(p->L, arg, number);
      if (*p->raised) return LAM_EINVAL;
      if (lua_isnil(p->L, -1)) break;
      put(p->L, -1, file);
    }
  }
  return LAM_OK;
}

static int file_write(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  bool raised = false;
  parts content = {L, lua_gettop(L), &raised};
  luaL_checkany(L, 2);
  for (int arg = 2; arg <= content.last; arg++) {
    const lam_array *array = laml_test_array(L, arg);
    /* A view of its own stays open, whatever a function among the parts closes. */
    if (array)
      laml_push_view(L, arg, *laml_to_contiguous(L, arg, array->dtype)), lua_replace(L, arg);
    else if (!lua_isfunction(L, arg)) luaL_checkstring(L, arg);
  }
  luaL_checkstack(L, 8, NULL);
  lua_pushnil(L);
  lam_status status = lam_file_write(laml_context(L), path, write_parts, &content);
  if (raised) lua_error(L);
  laml_check(L, status);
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
