/* Finds the regions, edges and point sets that arguments and options name. */
#include <string.h>

#include "bind/mesh.h"
#include "bind/options.h"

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
                        laml_group_reader *read, void *job) {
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

void laml_for_each_region(lua_State *L, const lam_mesh *mesh, laml_group_reader *read, void *job) {
  int table = lua_gettop(L);
  const lam_group *regions[LAM_MAX_GROUPS];
  int count = laml_check_regions(L, table, mesh, regions);
  for (int r = 0; r < count; r++, lua_settop(L, table)) {
    laml_push_option(L, table, regions[r]->name);
    read(L, regions[r], job);
  }
}
