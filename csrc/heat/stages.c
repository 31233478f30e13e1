/* A plate is larger than a core's cache, so several stages go through it together, each one row
 * behind the one before. Threads take bands of rows. Each stage of a band stops a row shorter of
 * the next band, and the wedges that this leaves are filled afterwards. */
#include "heat/stages.h"

#include <math.h>

#include "base/parallel.h"
#include "heat/observe.h"

/* The stages swing far round the true course, so their weighted sum overstates what is quadratic
 * in the change, as radiation partly is: by 2 if the change grows as t, and by 4 / pi if it grows
 * as the root of t, as on a lit face. So they are driven by a share of the starting rate that lies
 * between 1 / 2 and pi / 4, and the sum is scaled back. Linear terms do not notice. */
static const double DRIVEN = 0.62;

/* The rows of the stages that go together should fit a core's share of the last cache. */
enum { CACHE_BYTES = 8 << 20, MOST_TOGETHER = 16, LEAST_BAND_BYTES = 400 << 10 };

typedef struct {
  const lam_context *ctx;
  const lam_heat *heat;
  lam_face filmed;
  const lam_stage *stages;
  const lam_snapshot_shares *shares; /* of each stage */
  int count;
  int64_t bands;
  float hottest[LAM_MAX_THREADS];
} sweep;

/* Stages [first, last) on rows lead - first, lead - first - 1, ... */
static void do_rows(sweep *s, int64_t lead, int64_t first, int64_t last, int worker) {
  const lam_stencil *stencil = &s->heat->stencil;
  for (int64_t d = first; d < last; d++) {
    if (s->filmed != LAM_NO_FACE && s->stages[d].kind != LAM_NEXT_STAGE)
      lam_heat_add_to_snapshots(s->ctx, s->heat, s->filmed, &s->stages[d], &s->shares[d], lead - d);
    float largest = stencil->kernel.advance(stencil, &s->stages[d], lead - d);
    if (!(largest <= s->hottest[worker])) s->hottest[worker] = isnan(largest) ? INFINITY : largest;
  }
}

static int64_t band_start(const sweep *s, int64_t band) {
  return band * s->heat->plate.rows / s->bands;
}

static void do_band(void *job, int64_t band, int64_t next, int worker) {
  sweep *s = job;
  int64_t begin = band_start(s, band);
  int64_t end = band_start(s, next);
  for (int64_t lead = begin; lead < (next < s->bands ? end : end + s->count); lead++) {
    int64_t deepest = band > 0 ? (lead - begin) / 2 : lead;
    do_rows(s, lead, lam_max(0, lead - end + 1), lam_min(deepest + 1, s->count), worker);
  }
}

static void do_wedge(void *job, int64_t band, int64_t next, int worker) {
  (void)band;
  sweep *s = job;
  int64_t border = band_start(s, next);
  for (int64_t past = 0; past < 2 * s->count; past++)
    do_rows(s, border + past, past / 2 + 1, s->count, worker);
}

/* The kernel lets every surface radiate to the surroundings. This adds what a hole gives back. */
static void irradiate(const lam_heat *heat, const lam_cavity *cavity, const lam_stage *stage) {
  const lam_facet *end = cavity->facets + cavity->facet_count;
  double emissivity = heat->plate.emissivity;
  bool first = stage->kind == LAM_FIRST_STAGE;
  float emitted[LAM_PATCHES] = {0};
  float absorbed[LAM_PATCHES] = {0};
  for (const lam_facet *f = cavity->facets; f < end; f++) {
    float t = stage->start[f->index] + (first ? 0 : stage->now[f->index]);
    emitted[f->patch] += f->area * LAM_FOURTH_POWER_RISE(heat->stencil.ambient, t);
  }
  for (int from = 0; from < LAM_PATCHES; from++) {
    float sent = (float)(emissivity * LAM_STEFAN_BOLTZMANN * emitted[from] +
                         (1 - emissivity) * stage->level * cavity->light[from]);
    for (int to = 0; to < LAM_PATCHES; to++) absorbed[to] += cavity->exchange[from][to] * sent;
  }
  for (const lam_facet *f = cavity->facets; f < end; f++) {
    float rate = f->warming * absorbed[f->patch];
    float held = first ? stage->held * rate : 0;
    if (first) stage->drive[f->index] -= held;
    stage->out[f->index] += stage->gain * (rate - held);
  }
}

/* Fills shares[0..count]. Every second stage sums the two before it, which it reads anyway. */
static void share_out(int count, lam_snapshot_shares *shares) {
  shares[0].of[0].of_now = 1;
  for (int i = 1; i < LAM_SNAPSHOTS; i++) {
    double weight[LAM_MAX_STAGES + 1];
    lam_legendre_weights(count, lam_snapshot_moment(i) * lam_legendre_reach(count), weight);
    for (int j = count; j > 0; j -= 2)
      shares[j].of[i] =
          (lam_share){(float)(weight[j] / DRIVEN), j > 1 ? (float)(weight[j - 1] / DRIVEN) : 0};
  }
}

/* Fills list[0..count] by Legendre's recurrence, (j + 1) P_j+1 = (2j + 1) x P_j - j P_j-1. */
static void list_stages(const lam_heat *heat, double level, double h, int count,
                        const lam_snapshot_shares *shares, lam_stage *list) {
  for (int j = 0; j <= count; j++) {
    const float *now = j > 0 ? list[j - 1].out : heat->field[0];
    float of_now = (float)((2 * j + 1.0) / (j + 1));
    list[j] = (lam_stage){
        .kind = (count - j) % 2 ? LAM_NEXT_STAGE : LAM_SUMMING_STAGE,
        .start = heat->field[0],
        .now = now,
        .before = j > 1 ? list[j - 1].now : now, /* the change before the first stage is zero */
        .drive = heat->drive,
        .out = heat->change[j % 2],
        .sum = heat->field[1],
        .kept = {of_now, j > 1 ? 1 - of_now : 0},
        .summed = shares[j].of[LAM_SNAPSHOTS - 1],
        .gain = (float)(of_now * h / lam_legendre_reach(count)),
        .held = (float)(1 - DRIVEN),
        .level = (float)level,
    };
  }
  list[0].kind = LAM_FIRST_STAGE;
  list[count].kind = LAM_LAST_SUM;
}

/* Of the four fields that a stage streams. */
static int64_t row_bytes(const lam_heat *heat) {
  return 4 * heat->stencil.plane * (int64_t)sizeof(float);
}

static int64_t stages_together(const lam_heat *heat, int64_t bands) {
  if (heat->cavity_count) return 1; /* radiosity ties distant rows together */
  int64_t most = lam_min(CACHE_BYTES / row_bytes(heat), MOST_TOGETHER);
  /* A band holds half of two wedges, and a thread idles while they are filled. */
  if (bands > 1) most = lam_min(most, heat->plate.rows / lam_max(2 * bands, 16));
  return lam_max(most, 1);
}

double lam_stages_run(lam_context *ctx, const lam_heat *heat, double level, double h, int count,
                      lam_face filmed) {
  lam_snapshot_shares shares[LAM_MAX_STAGES + 1] = {0};
  lam_stage list[LAM_MAX_STAGES + 1];
  share_out(count, shares);
  list_stages(heat, level, h, count, shares, list);
  int64_t least_rows = lam_max(2, LEAST_BAND_BYTES / row_bytes(heat));
  sweep s = {.ctx = ctx,
             .heat = heat,
             .filmed = filmed,
             .bands = lam_parallel_workers(ctx, heat->plate.rows, least_rows)};
  int64_t together = stages_together(heat, s.bands);
  for (int done = 0; done <= count; done += s.count) {
    s.stages = list + done;
    s.shares = shares + done;
    s.count = (int)lam_min(together, count + 1 - done);
    lam_parallel_for(ctx, s.bands, 1, do_band, &s);
    if (s.count > 1) lam_parallel_for(ctx, s.bands - 1, 1, do_wedge, &s);
    for (int32_t i = 0; i < heat->cavity_count && done < count; i++)
      irradiate(heat, &heat->cavities[i], s.stages);
  }
  double hottest = 0;
  for (int worker = 0; worker < s.bands; worker++) hottest = fmax(hottest, s.hottest[worker]);
  return hottest;
}
