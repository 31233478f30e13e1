/* lamina.core.conduction. The object's user value tells whether its readings have a sample axis. */
#include "fem/conduction.h"

#include <math.h>
#include <string.h>

#include "bind/mesh.h"
#include "bind/options.h"
#include "bind/places.h"

static const laml_type conduction_type;

static lam_surface *add_surface(lua_State *L, const lam_group *edge, lam_conductor *body) {
  laml_check_sides(L, NULL, edge);
  body->surfaces[body->surface_count] = (lam_surface){.edge = edge};
  return &body->surfaces[body->surface_count++];
}

static void read_film(lua_State *L, const lam_group *edge, void *body) {
  add_surface(L, edge, body)->film = luaL_checknumber(L, -1);
}

static void read_emission(lua_State *L, const lam_group *edge, void *body) {
  add_surface(L, edge, body)->emission = luaL_checknumber(L, -1);
}

static void hold_edge(lua_State *L, const lam_group *edge, void *job) {
  (void)L;
  const lam_conduction *problem = job;
  for (int32_t i = 0; i < edge->count; i++) problem->system.fixed[edge->members[i]] = true;
}

static int conduction_new(lua_State *L) {
  laml_check_keys(
      L, 1, LAML_NAMES("mesh", "conductivity", "capacity", "batched", "held", "film", "emission"));
  lam_mesh *mesh = laml_check_mesh_option(L, 1);
  int given = laml_push_required(L, 1, "conductivity");
  lam_conductor body = {.samples = laml_to_array(L, given)->shape[0]};
  const int64_t shape[] = {body.samples, mesh->elements};
  body.conductivity = laml_check_items(L, given, "conductivity", LAM_F64, 2, shape);
  if (laml_push_option(L, 1, "capacity") != LUA_TNIL)
    body.capacity = laml_check_items(L, lua_gettop(L), "capacity", LAM_F64, 2, shape);
  laml_for_each_edge(L, 1, "film", mesh, read_film, &body);
  laml_for_each_edge(L, 1, "emission", mesh, read_emission, &body);
  lam_conduction **problem = laml_new_object(L, &conduction_type);
  lua_pushboolean(L, laml_opt_boolean(L, 1, "batched", false) || body.samples != 1);
  lua_setiuservalue(L, -2, 1);
  laml_check(L, lam_conduction_create(laml_context(L), mesh, &body, problem));
  laml_for_each_edge(L, 1, "held", mesh, hold_edge, *problem);
  return 1;
}

static lam_conduction *check_problem(lua_State *L) {
  return laml_check_object(L, 1, &conduction_type);
}

/* Gathered apart from the problem, which an error must leave as it was. */
typedef struct {
  const lam_mesh *mesh;
  double *load, *value, *holders; /* [node] */
  const char *option;
} conditions;

/* A node on several edges takes the mean of their temperatures. */
static void set_temperature(lua_State *L, const lam_group *edge, void *job) {
  const conditions *c = job;
  double same = lua_tonumber(L, -1);
  const lam_array *each =
      lua_type(L, -1) == LUA_TNUMBER ? NULL : laml_to_contiguous(L, -1, LAM_F64);
  if (each && lam_array_count(each) != edge->count)
    laml_raise(L, "edge '%s' needs one temperature, or one for each of its %d nodes", edge->name,
               edge->count);
  for (int32_t i = 0; i < edge->count; i++) {
    double value = each ? ((const double *)each->data)[i] : same;
    if (!isfinite(value)) laml_raise(L, "the temperature of '%s' must be finite", edge->name);
    int32_t node = edge->members[i];
    c->value[node] += (value - c->value[node]) / ++c->holders[node];
  }
}

static void add_heat(lua_State *L, const conditions *c, lam_domain domain) {
  lam_density density = laml_check_density(L, lua_gettop(L), c->option, domain);
  density.factor = LAM_METRES_PER_MM * (domain.on_sides ? 1 : LAM_METRES_PER_MM);
  lam_domain_spread(domain, density, c->load, 1);
}

static void add_flux(lua_State *L, const lam_group *edge, void *job) {
  add_heat(L, job, laml_check_sides(L, ((const conditions *)job)->mesh, edge));
}

static void add_source(lua_State *L, const lam_group *region, void *job) {
  add_heat(L, job, (lam_domain){((const conditions *)job)->mesh, region, false});
}

static int conduction_apply(lua_State *L) {
  lam_mesh *mesh = check_problem(L)->mesh;
  laml_check_keys(L, 2, LAML_NAMES("temperature", "flux", "convection", "radiation", "source"));
  size_t bytes = (size_t)mesh->nodes * sizeof(double);
  double *room = memset(lua_newuserdatauv(L, 3 * bytes, 0), 0, 3 * bytes);
  conditions c = {mesh, room, room + mesh->nodes, room + 2 * (int64_t)mesh->nodes, NULL};
  laml_for_each_edge(L, 2, "temperature", mesh, set_temperature, &c);
  for (const char *const *name = LAML_NAMES("flux", "convection", "radiation"); *name; name++)
    laml_for_each_edge(L, 2, c.option = *name, mesh, add_flux, &c);
  int type = laml_push_option(L, 2, c.option = "source");
  if (type == LUA_TTABLE) laml_for_each_region(L, mesh, add_source, &c);
  else if (type != LUA_TNIL) add_source(L, NULL, &c);
  memcpy(check_problem(L)->load, c.load, bytes);
  memcpy(check_problem(L)->system.value, c.value, bytes);
  return 0;
}

static int conduction_solve(lua_State *L) {
  lam_conduction *problem = check_problem(L);
  int64_t samples = problem->body.samples, nodes = problem->mesh->nodes;
  double rate = luaL_checknumber(L, 2);
  const double *history = laml_check_items(L, 3, "history", LAM_F64, 2, LAML_SHAPE(samples, nodes));
  const double *guess = laml_check_items(L, 4, "guess", LAM_F64, 2, LAML_SHAPE(samples, nodes));
  double *out = laml_new_array(L, LAM_F64, 2, LAML_SHAPE(samples, nodes))->data;
  if (rate == 0) laml_check(L, lam_conduction_check_outlets(laml_context(L), problem));
  laml_check(L, lam_conduction_solve(laml_context(L), problem, rate, history, guess, out));
  return 1;
}

static int conduction_read(lua_State *L) {
  const lam_conduction *problem = check_problem(L);
  const double *temperature = laml_check_items(
      L, 2, "temperature", LAM_F64, 2, LAML_SHAPE(problem->body.samples, problem->mesh->nodes));
  laml_where where = laml_check_where(L, 3, problem->mesh);
  int axis = -1;
  if (!lua_isnoneornil(L, 4))
    axis = laml_find_name(L, "axis", luaL_checkstring(L, 4), LAML_NAMES("x", "y"));
  lua_getiuservalue(L, 1, 1);
  int64_t samples = lua_toboolean(L, -1) ? problem->body.samples : -1;
  double *out = laml_push_readings(L, samples, where);
  laml_check(L,
             lam_conduction_read(laml_context(L), problem, temperature, axis, where.places, out));
  return laml_return_readings(L, samples, where);
}

static void conduction_describe(lua_State *L, const void *object) {
  const lam_conduction *problem = object;
  laml_push_format(L, "%" PRId64 " x %d elements", problem->body.samples, problem->mesh->elements);
}

static void conduction_release(void *problem) { lam_conduction_free(problem); }

static const luaL_Reg conduction_methods[] = {{"apply", conduction_apply},
                                              {"solve", conduction_solve},
                                              {"read", conduction_read},
                                              {NULL, NULL}};

static const laml_type conduction_type = {"lamina.conduction", conduction_release,
                                          conduction_describe, conduction_methods};

int luaopen_lamina_core_conduction(lua_State *L) {
  static const luaL_Reg functions[] = {{"new", conduction_new}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
