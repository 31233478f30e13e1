#include "fem/solution.h"

#include <math.h>
#include <stdatomic.h>

#include "base/memory.h"
#include "base/parallel.h"

/* Enough samples to be worth a thread's while. */
static int64_t sample_grain(const lam_solution *solution) {
  return lam_ceil_div(1 << 14, solution->problem->mesh->elements);
}

static bool is_modulus(double value) { return value > 0 && value < INFINITY; }

typedef struct {
  const double *moduli;
  atomic_bool invalid;
} inspection;

static void inspect(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  inspection *found = job;
  const double *moduli = found->moduli;
  double invalid = 0;
  for (int64_t i = begin; i < end; i++) invalid = is_modulus(moduli[i]) ? invalid : 1;
  if (invalid != 0) found->invalid = true;
}

static lam_status check_moduli(lam_context *ctx, const lam_solution *solution) {
  int64_t elements = solution->problem->mesh->elements;
  inspection job = {.moduli = solution->moduli};
  lam_parallel_for(ctx, solution->samples * elements, 1 << 16, inspect, &job);
  if (!job.invalid) return LAM_OK;
  int64_t i = 0;
  while (is_modulus(solution->moduli[i])) i++;
  if (isnan(solution->moduli[i]))
    return lam_fail(ctx, LAM_EINVAL,
                    "the modulus of element %" PRId64 " in sample %" PRId64 " is NaN",
                    i % elements + 1, i / elements + 1);
  return lam_fail(ctx, LAM_EINVAL,
                  "a modulus must be positive and finite, but element %" PRId64
                  " in sample %" PRId64 " has %g",
                  i % elements + 1, i / elements + 1, solution->moduli[i]);
}

static lam_status prepare(lam_context *ctx, lam_elastic *problem) {
  if (problem->ensemble) return LAM_OK;
  lam_status status = lam_ensemble_create(ctx, &problem->system, &problem->ensemble);
  if (status != LAM_OK) lam_elastic_rest(problem);
  return status;
}

/* A material far stiffer in compression than in shear, or the reverse, hides errors in its soft
 * mode from the residual that checks an f32 solve. */
static bool suits_f32(const lam_law *law) {
  const double most_ratio = 20; /* a Poisson's ratio of 0.475 in plane strain */
  double bulk = (law->entry[LAM_XX][LAM_XX] + law->entry[LAM_XX][LAM_YY]) / 2;
  double shear = law->entry[LAM_XY][LAM_XY];
  return bulk < most_ratio * shear && shear < most_ratio * bulk;
}

static lam_solve_mode mode_for(const lam_solution *solution) {
  if (solution->dtype == LAM_F32 && suits_f32(&solution->problem->law)) return LAM_SOLVE_F32;
  return solution->batched ? LAM_SOLVE_F64 : LAM_SOLVE_ALONE;
}

lam_status lam_solution_create(lam_context *ctx, lam_elastic *problem, const lam_array *moduli,
                               lam_dtype precision, lam_solution **out) {
  *out = NULL;
  const lam_system *system = &problem->system;
  if (moduli->rank > 2 || moduli->shape[moduli->rank - 1] != system->elements)
    return lam_fail(ctx, LAM_EINVAL,
                    "moduli must have the shape %d or samples x %d, one for each element; got %s",
                    system->elements, system->elements, lam_array_shape_text(moduli).text);
  lam_solution *solution = *out = lam_calloc(ctx, 1, sizeof *solution);
  if (!solution) return LAM_ENOMEM;
  solution->problem = lam_elastic_share(problem);
  solution->batched = moduli->rank == 2;
  solution->samples = solution->batched ? moduli->shape[0] : 1;
  solution->dtype = precision;
  solution->moduli = lam_alloc(ctx, solution->samples, system->elements * sizeof(double));
  solution->displacement = lam_alloc(ctx, solution->samples, system->dofs * sizeof(double));
  if (!solution->moduli || !solution->displacement) return LAM_ENOMEM;
  lam_array copy = lam_array_over(solution->moduli, LAM_F64, moduli->rank, moduli->shape);
  lam_array_copy(ctx, moduli, &copy);
  LAM_TRY(check_moduli(ctx, solution));
  LAM_TRY(prepare(ctx, problem));
  return lam_ensemble_solve(ctx, problem->ensemble, mode_for(solution), solution->samples,
                            solution->moduli, solution->displacement);
}

void lam_solution_free(lam_solution *solution) {
  if (!solution) return;
  lam_elastic_free(solution->problem);
  lam_free(solution->moduli);
  lam_free(solution->displacement);
  lam_free(solution);
}

/* Every component of strain or stress is a weighted sum of the three in-plane strains. */
typedef struct {
  const lam_solution *solution;
  double weight[3];
  bool times_modulus;
  void *out;
} recovery;

static void recover_sample(const recovery *job, int64_t sample) {
  const lam_solution *solution = job->solution;
  const lam_system *system = &solution->problem->system;
  const double *u = solution->displacement + sample * system->dofs;
  double row[LAM_ELEMENT_DOFS] = {0};
  for (int32_t e = 0, kind = -1; e < system->elements; e++) {
    if (system->kind[e] != kind) {
      kind = system->kind[e];
      double(*b)[LAM_ELEMENT_DOFS] = solution->problem->centre_strain[kind].entry;
      for (int a = 0; a < LAM_ELEMENT_DOFS; a++)
        row[a] = job->weight[0] * b[0][a] + job->weight[1] * b[1][a] + job->weight[2] * b[2][a];
    }
    double sum[2] = {0, 0};
    for (int a = 0; a < LAM_ELEMENT_DOFS; a += 2)
      for (int axis = 0; axis < 2; axis++) sum[axis] += row[a + axis] * u[system->dof[e][a] + axis];
    int64_t at = sample * system->elements + e;
    double value = job->times_modulus ? (sum[0] + sum[1]) * solution->moduli[at] : sum[0] + sum[1];
    if (solution->dtype == LAM_F32) ((float *)job->out)[at] = (float)value;
    else ((double *)job->out)[at] = value;
  }
}

static void recover(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  for (int64_t sample = begin; sample < end; sample++) recover_sample(job, sample);
}

void lam_solution_strain(lam_context *ctx, const lam_solution *solution, lam_component component,
                         void *out) {
  lam_section section = solution->problem->section;
  recovery job = {.solution = solution, .out = out};
  if (component != LAM_ZZ) job.weight[component] = component == LAM_XY ? 0.5 : 1;
  else if (!section.plane_strain)
    job.weight[LAM_XX] = job.weight[LAM_YY] = -section.poisson / (1 - section.poisson);
  lam_parallel_for(ctx, solution->samples, sample_grain(solution), recover, &job);
}

void lam_solution_stress(lam_context *ctx, const lam_solution *solution, lam_component component,
                         void *out) {
  const lam_elastic *problem = solution->problem;
  const double(*law)[3] = problem->law.entry;
  recovery job = {.solution = solution, .times_modulus = true, .out = out};
  for (int t = 0; t < 3; t++)
    if (component != LAM_ZZ) job.weight[t] = law[component][t];
    else if (problem->section.plane_strain)
      job.weight[t] = problem->section.poisson * (law[LAM_XX][t] + law[LAM_YY][t]);
  lam_parallel_for(ctx, solution->samples, sample_grain(solution), recover, &job);
}

/* Adds row `a` of the element's K u to each sample's total. */
static void add_nodal_force(const lam_solution *solution, int32_t element, int a, double *out) {
  const lam_system *system = &solution->problem->system;
  const double *row = system->matrix[system->kind[element]][a];
  for (int64_t sample = 0; sample < solution->samples; sample++) {
    const double *u = solution->displacement + sample * system->dofs;
    double force = 0;
    for (int b = 0; b < LAM_ELEMENT_DOFS; b++) force += row[b] * u[system->dof[element][b]];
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
    if (counted[dof]) load += system->load[dof];
  }
  for (int64_t sample = 0; sample < solution->samples; sample++) out[sample] = 0 - load;
  for (int32_t e = 0; e < system->elements; e++)
    for (int a = axis; a < LAM_ELEMENT_DOFS; a += 2)
      if (counted[system->dof[e][a]]) add_nodal_force(solution, e, a, out);
  lam_free(counted);
  return LAM_OK;
}
