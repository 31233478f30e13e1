/* Places on a mesh, as the solvers' bindings take them: where a load acts, and where to read. */
#ifndef LAML_PLACES_H
#define LAML_PLACES_H

#include "bind/array.h"
#include "mesh/domain.h"
#include "mesh/locate.h"

/* The sides of an edge or a point set. Raises if it has none. */
lam_domain laml_check_sides(lua_State *L, const lam_mesh *mesh, const lam_group *edge);

/* Pushes four arrays: x, y and the normal's two components at the domain's Gauss points. */
void laml_push_gauss_points(lua_State *L, lam_domain domain);

/* The number, or the array with one for each Gauss point, at `arg`, where it must stay. A function
 * there is first called with what laml_push_gauss_points gives. */
lam_density laml_check_density(lua_State *L, int arg, const char *option, lam_domain domain);

typedef struct {
  lam_places places;
  bool single; /* one point, given without a list around it */
} laml_where;

/* "nodes", "centres", { x, y } or [point, 2]. */
laml_where laml_check_where(lua_State *L, int arg, const lam_mesh *mesh);

/* Pushes an f64 array [sample, place]. There is no sample axis where `samples` is negative, and no
 * place axis for a single point. */
double *laml_push_readings(lua_State *L, int64_t samples, laml_where where);

/* Puts a number in the place of those readings if they have neither axis. Returns 1. */
int laml_return_readings(lua_State *L, int64_t samples, laml_where where);

#endif
