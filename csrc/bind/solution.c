/* What solver:solve returns. Each result has a leading sample axis if the moduli had one. */
#include "bind/solution.h"

#include "bind/array.h"
#include "bind/mesh.h"
#include "bind/options.h"
#include "bind/places.h"
#include "fem/solution.h"

static const lam_solution *check_solution(lua_State *L) {
  return laml_check_object(L, 1, &laml_solution_type);
}

static int check_axis(lua_State *L, int arg) {
  return laml_find_name(L, "axis", luaL_checkstring(L, arg), LAML_NAMES("x", "y"));
}

static int64_t sample_axis(const lam_solution *solution) {
  return solution->batched ? solution->samples : -1;
}

static void *push_element_values(lua_State *L, const lam_solution *solution, lam_dtype dtype) {
  const int64_t shape[] = {solution->samples, solution->problem->mesh->elements};
  return laml_new_array(L, dtype, 1 + solution->batched, shape + !solution->batched)->data;
}

static int read_at(lua_State *L, const lam_solution *solution, lam_request request) {
  laml_where where = laml_check_where(L, 3, solution->problem->mesh);
  double *out = laml_push_readings(L, sample_axis(solution), where);
  laml_check(L, lam_solution_at(laml_context(L), solution, request, where.places, out));
  return laml_return_readings(L, sample_axis(solution), where);
}

static int read_tensor(lua_State *L, lam_quantity quantity) {
  const lam_solution *solution = check_solution(L);
  const char *name = luaL_checkstring(L, 2);
  lam_request request = {quantity,
                         laml_find_name(L, "component", name, LAML_NAMES("xx", "yy", "xy", "zz"))};
  if (!lua_isnoneornil(L, 3)) return read_at(L, solution, request);
  void *out = push_element_values(L, solution, solution->dtype);
  laml_check(L, lam_solution_at_centres(laml_context(L), solution, request, out));
  return 1;
}

static int solution_strain(lua_State *L) { return read_tensor(L, LAM_STRAIN); }

static int solution_stress(lua_State *L) { return read_tensor(L, LAM_STRESS); }

static int solution_energy(lua_State *L) {
  const lam_solution *solution = check_solution(L);
  lam_solution_energy(laml_context(L), solution, push_element_values(L, solution, LAM_F64));
  return 1;
}

static int solution_compliance(lua_State *L) {
  const lam_solution *solution = check_solution(L);
  double *work = laml_new_array(L, LAM_F64, 1, &solution->samples)->data;
  lam_solution_compliance(solution, work);
  if (!solution->batched) lua_pushnumber(L, work[0]);
  return 1;
}

static int solution_displacement(lua_State *L) {
  const lam_solution *solution = check_solution(L);
  if (!lua_isnoneornil(L, 3))
    return read_at(L, solution, (lam_request){LAM_DISPLACEMENT, check_axis(L, 2)});
  const int64_t shape[] = {solution->samples, solution->problem->mesh->nodes, 2};
  lam_array from = lam_array_over(solution->displacement, LAM_F64, 2 + solution->batched,
                                  shape + !solution->batched);
  if (!lua_isnoneornil(L, 2)) {
    from.data = solution->displacement + check_axis(L, 2);
    from.rank--;
  }
  lam_array_copy(laml_context(L), &from, laml_new_array(L, LAM_F64, from.rank, from.shape));
  return 1;
}

static int solution_reaction(lua_State *L) {
  const lam_solution *solution = check_solution(L);
  const lam_group *edge = laml_check_edge(L, 2, solution->problem->mesh);
  int axis = check_axis(L, 3);
  double *forces = laml_new_array(L, LAM_F64, 1, &solution->samples)->data;
  laml_check(L, lam_solution_reaction(laml_context(L), solution, edge, axis, forces));
  if (!solution->batched) lua_pushnumber(L, forces[0]);
  return 1;
}

static void solution_describe(lua_State *L, const void *object) {
  const lam_solution *solution = object;
  laml_push_format(L, "%" PRId64 " x %d elements, %s", solution->samples,
                   solution->problem->mesh->elements, lam_dtype_names[solution->dtype]);
}

static void solution_release(void *solution) { lam_solution_free(solution); }

static const luaL_Reg solution_methods[] = {{"displacement", solution_displacement},
                                            {"strain", solution_strain},
                                            {"stress", solution_stress},
                                            {"reaction", solution_reaction},
                                            {"energy", solution_energy},
                                            {"compliance", solution_compliance},
                                            {NULL, NULL}};

const laml_type laml_solution_type = {"lamina.solution", solution_release, solution_describe,
                                      solution_methods};
