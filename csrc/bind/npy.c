/* lamina.core.npy: .npy files, a part at a time. */
#include "io/npy.h"
#include "bind/container.h"

/* The array with its axes in the stored order. */
static lam_array stored_array(const lam_npy *npy) {
  int rank = npy->array.rank;
  int64_t shape[LAM_MAX_RANK];
  for (int axis = 0; axis < rank; axis++)
    shape[axis] = npy->array.shape[npy->fortran ? rank - 1 - axis : axis];
  return lam_array_over(NULL, npy->array.dtype, rank, shape);
}

static int npy_variable(lua_State *L) {
  const lam_npy *npy = laml_check_object(L, 1, &laml_npy_type);
  lam_array stored = stored_array(npy);
  laml_push_variable(L, &stored);
  lua_pushboolean(L, npy->fortran);
  lua_setfield(L, -2, "by_columns");
  return 1;
}

static int npy_read(lua_State *L) {
  lam_npy *npy = laml_check_object(L, 1, &laml_npy_type);
  lam_array stored = stored_array(npy);
  lam_slab slab = laml_push_slab(L, 2, stored);
  int64_t count = lam_array_count(&slab.array), step = stored.stride[slab.axis];
  int64_t period = stored.shape[slab.axis] * step, run = slab.array.shape[slab.axis] * step;
  if (run == period) run = count;
  for (int64_t done = 0, from = slab.first * step; done < count; done += run, from += period) {
    lam_status status = lam_npy_read(laml_context(L), npy, from, run, slab.array.dtype,
                                     lam_array_at(&slab.array, done));
    if (status != LAM_OK) laml_check(L, status);
  }
  return 1;
}

static void npy_release(void *npy) { lam_npy_close(npy); }

static void npy_describe(lua_State *L, const void *npy) {
  lua_pushstring(L, ((const lam_npy *)npy)->path);
}

const laml_type laml_npy_type = {
    "lamina.npy", npy_release, npy_describe,
    (const luaL_Reg[]){{"variable", npy_variable}, {"read", npy_read}, {NULL, NULL}}};

static int npy_open(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  laml_check(L, lam_npy_open(laml_context(L), path, laml_new_object(L, &laml_npy_type)));
  return 1;
}

static int npy_header(lua_State *L) {
  lam_array stored = laml_check_variable(L, 1);
  lam_npy_header header = lam_npy_header_of(&stored);
  lua_pushlstring(L, header.bytes, header.length);
  return 1;
}

int luaopen_lamina_core_npy(lua_State *L) {
  static const luaL_Reg functions[] = {{"open", npy_open}, {"header", npy_header}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
