/* lamina.core.fem */
#include <string.h>

#include "bind/array.h"
#include "bind/elastic_options.h"
#include "bind/mesh.h"
#include "bind/options.h"
#include "bind/solution.h"
#include "fem/solution.h"
#include "fem/supports.h"

static const laml_type elastic_type;

/* The loads outside the cases act in all of them. */
static void read_cases(lua_State *L, int list, lam_elastic *problem) {
  int64_t dofs = problem->system.dofs;
  for (int64_t c = problem->cases - 1; c >= 0; c--, lua_pop(L, 1)) {
    if (lua_rawgeti(L, list, c + 1) != LUA_TTABLE) laml_bad_option(L, "cases", "a list of tables");
    laml_check_keys(L, lua_gettop(L), LAML_NAMES("load", "traction", "pressure", "body"));
    if (c > 0) memcpy(problem->load + c * dofs, problem->load, (size_t)dofs * sizeof(double));
    laml_read_loads(L, lua_gettop(L), problem, problem->load + c * dofs);
  }
}

/* The solver's user value tells whether it has a list of cases. */
static int fem_elastic(lua_State *L) {
  laml_check_keys(L, 1,
                  LAML_NAMES("mesh", "poisson", "material", "plane", "thickness", "fix", "move",
                             "load", "traction", "pressure", "body", "cases"));
  lam_section section = {
      .thickness = laml_opt_number(L, 1, "thickness", 1),
      .plane_strain = laml_opt_choice(L, 1, "plane", 0, LAML_NAMES("stress", "strain")) == 1,
  };
  lam_mesh *mesh = laml_check_mesh_option(L, 1);
  laml_read_materials(L, mesh, &section);
  bool listed = laml_push_option(L, 1, "cases") != LUA_TNIL;
  int list = lua_gettop(L);
  if (listed && (!lua_istable(L, list) || lua_rawlen(L, list) == 0))
    laml_bad_option(L, "cases", "a list of tables of loads");
  int64_t cases = listed ? (int64_t)lua_rawlen(L, list) : 1;
  lam_elastic **problem = laml_new_object(L, &elastic_type);
  lua_pushboolean(L, listed);
  lua_setiuservalue(L, -2, 1);
  laml_check(L, lam_elastic_create(laml_context(L), mesh, &section, cases, problem));
  laml_read_supports(L, *problem);
  laml_read_loads(L, 1, *problem, (*problem)->load);
  if (listed) read_cases(L, list, *problem);
  laml_check(L, lam_supports_check(laml_context(L), mesh, (*problem)->system.fixed));
  return 1;
}

/* Replaces the first case, on top of the stack, by a list of them all. */
static void list_cases(lua_State *L, lam_solution *first) {
  lua_newtable(L);
  for (int64_t c = 1; c < first->problem->cases; c++) {
    lam_solution **next = laml_new_object(L, &laml_solution_type);
    laml_check(L, lam_solution_case(laml_context(L), first, c, next));
    lua_rawseti(L, -2, c + 1);
  }
  lua_insert(L, -2);
  lua_rawseti(L, -2, 1);
}

static int elastic_solve(lua_State *L) {
  lam_elastic *problem = laml_check_object(L, 1, &elastic_type);
  laml_check_keys(L, 3, LAML_NAMES("precision"));
  lam_array moduli;
  double same = lua_tonumber(L, 2);
  if (lua_type(L, 2) == LUA_TNUMBER)
    moduli =
        (lam_array){.data = &same, .dtype = LAM_F64, .rank = 1, .shape = {problem->mesh->elements}};
  else moduli = *laml_to_array(L, 2);
  lam_dtype usual = moduli.rank == 1 ? LAM_F64 : LAM_F32;
  lam_dtype precision = laml_opt_choice(L, 3, "precision", usual, LAML_NAMES("f32", "f64"));
  lam_solution **solution = laml_new_object(L, &laml_solution_type);
  laml_check(L, lam_solution_create(laml_context(L), problem, &moduli, precision, solution));
  lua_getiuservalue(L, 1, 1);
  bool listed = lua_toboolean(L, -1);
  lua_pop(L, 1);
  if (listed) list_cases(L, *solution);
  return 1;
}

static int elastic_matrix(lua_State *L) {
  const lam_system *system = &((lam_elastic *)laml_check_object(L, 1, &elastic_type))->system;
  lua_Integer element = luaL_checkinteger(L, 2);
  if (element < 1 || element > system->elements)
    laml_raise(L, "element must be in 1..%d, got %lld", system->elements, element);
  const lam_array *out = laml_new_array(L, LAM_F64, 2, LAML_SHAPE(system->width, system->width));
  memcpy(out->data, lam_system_matrix(system, system->kind[element - 1]),
         (size_t)lam_array_count(out) * sizeof(double));
  return 1;
}

static void elastic_describe(lua_State *L, const void *object) {
  const lam_elastic *problem = object;
  int32_t unknowns = 0;
  for (int32_t dof = 0; dof < problem->system.dofs; dof++) unknowns += !problem->system.fixed[dof];
  laml_push_format(L, "plane %s, %d elements, %d unknowns",
                   problem->plane_strain ? "strain" : "stress", problem->mesh->elements, unknowns);
}

static void elastic_release(void *problem) {
  lam_elastic_rest(problem);
  lam_elastic_free(problem);
}

static const luaL_Reg elastic_methods[] = {
    {"solve", elastic_solve}, {"matrix", elastic_matrix}, {NULL, NULL}};

static const laml_type elastic_type = {"lamina.elastic", elastic_release, elastic_describe,
                                       elastic_methods};

int luaopen_lamina_core_fem(lua_State *L) {
  static const luaL_Reg functions[] = {{"elastic", fem_elastic}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
