#include "dic/search.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/parallel.h"

enum { PROBES_ACROSS = 12, CELL_ROWS = 8, PEAK_WIDTH = 4 };

/* The window is cut into cells, and each keeps its best position. */
typedef struct {
  const lam_context *ctx;
  const lam_photo *deformed;
  const int32_t *centre;
  lam_probes probes;
  int32_t low[2], high[2]; /* the displacements tried */
  int64_t across;
  lam_candidate *cells;
} search;

/* Narrows the window so that every probe stays in the deformed picture. */
static void add_probe(search *s, const lam_photo *reference, int32_t dx, int32_t dy) {
  const int32_t at[] = {s->centre[0] + dx, s->centre[1] + dy};
  const int32_t size[] = {reference->columns, reference->rows};
  for (int axis = 0; axis < 2; axis++) {
    s->low[axis] = (int32_t)lam_max(s->low[axis], -at[axis]);
    s->high[axis] = (int32_t)lam_min(s->high[axis], size[axis] - 1 - at[axis]);
  }
  s->probes.offset[s->probes.count] = dy * s->deformed->pitch + dx;
  s->probes.value[s->probes.count++] = reference->origin[at[1] * reference->pitch + at[0]];
}

/* False if the probes show no pattern. */
static bool take_probes(search *s, const lam_photo *reference, const lam_footprint *shape) {
  int32_t radius = shape->radius;
  int32_t stride = (int32_t)lam_ceil_div(radius, PROBES_ACROSS);
  int32_t reach = radius / stride * stride;
  for (int32_t dy = -reach; dy <= reach; dy += stride)
    for (int32_t dx = -reach; dx <= reach; dx += stride)
      if (shape->weight[(dy + radius) * shape->pitch + dx + radius] > 0)
        add_probe(s, reference, dx, dy);
  lam_probes *p = &s->probes;
  double mean = 0;
  double spread = 0;
  for (int32_t i = 0; i < p->count; i++) mean += (double)p->value[i] / p->count;
  for (int32_t i = 0; i < p->count; i++) spread += pow(p->value[i] - mean, 2);
  if (!(spread > 0)) return false;
  for (int32_t i = 0; i < p->count; i++) p->value[i] = (float)((p->value[i] - mean) / sqrt(spread));
  p->least_spread = (float)(1e-7 * spread);
  return true;
}

static void search_cells(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const search *s = job;
  for (int64_t cell = begin; cell < end; cell++) {
    int32_t u = s->low[0] + (int32_t)(cell % s->across) * LAM_SEARCH_RUN;
    int32_t top = s->low[1] + (int32_t)(cell / s->across) * CELL_ROWS;
    int32_t count = (int32_t)lam_min(LAM_SEARCH_RUN, s->high[0] - u + 1);
    s->cells[cell] = (lam_candidate){0};
    for (int32_t v = top; v < top + CELL_ROWS && v <= s->high[1]; v++) {
      const float *first =
          s->deformed->origin + (s->centre[1] + v) * s->deformed->pitch + s->centre[0] + u;
      lam_candidate best = LAM_DISPATCH(s->ctx, lam_search_run)(&s->probes, first, count);
      if (best.score > s->cells[cell].score)
        s->cells[cell] = (lam_candidate){u + best.u, v, best.score};
    }
  }
}

static void pick_peaks(lam_candidate *cells, int64_t count, lam_candidates *out) {
  while (out->count < LAM_CANDIDATES) {
    lam_candidate best = {0};
    for (int64_t i = 0; i < count; i++)
      if (cells[i].score > best.score) best = cells[i];
    if (best.score == 0) return;
    out->best[out->count++] = best;
    for (int64_t i = 0; i < count; i++)
      if (abs(cells[i].u - best.u) <= PEAK_WIDTH && abs(cells[i].v - best.v) <= PEAK_WIDTH)
        cells[i].score = 0;
  }
}

lam_status lam_search(lam_context *ctx, const lam_tracker *tracker, const lam_photo *deformed,
                      const lam_footprint *shape, const int32_t centre[2],
                      const int32_t expected[2], lam_candidates *out) {
  *out = (lam_candidates){0};
  search s = {.ctx = ctx, .deformed = deformed, .centre = centre};
  for (int axis = 0; axis < 2; axis++) {
    s.low[axis] = expected[axis] - (int32_t)tracker->options.search;
    s.high[axis] = expected[axis] + (int32_t)tracker->options.search;
  }
  if (!take_probes(&s, &tracker->reference, shape) || s.low[0] > s.high[0] || s.low[1] > s.high[1])
    return LAM_OK;
  s.across = lam_ceil_div(s.high[0] - s.low[0] + 1, LAM_SEARCH_RUN);
  int64_t count = s.across * lam_ceil_div(s.high[1] - s.low[1] + 1, CELL_ROWS);
  s.cells = lam_alloc(ctx, count, sizeof *s.cells);
  if (!s.cells) return LAM_ENOMEM;
  lam_parallel_for(ctx, count, 8, search_cells, &s);
  pick_peaks(s.cells, count, out);
  out->work = (double)count * CELL_ROWS * LAM_SEARCH_RUN * s.probes.count;
  lam_free(s.cells);
  return LAM_OK;
}
