/* Arrays as .npy files. */
#include "bind/array_parts.h"
#include "io/npy.h"

static void reader_release(void *reader) { lam_npy_close(reader); }

static void reader_describe(lua_State *L, const void *reader) {
  lua_pushstring(L, ((const lam_npy *)reader)->path);
}

static const laml_type reader_type = {"lamina.npy", reader_release, reader_describe,
                                      (const luaL_Reg[]){{NULL, NULL}}};

int laml_array_load(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  lam_npy **reader = laml_new_object(L, &reader_type);
  lua_toclose(L, -1); /* the file closes on return and on error alike */
  laml_check(L, lam_npy_open(laml_context(L), path, reader));
  lam_array stored = (*reader)->array;
  lam_array *array = laml_new_array(L, stored.dtype, stored.rank, stored.shape);
  stored.data = array->data;
  *array = stored;
  laml_check(L, lam_npy_read(laml_context(L), *reader, array->data));
  return 1;
}

int laml_array_save(lua_State *L) {
  lam_dtype dtype = laml_check_array(L, 1)->dtype;
  const char *path = laml_check_path(L, 2);
  laml_check(L, lam_npy_write(laml_context(L), path, laml_to_contiguous(L, 1, dtype)));
  return 0;
}
