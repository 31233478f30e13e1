#include "bind/places.h"

#include <math.h>

#include "bind/options.h"

lam_domain laml_check_sides(lua_State *L, const lam_mesh *mesh, const lam_group *edge) {
  if (edge->side_count == 0) laml_raise(L, "'%s' holds no side of the boundary", edge->name);
  return (lam_domain){mesh, edge, true};
}

void laml_push_gauss_points(lua_State *L, lam_domain domain) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  int64_t count = lam_domain_points(domain);
  double *out[4];
  for (int i = 0; i < 4; i++) out[i] = laml_new_array(L, LAM_F64, 1, &count)->data;
  lam_domain_places(domain, out);
}

lam_density laml_check_density(lua_State *L, int arg, const char *option, lam_domain domain) {
  const char *name = domain.group ? domain.group->name : "the mesh";
  if (lua_isfunction(L, arg)) {
    lua_pushvalue(L, arg);
    laml_push_gauss_points(L, domain);
    laml_call(L, 4, 1);
    lua_replace(L, arg);
  }
  if (lua_type(L, arg) == LUA_TNUMBER) {
    *(double *)laml_new_array(L, LAM_F64, 1, LAML_SHAPE(1))->data = lua_tonumber(L, arg);
    lua_replace(L, arg);
  }
  if (!laml_test_array(L, arg))
    laml_raise(L, "the %s on '%s' must be a number or a function of x and y, got %s", option, name,
               luaL_typename(L, arg));
  const lam_array *values = laml_to_contiguous(L, arg, LAM_F64);
  int64_t count = lam_array_count(values);
  if (count != 1 && count != lam_domain_points(domain))
    laml_raise(L, "the %s on '%s' needs one value for each of %" PRId64 " points, got %s", option,
               name, lam_domain_points(domain), lam_array_shape_text(values).text);
  for (int64_t i = 0; i < count; i++)
    if (!isfinite(((const double *)values->data)[i]))
      laml_raise(L, "the %s on '%s' must be finite", option, name);
  return (lam_density){.values = values->data, .stride = count > 1, .factor = 1};
}

laml_where laml_check_where(lua_State *L, int arg, const lam_mesh *mesh) {
  if (lua_type(L, arg) == LUA_TSTRING) {
    if (laml_find_name(L, "place", lua_tostring(L, arg), LAML_NAMES("nodes", "centres")) == 0)
      return (laml_where){.places = {mesh->nodes, NULL}};
    return (laml_where){.places = {mesh->elements, (const double(*)[2])mesh->centre}};
  }
  const lam_array *points = laml_to_contiguous(L, arg, LAM_F64);
  if (points->rank > 2 || points->shape[points->rank - 1] != 2 || points->shape[0] == 0)
    laml_raise(L, "expected a point { x, y } or points x 2, got the shape %s",
               lam_array_shape_text(points).text);
  return (laml_where){{lam_array_count(points) / 2, points->data}, points->rank == 1};
}

double *laml_push_readings(lua_State *L, int64_t samples, laml_where where) {
  const int64_t shape[] = {samples, where.places.count};
  if (samples < 0) return laml_new_array(L, LAM_F64, 1, shape + 1)->data;
  return laml_new_array(L, LAM_F64, where.single ? 1 : 2, shape)->data;
}

int laml_return_readings(lua_State *L, int64_t samples, laml_where where) {
  if (samples < 0 && where.single) lua_pushnumber(L, *(double *)laml_check_array(L, -1)->data);
  return 1;
}
