#include "fem/assembly.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>

#include "base/memory.h"
#include "base/parallel.h"

lam_status lam_assembly_open(lam_context *ctx, const lam_mesh *mesh, int components,
                             int64_t elements, lam_system *system) {
  *system = (lam_system){.dofs = components * mesh->nodes,
                         .elements = (int32_t)elements,
                         .components = components,
                         .width = components * mesh->most_nodes};
  system->dof = lam_alloc(ctx, elements * system->width, sizeof *system->dof);
  system->centre = lam_calloc(ctx, elements, sizeof *system->centre);
  system->kind = lam_alloc(ctx, elements, sizeof *system->kind);
  system->fixed = lam_alloc(ctx, system->dofs, sizeof *system->fixed);
  system->value = lam_calloc(ctx, system->dofs, sizeof *system->value);
  if (!system->dof || !system->centre || !system->kind || !system->fixed || !system->value)
    return LAM_ENOMEM;
  for (int32_t dof = 0; dof < system->dofs; dof++)
    system->fixed[dof] = !lam_mesh_uses(mesh, dof / components);
  return LAM_OK;
}

void lam_assembly_release(const lam_system *system) {
  lam_free(system->dof);
  lam_free(system->centre);
  lam_free(system->kind);
  lam_free(system->matrix);
  lam_free(system->fixed);
  lam_free(system->value);
}

void lam_assembly_join(const lam_mesh *mesh, const lam_system *system, int32_t index,
                       const int32_t *nodes, int count) {
  int components = system->components;
  int32_t *dof = lam_system_dofs(system, index);
  for (int n = 0; n < mesh->most_nodes; n++)
    for (int c = 0; c < components; c++) *dof++ = components * nodes[n < count ? n : 0] + c;
}

/* Up to the rounding of the coordinates. */
static bool are_congruent(const lam_element *a, const lam_element *b) {
  if (a->nodes != b->nodes) return false;
  for (int axis = 0; axis < 2; axis++) {
    double reach = fabs(a->origin[axis]) + fabs(b->origin[axis]) +
                   2 * (fabs(a->node[1][axis]) + fabs(a->node[2][axis]));
    for (int n = 1; n < a->nodes; n++)
      if (fabs(a->node[n][axis] - b->node[n][axis]) > 8 * DBL_EPSILON * reach) return false;
  }
  return true;
}

int32_t lam_assembly_classify(const lam_mesh *mesh, const uint8_t *material,
                              const lam_system *system) {
  struct {
    lam_element shape;
    int32_t kind, material;
  } recent[2] = {0}; /* a grid's triangles take turns */
  int32_t kinds = 0;
  for (int32_t e = 0; e < mesh->elements; e++) {
    lam_element shape = lam_mesh_element(mesh, e);
    int own = material ? material[e] : 0, i = 0;
    while (i < 2 && !(recent[i].material == own && are_congruent(&recent[i].shape, &shape))) i++;
    if (i == 2) {
      i = kinds % 2;
      recent[i].shape = shape, recent[i].kind = kinds++, recent[i].material = own;
    }
    system->kind[e] = recent[i].kind;
    for (int axis = 0; axis < 2; axis++) system->centre[e][axis] = mesh->centre[e][axis];
    lam_assembly_join(mesh, system, e, lam_mesh_nodes_of(mesh, e), shape.nodes);
  }
  return kinds;
}

lam_status lam_assembly_check_attached(lam_context *ctx, const lam_mesh *mesh,
                                       const lam_group *nodes) {
  for (int32_t i = 0; i < nodes->count; i++)
    if (!lam_mesh_uses(mesh, nodes->members[i]))
      return lam_fail(ctx, LAM_EINVAL, "node %d of '%s' is in no element", nodes->members[i] + 1,
                      nodes->name);
  return LAM_OK;
}

static bool is_scale(double value) { return value > 0 && value < INFINITY; }

typedef struct {
  const double *scales;
  atomic_bool invalid;
} inspection;

static void inspect(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  inspection *found = job;
  const double *scales = found->scales;
  double invalid = 0;
  for (int64_t i = begin; i < end; i++) invalid = is_scale(scales[i]) ? invalid : 1;
  if (invalid != 0) found->invalid = true;
}

lam_status lam_assembly_check_scales(lam_context *ctx, const char *what, const double *scales,
                                     int64_t samples, int64_t elements) {
  inspection job = {.scales = scales};
  lam_parallel_for(ctx, samples * elements, 1 << 16, inspect, &job);
  if (!job.invalid) return LAM_OK;
  int64_t i = 0;
  while (is_scale(scales[i])) i++;
  if (isnan(scales[i]))
    return lam_fail(ctx, LAM_EINVAL, "the %s of element %" PRId64 " in sample %" PRId64 " is NaN",
                    what, i % elements + 1, i / elements + 1);
  return lam_fail(ctx, LAM_EINVAL,
                  "a %s must be positive and finite, but element %" PRId64 " in sample %" PRId64
                  " has %g",
                  what, i % elements + 1, i / elements + 1, scales[i]);
}
