#include "fem/elastic.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"

/* Relative to its first corner, so that a far-off origin costs no digits. */
static lam_quad shape_of(const lam_mesh *mesh, int32_t element) {
  const int32_t *corner = lam_mesh_nodes_of(mesh, element);
  lam_quad quad;
  for (int n = 0; n < 4; n++)
    for (int axis = 0; axis < 2; axis++)
      quad.corner[n][axis] = mesh->node[corner[n]][axis] - mesh->node[corner[0]][axis];
  return quad;
}

/* Up to the rounding of the coordinates. */
static bool are_congruent(const lam_mesh *mesh, int32_t first, int32_t second) {
  lam_quad a = shape_of(mesh, first);
  lam_quad b = shape_of(mesh, second);
  for (int axis = 0; axis < 2; axis++) {
    double reach = fabs(mesh->centre[first][axis]) + fabs(mesh->centre[second][axis]) +
                   fabs(a.corner[2][axis]);
    for (int n = 1; n < 4; n++)
      if (fabs(a.corner[n][axis] - b.corner[n][axis]) > 8 * DBL_EPSILON * reach) return false;
  }
  return true;
}

/* A run of congruent elements is one kind, which keeps the matrices of a grid in the cache. */
static lam_status integrate(lam_context *ctx, lam_elastic *problem) {
  const lam_mesh *mesh = problem->mesh;
  lam_system *system = &problem->system;
  int32_t kinds = 0;
  for (int32_t e = 0, model = 0; e < mesh->elements; e++) {
    if (e == 0 || !are_congruent(mesh, model, e)) model = e, kinds++;
    system->kind[e] = kinds - 1;
    for (int a = 0; a < LAM_ELEMENT_DOFS; a++)
      system->dof[e][a] = 2 * lam_mesh_nodes_of(mesh, e)[a / 2] + a % 2;
  }
  system->matrix = lam_alloc(ctx, kinds, sizeof *system->matrix);
  problem->centre_strain = lam_alloc(ctx, kinds, sizeof *problem->centre_strain);
  if (!system->matrix || !problem->centre_strain) return LAM_ENOMEM;
  for (int32_t e = 0; e < mesh->elements; e++) {
    int32_t kind = system->kind[e];
    if (e > 0 && kind == system->kind[e - 1]) continue;
    lam_quad quad = shape_of(mesh, e);
    lam_quad_stiffness(&quad, &problem->law, problem->section.thickness, system->matrix[kind]);
    problem->centre_strain[kind] = lam_quad_centre_strain(&quad);
  }
  return LAM_OK;
}

lam_status lam_elastic_create(lam_context *ctx, lam_mesh *mesh, lam_section section,
                              lam_elastic **out) {
  *out = NULL;
  if (!(section.poisson > -1 && section.poisson < 0.5))
    return lam_fail(ctx, LAM_EINVAL, "poisson must be above -1 and below 0.5, got %g",
                    section.poisson);
  if (mesh->columns == 0 || mesh->most_nodes != 4)
    return lam_fail(ctx, LAM_EINVAL, "the solver needs a grid of four-node elements");
  if (!(section.thickness > 0))
    return lam_fail(ctx, LAM_EINVAL, "thickness must be positive, got %g", section.thickness);
  lam_elastic *problem = *out = lam_calloc(ctx, 1, sizeof *problem);
  if (!problem) return LAM_ENOMEM;
  problem->references = 1;
  problem->mesh = lam_mesh_share(mesh);
  problem->section = section;
  problem->law = lam_law_isotropic(section.poisson, section.plane_strain);
  lam_system *system = &problem->system;
  *system =
      (lam_system){.dofs = 2 * mesh->nodes, .elements = mesh->elements, .centre = mesh->centre};
  system->dof = lam_alloc(ctx, system->elements, sizeof *system->dof);
  system->kind = lam_alloc(ctx, system->elements, sizeof *system->kind);
  system->fixed = lam_calloc(ctx, system->dofs, sizeof *system->fixed);
  system->value = lam_calloc(ctx, system->dofs, sizeof *system->value);
  system->load = lam_calloc(ctx, system->dofs, sizeof *system->load);
  if (!system->dof || !system->kind || !system->fixed || !system->value || !system->load)
    return LAM_ENOMEM;
  return integrate(ctx, problem);
}

static double largest_magnitude(const double *values, int64_t count, int64_t stride) {
  double largest = 0;
  for (int64_t i = 0; i < count; i++) largest = fmax(largest, fabs(values[i * stride]));
  return largest;
}

/* Edges that meet must agree up to rounding: a sine wave may end on a fixed side. */
lam_status lam_elastic_prescribe(lam_context *ctx, lam_elastic *problem, const lam_group *edge,
                                 int axis, const double *values, int64_t stride) {
  lam_system *system = &problem->system;
  double tolerance = 1e-12 * fmax(largest_magnitude(values, edge->count, stride),
                                  largest_magnitude(system->value, system->dofs, 1));
  for (int32_t i = 0; i < edge->count; i++) {
    int32_t dof = 2 * edge->members[i] + axis;
    double value = values[i * stride];
    double before = system->value[dof];
    if (!isfinite(value))
      return lam_fail(ctx, LAM_EINVAL, "the displacement of edge '%s' must be finite", edge->name);
    if (system->fixed[dof] && fabs(value - before) > tolerance) {
      const double *node = problem->mesh->node[edge->members[i]];
      return lam_fail(ctx, LAM_EINVAL,
                      "the node at (%g, %g), on edge '%s', is told to move both %g and %g in %c",
                      node[0], node[1], edge->name, before, value, "xy"[axis]);
    }
    system->fixed[dof] = true;
    system->value[dof] = value;
  }
  return LAM_OK;
}

static double segment_length(const lam_mesh *mesh, const int32_t ends[2]) {
  const double *a = mesh->node[ends[0]];
  const double *b = mesh->node[ends[1]];
  return hypot(b[0] - a[0], b[1] - a[1]);
}

void lam_elastic_load(lam_elastic *problem, const lam_group *edge, int axis, double force) {
  double *load = problem->system.load + axis;
  if (edge->count == 1) load[2 * edge->members[0]] += force;
  double length = 0;
  for (int32_t i = 0; i + 1 < edge->count; i++)
    length += segment_length(problem->mesh, edge->members + i);
  for (int32_t i = 0; i + 1 < edge->count; i++) {
    double share = force * segment_length(problem->mesh, edge->members + i) / length;
    load[2 * edge->members[i]] += share / 2;
    load[2 * edge->members[i + 1]] += share / 2;
  }
}

/* A rotation moves a node in x by an amount that depends on its y, and the reverse. So it is
 * stopped by two x supports at different heights, or two y supports at different x. */
lam_status lam_elastic_check_supports(lam_context *ctx, const lam_elastic *problem) {
  const lam_mesh *mesh = problem->mesh;
  double lever = 0;
  double extent = 0;
  for (int axis = 0; axis < 2; axis++) {
    double low = INFINITY;
    double high = -INFINITY;
    for (int32_t n = 0; n < mesh->nodes; n++) {
      extent = fmax(extent, fabs(mesh->node[n][axis] - mesh->node[0][axis]));
      if (!problem->system.fixed[2 * n + axis]) continue;
      low = fmin(low, mesh->node[n][!axis]);
      high = fmax(high, mesh->node[n][!axis]);
    }
    if (low > high)
      return lam_fail(ctx, LAM_EINVAL,
                      "the structure is free to move in %c: fix or move an edge in %c", "xy"[axis],
                      "xy"[axis]);
    lever = fmax(lever, high - low);
  }
  if (lever > 1e-9 * extent) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL,
                  "the structure is free to move: it can rotate about its support");
}

lam_elastic *lam_elastic_share(lam_elastic *problem) {
  problem->references++;
  return problem;
}

void lam_elastic_rest(lam_elastic *problem) {
  lam_ensemble_free(problem->ensemble);
  problem->ensemble = NULL;
}

void lam_elastic_free(lam_elastic *problem) {
  if (!problem || --problem->references > 0) return;
  lam_elastic_rest(problem);
  lam_free(problem->system.dof);
  lam_free(problem->system.kind);
  lam_free(problem->system.matrix);
  lam_free(problem->system.fixed);
  lam_free(problem->system.value);
  lam_free(problem->system.load);
  lam_free(problem->centre_strain);
  lam_mesh_free(problem->mesh);
  lam_free(problem);
}
