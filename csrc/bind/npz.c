/* lamina.core.npz: the members of .npz files. */
#include "io/npz.h"
#include "bind/container.h"

enum { MOST_MEMBERS = 2048 }; /* each is opened through the whole index */

static void archive_release(void *archive) { zip_discard(archive); }

static void archive_describe(lua_State *L, const void *archive) {
  lua_pushfstring(L, "%I members", (lua_Integer)zip_get_num_entries((zip_t *)archive, 0));
}

static const laml_type archive_type = {"lamina.npz", archive_release, archive_describe,
                                       (const luaL_Reg[]){{NULL, NULL}}};

static int npz_names(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  zip_t **archive = laml_new_object(L, &archive_type);
  lua_toclose(L, -1);
  laml_check(L, lam_npz_open(laml_context(L), path, archive));
  int64_t count = zip_get_num_entries(*archive, 0);
  if (count > MOST_MEMBERS)
    laml_raise(L, "cannot read '%s': it is past the limit of %d members", path, MOST_MEMBERS);
  lua_newtable(L);
  for (int64_t i = 0; i < count; i++) {
    lua_pushstring(L, zip_get_name(*archive, (zip_uint64_t)i, 0));
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

static int npz_open(lua_State *L) {
  const char *path = laml_check_path(L, 1), *name = laml_check_path(L, 2);
  lam_status status =
      lam_npz_member(laml_context(L), path, name, laml_new_object(L, &laml_npy_type));
  if (status == LAM_EINVAL) lua_pushnil(L);
  else laml_check(L, status);
  return 1;
}

int luaopen_lamina_core_npz(lua_State *L) {
  static const luaL_Reg functions[] = {{"names", npz_names}, {"open", npz_open}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
