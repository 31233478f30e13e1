/* lamina.core.mesh */
#include "bind/mesh.h"

#include <string.h>

#include "bind/array.h"
#include "bind/options.h"
#include "mesh/assign.h"

static lam_mesh *check_mesh(lua_State *L) { return laml_check_object(L, 1, &laml_mesh_type); }

lam_mesh *laml_check_mesh_option(lua_State *L, int arg) {
  lam_mesh *mesh = laml_test_object(L, laml_push_required(L, arg, "mesh"), &laml_mesh_type);
  if (!mesh) laml_bad_option(L, "mesh", "a lamina.mesh");
  lua_pop(L, 1);
  return mesh;
}

static int find_group(lua_State *L, int arg, const char *what, const char *const names[]) {
  if (!names[0]) laml_raise(L, "the mesh has no named %s", what);
  if (lua_type(L, arg) != LUA_TSTRING)
    laml_raise(L, "expected a name for the %s, such as '%s'; got %s", what, names[0],
               luaL_typename(L, arg));
  return laml_find_name(L, what, lua_tostring(L, arg), names);
}

const lam_group *laml_check_group(lua_State *L, int arg, const char *what,
                                  const lam_groups *groups) {
  return groups->group[find_group(L, arg, what, groups->names)];
}

const lam_group *laml_check_edge(lua_State *L, int arg, const lam_mesh *mesh) {
  const char *names[2 * LAM_MAX_GROUPS + 1];
  int edges = mesh->edges.count;
  memcpy(names, mesh->edges.names, sizeof mesh->edges.names);
  memcpy(names + edges, mesh->points.names, sizeof mesh->points.names);
  int found = find_group(L, arg, "edge", names);
  return found < edges ? mesh->edges.group[found] : mesh->points.group[found - edges];
}

/* In the mesh's order, because a table's order changes from run to run. */
void laml_for_each_edge(lua_State *L, int arg, const char *option, const lam_mesh *mesh,
                        laml_edge_reader *read, void *job) {
  int type = laml_push_option(L, arg, option);
  int table = lua_gettop(L);
  if (type != LUA_TNIL) {
    if (type != LUA_TTABLE) laml_bad_option(L, option, "a table with edges as keys");
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) laml_check_edge(L, -2, mesh);
    for (int i = 0; i < mesh->edges.count + mesh->points.count; i++, lua_settop(L, table)) {
      int edges = mesh->edges.count;
      const lam_group *group = i < edges ? mesh->edges.group[i] : mesh->points.group[i - edges];
      lua_pushstring(L, group->name);
      bool hidden = laml_check_edge(L, -1, mesh) != group; /* by an edge of the same name */
      if (!hidden && lua_rawget(L, table) != LUA_TNIL) read(L, group, job);
    }
  }
  lua_pop(L, 1);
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

int laml_check_regions(lua_State *L, int arg, const lam_mesh *mesh,
                       const lam_group *regions[LAM_MAX_GROUPS]) {
  for (lua_pushnil(L); lua_next(L, arg); lua_pop(L, 1))
    laml_check_group(L, -2, "region", &mesh->regions);
  int count = 0;
  for (int r = 0; r < mesh->regions.count; r++) {
    const lam_group *region = mesh->regions.group[r];
    if (!laml_has_option(L, arg, region->name)) continue;
    int i = count++;
    for (; i > 0 && regions[i - 1]->count < region->count; i--) regions[i] = regions[i - 1];
    regions[i] = region;
  }
  return count;
}

void laml_check_cover(lua_State *L, const lam_mesh *mesh, const lam_group *const regions[],
                      int count) {
  char *covered = memset(lua_newuserdatauv(L, mesh->elements, 0), 0, mesh->elements);
  for (int r = 0; r < count; r++)
    for (int32_t i = 0; i < regions[r]->count; i++) covered[regions[r]->members[i]] = 1;
  const char *gap = memchr(covered, 0, mesh->elements);
  for (int r = 0; gap && r < mesh->regions.count; r++)
    for (int32_t i = 0; i < mesh->regions.group[r]->count; i++)
      if (!covered[mesh->regions.group[r]->members[i]])
        laml_raise(L, "region '%s' has no value", mesh->regions.names[r]);
  if (gap) laml_raise(L, "element %td is in no region, so it has no value", gap - covered + 1);
  lua_pop(L, 1);
}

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
static int mesh_assign(lua_State *L) {
  const lam_mesh *mesh = check_mesh(L);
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
    {"size", mesh_size},       {"shape", mesh_shape},       {"nodes", mesh_nodes},
    {"centres", mesh_centres}, {"elements", mesh_elements}, {"region", mesh_region},
    {"regions", mesh_regions}, {"edge", mesh_edge},         {"edges", mesh_edges},
    {"grid", mesh_grid},       {"assign", mesh_assign},     {"area", mesh_area},
    {"areas", mesh_areas},     {"blocks", mesh_blocks},     {"point", mesh_point},
    {"points", mesh_points},   {"segments", mesh_segments}, {NULL, NULL}};

const laml_type laml_mesh_type = {"lamina.mesh", mesh_release, mesh_describe, mesh_methods};

int luaopen_lamina_core_mesh(lua_State *L) {
  static const luaL_Reg functions[] = {{"create", laml_mesh_create}, {NULL, NULL}};
  luaL_newlib(L, functions);
  lua_pushinteger(L, LAM_MAX_ELEMENTS);
  lua_setfield(L, -2, "max_elements");
  return 1;
}
