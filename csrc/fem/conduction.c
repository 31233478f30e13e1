#include "fem/conduction.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "fem/assembly.h"
#include "mesh/domain.h"
#include "mesh/parts.h"

static void add_conductance(const lam_element *element, int width, double *matrix) {
  const lam_rule *rule = lam_element_rule(element->nodes);
  for (int p = 0; p < rule->count; p++) {
    lam_shape shape = lam_element_shape(element, rule->local[p]);
    for (int i = 0; i < element->nodes; i++)
      for (int j = 0; j < element->nodes; j++)
        matrix[i * width + j] +=
            rule->weight[p] * shape.jacobian *
            (shape.slope[i][0] * shape.slope[j][0] + shape.slope[i][1] * shape.slope[j][1]);
  }
}

/* The integral of each product of two shape functions. */
static void add_overlap(const lam_cell *cell, double unit, int width, double *matrix) {
  for (int p = 0; p < cell->points; p++)
    for (int i = 0; i < cell->nodes; i++)
      for (int j = 0; j < cell->nodes; j++)
        matrix[i * width + j] +=
            unit * cell->point[p].weight * cell->point[p].value[i] * cell->point[p].value[j];
}

/* Makes the system's element `index` of a cell, and eliminates it beside the mesh's `element`. */
static void place_cell(const lam_conduction *problem, int32_t index, int32_t kind, int32_t element,
                       const int32_t *nodes, int count) {
  const lam_system *system = &problem->system;
  lam_assembly_join(problem->mesh, system, index, nodes, count);
  system->kind[index] = kind;
  memcpy(system->centre[index], problem->mesh->centre[element], sizeof *system->centre);
}

static void integrate_surfaces(const lam_conduction *problem, int32_t kind) {
  const lam_system *system = &problem->system;
  int32_t index = problem->mesh->elements;
  for (int s = 0; s < problem->body.surface_count; s++) {
    const lam_group *edge = problem->body.surfaces[s].edge;
    for (int32_t i = 0; i < edge->side_count; i++, index++, kind++) {
      lam_cell cell;
      lam_domain_cell((lam_domain){problem->mesh, edge, true}, i, &cell);
      place_cell(problem, index, kind, edge->sides[i].element, cell.node, cell.nodes);
      add_overlap(&cell, LAM_METRES_PER_MM, system->width, lam_system_matrix(system, kind));
    }
  }
}

/* The kinds are those of K, as many of any C, one for each side, and one for each sum of K and C.
 */
static lam_status integrate(lam_context *ctx, lam_conduction *problem) {
  const lam_mesh *mesh = problem->mesh;
  lam_system *system = &problem->system;
  bool stores = problem->body.capacity != NULL, adds = lam_conduction_adds_stores(&problem->body);
  int32_t kinds = problem->shapes = lam_assembly_classify(mesh, NULL, system);
  int32_t first_sum = (1 + stores) * kinds + problem->first_store - mesh->elements;
  system->matrix = lam_calloc(ctx, first_sum + (adds ? mesh->elements : 0),
                              (size_t)(system->width * system->width) * sizeof(double));
  if (!system->matrix) return LAM_ENOMEM;
  for (int32_t e = 0, next = 0; e < mesh->elements; e++) {
    int32_t shape = problem->shape[e] = system->kind[e];
    if (adds) system->kind[e] = first_sum + e;
    else if (stores)
      place_cell(problem, problem->first_store + e, kinds + shape, e, lam_mesh_nodes_of(mesh, e),
                 lam_mesh_node_count(mesh, e));
    if (shape != next) continue;
    lam_element element = lam_mesh_element(mesh, e);
    add_conductance(&element, system->width, lam_system_matrix(system, next++));
    if (!stores) continue;
    lam_cell cell;
    lam_domain_cell((lam_domain){.mesh = mesh}, e, &cell);
    add_overlap(&cell, LAM_METRES_PER_MM * LAM_METRES_PER_MM, system->width,
                lam_system_matrix(system, kinds + shape));
  }
  integrate_surfaces(problem, (1 + stores) * kinds);
  return LAM_OK;
}

/* Checks the values of a property and copies them. */
static lam_status adopt(lam_context *ctx, const lam_conduction *problem, const char *name,
                        const double *given, const double **out) {
  int64_t samples = problem->body.samples, elements = problem->mesh->elements;
  if (!given) return LAM_OK;
  LAM_TRY(lam_assembly_check_scales(ctx, name, given, samples, elements));
  double *copy = lam_alloc(ctx, samples * elements, sizeof *copy);
  if (!copy) return LAM_ENOMEM;
  *out = memcpy(copy, given, (size_t)(samples * elements) * sizeof *copy);
  return LAM_OK;
}

lam_status lam_conduction_create(lam_context *ctx, lam_mesh *mesh, const lam_conductor *body,
                                 lam_conduction **out) {
  lam_conduction *problem = *out = lam_calloc(ctx, 1, sizeof *problem);
  if (!problem) return LAM_ENOMEM;
  problem->mesh = lam_mesh_share(mesh);
  problem->factored_rate = NAN;
  problem->body = *body;
  problem->body.conductivity = problem->body.capacity = NULL;
  LAM_TRY(adopt(ctx, problem, "conductivity", body->conductivity, &problem->body.conductivity));
  LAM_TRY(adopt(ctx, problem, "heat capacity", body->capacity, &problem->body.capacity));
  int64_t sides = 0;
  for (int s = 0; s < body->surface_count; s++) sides += body->surfaces[s].edge->side_count;
  if (sides > LAM_MAX_ELEMENTS)
    return lam_fail(ctx, LAM_EINVAL, "at most %d sides exchange heat", LAM_MAX_ELEMENTS);
  problem->first_store = (int32_t)(mesh->elements + sides);
  bool apart = body->capacity && !lam_conduction_adds_stores(body);
  int64_t elements = problem->first_store + (apart ? mesh->elements : 0);
  LAM_TRY(lam_assembly_open(ctx, mesh, 1, elements, &problem->system));
  problem->shape = lam_alloc(ctx, mesh->elements, sizeof *problem->shape);
  problem->load = lam_calloc(ctx, mesh->nodes, sizeof *problem->load);
  problem->loads = lam_alloc(ctx, body->samples, mesh->nodes * sizeof(double));
  problem->scales = lam_alloc(ctx, body->samples, elements * sizeof(double));
  if (!problem->shape || !problem->load || !problem->loads || !problem->scales) return LAM_ENOMEM;
  return integrate(ctx, problem);
}

void lam_conduction_free(lam_conduction *problem) {
  if (!problem) return;
  lam_ensemble_free(problem->ensemble);
  lam_assembly_release(&problem->system);
  lam_free((void *)problem->body.conductivity);
  lam_free((void *)problem->body.capacity);
  lam_free(problem->shape);
  lam_free(problem->load);
  lam_free(problem->loads);
  lam_free(problem->scales);
  lam_mesh_free(problem->mesh);
  lam_free(problem);
}

lam_status lam_conduction_check_outlets(lam_context *ctx, const lam_conduction *problem) {
  const lam_mesh *mesh = problem->mesh;
  int32_t *part = lam_calloc(ctx, 2 * (int64_t)mesh->elements, sizeof *part);
  if (!part) return LAM_ENOMEM;
  int32_t *has_outlet = part + mesh->elements;
  lam_mesh_number_parts(mesh, LAM_JOINED_BY_NODES, part);
  for (int32_t n = 0; n < mesh->nodes; n++)
    if (problem->system.fixed[n] && lam_mesh_uses(mesh, n))
      has_outlet[part[mesh->users[mesh->first_user[n]]]] = true;
  for (int s = 0; s < problem->body.surface_count; s++) {
    const lam_group *edge = problem->body.surfaces[s].edge;
    for (int32_t i = 0; i < edge->side_count; i++) has_outlet[part[edge->sides[i].element]] = true;
  }
  int32_t e = 0;
  while (e < mesh->elements && has_outlet[part[e]]) e++;
  lam_free(part);
  if (e == mesh->elements) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL,
                  "the part at (%g, %g) has no steady state: give it a fixed temperature, "
                  "convection or radiation",
                  mesh->centre[e][0], mesh->centre[e][1]);
}
