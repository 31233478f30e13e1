#include "linalg/ensemble.h"

#include <math.h>
#include <stdatomic.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "linalg/refine.h"

struct lam_ensemble {
  lam_plan *plan;
  /* The solution for equal scales. Lanes solve for their difference from it, which is small beside
   * the prescribed motion, so f32 loses little to cancellation. NULL until needed. */
  double *uniform;
  double slenderness; /* of that system */
  char *workspace;
  size_t workspace_bytes;
  /* The solver whose factors of the last call's systems are all in the workspace, if any. */
  void (*kept)(lam_lane_group *group, void *workspace);
};

typedef struct {
  lam_ensemble *ensemble;
  lam_lane_solver solver;
  size_t worker_bytes;
  const lam_systems *systems;
  const double *start;
  bool factored;
  int64_t *pending; /* the systems to solve; each becomes -1 once it is accurate */
  int64_t count;
  _Atomic int64_t next;
} batch;

lam_status lam_ensemble_create(lam_context *ctx, const lam_system *system, lam_ensemble **out) {
  *out = lam_calloc(ctx, 1, sizeof **out);
  return *out ? lam_plan_create(ctx, system, &(*out)->plan) : LAM_ENOMEM;
}

void lam_ensemble_free(lam_ensemble *ensemble) {
  if (!ensemble) return;
  lam_plan_free(ensemble->plan);
  lam_free(ensemble->uniform);
  lam_free(ensemble->workspace);
  lam_free(ensemble);
}

static void solve_group(const batch *b, int64_t *pending, int count, void *workspace) {
  const lam_systems *systems = b->systems;
  const lam_system *system = b->ensemble->plan->system;
  lam_lane_group group = {.plan = b->ensemble->plan,
                          .start = b->start,
                          .slenderness = b->ensemble->slenderness,
                          .count = count};
  bool missed[LAM_MAX_LANES] = {false};
  for (int64_t c = 0; c < systems->cases; c++) {
    for (int lane = 0; lane < count; lane++) {
      int64_t row = c * systems->count + pending[lane];
      group.scale[lane] = systems->scales + pending[lane] * system->elements;
      group.load[lane] = systems->loads + (systems->own_loads ? row : c) * system->dofs;
      group.solution[lane] = systems->solutions + row * system->dofs;
    }
    group.factored = b->factored || c > 0;
    b->solver.solve(&group, workspace);
    for (int lane = 0; lane < count; lane++) missed[lane] |= !group.accurate[lane];
  }
  for (int lane = 0; lane < count; lane++)
    if (!missed[lane]) pending[lane] = -1;
}

/* One task for each workspace, because there may be fewer of those than threads. */
static void solve_groups(void *job, int64_t workspace, int64_t end, int worker) {
  (void)end, (void)worker;
  batch *b = job;
  for (int64_t first; (first = atomic_fetch_add(&b->next, b->solver.lanes)) < b->count;)
    solve_group(b, b->pending + first, (int)lam_min(b->solver.lanes, b->count - first),
                b->ensemble->workspace + (size_t)workspace * b->worker_bytes);
}

static lam_lane_solver solver_for(const lam_context *ctx, lam_solve_mode mode) {
  if (mode == LAM_SOLVE_F32) return LAM_DISPATCH(ctx, lam_lane_solver_f32)();
  if (mode == LAM_SOLVE_F64) return LAM_DISPATCH(ctx, lam_lane_solver_f64)();
  return LAM_DISPATCH(ctx, lam_lane_solver_single)();
}

/* Workspaces take at most half of the memory. */
static int64_t workspaces_that_fit(const lam_context *ctx, size_t bytes) {
  return (int64_t)(ctx->memory_limit / 2 / bytes);
}

/* Solves the pending systems, and keeps in the list those that missed the accuracy. */
static lam_status run(lam_context *ctx, batch *b, lam_solve_mode mode) {
  lam_ensemble *ensemble = b->ensemble;
  b->solver = solver_for(ctx, mode);
  bool in_one_group = b->count == b->systems->count && b->count <= b->solver.lanes;
  b->factored = in_one_group && b->systems->same_scales && ensemble->kept == b->solver.solve;
  ensemble->kept = NULL;
  size_t bytes = b->solver.workspace_bytes(ensemble->plan);
  b->worker_bytes = (size_t)lam_round_up((int64_t)bytes, LAM_ALIGNMENT);
  int64_t workers = lam_min(lam_parallel_workers(ctx, b->count, b->solver.lanes),
                            lam_max(1, workspaces_that_fit(ctx, bytes)));
  if (ensemble->workspace_bytes < (size_t)workers * b->worker_bytes) {
    lam_free(ensemble->workspace);
    ensemble->workspace_bytes = 0;
    ensemble->workspace = lam_alloc(ctx, workers, b->worker_bytes);
    if (!ensemble->workspace) return LAM_ENOMEM;
    ensemble->workspace_bytes = (size_t)workers * b->worker_bytes;
  }
  b->next = 0;
  lam_parallel_for(ctx, workers, 1, solve_groups, b);
  if (in_one_group) ensemble->kept = b->solver.solve;
  int64_t missed = 0;
  for (int64_t i = 0; i < b->count; i++)
    if (b->pending[i] >= 0) b->pending[missed++] = b->pending[i];
  b->count = missed;
  return LAM_OK;
}

/* The condition number over the count of dofs, which is about 1 for a square part on any mesh. The
 * softest mode is taken to be the sag under a force of 1 on every node. */
static double slenderness_of(const lam_system *system, const double *rest, const double *loaded,
                             const double *load) {
  double diagonal = 0, squares = 0, work = 0;
  for (int32_t e = 0; e < system->elements; e++)
    for (int a = 0; a < system->width; a++)
      diagonal += lam_system_matrix(system, system->kind[e])[a * (system->width + 1)];
  for (int32_t dof = 0; dof < system->dofs; dof++) {
    double sag = loaded[dof] - rest[dof];
    squares += sag * sag, work += sag * load[dof];
  }
  return work > 0 ? diagonal * squares / work / pow(system->dofs, 2) : 1;
}

/* Solves for equal scales: unloaded, and with forces along each axis. These are only guides, so
 * their accuracy does not matter. */
static lam_status find_uniform(lam_context *ctx, lam_ensemble *ensemble) {
  enum { CASES = 3 };
  if (ensemble->uniform) return LAM_OK;
  const lam_system *system = ensemble->plan->system;
  int64_t dofs = system->dofs;
  double *uniform = lam_calloc(ctx, 2 * dofs * CASES + system->elements, sizeof *uniform);
  if (!uniform) return LAM_ENOMEM;
  double *loads = uniform + CASES * dofs, *scales = loads + CASES * dofs;
  for (int32_t e = 0; e < system->elements; e++) scales[e] = 1;
  for (int64_t dof = 0; dof < dofs; dof++) loads[(1 + dof % 2) * dofs + dof] = 1;
  lam_systems equal = {
      .count = 1, .cases = CASES, .scales = scales, .loads = loads, .solutions = uniform};
  batch one = {.ensemble = ensemble,
               .start = system->value,
               .systems = &equal,
               .pending = &(int64_t){0},
               .count = 1};
  lam_status status = run(ctx, &one, LAM_SOLVE_ALONE);
  for (int c = 1; status == LAM_OK && c < CASES; c++)
    ensemble->slenderness =
        fmax(ensemble->slenderness,
             slenderness_of(system, uniform, uniform + c * dofs, loads + c * dofs));
  if (status == LAM_OK) ensemble->uniform = uniform;
  else lam_free(uniform);
  return status;
}

static lam_status solve_pending(lam_context *ctx, batch *b, lam_solve_mode mode) {
  const lam_plan *plan = b->ensemble->plan;
  if (workspaces_that_fit(ctx, solver_for(ctx, mode).workspace_bytes(plan)) == 0)
    mode = LAM_SOLVE_ALONE;
  if (mode == LAM_SOLVE_F32) {
    LAM_TRY(find_uniform(ctx, b->ensemble));
    b->start = b->ensemble->uniform;
    LAM_TRY(run(ctx, b, mode));
    mode = LAM_SOLVE_F64;
  }
  if (b->count > 0) LAM_TRY(run(ctx, b, mode));
  if (b->count == 0) return LAM_OK;
  return lam_fail(ctx, LAM_ENUMERIC,
                  "sample %" PRId64
                  " is too ill-conditioned to solve in f64: its properties span too "
                  "many orders of magnitude, or the structure is nearly free to move",
                  b->pending[0] + 1);
}

lam_status lam_ensemble_solve(lam_context *ctx, lam_ensemble *ensemble, lam_solve_mode mode,
                              const lam_systems *systems) {
  int64_t count = systems->count;
  batch b = {.ensemble = ensemble, .systems = systems, .count = count};
  b.start = ensemble->plan->system->value;
  b.pending = lam_alloc(ctx, count, sizeof *b.pending);
  if (!b.pending) return LAM_ENOMEM;
  for (int64_t i = 0; i < count; i++) b.pending[i] = i;
  lam_status status = solve_pending(ctx, &b, mode);
  lam_free(b.pending);
  return status;
}
