#include "fem/elastic.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "fem/assembly.h"
#include "mesh/domain.h"

/* K = sum over the Gauss points of B^T law B |J| t */
static void add_stiffness(const lam_elastic *problem, const lam_element *element,
                          const lam_law *law, double *matrix) {
  const lam_rule *rule = lam_element_rule(element->nodes);
  for (int p = 0; p < rule->count; p++) {
    const lam_shape shape = lam_element_shape(element, rule->local[p]);
    double volume = problem->thickness * rule->weight[p] * shape.jacobian;
    for (int s = 0; s < 3; s++) {
      double strain[LAM_MAX_WIDTH] = {0}, stress[LAM_MAX_WIDTH] = {0};
      lam_strain_row((const double[]){s == 0, s == 1, s == 2}, shape.slope, element->nodes, strain);
      lam_strain_row(law->stress[s], shape.slope, element->nodes, stress);
      for (int i = 0; i < 2 * element->nodes; i++)
        for (int j = 0; j < 2 * element->nodes; j++)
          matrix[i * problem->system.width + j] += strain[i] * stress[j] * volume;
    }
  }
}

static lam_status integrate(lam_context *ctx, lam_elastic *problem) {
  const lam_mesh *mesh = problem->mesh;
  lam_system *system = &problem->system;
  int32_t kinds = lam_assembly_classify(mesh, problem->material, system);
  size_t row_bytes = (size_t)system->width * sizeof(double);
  system->matrix = lam_calloc(ctx, kinds, system->width * row_bytes);
  problem->centre_slope = lam_alloc(ctx, kinds, row_bytes);
  if (!system->matrix || !problem->centre_slope) return LAM_ENOMEM;
  for (int32_t e = 0, kind = 0; kind < kinds; e++) {
    if (system->kind[e] != kind) continue;
    lam_element element = lam_mesh_element(mesh, e);
    add_stiffness(problem, &element, &problem->laws[problem->material[e]],
                  lam_system_matrix(system, kind));
    lam_shape centre = lam_element_shape(&element, lam_local_centre(element.nodes));
    memcpy(problem->centre_slope + (int64_t)kind++ * mesh->most_nodes, centre.slope, row_bytes);
  }
  return LAM_OK;
}

lam_status lam_elastic_create(lam_context *ctx, lam_mesh *mesh, const lam_section *section,
                              int64_t cases, lam_elastic **out) {
  *out = NULL;
  if (!(section->thickness > 0))
    return lam_fail(ctx, LAM_EINVAL, "thickness must be positive, got %g", section->thickness);
  lam_elastic *problem = *out = lam_alloc(ctx, 1, sizeof *problem);
  if (!problem) return LAM_ENOMEM;
  *problem = (lam_elastic){.references = 1,
                           .mesh = lam_mesh_share(mesh),
                           .thickness = section->thickness,
                           .plane_strain = section->plane_strain,
                           .law_count = section->law_count,
                           .cases = cases};
  problem->laws = lam_alloc(ctx, section->law_count, sizeof *problem->laws);
  problem->material = lam_alloc(ctx, mesh->elements, sizeof *problem->material);
  problem->load = lam_calloc(ctx, cases, 2 * (size_t)mesh->nodes * sizeof *problem->load);
  if (!problem->laws || !problem->material || !problem->load) return LAM_ENOMEM;
  memcpy(problem->laws, section->laws, (size_t)section->law_count * sizeof *problem->laws);
  memcpy(problem->material, section->material, (size_t)mesh->elements);
  LAM_TRY(lam_assembly_open(ctx, mesh, 2, mesh->elements, &problem->system));
  problem->system.slides = true;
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
    if (!lam_mesh_uses(problem->mesh, edge->members[i])) continue;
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

static bool sides_reach_all(const lam_mesh *mesh, const lam_group *group, bool *reached) {
  for (int32_t s = 0; s < group->side_count; s++) {
    int32_t nodes[3];
    for (int n = lam_mesh_side_nodes(mesh, group->sides[s], nodes) - 1; n >= 0; n--)
      reached[nodes[n]] = true;
  }
  for (int32_t i = 0; i < group->count; i++)
    if (!reached[group->members[i]]) return false;
  return true;
}

lam_status lam_elastic_share_out(lam_context *ctx, const lam_mesh *mesh, const lam_group *group,
                                 double force, double *load) {
  LAM_TRY(lam_assembly_check_attached(ctx, mesh, group));
  bool *reached = lam_calloc(ctx, mesh->nodes, sizeof *reached);
  if (!reached) return LAM_ENOMEM;
  lam_domain sides = {mesh, group, true};
  if (sides_reach_all(mesh, group, reached))
    lam_domain_spread(sides, (lam_density){&force, 0, 1 / lam_domain_measure(sides), NULL}, load,
                      2);
  else
    for (int32_t i = 0; i < group->count; i++) load[2 * group->members[i]] += force / group->count;
  lam_free(reached);
  return LAM_OK;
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
  lam_assembly_release(&problem->system);
  lam_free(problem->laws);
  lam_free(problem->material);
  lam_free(problem->centre_slope);
  lam_free(problem->load);
  lam_mesh_free(problem->mesh);
  lam_free(problem);
}
