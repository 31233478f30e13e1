/* What follows from a solution's displacements. */
#include <math.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/simd.h"
#include "fem/readout.h"
#include "fem/solution.h"

enum { TRIANGLE_WIDTH = 6 };

typedef struct {
  const lam_solution *solution;
  lam_request request;
  void *out;
} recovery;

static void for_each_sample(lam_context *ctx, lam_task *task, recovery job) {
  int64_t worth_a_thread = lam_ceil_div(1 << 14, job.solution->problem->mesh->elements);
  lam_parallel_for(ctx, job.solution->samples, worth_a_thread, task, &job);
}

static const double *weights_of(const lam_law *law, lam_request request) {
  return (request.quantity == LAM_STRESS ? law->stress : law->strain)[request.component];
}

static lam_status check_request(lam_context *ctx, const lam_elastic *problem, lam_request request) {
  for (int i = 0; i < problem->law_count; i++)
    if (isnan(weights_of(&problem->laws[i], request)[0]))
      return lam_fail(ctx, LAM_EINVAL, "an orthotropic material does not settle the zz strain");
  return LAM_OK;
}

typedef double pair __attribute__((vector_size(2 * sizeof(double)), aligned(sizeof(double))));

/* lam_strain_row's sums, with both axes at once so that the row stays in registers. */
LAM_INLINE void recover_sample(const recovery *job, int64_t sample, int width) {
  const lam_solution solution = *job->solution;
  const lam_elastic *problem = solution.problem;
  const lam_system system = problem->system;
  const lam_request request = job->request;
  const double *u = solution.displacement + sample * system.dofs;
  pair row[LAM_MAX_WIDTH / 2] = {0};
  for (int64_t e = 0, kind = -1, at = sample * system.elements; e < system.elements; e++, at++) {
    if (system.kind[e] != kind) {
      kind = system.kind[e];
      const double *weight = weights_of(&problem->laws[problem->material[e]], request);
      const pair *slope = (const pair *)problem->centre_slope + kind * (width / 2);
      for (int n = 0; n < width / 2; n++)
        row[n] =
            *(const pair *)weight * slope[n] + weight[LAM_XY] * (pair){slope[n][1], slope[n][0]};
    }
    pair sum = {0, 0};
    for (int n = 0; n < width / 2; n++)
      sum += row[n] * *(const pair *)(u + system.dof[e * width + 2 * n]);
    double value = sum[0] + sum[1];
    if (request.quantity == LAM_STRESS) value *= solution.moduli[at];
    if (solution.dtype == LAM_F32) ((float *)job->out)[at] = (float)value;
    else ((double *)job->out)[at] = value;
  }
}

static void recover(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  int width = ((const recovery *)job)->solution->problem->system.width;
  for (int64_t sample = begin; sample < end; sample++)
    if (width == LAM_USUAL_WIDTH) recover_sample(job, sample, LAM_USUAL_WIDTH);
    else if (width == TRIANGLE_WIDTH) recover_sample(job, sample, TRIANGLE_WIDTH);
    else recover_sample(job, sample, width);
}

lam_status lam_solution_at_centres(lam_context *ctx, const lam_solution *solution,
                                   lam_request request, void *out) {
  LAM_TRY(check_request(ctx, solution->problem, request));
  for_each_sample(ctx, recover, (recovery){solution, request, out});
  return LAM_OK;
}

static void weigh_slopes(const void *job, int32_t element, const lam_shape *shape, double *row) {
  const recovery *r = job;
  const lam_elastic *problem = r->solution->problem;
  lam_strain_row(weights_of(&problem->laws[problem->material[element]], r->request), shape->slope,
                 lam_mesh_node_count(problem->mesh, element), row);
}

lam_status lam_solution_at(lam_context *ctx, const lam_solution *solution, lam_request request,
                           lam_places places, double *out) {
  LAM_TRY(check_request(ctx, solution->problem, request));
  lam_readout readout = {.mesh = solution->problem->mesh,
                         .components = 2,
                         .samples = solution->samples,
                         .field = solution->displacement,
                         .factor = request.quantity == LAM_STRESS ? solution->moduli : NULL,
                         .weigh = request.quantity == LAM_DISPLACEMENT ? NULL : weigh_slopes,
                         .job = &(recovery){solution, request, NULL},
                         .component = request.component};
  return lam_read_out(ctx, &readout, places, out);
}

/* Relative to the first node, because a stiff element carried by soft ones moves far. */
LAM_INLINE double element_energy(const lam_system *system, const double *u, int32_t e, int width) {
  const int32_t *dof = lam_system_dofs(system, e);
  const double *matrix = lam_system_matrix(system, system->kind[e]);
  double relative[LAM_MAX_WIDTH], force[LAM_MAX_WIDTH], energy = 0;
  for (int a = 2; a < width; a++) relative[a] = u[dof[a]] - u[dof[a % 2]], force[a] = 0;
  for (int a = 2; a < width; a++)
    for (int b = 2; b < width; b++) force[b] += matrix[a * width + b] * relative[a];
  for (int a = 2; a < width; a++) energy += force[a] * relative[a];
  return energy > 0 ? energy : 0;
}

static void find_energies(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const lam_solution *solution = ((const recovery *)job)->solution;
  const lam_system *system = &solution->problem->system;
  double *out = ((const recovery *)job)->out;
  for (int64_t sample = begin, at = begin * system->elements; sample < end; sample++) {
    const double *u = solution->displacement + sample * system->dofs;
    for (int32_t e = 0; e < system->elements; e++, at++)
      out[at] = solution->moduli[at] * (system->width == LAM_USUAL_WIDTH
                                            ? element_energy(system, u, e, LAM_USUAL_WIDTH)
                                            : element_energy(system, u, e, system->width));
  }
}

void lam_solution_energy(lam_context *ctx, const lam_solution *solution, double *out) {
  for_each_sample(ctx, find_energies, (recovery){.solution = solution, .out = out});
}

void lam_solution_compliance(const lam_solution *solution, double *out) {
  int32_t dofs = solution->problem->system.dofs;
  for (int64_t sample = 0; sample < solution->samples; sample++) {
    const double *u = solution->displacement + sample * dofs;
    double work = 0;
    for (int32_t dof = 0; dof < dofs; dof++) work += solution->load[dof] * u[dof];
    out[sample] = work;
  }
}

/* Adds row `a` of the element's K u to each sample's total. */
static void add_nodal_force(const lam_solution *solution, int32_t element, int a, double *out) {
  const lam_system *system = &solution->problem->system;
  const double *row = lam_system_matrix(system, system->kind[element]) + a * system->width;
  const int32_t *dof = lam_system_dofs(system, element);
  for (int64_t sample = 0; sample < solution->samples; sample++) {
    const double *u = solution->displacement + sample * system->dofs;
    double force = 0;
    for (int b = 0; b < system->width; b++) force += row[b] * u[dof[b]];
    out[sample] += force * solution->moduli[sample * system->elements + element];
  }
}

/* reaction = K u - load, summed over the edge's fixed dofs */
lam_status lam_solution_reaction(lam_context *ctx, const lam_solution *solution,
                                 const lam_group *edge, int axis, double *out) {
  const lam_system *system = &solution->problem->system;
  bool *counted = lam_calloc(ctx, system->dofs, sizeof *counted);
  if (!counted) return LAM_ENOMEM;
  double load = 0;
  for (int32_t i = 0; i < edge->count; i++) {
    int32_t dof = 2 * edge->members[i] + axis;
    counted[dof] = system->fixed[dof];
    if (counted[dof]) load += solution->load[dof];
  }
  for (int64_t sample = 0; sample < solution->samples; sample++) out[sample] = 0 - load;
  for (int32_t e = 0; e < system->elements; e++)
    for (int a = axis; a < system->width; a += 2)
      if (counted[lam_system_dofs(system, e)[a]]) add_nodal_force(solution, e, a, out);
  lam_free(counted);
  return LAM_OK;
}
