/* lamina.fem */
#include "bind/array.h"
#include "bind/mesh.h"
#include "bind/options.h"
#include "bind/solution.h"
#include "fem/solution.h"

static const laml_type elastic_type;
static const char *const AXES[] = {"x", "y", NULL};

/* Applies the entry for one edge, which is on top of the stack. */
typedef void condition(lua_State *L, lam_elastic *problem, const lam_group *edge);

static void fix_edge(lua_State *L, lam_elastic *problem, const lam_group *edge) {
  if (lua_type(L, -1) != LUA_TSTRING)
    laml_bad_option(L, "fix", "\"x\", \"y\" or \"xy\" for each edge");
  int axes = 1 + laml_find_name(L, "direction", lua_tostring(L, -1), LAML_NAMES("x", "y", "xy"));
  for (int axis = 0; axis < 2; axis++)
    if (axes >> axis & 1)
      laml_check(L, lam_elastic_prescribe(laml_context(L), problem, edge, axis, &(double){0}, 0));
}

static int check_vector(lua_State *L, const char *option) {
  if (!lua_istable(L, -1)) laml_bad_option(L, option, "a table such as { y = 1 } for each edge");
  laml_check_keys(L, lua_gettop(L), AXES);
  return lua_gettop(L);
}

static void move_edge(lua_State *L, lam_elastic *problem, const lam_group *edge) {
  int vector = check_vector(L, "move");
  for (int axis = 0; axis < 2; axis++, lua_settop(L, vector)) {
    int type = laml_push_option(L, vector, AXES[axis]);
    if (type == LUA_TNIL) continue;
    double same = lua_tonumber(L, -1);
    const lam_array *each = NULL;
    if (type == LUA_TTABLE || laml_test_array(L, -1)) each = laml_to_contiguous(L, -1, LAM_F64);
    if (type != LUA_TNUMBER && (!each || each->rank != 1 || each->shape[0] != edge->count))
      laml_raise(L, "edge '%s' moves by one number, or by one for each of its %d nodes", edge->name,
                 edge->count);
    laml_check(L, lam_elastic_prescribe(laml_context(L), problem, edge, axis,
                                        each ? each->data : &same, each != NULL));
  }
}

static void load_edge(lua_State *L, lam_elastic *problem, const lam_group *edge) {
  int vector = check_vector(L, "load");
  for (int axis = 0; axis < 2; axis++)
    lam_elastic_load(problem, edge, axis, laml_opt_number(L, vector, AXES[axis], 0));
}

/* In the mesh's order of edges, because a table's order changes from run to run. */
static void apply(lua_State *L, lam_elastic *problem, const char *option, condition *on_edge) {
  const lam_mesh *mesh = problem->mesh;
  int type = laml_push_option(L, 1, option);
  if (type != LUA_TNIL) {
    if (type != LUA_TTABLE) laml_bad_option(L, option, "a table with edges as keys");
    int table = lua_gettop(L);
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) laml_check_edge(L, -2, mesh);
    for (const lam_groups *edges = &mesh->edges; edges;
         edges = edges == &mesh->edges ? &mesh->points : NULL)
      for (int e = 0; e < edges->count; e++, lua_settop(L, table))
        if (laml_push_option(L, table, edges->names[e]) != LUA_TNIL)
          on_edge(L, problem, edges->group[e]);
  }
  lua_pop(L, 1);
}

static int fem_elastic(lua_State *L) {
  laml_check_keys(L, 1, LAML_NAMES("mesh", "poisson", "plane", "thickness", "fix", "move", "load"));
  lam_section section = {
      .poisson = laml_check_number(L, 1, "poisson"),
      .thickness = laml_opt_number(L, 1, "thickness", 1),
      .plane_strain = laml_opt_choice(L, 1, "plane", 0, LAML_NAMES("stress", "strain")) == 1,
  };
  lam_elastic **problem = laml_new_object(L, &elastic_type);
  lam_context *ctx = laml_context(L);
  laml_check(L, lam_elastic_create(ctx, laml_check_mesh_option(L, 1), section, problem));
  apply(L, *problem, "fix", fix_edge);
  apply(L, *problem, "move", move_edge);
  apply(L, *problem, "load", load_edge);
  laml_check(L, lam_elastic_check_supports(ctx, *problem));
  return 1;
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
  return 1;
}

static void elastic_describe(lua_State *L, const void *object) {
  const lam_elastic *problem = object;
  int32_t unknowns = 0;
  for (int32_t dof = 0; dof < problem->system.dofs; dof++) unknowns += !problem->system.fixed[dof];
  laml_push_format(L, "plane %s, %d elements, %d unknowns",
                   problem->section.plane_strain ? "strain" : "stress", problem->mesh->elements,
                   unknowns);
}

static void elastic_release(void *problem) {
  lam_elastic_rest(problem);
  lam_elastic_free(problem);
}

static const luaL_Reg elastic_methods[] = {{"solve", elastic_solve}, {NULL, NULL}};

static const laml_type elastic_type = {"lamina.elastic", elastic_release, elastic_describe,
                                       elastic_methods};

int luaopen_lamina_fem(lua_State *L) {
  static const luaL_Reg functions[] = {{"elastic", fem_elastic}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
