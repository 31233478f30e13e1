/* Reads the options of fem.elastic, which are at stack index 1. */
#ifndef LAML_ELASTIC_OPTIONS_H
#define LAML_ELASTIC_OPTIONS_H

#include "bind/state.h"
#include "fem/elastic.h"

/* Reads `poisson` or `material`. What the section points into stays on the stack. */
void laml_read_materials(lua_State *L, const lam_mesh *mesh, lam_section *section);

void laml_read_supports(lua_State *L, lam_elastic *problem);

/* Adds the loads in the table at `arg` to load[dof]. */
void laml_read_loads(lua_State *L, int arg, lam_elastic *problem, double *load);

#endif
