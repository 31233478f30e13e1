#include "dic/match.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "dic/crack.h"
#include "dic/cut.h"
#include "dic/search.h"

/* Matches wait to spread in a few classes of correlation. A round takes the best class, and worse
 * ones too while it is too small to share among threads. */
enum { CLASSES = 3, LEAST_ROUND = 48, NONE = -1 };
static const float CLASS_FLOOR[CLASSES - 1] = {0.97F, 0.93F};

enum { SHARES = 48 }; /* of a round, among the threads */

enum { LEAST_ISLAND = 10, LEAST_SPAN = 32 }; /* nodes, and pixels */

enum { PATIENCE_BESIDE_A_MATCH = 3, PATIENCE_FROM_A_SEARCH = 8 };

/* From a neighbour's warp, at the rim, as a share of the radius or of a longer step. */
static const double MOST_STRAY = 0.3;

/* Failed searches stop after this many of them and this much work: a second or two. */
enum { LEAST_SEARCHES = 24, SEARCHES_OF_DEPARTED = 4 };
static const double MOST_SEARCH_WORK = 2e10;

typedef struct {
  int32_t next;   /* in its class of waiting matches */
  int32_t parent; /* while it is in a round; otherwise NONE */
  bool tried;
} node_state;

typedef struct {
  lam_context *ctx;
  lam_tracker *tracker;
  lam_spline deformed;
  const lam_fit *earlier;
  lam_fit *fits;
  node_state *state;
  int32_t waiting[CLASSES];
  int32_t *round, round_size;
  int32_t *island, island_size; /* what the present start has led to */
  int32_t island_failures;
  int32_t last_start; /* that led to a sound island, or NONE */
  int32_t failed_searches;
  double wasted_work;
} matching;

static lam_fit fit_cut(const matching *m, int32_t node, lam_cutting how, int patience, int worker) {
  return lam_cut_and_fit(m->ctx, m->tracker, &m->deformed, node, how, patience, worker);
}

/* A rectangle may be the specimen's edge, or only the part of it that matters. So a subset there is
 * cut, unless the whole one, which is less noisy, fits as well and says the same. */
static lam_fit fit_node(const matching *m, int32_t node, lam_warp guess, int patience, int worker) {
  lam_cutting how = {
      .shape = &m->tracker->whole, .terms = m->tracker->options.terms, .guess = &guess};
  lam_fit whole = fit_cut(m, node, how, patience, worker);
  if (!lam_cut_by_rectangle(m->tracker, node)) return whole;
  how.at_rectangle = true;
  lam_fit cut = fit_cut(m, node, how, patience, worker);
  if (cut.reason != LAM_MATCHED) return cut.reason == LAM_UNLIKE ? cut : whole;
  bool agree =
      whole.reason == LAM_MATCHED && 1 - whole.correlation < 2 * (1 - cut.correlation) + 1e-5F;
  for (int axis = 0; axis < 2; axis++)
    agree = agree && fabsf(whole.warp.term[axis][0] - cut.warp.term[axis][0]) < 4 * cut.uncertainty;
  return agree ? whole : cut;
}

/* A subset with few speckles can slide or stretch until it looks like some other place. */
static bool has_strayed(const lam_tracker_options *o, const lam_warp *guess,
                        const lam_warp *found) {
  for (int axis = 0; axis < 2; axis++) {
    const float *a = guess->term[axis];
    const float *b = found->term[axis];
    double at_rim =
        fabsf(b[0] - a[0]) + (double)o->radius * (fabsf(b[1] - a[1]) + fabsf(b[2] - a[2]));
    if (at_rim > MOST_STRAY * (double)lam_max(o->radius, o->step)) return true;
  }
  return false;
}

static void fit_round(void *job, int64_t begin, int64_t end, int worker) {
  const matching *m = job;
  for (const int32_t *node = m->round + begin; node < m->round + end; node++) {
    lam_warp guess = lam_warp_carried(m->tracker, m->fits, m->state[*node].parent, *node);
    lam_fit *fit = &m->fits[*node];
    *fit = fit_node(m, *node, guess, PATIENCE_BESIDE_A_MATCH, worker);
    if (fit->reason == LAM_MATCHED && has_strayed(&m->tracker->options, &guess, &fit->warp))
      fit->reason = LAM_DIVERGED;
  }
}

static void record(matching *m, int32_t node) {
  m->state[node].parent = NONE;
  m->state[node].tried = true;
  if (m->fits[node].reason != LAM_MATCHED) {
    m->island_failures += m->fits[node].reason != LAM_OUT_OF_VIEW;
    return;
  }
  int class = 0;
  while (class < CLASSES - 1 && m->fits[node].correlation < CLASS_FLOOR[class]) class ++;
  m->state[node].next = m->waiting[class];
  m->waiting[class] = m->island[m->island_size++] = node;
}

/* A node that failed gets another try from each new neighbour. */
static void offer(matching *m, int32_t parent, int32_t node) {
  m->island_failures += m->tracker->sites[node].reason == LAM_BLANK;
  if (m->tracker->sites[node].reason != LAM_MATCHED || m->fits[node].reason == LAM_MATCHED) return;
  int32_t *chosen = &m->state[node].parent;
  if (*chosen == NONE) m->round[m->round_size++] = node;
  if (*chosen == NONE || m->fits[parent].correlation > m->fits[*chosen].correlation)
    *chosen = parent;
}

static int rising(const void *a, const void *b) {
  return *(const int32_t *)a - *(const int32_t *)b;
}

static void plan_round(matching *m) {
  int32_t columns = m->tracker->columns;
  m->round_size = 0;
  for (int class = 0; class < CLASSES && m->round_size < LEAST_ROUND; m->waiting[class ++] = NONE)
    for (int32_t node = m->waiting[class]; node != NONE; node = m->state[node].next) {
      if (node % columns > 0) offer(m, node, node - 1);
      if (node >= columns) offer(m, node, node - columns);
      if (node % columns < columns - 1) offer(m, node, node + 1);
      if (node + columns < lam_tracker_nodes(m->tracker)) offer(m, node, node + columns);
    }
  /* In the order of the grid, a thread finds most of the next subset in its cache. */
  qsort(m->round, (size_t)m->round_size, sizeof *m->round, rising);
}

/* A small subset can match a wrong place by chance, and so can the neighbours that share most of
 * its pixels. A true match spreads further than that, or fills all that the user left for it. */
static bool island_is_sound(const matching *m) {
  int64_t low[] = {INT32_MAX, INT32_MAX};
  int64_t high[] = {0, 0};
  for (const int32_t *node = m->island; node < m->island + m->island_size; node++) {
    const int32_t at[] = {lam_first_x(m->tracker, *node), lam_first_y(m->tracker, *node)};
    for (int axis = 0; axis < 2; axis++) {
      low[axis] = lam_min(low[axis], at[axis]);
      high[axis] = lam_max(high[axis], at[axis]);
    }
  }
  int64_t span = lam_max(high[0] - low[0], high[1] - low[1]);
  return m->island_failures == 0 || (span >= lam_max(2 * m->tracker->options.radius, LEAST_SPAN) &&
                                     m->island_size >= LEAST_ISLAND);
}

static bool grow(matching *m, int32_t start, lam_fit fit) {
  m->fits[start] = fit;
  m->island_size = m->island_failures = 0;
  record(m, start);
  for (plan_round(m); m->round_size > 0; plan_round(m)) {
    lam_parallel_for(m->ctx, m->round_size, lam_max(m->round_size / SHARES, 2), fit_round, m);
    for (int32_t i = 0; i < m->round_size; i++) record(m, m->round[i]);
  }
  bool sound = island_is_sound(m);
  for (int32_t i = 0; !sound && i < m->island_size; i++)
    m->fits[m->island[i]].reason = LAM_NO_START;
  if (sound) m->last_start = start;
  return sound;
}

/* Strain and rotation move a subset's rim most, so a shift alone is first refined on its core. */
static bool start_from_shift(matching *m, int32_t node, lam_candidate shift) {
  const lam_footprint *first_shapes[] = {&m->tracker->core, &m->tracker->whole};
  for (int i = 0; i < 2; i++) {
    lam_warp guess = {{{(float)shift.u}, {(float)shift.v}}};
    lam_cutting how = {.shape = first_shapes[i], .terms = LAM_AFFINE, .guess = &guess};
    lam_fit fit = fit_cut(m, node, how, PATIENCE_FROM_A_SEARCH, 0);
    if (fit.reason == LAM_MATCHED) fit = fit_node(m, node, fit.warp, PATIENCE_BESIDE_A_MATCH, 0);
    if (fit.reason == LAM_MATCHED) return grow(m, node, fit);
  }
  return false;
}

/* Nodes that share most of a failed start's pixels are not searched for. */
static void give_up_round(matching *m, int32_t node) {
  const lam_tracker *tracker = m->tracker;
  int64_t reach = tracker->options.radius / tracker->options.step;
  int64_t row = node / tracker->columns;
  int64_t column = node % tracker->columns;
  for (int64_t r = lam_max(row - reach, 0); r <= lam_min(row + reach, tracker->rows - 1); r++)
    for (int64_t c = lam_max(column - reach, 0); c <= lam_min(column + reach, tracker->columns - 1);
         c++)
      m->state[r * tracker->columns + c].tried = true;
}

/* Matches do not spread to points that have left the picture; the others' motion tells which. */
static bool seems_departed(const matching *m, int32_t node) {
  if (m->last_start == NONE) return false;
  const lam_site *start = &m->tracker->sites[m->last_start], *site = &m->tracker->sites[node];
  const float *u = m->fits[m->last_start].warp.term[0];
  const float *v = m->fits[m->last_start].warp.term[1];
  double x = site->x + u[0] + u[1] * (site->x - start->x) + u[2] * (site->y - start->y);
  double y = site->y + v[0] + v[1] * (site->x - start->x) + v[2] * (site->y - start->y);
  return !(x >= 0 && y >= 0 && x < m->deformed.columns && y < m->deformed.rows);
}

static lam_status start_at(matching *m, int32_t node) {
  if (m->state[node].tried || m->tracker->sites[node].reason != LAM_MATCHED) return LAM_OK;
  int32_t expected[] = {0, 0};
  for (int axis = 0; m->last_start != NONE && axis < 2; axis++)
    expected[axis] = (int32_t)m->fits[m->last_start].warp.term[axis][0];
  if (m->earlier && m->earlier[node].reason == LAM_MATCHED) {
    lam_fit fit = fit_node(m, node, m->earlier[node].warp, PATIENCE_BESIDE_A_MATCH, 0);
    if (fit.reason == LAM_MATCHED && grow(m, node, fit)) return LAM_OK;
    for (int axis = 0; axis < 2; axis++)
      expected[axis] = (int32_t)m->earlier[node].warp.term[axis][0];
  }
  if (m->failed_searches >= LEAST_SEARCHES && m->wasted_work > MOST_SEARCH_WORK) return LAM_OK;
  if (m->failed_searches >= SEARCHES_OF_DEPARTED && seems_departed(m, node)) return LAM_OK;
  /* The core bears more strain, and the whole subset more noise: they take turns. */
  lam_workbench *bench = &m->tracker->workbenches[0];
  lam_cutting how = {.shape = m->failed_searches % 2 ? &m->tracker->core : &m->tracker->whole,
                     .terms = LAM_AFFINE};
  if (m->failed_searches % 4 >= 2) expected[0] = expected[1] = 0;
  lam_candidates found = {0};
  if (lam_cut_subset(m->ctx, m->tracker, node, how, bench))
    LAM_TRY(lam_search(m->ctx, m->tracker, &m->deformed, &bench->shape,
                       (int32_t[]){bench->subset.x, bench->subset.y}, expected, &found));
  for (int i = 0; i < found.count; i++)
    if (start_from_shift(m, node, found.best[i])) return LAM_OK;
  give_up_round(m, node);
  m->failed_searches++;
  m->wasted_work += found.work;
  return LAM_OK;
}

/* From the middle of the grid, on ever finer lattices, wherever no match has spread yet. */
static lam_status start_everywhere(matching *m) {
  int32_t rows = m->tracker->rows;
  int32_t columns = m->tracker->columns;
  for (int32_t stride = LAM_MAX_PICTURE_SIDE; stride > 0; stride /= 2)
    for (int32_t row = rows / 2 % stride; row < rows; row += stride)
      for (int32_t column = columns / 2 % stride; column < columns; column += stride)
        LAM_TRY(start_at(m, row * columns + column));
  return LAM_OK;
}

static lam_status run(matching *m, const lam_array *image) {
  int32_t nodes = lam_tracker_nodes(m->tracker);
  LAM_TRY(lam_tracker_check_size(m->ctx, m->tracker, "the deformed one", image));
  LAM_TRY(lam_tracker_equip(m->ctx, m->tracker));
  LAM_TRY(lam_spline_init(m->ctx, image, &m->deformed));
  m->state = lam_alloc(m->ctx, nodes, sizeof *m->state);
  m->round = lam_alloc(m->ctx, nodes, 2 * sizeof *m->round);
  if (!m->state || !m->round) return LAM_ENOMEM;
  m->island = m->round + nodes;
  for (int32_t node = 0; node < nodes; node++) {
    uint8_t reason = m->tracker->sites[node].reason;
    m->fits[node] =
        (lam_fit){.correlation = NAN, .uncertainty = NAN, .reason = reason ? reason : LAM_NO_START};
    m->state[node] = (node_state){.parent = NONE};
  }
  LAM_TRY(start_everywhere(m));
  LAM_TRY(lam_crack_review(m->ctx, m->tracker, &m->deformed, m->fits));
  for (int32_t node = 0; node < nodes; node++)
    if (m->fits[node].reason == LAM_NO_START && seems_departed(m, node))
      m->fits[node].reason = LAM_OUT_OF_VIEW;
  return LAM_OK;
}

lam_status lam_match(lam_context *ctx, lam_tracker *tracker, const lam_array *image,
                     const lam_fit *earlier, lam_fit *fits) {
  matching m = {.ctx = ctx,
                .tracker = tracker,
                .earlier = earlier,
                .fits = fits,
                .last_start = NONE,
                .waiting = {NONE, NONE, NONE}};
  lam_status status = run(&m, image);
  lam_photo_release(&m.deformed);
  lam_free(m.state);
  lam_free(m.round);
  return status;
}
