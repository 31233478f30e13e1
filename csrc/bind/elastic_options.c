#include "bind/elastic_options.h"

#include <math.h>
#include <string.h>

#include "bind/mesh.h"
#include "bind/options.h"
#include "bind/places.h"

static const char *const AXES[] = {"x", "y", NULL};

/* Whether the table on top of the stack has tables in it, and so is one for each region. */
static bool is_by_region(lua_State *L) {
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
    if (lua_istable(L, -1)) {
      lua_pop(L, 2);
      return true;
    }
  return false;
}

static void read_law(lua_State *L, bool plane_strain, lam_law *out) {
  int arg = lua_gettop(L);
  if (!lua_istable(L, arg)) laml_bad_option(L, "material", "a table such as { poisson = 0.3 }");
  laml_check_keys(L, arg, LAML_NAMES("along", "across", "shear", "poisson", "angle", "modulus"));
  double poisson = laml_check_number(L, arg, "poisson");
  bool directed = laml_has_option(L, arg, "along") || laml_has_option(L, arg, "across") ||
                  laml_has_option(L, arg, "shear") || laml_has_option(L, arg, "angle");
  if (!directed) {
    double modulus = laml_opt_number(L, arg, "modulus", 1);
    laml_check(L, lam_law_isotropic(laml_context(L), modulus, poisson, plane_strain, out));
    return;
  }
  if (laml_has_option(L, arg, "modulus"))
    laml_raise(L, "a material has either 'modulus', or 'along', 'across' and 'shear'");
  if (plane_strain) laml_raise(L, "an orthotropic material needs plane stress");
  lam_orthotropy material = {
      laml_check_number(L, arg, "along"), laml_check_number(L, arg, "across"),
      laml_check_number(L, arg, "shear"), poisson, laml_opt_number(L, arg, "angle", 0)};
  laml_check(L, lam_law_orthotropic(laml_context(L), material, out));
}

void laml_read_materials(lua_State *L, const lam_mesh *mesh, lam_section *section) {
  lam_law *laws = lua_newuserdatauv(L, (size_t)(mesh->regions.count + 1) * sizeof *laws, 0);
  uint8_t *material = memset(lua_newuserdatauv(L, mesh->elements, 0), 0, mesh->elements);
  section->laws = laws;
  section->law_count = 1;
  section->material = material;
  if (laml_push_option(L, 1, "material") == LUA_TNIL) {
    double poisson = laml_check_number(L, 1, "poisson");
    laml_check(L, lam_law_isotropic(laml_context(L), 1, poisson, section->plane_strain, laws));
    return;
  }
  if (laml_has_option(L, 1, "poisson")) laml_raise(L, "give 'poisson' or 'material', not both");
  if (!lua_istable(L, -1) || !is_by_region(L)) {
    read_law(L, section->plane_strain, laws);
    return;
  }
  const lam_group *regions[LAM_MAX_GROUPS];
  section->law_count = laml_check_regions(L, lua_gettop(L), mesh, regions);
  laml_check_cover(L, mesh, regions, section->law_count);
  for (int r = 0; r < section->law_count; r++, lua_pop(L, 1)) {
    laml_push_option(L, lua_gettop(L), regions[r]->name);
    read_law(L, section->plane_strain, &laws[r]);
    for (int32_t i = 0; i < regions[r]->count; i++) material[regions[r]->members[i]] = (uint8_t)r;
  }
}

typedef struct {
  lam_elastic *problem;
  double *load;
} target;

/* Each of these applies the entry for one edge, which is on top of the stack. */

static void fix_edge(lua_State *L, const lam_group *edge, void *job) {
  if (lua_type(L, -1) != LUA_TSTRING)
    laml_bad_option(L, "fix", "\"x\", \"y\" or \"xy\" for each edge");
  int axes = 1 + laml_find_name(L, "direction", lua_tostring(L, -1), LAML_NAMES("x", "y", "xy"));
  for (int axis = 0; axis < 2; axis++)
    if (axes >> axis & 1)
      laml_check(L, lam_elastic_prescribe(laml_context(L), job, edge, axis, &(double){0}, 0));
}

static int check_vector(lua_State *L, const char *option) {
  if (!lua_istable(L, -1)) laml_bad_option(L, option, "a table such as { y = 1 } for each name");
  laml_check_keys(L, lua_gettop(L), AXES);
  return lua_gettop(L);
}

static void move_edge(lua_State *L, const lam_group *edge, void *job) {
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
    laml_check(L, lam_elastic_prescribe(laml_context(L), job, edge, axis, each ? each->data : &same,
                                        each != NULL));
  }
}

static void load_edge(lua_State *L, const lam_group *edge, void *job) {
  const target *to = job;
  int vector = check_vector(L, "load");
  for (int axis = 0; axis < 2; axis++)
    laml_check(L,
               lam_elastic_share_out(laml_context(L), to->problem->mesh, edge,
                                     laml_opt_number(L, vector, AXES[axis], 0), to->load + axis));
}

/* The value on top is a table of two densities, or one function that returns both. */
static void spread_vector(lua_State *L, const char *option, lam_domain domain, const target *to) {
  int vector = lua_gettop(L);
  if (lua_isfunction(L, vector)) {
    lua_pushvalue(L, vector);
    laml_push_gauss_points(L, domain);
    laml_call(L, 4, 2);
    if (lua_isnil(L, -1) || lua_isnil(L, -2))
      laml_raise(L, "the function for '%s' must return two values, along x and y", option);
  } else {
    check_vector(L, option);
    for (int axis = 0; axis < 2; axis++) laml_push_option(L, vector, AXES[axis]);
  }
  for (int axis = 0; axis < 2; axis++) {
    if (lua_isnil(L, vector + 1 + axis)) continue;
    lam_density density = laml_check_density(L, vector + 1 + axis, option, domain);
    density.factor = to->problem->thickness;
    lam_domain_spread(domain, density, to->load + axis, 2);
  }
  lua_settop(L, vector);
}

static void pull_edge(lua_State *L, const lam_group *edge, void *job) {
  const target *to = job;
  spread_vector(L, "traction", laml_check_sides(L, to->problem->mesh, edge), to);
}

static void press_edge(lua_State *L, const lam_group *edge, void *job) {
  const target *to = job;
  lam_domain sides = laml_check_sides(L, to->problem->mesh, edge);
  lam_density density = laml_check_density(L, lua_gettop(L), "pressure", sides);
  density.factor = -to->problem->thickness;
  for (int axis = 0; axis < 2; axis++) {
    density.along_normal = (const double[]){axis == 0, axis == 1};
    lam_domain_spread(sides, density, to->load + axis, 2);
  }
}

static void weigh_region(lua_State *L, const lam_group *region, void *job) {
  const target *to = job;
  spread_vector(L, "body", (lam_domain){to->problem->mesh, region, false}, to);
}

static void read_body(lua_State *L, int arg, target *to) {
  int type = laml_push_option(L, arg, "body");
  if (type == LUA_TTABLE && is_by_region(L))
    laml_for_each_region(L, to->problem->mesh, weigh_region, to);
  else if (type != LUA_TNIL) weigh_region(L, NULL, to);
  lua_pop(L, 1);
}

void laml_read_supports(lua_State *L, lam_elastic *problem) {
  laml_for_each_edge(L, 1, "fix", problem->mesh, fix_edge, problem);
  laml_for_each_edge(L, 1, "move", problem->mesh, move_edge, problem);
}

/* Adds the forces on top of the stack. */
static void load_nodes(lua_State *L, const target *to) {
  const lam_array *forces = laml_to_contiguous(L, lua_gettop(L), LAM_F64);
  int32_t nodes = to->problem->mesh->nodes;
  if (forces->rank != 2 || forces->shape[0] != nodes || forces->shape[1] != 2)
    laml_raise(L, "nodal forces must have the shape %d x 2, got %s", nodes,
               lam_array_shape_text(forces).text);
  for (int32_t dof = 0; dof < 2 * nodes; dof++) {
    double force = ((const double *)forces->data)[dof];
    if (!isfinite(force)) laml_raise(L, "the force on node %d is not finite", dof / 2 + 1);
    to->load[dof] += force;
  }
}

void laml_read_loads(lua_State *L, int arg, lam_elastic *problem, double *load) {
  target to = {problem, load};
  luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
  bool nodal = laml_push_option(L, arg, "load") == LUA_TUSERDATA;
  if (nodal) load_nodes(L, &to);
  lua_pop(L, 1);
  if (!nodal) laml_for_each_edge(L, arg, "load", problem->mesh, load_edge, &to);
  laml_for_each_edge(L, arg, "traction", problem->mesh, pull_edge, &to);
  laml_for_each_edge(L, arg, "pressure", problem->mesh, press_edge, &to);
  read_body(L, arg, &to);
}
