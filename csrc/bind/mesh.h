/* Meshes as the field and solver bindings take them. */
#ifndef LAML_MESH_H
#define LAML_MESH_H

#include "bind/state.h"
#include "mesh/mesh.h"

extern const laml_type laml_mesh_type;

int laml_mesh_create(lua_State *L);
int laml_mesh_assign(lua_State *L);

/* The required option `mesh` of the table at `arg`. */
lam_mesh *laml_check_mesh_option(lua_State *L, int arg);

/* The group that the string at `arg` names; `what` is "region" or "point set". */
const lam_group *laml_check_group(lua_State *L, int arg, const char *what,
                                  const lam_groups *groups);

/* The edge that the string at `arg` names, or else the point set. */
const lam_group *laml_check_edge(lua_State *L, int arg, const lam_mesh *mesh);

/* Takes the entry for one group, which is on top of the stack. */
typedef void laml_group_reader(lua_State *L, const lam_group *group, void *job);

/* Reads an option, if present, whose keys name edges or point sets. */
void laml_for_each_edge(lua_State *L, int arg, const char *option, const lam_mesh *mesh,
                        laml_group_reader *read, void *job);

/* Checks that the keys of the table at `arg` name regions. Lists those, the largest first, which is
 * the order in which to apply their values, and returns how many there are. */
int laml_check_regions(lua_State *L, int arg, const lam_mesh *mesh,
                       const lam_group *regions[LAM_MAX_GROUPS]);

/* Reads the table on top of the stack in that order. */
void laml_for_each_region(lua_State *L, const lam_mesh *mesh, laml_group_reader *read, void *job);

/* Raises, naming what lacks a value, unless the regions hold every element. */
void laml_check_cover(lua_State *L, const lam_mesh *mesh, const lam_group *const regions[],
                      int count);

#endif
