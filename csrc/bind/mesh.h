/* Meshes as the field and solver bindings take them. */
#ifndef LAML_MESH_H
#define LAML_MESH_H

#include "bind/state.h"
#include "mesh/mesh.h"

/* The required option `mesh` of the table at `arg`. */
lam_mesh *laml_check_mesh_option(lua_State *L, int arg);

/* The group that the string at `arg` names; `what` is "region" or "edge". */
const lam_group *laml_check_group(lua_State *L, int arg, const char *what,
                                  const lam_groups *groups);

#endif
