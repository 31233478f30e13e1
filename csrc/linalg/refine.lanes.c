#include "linalg/refine.h"

#include <math.h>

#include "linalg/cholesky.h"

/* The f64 state of a vector of floats comes in two halves. */
enum { HALVES = LANES / DOUBLE_LANES, MAX_CORRECTIONS = 6 };

/* A lane is corrected until its estimated error is below the goal; the worst strain then errs by up
 * to 20 times that, relative to a typical strain. In f64 nothing better is left to try, so
 * an ill-conditioned system that stalls above the goal is still accepted up to a wider limit. */
static const double GOAL = sizeof(real) == 4 ? 1e-5 : 1e-9;
static const double LIMIT = sizeof(real) == 4 ? 1e-5 : 2e-4;

/* A pulled strip can bend in error, which shows in neither estimate. Past this slenderness, the
 * goal of f32 falls in proportion. */
static const double SLENDER = 10;

typedef struct {
  doubles *scale;        /* [planned element] */
  doubles *u, *residual; /* [slot] */
} half;

typedef struct {
  half halves[HALVES];
  lanes *scale, *correction, *room;
} workspace;

/* The factor follows, and is aligned even where `lanes` is one number. */
static int64_t state_room(const lam_system *system) {
  int64_t dofs = system->dofs, elements = system->elements;
  return lam_round_up(HALVES * (elements + 2 * dofs) + elements + dofs, LAM_F64_LANES);
}

static size_t workspace_bytes(const lam_plan *plan) {
  return (size_t)(state_room(plan->system) + LAM_LANES(lam_cholesky_room)(plan)) * sizeof(lanes);
}

static workspace carve(const lam_system *system, void *memory) {
  workspace w = {.room = (lanes *)memory + state_room(system)};
  doubles *next = memory;
  for (half *h = w.halves; h < w.halves + HALVES; h++) {
    h->scale = next;
    h->u = h->scale + system->elements;
    h->residual = h->u + system->dofs;
    next = h->residual + system->dofs;
  }
  w.scale = (lanes *)next;
  w.correction = w.scale + system->elements;
  return w;
}

LAM_INLINE void narrow(doubles from, int h, lanes *to) {
  for (int lane = 0; lane < DOUBLE_LANES; lane++)
    LANE(*to, h * DOUBLE_LANES + lane) = (real)LANE(from, lane);
}

/* Idle lanes repeat the last system. */
static void load(const lam_lane_group *group, const workspace *w, int h) {
  const lam_plan *plan = group->plan;
  const double *from[DOUBLE_LANES];
  for (int lane = 0; lane < DOUBLE_LANES; lane++)
    from[lane] = group->scale[lam_min(h * DOUBLE_LANES + lane, group->count - 1)];
  for (int32_t at = 0; at < plan->system->elements; at++) {
    doubles scale = {0};
    for (int lane = 0; lane < DOUBLE_LANES; lane++)
      LANE(scale, lane) = from[lane][plan->elements[at].index];
    w->halves[h].scale[at] = scale;
    narrow(scale, h, &w->scale[at]);
  }
  for (int32_t dof = 0; dof < plan->system->dofs; dof++)
    w->halves[h].u[plan->slot[dof]] = group->start[dof] - (doubles){0};
}

/* What a residual is measured against. */
typedef struct {
  doubles force;    /* sum of the squares of the elements' nodal forces */
  doubles energy;   /* u^T K u */
  doubles rounding; /* the same sums without their cancellation, which bound what f64 resolves */
  doubles rounding_energy;
} yardstick;

/* As most elements of a lone system are at first. */
LAM_INLINE bool is_at_rest(const doubles u[], int width) {
  bool moved = false;
  for (int a = 0; a < width; a++) moved |= LANE(u[a], 0) != 0;
  return !moved;
}

/* residual -= K u. A stiff element carried by soft ones moves far, and the rounding of its matrix
 * would turn that into forces. So f64, which gets such contrasts, takes the shift off first. */
LAM_INLINE yardstick subtract_forces(const lam_plan *plan, half h, int width) {
  yardstick sum = {0};
  for (int64_t at = 0; at < plan->system->elements; at++) {
    const int32_t *slot = plan->element_slot + at * width;
    const double *matrix = lam_system_matrix(plan->system, plan->elements[at].kind);
    doubles u[LAM_MAX_WIDTH] = {0};
    LAM_UNROLL
    for (int a = 0; a < width; a++) u[a] = h.u[slot[a]];
    if (LANES == 1 && is_at_rest(u, width)) continue;
    doubles stiffness = h.scale[at] * (matrix[0] + matrix[width + 1]);
    doubles bound = stiffness * (u[0] * u[0] + u[1] * u[1]);
    if (sizeof(real) == 8 && plan->system->slides) {
      const doubles shift[2] = {u[0], u[1]};
      LAM_UNROLL
      for (int a = 0; a < width; a++) u[a] -= shift[a % 2];
    }
    doubles squares = {0};
    doubles work = {0};
    LAM_UNROLL
    for (int a = 0; a < width; a++) {
      doubles force = matrix[a * width] * u[0];
      LAM_UNROLL
      for (int b = 1; b < width; b++) force += matrix[a * width + b] * u[b];
      force *= h.scale[at];
      h.residual[slot[a]] -= force;
      squares += force * force;
      work += force * u[a];
    }
    sum.force += squares;
    sum.energy += work;
    sum.rounding += stiffness * bound;
    sum.rounding_energy += bound;
  }
  return sum;
}

/* residual = load - K u */
static yardstick find_residual(const lam_lane_group *group, half state, int first) {
  const lam_plan *plan = group->plan;
  const lam_system *system = plan->system;
  for (int32_t dof = 0; dof < system->dofs; dof++)
    state.residual[plan->slot[dof]] = group->load[0][dof] - (doubles){0};
  for (int lane = 0; lane < DOUBLE_LANES; lane++) {
    const double *own = group->load[lam_min(first + lane, group->count - 1)];
    for (int32_t dof = 0; own != group->load[0] && dof < system->dofs; dof++)
      LANE(state.residual[plan->slot[dof]], lane) = own[dof];
  }
  if (system->width == LAM_USUAL_WIDTH) return subtract_forces(plan, state, LAM_USUAL_WIDTH);
  if (LANES == 1 && system->width == 3) return subtract_forces(plan, state, 3);
  if (LANES == 1 && system->width == 4) return subtract_forces(plan, state, 4);
  return subtract_forces(plan, state, system->width);
}

/* Leaves the residual in `correction`, and estimates each lane's relative error in two ways. The
 * out-of-balance forces show errors that vary from node to node. Their work on u shows smooth
 * errors, such as that of a slender part's bending, which leave hardly any force. */
static void measure(const lam_lane_group *group, const workspace *w, int h, const bool loaded[],
                    double error[]) {
  const lam_plan *plan = group->plan;
  half state = w->halves[h];
  yardstick size = find_residual(group, state, h * DOUBLE_LANES);
  doubles squares = {0};
  doubles work = {0};
  for (int32_t slot = 0; slot < plan->unknowns; slot++) {
    if (plan->held[slot]) state.residual[slot] = (doubles){0}; /* a reaction */
    squares += state.residual[slot] * state.residual[slot];
    work += state.residual[slot] * state.u[slot];
    narrow(state.residual[slot], h, &w->correction[slot]);
  }
  double caution = sizeof(real) == 4 ? fmax(1, group->slenderness / SLENDER) : 1;
  for (int lane = 0; lane < DOUBLE_LANES; lane++) {
    if (!loaded[h * DOUBLE_LANES + lane]) { /* rigid motion leaves forces of rounding alone */
      LANE(size.force, lane) += 1e-16 * LANE(size.rounding, lane);
      LANE(size.energy, lane) += 1e-8 * LANE(size.rounding_energy, lane);
    }
    double rough = sqrt(LANE(squares, lane) / LANE(size.force, lane));
    double smooth = fabs(LANE(work, lane) / LANE(size.energy, lane));
    error[lane] = LANE(squares, lane) == 0 ? 0 : (rough + smooth) * caution;
  }
}

static void correct(const lam_plan *plan, const workspace *w, int h) {
  for (int32_t slot = 0; slot < plan->unknowns; slot++) {
    doubles step = {0};
    for (int lane = 0; lane < DOUBLE_LANES; lane++)
      LANE(step, lane) = LANE(w->correction[slot], h * DOUBLE_LANES + lane);
    w->halves[h].u[slot] += step;
  }
}

/* Hands over the lanes in [first, first + DOUBLE_LANES) that `finished` marks. */
static void deliver(const lam_lane_group *group, half state, int first, const bool finished[]) {
  enum { BLOCK = 128 }; /* dofs whose vectors stay in the nearest cache for all the lanes */
  const lam_plan *plan = group->plan;
  for (int32_t begin = 0; begin < plan->system->dofs; begin += BLOCK)
    for (int lane = 0; lane < DOUBLE_LANES; lane++) {
      if (!finished[first + lane]) continue;
      double *out = group->solution[first + lane];
      for (int64_t dof = begin, end = lam_min(begin + BLOCK, plan->system->dofs); dof < end; dof++)
        out[dof] = LANE(state.u[plan->slot[dof]], lane);
    }
}

static bool has_load(const lam_system *system, const double *load) {
  for (int32_t dof = 0; dof < system->dofs; dof++)
    if (load[dof] != 0 && !system->fixed[dof]) return true;
  return false;
}

/* A lane is handed over as soon as it is finished, so further rounds cannot change it. */
static void solve(lam_lane_group *group, void *memory) {
  const lam_plan *plan = group->plan;
  workspace w = carve(plan->system, memory);
  bool loaded[LANES];
  for (int lane = 0; lane < LANES; lane++) {
    bool repeats = lane > 0 && (lane >= group->count || group->load[lane] == group->load[lane - 1]);
    loaded[lane] = repeats ? loaded[lane - 1] : has_load(plan->system, group->load[lane]);
  }
  uint64_t denormals = lam_denormals_flush();
  double error[LANES];
  bool open[LANES];
  for (int lane = 0; lane < LANES; lane++) open[lane] = lane < group->count;
  for (int h = 0; h < HALVES; h++) {
    load(group, &w, h);
    measure(group, &w, h, loaded, error + h * DOUBLE_LANES);
  }
  for (int round = 1, remaining = group->count; remaining > 0; round++) {
    if (round == 1 && !group->factored)
      LAM_LANES(lam_cholesky_factor_solve)(plan, w.scale, w.room, w.correction);
    else LAM_LANES(lam_cholesky_solve)(plan, w.room, w.correction);
    for (int h = 0; h < HALVES; h++) correct(plan, &w, h);
    for (int h = 0; h < HALVES; h++) measure(group, &w, h, loaded, error + h * DOUBLE_LANES);
    bool finished[LANES];
    for (int lane = 0; lane < LANES; lane++) {
      finished[lane] = open[lane] && (round == MAX_CORRECTIONS || !(error[lane] > GOAL));
      if (!finished[lane]) continue;
      group->accurate[lane] = error[lane] <= LIMIT;
      open[lane] = false;
      remaining--;
    }
    for (int h = 0; h < HALVES; h++) deliver(group, w.halves[h], h * DOUBLE_LANES, finished);
  }
  lam_denormals_restore(denormals);
}

lam_lane_solver LAM_LANES(lam_lane_solver)(void) {
  return (lam_lane_solver){.lanes = LANES, .workspace_bytes = workspace_bytes, .solve = solve};
}
