/* lamina.core.mesh */
#include "bind/mesh.h"

#include <string.h>

#include "bind/array.h"
#include "bind/options.h"

static lam_mesh *check_mesh(lua_State *L) { return laml_check_object(L, 1, &laml_mesh_type); }

lam_mesh *laml_check_mesh_option(lua_State *L, int arg) {
  lam_mesh *mesh = laml_test_object(L, laml_push_required(L, arg, "mesh"), &laml_mesh_type);
  if (!mesh) laml_bad_option(L, "mesh", "a lamina.mesh");
  lua_pop(L, 1);
  return mesh;
}

static int mesh_size(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
  lua_pushinteger(L, mesh->elements);
  lua_pushinteger(L, mesh->nodes);
  return 2;
}

static int mesh_shape(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
  if (mesh->columns == 0) {
    lua_pushnil(L);
    return 1;
  }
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

static int mesh_areas(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
  const lam_array *areas = laml_new_array(L, LAM_F64, 1, LAML_SHAPE(mesh->elements));
  memcpy(areas->data, mesh->area, (size_t)mesh->elements * sizeof *mesh->area);
  return 1;
}

static int mesh_area(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
  double area = 0;
  for (int32_t e = 0; e < mesh->elements; e++) area += mesh->area[e];
  lua_pushnumber(L, area);
  return 1;
}

static int mesh_blocks(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
  lua_newtable(L);
  for (int32_t first = 0, end = 0, block = 1; first < mesh->elements; first = end, block++) {
    int nodes = lam_mesh_node_count(mesh, first);
    while (end < mesh->elements && lam_mesh_node_count(mesh, end) == nodes) end++;
    push_numbers(L, lam_mesh_nodes_of(mesh, first), 2, LAML_SHAPE(end - first, nodes));
    lua_rawseti(L, -2, block);
  }
  return 1;
}

static int mesh_elements(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
  if (mesh->start[mesh->elements] != mesh->elements * mesh->most_nodes)
    laml_raise(L, "the mesh has elements of several types: use blocks()");
  return push_numbers(L, mesh->joined, 2, LAML_SHAPE(mesh->elements, mesh->most_nodes));
}

static int mesh_region(lua_State *L) {
  const lam_group *region = laml_check_group(L, 2, "region", &check_mesh(L)->regions);
  return push_numbers(L, region->members, 1, LAML_SHAPE(region->count));
}

static int mesh_edge(lua_State *L) {
  const lam_group *edge = laml_check_edge(L, 2, check_mesh(L));
  return push_numbers(L, edge->members, 1, LAML_SHAPE(edge->count));
}

static int mesh_point(lua_State *L) {
  const lam_group *points = laml_check_group(L, 2, "point set", &check_mesh(L)->points);
  return push_numbers(L, points->members, 1, LAML_SHAPE(points->count));
}

static int mesh_segments(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
  const lam_group *edge = laml_check_edge(L, 2, mesh);
  bool as_given = lua_toboolean(L, 3);
  int32_t(*ends)[2] = laml_new_array(L, LAM_I32, 2, LAML_SHAPE(edge->side_count, 2))->data;
  for (int32_t s = 0; s < edge->side_count; s++) {
    int32_t nodes[3];
    lam_mesh_side_nodes(mesh, edge->sides[s], nodes);
    bool reversed = as_given && edge->reversed && edge->reversed[s];
    for (int end = 0; end < 2; end++) ends[s][end] = nodes[end != reversed] + 1;
  }
  return 1;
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

static int mesh_points(lua_State *L) { return push_names(L, &check_mesh(L)->points); }

/* A view, with the last axis split into rows and columns. */
static int mesh_grid(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
  if (mesh->columns == 0) laml_raise(L, "the mesh is not a grid of quadrilaterals");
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

static void mesh_describe(lua_State *L, const void *object) {
  const lam_mesh *mesh = object;
  lua_pushfstring(L, mesh->columns > 0 ? "%d rows x %d columns = " : "", mesh->rows, mesh->columns);
  lua_pushfstring(L, "%d elements, %d nodes; regions", mesh->elements, mesh->nodes);
  lua_concat(L, 2);
  for (int r = 0; r < mesh->regions.count; r++) {
    lua_pushfstring(L, "%s %s", r ? "," : "", mesh->regions.names[r]);
    lua_concat(L, 2);
  }
}

static void mesh_release(void *mesh) { lam_mesh_free(mesh); }

static const luaL_Reg mesh_methods[] = {
    {"size", mesh_size},       {"shape", mesh_shape},        {"nodes", mesh_nodes},
    {"centres", mesh_centres}, {"elements", mesh_elements},  {"region", mesh_region},
    {"regions", mesh_regions}, {"edge", mesh_edge},          {"edges", mesh_edges},
    {"grid", mesh_grid},       {"assign", laml_mesh_assign}, {"area", mesh_area},
    {"areas", mesh_areas},     {"blocks", mesh_blocks},      {"point", mesh_point},
    {"points", mesh_points},   {"segments", mesh_segments},  {NULL, NULL}};

const laml_type laml_mesh_type = {"lamina.mesh", mesh_release, mesh_describe, mesh_methods};

int luaopen_lamina_core_mesh(lua_State *L) {
  static const luaL_Reg functions[] = {{"create", laml_mesh_create}, {NULL, NULL}};
  luaL_newlib(L, functions);
  lua_pushinteger(L, LAM_MAX_ELEMENTS);
  lua_setfield(L, -2, "max_elements");
  return 1;
}
