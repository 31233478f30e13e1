#include "fem/solution.h"

#include "base/memory.h"
#include "fem/assembly.h"

static lam_status prepare(lam_context *ctx, lam_elastic *problem) {
  if (problem->ensemble) return LAM_OK;
  lam_status status = lam_ensemble_create(ctx, &problem->system, &problem->ensemble);
  if (status != LAM_OK) lam_elastic_rest(problem);
  return status;
}

/* A material far stiffer in compression than in shear, or the reverse, hides errors in its soft
 * mode from the residual that checks an f32 solve. */
static bool suits_f32(const lam_elastic *problem) {
  const double most_contrast = 20; /* a Poisson's ratio of 0.475 in plane strain */
  for (int i = 0; i < problem->law_count; i++)
    if (problem->laws[i].contrast >= most_contrast) return false;
  return true;
}

static lam_solve_mode mode_for(const lam_solution *solution) {
  if (solution->dtype == LAM_F32 && suits_f32(solution->problem)) return LAM_SOLVE_F32;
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
  solution->references = 1;
  solution->load = problem->load;
  solution->problem = lam_elastic_share(problem);
  solution->batched = moduli->rank == 2;
  solution->samples = solution->batched ? moduli->shape[0] : 1;
  solution->dtype = precision;
  solution->moduli = lam_alloc(ctx, solution->samples, system->elements * sizeof(double));
  solution->displacement =
      lam_alloc(ctx, solution->samples, problem->cases * system->dofs * sizeof(double));
  if (!solution->moduli || !solution->displacement) return LAM_ENOMEM;
  lam_array copy = lam_array_over(solution->moduli, LAM_F64, moduli->rank, moduli->shape);
  lam_array_copy(ctx, moduli, &copy);
  LAM_TRY(lam_assembly_check_scales(ctx, "modulus", solution->moduli, solution->samples,
                                    system->elements));
  LAM_TRY(prepare(ctx, problem));
  lam_systems systems = {.count = solution->samples,
                         .cases = problem->cases,
                         .scales = solution->moduli,
                         .loads = problem->load,
                         .solutions = solution->displacement};
  return lam_ensemble_solve(ctx, problem->ensemble, mode_for(solution), &systems);
}

lam_status lam_solution_case(lam_context *ctx, lam_solution *first, int64_t index,
                             lam_solution **out) {
  lam_solution *solution = *out = lam_alloc(ctx, 1, sizeof *solution);
  if (!solution) return LAM_ENOMEM;
  *solution = *first;
  solution->references = 1;
  solution->first = first;
  solution->load += index * first->problem->system.dofs;
  solution->displacement += index * first->samples * first->problem->system.dofs;
  first->references++;
  return LAM_OK;
}

void lam_solution_free(lam_solution *solution) {
  if (!solution || --solution->references > 0) return;
  if (solution->first) lam_solution_free(solution->first);
  else {
    lam_elastic_free(solution->problem);
    lam_free(solution->moduli);
    lam_free(solution->displacement);
  }
  lam_free(solution);
}
