/* Arrays as .npy files. */
#include "bind/array_parts.h"
#include "bind/container.h"
#include "io/npy.h"
#include "io/spool.h"

int laml_array_load(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  lam_npy **reader = laml_new_object(L, &laml_npy_type);
  lua_toclose(L, -1); /* the file closes on return and on error alike */
  laml_check(L, lam_npy_open(laml_context(L), path, reader));
  lam_array stored = (*reader)->array;
  lam_array *array = laml_new_array(L, stored.dtype, stored.rank, stored.shape);
  stored.data = array->data;
  *array = stored;
  laml_check(L, lam_npy_read(laml_context(L), *reader, 0, lam_array_count(array), array->dtype,
                             array->data));
  return 1;
}

int laml_array_save(lua_State *L) {
  lam_dtype dtype = laml_check_array(L, 1)->dtype;
  const char *path = laml_check_path(L, 2);
  laml_check(L, lam_npy_write(laml_context(L), path, laml_to_contiguous(L, 1, dtype)));
  return 0;
}

static const laml_type spool_type;

static int spool_append(lua_State *L) {
  const lam_array *array = laml_to_contiguous(L, 2, laml_check_array(L, 2)->dtype);
  laml_check(L, lam_spool_append(laml_context(L), laml_check_object(L, 1, &spool_type), array));
  return 0;
}

static int spool_save(lua_State *L) {
  const char *path = laml_check_path(L, 2);
  laml_check(L, lam_spool_save(laml_context(L), laml_check_object(L, 1, &spool_type), path));
  return 0;
}

static void spool_release(void *spool) { lam_spool_close(spool); }

static void spool_describe(lua_State *L, const void *spool) {
  lua_pushfstring(L, "%I arrays", (lua_Integer)((const lam_spool *)spool)->stack.shape[0]);
}

static const laml_type spool_type = {
    "lamina.spool", spool_release, spool_describe,
    (const luaL_Reg[]){{"append", spool_append}, {"save", spool_save}, {NULL, NULL}}};

int laml_array_spool(lua_State *L) {
  const char *folder = laml_check_path(L, 1);
  lam_spool **spool = laml_new_object(L, &spool_type);
  laml_check(L, lam_spool_open(laml_context(L), folder, spool));
  return 1;
}
