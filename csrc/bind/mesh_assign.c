/* mesh:assign */
#include "bind/array.h"
#include "bind/mesh.h"
#include "bind/options.h"
#include "mesh/assign.h"

/* Makes an array of the value on top: of one item, one a member, or [sample, member or 1]. */
static const lam_array *to_values(lua_State *L, const char *name, int32_t count) {
  if (lua_type(L, -1) == LUA_TNUMBER) {
    const lam_array *single = laml_new_array(L, LAM_F64, 1, LAML_SHAPE(1));
    *(double *)single->data = lua_tonumber(L, -2);
    lua_replace(L, -2);
  } else if (!lua_istable(L, -1) && !laml_test_array(L, -1)) {
    laml_raise(L, "region '%s' needs a number or an array, got %s", name, luaL_typename(L, -1));
  }
  const lam_array *values = laml_to_array(L, -1);
  int64_t members = values->shape[values->rank - 1];
  if (values->rank > 2 || (members != count && members != 1))
    laml_raise(L, "region '%s' has %d elements, but its values have the shape %s", name, count,
               lam_array_shape_text(values).text);
  return values;
}

/* Fields give f32, and that stays f32 unless a number or an f64 array would lose digits in it. */
int laml_mesh_assign(lua_State *L) {
  const lam_mesh *mesh = laml_check_object(L, 1, &laml_mesh_type);
  luaL_checktype(L, 2, LUA_TTABLE);
  lua_settop(L, 3);
  const lam_group *regions[LAM_MAX_GROUPS + 1] = {NULL};
  bool has_rest = !lua_isnil(L, 3);
  int count = has_rest + laml_check_regions(L, 2, mesh, regions + has_rest);
  if (!has_rest) laml_check_cover(L, mesh, regions, count);
  luaL_checkstack(L, count + LUA_MINSTACK, NULL);
  int64_t samples = -1;
  bool all_f32 = true;
  for (int r = 0; r < count; r++) {
    const char *name = regions[r] ? regions[r]->name : "the rest";
    if (regions[r]) laml_push_option(L, 2, name);
    else lua_pushvalue(L, 3);
    const lam_array *values = to_values(L, name, regions[r] ? regions[r]->count : mesh->elements);
    all_f32 = all_f32 && values->dtype == LAM_F32;
    if (values->rank == 1) continue;
    if (samples >= 0 && values->shape[0] != samples)
      laml_raise(L, "region '%s' has %" PRId64 " samples, but another has %" PRId64, name,
                 values->shape[0], samples);
    samples = values->shape[0];
  }
  lam_dtype dtype = all_f32 ? LAM_F32 : LAM_F64;
  lam_region_values *entries = lua_newuserdatauv(L, (size_t)count * sizeof *entries, 0);
  for (int r = 0; r < count; r++) {
    const lam_array *values = laml_to_contiguous(L, 4 + r, dtype);
    int64_t members = values->shape[values->rank - 1];
    entries[r].region = regions[r];
    entries[r].values =
        (lam_array){.data = values->data, .stride = {values->rank == 2 ? members : 0, members > 1}};
  }
  int rank = samples < 0 ? 1 : 2;
  const lam_array *out =
      laml_new_array(L, dtype, rank, LAML_SHAPE(samples, mesh->elements) + 2 - rank);
  lam_mesh_assign(laml_context(L), mesh, entries, count, out);
  return 1;
}
