#include "dic/crack.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "dic/cut.h"

enum { NONE = -1 };

/* A misfit is 1 less the correlation. Far worse is this many times as much, and this much more. */
static const float FAR_WORSE = 4;
static const float LEAST_MISFIT = 0.004F;

static const float UNKNOWN_MISFIT = 0.25F; /* so that mere noise brings no second look */
static const float BEND_MISFIT = 0.5F;     /* of a side, as a share of the whole subset's */

typedef struct {
  const lam_context *ctx;
  lam_tracker *tracker;
  const lam_spline *deformed;
  const lam_fit *before; /* a copy, so that the order of the nodes does not matter */
  lam_fit *fits;
} review;

static float misfit(const lam_fit *fit) {
  return fit->reason == LAM_NO_START || isnan(fit->correlation) ? UNKNOWN_MISFIT
                                                                : 1 - fit->correlation;
}

/* The best match towards that side, as far as the first subset that is clear of the node's centre.
 * NONE unless the node is far worse. */
static int32_t far_better(const review *r, int32_t node, int side) {
  const lam_tracker *tracker = r->tracker;
  int32_t row = node / tracker->columns;
  int32_t column = node % tracker->columns;
  int32_t best = NONE;
  float to_beat = (misfit(&r->before[node]) - LEAST_MISFIT) / FAR_WORSE;
  for (int64_t left = tracker->options.radius / tracker->options.step + 1; left > 0; left--) {
    column += LAM_SIDE_DIRECTION[side][0];
    row += LAM_SIDE_DIRECTION[side][1];
    if (to_beat < 0 || lam_min(row, column) < 0 || row >= tracker->rows ||
        column >= tracker->columns)
      break;
    int32_t other = row * tracker->columns + column;
    if (tracker->sites[other].reason == LAM_OUTSIDE) break;
    if (r->before[other].reason == LAM_MATCHED && misfit(&r->before[other]) < to_beat)
      best = other, to_beat = misfit(&r->before[other]);
  }
  return best;
}

static lam_fit fit_side(const review *r, int32_t node, int side, lam_warp guess, int worker) {
  lam_cutting how = {&r->tracker->sides[side], r->tracker->options.terms, &guess, true};
  return lam_cut_and_fit(r->ctx, r->tracker, r->deformed, node, how, 1, worker);
}

/* In a smooth bend the opposite side fits far better too. A crack lies in one of the two. */
static bool is_bend(const review *r, int32_t node, int good_side, int worker) {
  const lam_fit *whole = &r->before[node];
  if (whole->reason != LAM_MATCHED) return false;
  lam_fit opposite = fit_side(r, node, good_side ^ 1, whole->warp, worker);
  return opposite.reason == LAM_MATCHED && misfit(&opposite) < BEND_MISFIT * misfit(whole);
}

/* A side is the point's own material if it fits about as well as the whole subsets beyond it. */
static void try_sides(const review *r, int32_t node, int worker) {
  float to_beat = misfit(&r->before[node]) / FAR_WORSE;
  int best = NONE;
  for (int side = 0; side < LAM_SIDES; side++) {
    int32_t good = far_better(r, node, side);
    if (good == NONE) continue;
    lam_warp guess = lam_warp_carried(r->tracker, r->before, good, node);
    lam_fit part = fit_side(r, node, side, guess, worker);
    if (part.reason == LAM_MATCHED &&
        misfit(&part) < fminf(to_beat, 2 * misfit(&r->before[good]) + LEAST_MISFIT / 2))
      r->fits[node] = part, to_beat = misfit(&part), best = side;
  }
  if (best != NONE && is_bend(r, node, best, worker)) r->fits[node] = r->before[node];
}

static void refit_nodes(void *job, int64_t begin, int64_t end, int worker) {
  const review *r = job;
  for (int32_t node = (int32_t)begin; node < end; node++)
    if (r->tracker->sites[node].reason == LAM_MATCHED) try_sides(r, node, worker);
}

/* Across a crack the two warps differ by much the same at both nodes. Across a bend they do not. */
static bool jumps_between(const review *r, int32_t first, int32_t second) {
  lam_warp at_first = lam_warp_carried(r->tracker, r->before, second, first);
  lam_warp at_second = lam_warp_carried(r->tracker, r->before, first, second);
  double jump[2];
  double bend[2];
  for (int axis = 0; axis < 2; axis++) {
    double a = at_first.term[axis][0] - r->before[first].warp.term[axis][0];
    double b = r->before[second].warp.term[axis][0] - at_second.term[axis][0];
    jump[axis] = (a + b) / 2;
    bend[axis] = a - b;
  }
  return hypot(jump[0], jump[1]) > LAM_JUMP + hypot(bend[0], bend[1]);
}

static void fail_bridges(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const review *r = job;
  for (int32_t node = (int32_t)begin; node < end; node++)
    for (int side = 0; side < LAM_SIDES && r->fits[node].reason == LAM_MATCHED; side += 2) {
      int32_t first = far_better(r, node, side);
      int32_t second = first == NONE ? NONE : far_better(r, node, side + 1);
      if (second != NONE && jumps_between(r, first, second)) r->fits[node].reason = LAM_CRACKED;
    }
}

lam_status lam_crack_review(lam_context *ctx, lam_tracker *tracker, const lam_spline *deformed,
                            lam_fit *fits) {
  int32_t nodes = lam_tracker_nodes(tracker);
  lam_fit *before = lam_alloc(ctx, nodes, sizeof *before);
  if (!before) return LAM_ENOMEM;
  review job = {ctx, tracker, deformed, before, fits};
  memcpy(before, fits, (size_t)nodes * sizeof *fits);
  lam_parallel_for(ctx, nodes, 64, refit_nodes, &job);
  memcpy(before, fits, (size_t)nodes * sizeof *fits);
  lam_parallel_for(ctx, nodes, 1024, fail_bridges, &job);
  lam_free(before);
  return LAM_OK;
}
