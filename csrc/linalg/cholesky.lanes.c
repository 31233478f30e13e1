/* The room holds the panels of the factor, in the order of elimination, then a band of zeros, then
 * a stack of fronts on which each front lies below its children. */
#include "linalg/cholesky.h"

#include <math.h>

#include "linalg/front.h"

/* Passes of nearly equal size, in whole tiles. */
static int32_t pivots_per_pass(const lam_front *front) {
  int64_t passes = lam_max(1, lam_ceil_div(front->pivots, PASS_PIVOTS));
  return (int32_t)lam_round_up(lam_max(1, lam_ceil_div(front->pivots, passes)), TILE_COLUMNS);
}

static lam_panel panel_at(const lam_front *front, int32_t first) {
  return (lam_panel){.pivots = (int32_t)lam_min(pivots_per_pass(front), front->pivots - first),
                     .rows = front->size - first,
                     .slot = front->slot + first};
}

static int64_t factor_room(const lam_plan *plan) {
  int64_t room = 0;
  for (const lam_front *front = plan->fronts; front < plan->fronts + plan->front_count; front++)
    for (int32_t first = 0; first < front->pivots; first += pivots_per_pass(front))
      room += lam_panel_room(panel_at(front, first));
  return room;
}

static int64_t stack_room(const lam_plan *plan, const lam_front *front) {
  int64_t own = lam_triangle_room(front->size);
  if (front->child[0] < 0) return own;
  const lam_front *first = &plan->fronts[front->child[0]];
  int64_t with_second =
      lam_triangle_room(first->size) + stack_room(plan, &plan->fronts[front->child[1]]);
  return own + lam_max(stack_room(plan, first), with_second);
}

enum { PANEL_OVERHANG = PASS_PIVOTS + TILE_COLUMNS };

static int64_t zeros_room(const lam_plan *plan) { return ZERO_BLOCK + BAND * plan->largest_front; }

int64_t LAM_LANES(lam_cholesky_room)(const lam_plan *plan) {
  return factor_room(plan) + PANEL_OVERHANG + zeros_room(plan) +
         stack_room(plan, &plan->fronts[plan->front_count - 1]);
}

static void backward_all(const lam_plan *plan, const lanes *factor_end, lanes *x) {
  for (int32_t f = plan->front_count - 1; f >= 0; f--) {
    const lam_front *front = &plan->fronts[f];
    int32_t step = pivots_per_pass(front);
    for (int64_t pass = lam_ceil_div(front->pivots, step) - 1; pass >= 0; pass--) {
      lam_panel p = panel_at(front, (int32_t)pass * step);
      factor_end -= lam_panel_room(p);
      LAM_LANES(lam_panel_backward)(p, factor_end, x);
    }
  }
}

void LAM_LANES(lam_cholesky_solve)(const lam_plan *plan, const lanes *room, lanes *x) {
  for (const lam_front *front = plan->fronts; front < plan->fronts + plan->front_count; front++)
    for (int32_t first = 0; first < front->pivots; first += pivots_per_pass(front)) {
      lam_panel p = panel_at(front, first);
      LAM_LANES(lam_panel_forward)(p, room, x);
      room += lam_panel_room(p);
    }
  backward_all(plan, room, x);
}

typedef struct {
  const lam_plan *plan;
  const lanes *scale, *zeros;
  lanes *next_panel, *x;
} factorisation;

LAM_INLINE void add_element(const factorisation *job, int64_t at, int nodes, int components,
                            lam_triangle into) {
  const lam_placement *placed = job->plan->placement + at * nodes;
  const double *matrix = lam_system_matrix(job->plan->system, job->plan->elements[at].kind);
  const int width = nodes * components;
  const lanes scale = job->scale[at];
  LAM_UNROLL
  for (int a = 0; a < nodes; a++) {
    if (placed[a].row < 0) break;
    lanes *bands[LAM_MAX_COMPONENTS];
    for (int i = 0; i < components; i += BAND)
      bands[i / BAND] = lam_triangle_band(into, placed[a].row + i);
    LAM_UNROLL
    for (int b = a; b < nodes; b++) {
      int64_t left = placed[b].row;
      if (left < 0) break;
      const double *block = matrix + placed[a].local * width + placed[b].local;
      for (int i = 0; i < components; i++)
        for (int j = 0; j < (a == b ? i + 1 : components); j++)
          ENTRY(bands, i, left + j) += scale * (real)block[i * width + j];
    }
  }
}

static void assemble(const factorisation *job, const lam_front *leaf, lam_triangle into) {
  const lam_system *system = job->plan->system;
  memset(into.data, 0, (size_t)lam_triangle_offset(into.size) * sizeof *into.data);
  for (int32_t at = leaf->begin; at < leaf->end; at++)
    if (system->components == 2 && system->width == LAM_USUAL_WIDTH)
      add_element(job, at, LAM_USUAL_WIDTH / 2, 2, into);
    else if (system->components == 2) add_element(job, at, system->width / 2, 2, into);
    else if (BAND == 1) add_element(job, at, system->width, 1, into);
  for (int32_t row = 0; row < leaf->size; row++) {
    if (!job->plan->held[leaf->slot[row]]) continue;
    lanes *band = lam_triangle_band(into, row - row % BAND);
    ENTRY(&band, row % BAND, row) += (real)INFINITY;
  }
}

/* Leaves the front's Schur complement at `stack`. Each panel serves the forward solve while it is
 * still in the cache. */
static lam_triangle factor_front(factorisation *job, const lam_front *front, lanes *stack) {
  lam_pass pass = {.front = {stack, front->size}, .zeros = job->zeros};
  if (front->child[0] < 0) assemble(job, front, pass.front);
  else {
    pass.source = front->source;
    stack += lam_triangle_room(front->size);
    for (int c = 0; c < 2; c++) {
      pass.child[c] = factor_front(job, &job->plan->fronts[front->child[c]], stack);
      stack += lam_triangle_room(pass.child[c].size);
    }
  }
  do {
    lam_panel p = panel_at(front, pass.first);
    pass.pivots = p.pivots;
    pass.panel = job->next_panel;
    LAM_LANES(lam_front_eliminate)(&pass);
    if (p.pivots > 0) LAM_LANES(lam_panel_forward)(p, pass.panel, job->x);
    job->next_panel += lam_panel_room(p);
    pass.first += p.pivots;
    pass.source = NULL;
  } while (pass.first < front->pivots);
  return pass.front;
}

void LAM_LANES(lam_cholesky_factor_solve)(const lam_plan *plan, const lanes *scale, lanes *room,
                                          lanes *x) {
  lanes *zeros = room + factor_room(plan) + PANEL_OVERHANG;
  memset(zeros, 0, (size_t)zeros_room(plan) * sizeof *zeros);
  factorisation job = {
      .plan = plan, .scale = scale, .zeros = zeros + ZERO_BLOCK, .next_panel = room, .x = x};
  factor_front(&job, &plan->fronts[plan->front_count - 1], zeros + zeros_room(plan));
  backward_all(plan, job.next_panel, x);
}
