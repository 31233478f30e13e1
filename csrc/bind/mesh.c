/* lamina.core.mesh */
#include "bind/mesh.h"

#include <string.h>

#include "bind/array.h"
#include "bind/options.h"
#include "mesh/assign.h"

static const laml_type mesh_type;

static lam_mesh *check_mesh(lua_State *L) { return laml_check_object(L, 1, &mesh_type); }

lam_mesh *laml_check_mesh_option(lua_State *L, int arg) {
  lam_mesh *mesh = laml_test_object(L, laml_push_required(L, arg, "mesh"), &mesh_type);
  if (!mesh) laml_bad_option(L, "mesh", "a lamina.mesh");
  lua_pop(L, 1);
  return mesh;
}

const lam_group *laml_check_group(lua_State *L, int arg, const char *what,
                                  const lam_groups *groups) {
  if (lua_type(L, arg) != LUA_TSTRING)
    laml_raise(L, "expected a name for the %s, such as '%s'; got %s", what, groups->names[0],
               luaL_typename(L, arg));
  return &groups->group[laml_find_name(L, what, lua_tostring(L, arg), groups->names)];
}

static int mesh_structured(lua_State *L) {
  const lam_array *nodes = laml_to_contiguous(L, 1, LAM_F64);
  const lam_array *region = laml_to_contiguous(L, 2, LAM_I32);
  luaL_checktype(L, 3, LUA_TTABLE);
  if (nodes->rank != 3 || nodes->shape[2] != 2)
    laml_raise(L, "nodes must have the shape (rows + 1) x (columns + 1) x 2, got %s",
               lam_array_shape_text(nodes).text);
  const char *names[LAM_MAX_GROUPS + 1] = {NULL};
  lam_mesh_grid grid = {nodes->shape[0] - 1, nodes->shape[1] - 1, nodes->data, region->data, names};
  luaL_argcheck(L, lam_array_count(region) == grid.rows * grid.columns, 2,
                "one an element expected");
  if (lua_rawlen(L, 3) > LAM_MAX_GROUPS)
    laml_raise(L, "a mesh has at most %d regions", LAM_MAX_GROUPS);
  for (int i = 0; i < (int)lua_rawlen(L, 3); i++) {
    luaL_argcheck(L, lua_rawgeti(L, 3, i + 1) == LUA_TSTRING, 3, "names expected");
    names[i] = lua_tostring(L, -1);
    lua_pop(L, 1);
  }
  laml_check(L, lam_mesh_structured(laml_context(L), &grid, laml_new_object(L, &mesh_type)));
  return 1;
}

static int mesh_size(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
  lua_pushinteger(L, mesh->elements);
  lua_pushinteger(L, mesh->nodes);
  return 2;
}

static int mesh_shape(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
  lua_createtable(L, 2, 0);
  lua_pushinteger(L, mesh->rows);
  lua_rawseti(L, -2, 1);
  lua_pushinteger(L, mesh->columns);
  lua_rawseti(L, -2, 2);
  return 1;
}

static int push_points(lua_State *L, double (*points)[2], int32_t count) {
  const lam_array *array = laml_new_array(L, LAM_F64, 2, LAML_SHAPE(count, 2));
  memcpy(array->data, points, (size_t)count * sizeof *points);
  return 1;
}

static int mesh_nodes(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
  return push_points(L, mesh->node, mesh->nodes);
}

static int mesh_centres(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
  return push_points(L, mesh->centre, mesh->elements);
}

static int push_numbers(lua_State *L, const int32_t *indices, int rank, const int64_t shape[]) {
  const lam_array *array = laml_new_array(L, LAM_I32, rank, shape);
  int32_t *numbers = array->data;
  for (int64_t i = 0, count = lam_array_count(array); i < count; i++) numbers[i] = indices[i] + 1;
  return 1;
}

static int mesh_elements(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
  return push_numbers(L, (const int32_t *)mesh->corner, 2, LAML_SHAPE(mesh->elements, 4));
}

static int mesh_region(lua_State *L) {
  const lam_group *region = laml_check_group(L, 2, "region", &check_mesh(L)->regions);
  return push_numbers(L, region->members, 1, LAML_SHAPE(region->count));
}

static int mesh_edge(lua_State *L) {
  const lam_group *edge = laml_check_group(L, 2, "edge", &check_mesh(L)->edges);
  return push_numbers(L, edge->members, 1, LAML_SHAPE(edge->count));
}

static int push_names(lua_State *L, const lam_groups *groups) {
  lua_createtable(L, groups->count, 0);
  for (int i = 0; i < groups->count; i++) {
    lua_pushstring(L, groups->names[i]);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

static int mesh_regions(lua_State *L) { return push_names(L, &check_mesh(L)->regions); }

static int mesh_edges(lua_State *L) { return push_names(L, &check_mesh(L)->edges); }

/* A view, with the last axis split into rows and columns. */
static int mesh_grid(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
  lam_array view = *laml_to_array(L, 2);
  int last = view.rank - 1;
  if (view.shape[last] != mesh->elements || view.rank == LAM_MAX_RANK)
    laml_raise(L, "expected one value for each of %d elements on the last axis, got %s",
               mesh->elements, lam_array_shape_text(&view).text);
  view.rank++;
  view.shape[last] = mesh->rows;
  view.shape[last + 1] = mesh->columns;
  view.stride[last + 1] = view.stride[last];
  view.stride[last] *= mesh->columns;
  laml_push_view(L, 2, view);
  return 1;
}

/* Pushes the region's values as an array: of one item, one a member, or [sample, member or 1]. */
static const lam_array *push_region_values(lua_State *L, const lam_group *region) {
  int type = laml_push_option(L, 2, region->name);
  if (type == LUA_TNIL) laml_raise(L, "region '%s' has no value", region->name);
  if (type == LUA_TNUMBER) {
    const lam_array *single = laml_new_array(L, LAM_F64, 1, LAML_SHAPE(1));
    *(double *)single->data = lua_tonumber(L, -2);
    lua_replace(L, -2);
  } else if (type != LUA_TTABLE && !laml_test_array(L, -1)) {
    laml_raise(L, "region '%s' needs a number or an array, got %s", region->name,
               luaL_typename(L, -1));
  }
  const lam_array *values = laml_to_array(L, -1);
  int64_t members = values->shape[values->rank - 1];
  if (values->rank > 2 || (members != region->count && members != 1))
    laml_raise(L, "region '%s' has %d elements, but its values have the shape %s", region->name,
               region->count, lam_array_shape_text(values).text);
  return values;
}

/* Fields give f32, and that stays f32 unless a number or an f64 array would lose digits in it. */
static int mesh_assign(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
  const lam_groups *regions = &mesh->regions;
  luaL_checktype(L, 2, LUA_TTABLE);
  lua_settop(L, 2);
  for (lua_pushnil(L); lua_next(L, 2); lua_pop(L, 1)) laml_check_group(L, -2, "region", regions);
  luaL_checkstack(L, regions->count + LUA_MINSTACK, NULL);
  int64_t samples = -1;
  bool all_f32 = true;
  for (int r = 0; r < regions->count; r++) {
    const lam_array *values = push_region_values(L, &regions->group[r]);
    all_f32 = all_f32 && values->dtype == LAM_F32;
    if (values->rank == 1) continue;
    if (samples >= 0 && values->shape[0] != samples)
      laml_raise(L, "region '%s' has %" PRId64 " samples, but another has %" PRId64,
                 regions->names[r], values->shape[0], samples);
    samples = values->shape[0];
  }
  lam_dtype dtype = all_f32 ? LAM_F32 : LAM_F64;
  lam_array by_region[LAM_MAX_GROUPS];
  for (int r = 0; r < regions->count; r++) {
    const lam_array *values = laml_to_contiguous(L, 3 + r, dtype);
    int64_t members = values->shape[values->rank - 1];
    by_region[r] =
        (lam_array){.data = values->data, .stride = {values->rank == 2 ? members : 0, members > 1}};
  }
  int rank = samples < 0 ? 1 : 2;
  const lam_array *out =
      laml_new_array(L, dtype, rank, LAML_SHAPE(samples, mesh->elements) + 2 - rank);
  lam_mesh_assign(laml_context(L), mesh, by_region, out);
  return 1;
}

static void mesh_describe(lua_State *L, const void *object) {
  const lam_mesh *mesh = object;
  laml_push_format(L, "%d rows x %d columns = %d elements, %d nodes; regions", mesh->rows,
                   mesh->columns, mesh->elements, mesh->nodes);
  for (int r = 0; r < mesh->regions.count; r++) {
    lua_pushfstring(L, "%s %s", r ? "," : "", mesh->regions.names[r]);
    lua_concat(L, 2);
  }
}

static void mesh_release(void *mesh) { lam_mesh_free(mesh); }

static const luaL_Reg mesh_methods[] = {
    {"size", mesh_size},       {"shape", mesh_shape},       {"nodes", mesh_nodes},
    {"centres", mesh_centres}, {"elements", mesh_elements}, {"region", mesh_region},
    {"regions", mesh_regions}, {"edge", mesh_edge},         {"edges", mesh_edges},
    {"grid", mesh_grid},       {"assign", mesh_assign},     {NULL, NULL}};

static const laml_type mesh_type = {"lamina.mesh", mesh_release, mesh_describe, mesh_methods};

int luaopen_lamina_core_mesh(lua_State *L) {
  static const luaL_Reg functions[] = {{"structured", mesh_structured}, {NULL, NULL}};
  luaL_newlib(L, functions);
  lua_pushinteger(L, LAM_MAX_ELEMENTS);
  lua_setfield(L, -2, "max_elements");
  return 1;
}
