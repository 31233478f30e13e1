/* The room holds the panels of the factor, in the order of elimination, then a row of zeros, then a
 * stack of fronts on which each front lies below its children. */
#include "linalg/cholesky.h"

#include "linalg/front.h"

/* Passes of nearly equal size, in whole tiles. */
static int32_t pivots_per_pass(const lam_front *front) {
  int64_t passes = lam_max(1, lam_ceil_div(front->pivots, PASS_PIVOTS));
  return (int32_t)lam_round_up(lam_max(1, lam_ceil_div(front->pivots, passes)), TILE_COLUMNS);
}

/* Columns [first, first + pivots) of one front's factor. */
typedef struct {
  int32_t first, pivots, rows;
  const int32_t *slot; /* [row] */
} panel;

static panel panel_at(const lam_front *front, int32_t first) {
  return (panel){.first = first,
                 .pivots = (int32_t)lam_min(pivots_per_pass(front), front->pivots - first),
                 .rows = front->size - first,
                 .slot = front->slot + first};
}

static int64_t panel_room(panel p) { return (int64_t)p.rows * p.pivots; }

static int64_t factor_room(const lam_plan *plan) {
  int64_t room = 0;
  for (const lam_front *front = plan->fronts; front < plan->fronts + plan->front_count; front++)
    for (int32_t first = 0; first < front->pivots; first += pivots_per_pass(front))
      room += panel_room(panel_at(front, first));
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

enum { PANEL_OVERHANG = TILE_ROWS * (PASS_PIVOTS + TILE_COLUMNS) };

int64_t LAM_LANES(lam_cholesky_room)(const lam_plan *plan) {
  return factor_room(plan) + PANEL_OVERHANG + plan->largest_front + 1 +
         stack_room(plan, &plan->fronts[plan->front_count - 1]);
}

/* Rows of L21 that the substitutions take at a time, so that they share the loads of x. */
enum { ROWS = 4 };

/* x[rows] -= L[rows, 0..columns) x[pivots] */
LAM_INLINE void forward_rows(panel p, const lanes *factor, int32_t top, int rows, int32_t columns,
                             lanes *x) {
  const lanes *solved = x + p.slot[0];
  lanes sum[ROWS];
  for (int i = 0; i < rows; i++) sum[i] = x[p.slot[top + i]];
  for (int64_t j = 0; j < columns; j++)
    for (int64_t i = 0; i < rows; i++) sum[i] -= factor[(top + i) * p.pivots + j] * solved[j];
  for (int i = 0; i < rows; i++) x[p.slot[top + i]] = sum[i];
}

/* x = L^-1 x, for one panel. Its pivots have consecutive slots. */
static void forward(panel p, const lanes *factor, lanes *x) {
  int32_t i = 0;
  for (; i < p.pivots; i++) {
    forward_rows(p, factor, i, 1, i, x);
    x[p.slot[i]] *= factor[i * p.pivots + i];
  }
  for (; i + ROWS <= p.rows; i += ROWS) forward_rows(p, factor, i, ROWS, p.pivots, x);
  for (; i < p.rows; i++) forward_rows(p, factor, i, 1, p.pivots, x);
}

/* x[pivots] -= L[rows, 0..columns)^T x[rows] */
LAM_INLINE void backward_rows(panel p, const lanes *factor, int32_t top, int rows, int32_t columns,
                              lanes *x) {
  lanes *solving = x + p.slot[0];
  lanes known[ROWS];
  for (int i = 0; i < rows; i++) known[i] = x[p.slot[top + i]];
  for (int64_t j = columns - 1; j >= 0; j--) {
    lanes sum = solving[j];
    for (int64_t i = 0; i < rows; i++) {
      const lanes *entry = factor + (top + i) * p.pivots + j;
      __builtin_prefetch((const char *)entry - LAM_FACTOR_LOOKAHEAD);
      sum -= *entry * known[i];
    }
    solving[j] = sum;
  }
}

/* x = L^-T x, for one panel. */
static void backward(panel p, const lanes *factor, lanes *x) {
  int32_t i = p.rows;
  for (; i - ROWS >= p.pivots; i -= ROWS) backward_rows(p, factor, i - ROWS, ROWS, p.pivots, x);
  for (; i > p.pivots; i--) backward_rows(p, factor, i - 1, 1, p.pivots, x);
  while (i-- > 0) {
    x[p.slot[i]] *= factor[i * p.pivots + i];
    backward_rows(p, factor, i, 1, i, x);
  }
}

static void backward_all(const lam_plan *plan, const lanes *factor_end, lanes *x) {
  for (int32_t f = plan->front_count - 1; f >= 0; f--) {
    const lam_front *front = &plan->fronts[f];
    int32_t step = pivots_per_pass(front);
    for (int64_t pass = lam_ceil_div(front->pivots, step) - 1; pass >= 0; pass--) {
      panel p = panel_at(front, (int32_t)pass * step);
      factor_end -= panel_room(p);
      backward(p, factor_end, x);
    }
  }
}

void LAM_LANES(lam_cholesky_solve)(const lam_plan *plan, const lanes *room, lanes *x) {
  for (const lam_front *front = plan->fronts; front < plan->fronts + plan->front_count; front++)
    for (int32_t first = 0; first < front->pivots; first += pivots_per_pass(front)) {
      panel p = panel_at(front, first);
      forward(p, room, x);
      room += panel_room(p);
    }
  backward_all(plan, room, x);
}

typedef struct {
  const lam_plan *plan;
  const lanes *scale, *zeros;
  lanes *next_panel, *x;
} factorisation;

LAM_INLINE void add_element(const factorisation *job, int64_t at, int width, lam_triangle into) {
  const lam_placement *placed = job->plan->placement + at * width;
  const double *matrix = lam_system_matrix(job->plan->system, job->plan->elements[at].kind);
  lanes scale = job->scale[at];
  lanes *row[LAM_MAX_WIDTH];
  for (int a = 0; a < width; a++) row[a] = lam_triangle_row(into, lam_max(placed[a].row, 0));
  LAM_UNROLL
  for (int b = 0; b < width; b++) {
    int64_t column = placed[b].row;
    const double *entries = matrix + placed[b].local * width;
    if (column < 0) continue;
    LAM_UNROLL
    for (int a = b; a < width; a++) row[a][column] += scale * (real)entries[placed[a].local];
  }
}

static void assemble(const factorisation *job, const lam_front *leaf, lam_triangle into) {
  memset(into.data, 0, (size_t)lam_triangle_offset(into.size, into.size) * sizeof *into.data);
  int width = job->plan->system->width;
  for (int32_t at = leaf->begin; at < leaf->end; at++)
    if (width == LAM_USUAL_WIDTH) add_element(job, at, LAM_USUAL_WIDTH, into);
    else add_element(job, at, width, into);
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
    panel p = panel_at(front, pass.first);
    pass.pivots = p.pivots;
    pass.panel = job->next_panel;
    LAM_LANES(lam_front_eliminate)(&pass);
    if (p.pivots > 0) forward(p, pass.panel, job->x);
    job->next_panel += panel_room(p);
    pass.first += p.pivots;
    pass.source = NULL;
  } while (pass.first < front->pivots);
  return pass.front;
}

void LAM_LANES(lam_cholesky_factor_solve)(const lam_plan *plan, const lanes *scale, lanes *room,
                                          lanes *x) {
  lanes *zeros = room + factor_room(plan) + PANEL_OVERHANG;
  memset(zeros, 0, (size_t)(plan->largest_front + 1) * sizeof *zeros);
  factorisation job = {.plan = plan, .scale = scale, .zeros = zeros, .next_panel = room, .x = x};
  factor_front(&job, &plan->fronts[plan->front_count - 1], zeros + plan->largest_front + 1);
  backward_all(plan, job.next_panel, x);
}
