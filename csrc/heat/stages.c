/* A plate is larger than a core's cache, so several stages go through it together, each one row
 * behind the one before. Threads take bands of rows. Each stage of a band stops a row shorter of
 * the next band, and the wedges that this leaves are filled afterwards. */
#include "heat/stages.h"

#include <math.h>

#include "base/parallel.h"

/* What the stages that go together touch should fit the second cache, and their lines the first. */
enum { CACHE_BYTES = 400 << 10, MOST_TOGETHER = 4 };

typedef struct {
  const lam_heat *heat;
  const lam_stage *stages;
  int count;
  int64_t bands;
  float hottest[LAM_MAX_THREADS];
} sweep;

/* Stages [first, last) on rows lead - first, lead - first - 1, ... */
static void do_rows(sweep *s, int64_t lead, int64_t first, int64_t last, int worker) {
  if (first >= last) return;
  const lam_stencil *stencil = &s->heat->stencil;
  float largest =
      stencil->kernel.advance(stencil, s->stages + first, (int)(last - first), lead - first);
  s->hottest[worker] = isnan(largest) ? INFINITY : fmaxf(s->hottest[worker], largest);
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
  float emitted[LAM_PATCHES] = {0};
  float absorbed[LAM_PATCHES] = {0};
  for (const lam_facet *f = cavity->facets; f < end; f++) {
    float t = stage->start[f->index] + (stage->kind == LAM_NEXT_STAGE ? stage->now[f->index] : 0);
    emitted[f->patch] += f->area * LAM_FOURTH_POWER_RISE(heat->stencil.ambient, t);
  }
  for (int from = 0; from < LAM_PATCHES; from++) {
    float sent = (float)(emissivity * LAM_STEFAN_BOLTZMANN * emitted[from] +
                         (1 - emissivity) * stage->level * cavity->light[from]);
    for (int to = 0; to < LAM_PATCHES; to++) absorbed[to] += cavity->exchange[from][to] * sent;
  }
  for (const lam_facet *f = cavity->facets; f < end; f++)
    stage->out[f->index] += stage->gain * f->warming * absorbed[f->patch];
}

/* The stages follow Legendre's recurrence, j P_j = (2j - 1) x P_j-1 - (j - 1) P_j-2. Returns the
 * end of the list. */
static lam_stage *list_stages(const lam_heat *heat, double level, double h, lam_legendre scheme,
                              lam_stage *list) {
  lam_stage stage = {.start = heat->field[0], .drive = heat->drive, .level = (float)level};
  for (int j = 1; j <= scheme.stages; j++) {
    stage.kind = j == 1 ? LAM_FIRST_STAGE : LAM_NEXT_STAGE;
    stage.now = stage.out;
    stage.out = heat->change[j % 2];
    stage.before = j > 2 ? stage.out : stage.now; /* the change before the first stage is zero */
    stage.of_now = (float)((2 * j - 1.0) / j);
    stage.of_before = j > 2 ? 1 - stage.of_now : 0;
    stage.gain = (float)(stage.of_now * h / scheme.reach);
    *list++ = stage;
    if (j != scheme.middle && j != scheme.stages) continue;
    bool last = j == scheme.stages;
    *list++ = (lam_stage){.kind = LAM_BLEND,
                          .start = heat->field[last],
                          .now = stage.out,
                          .out = heat->field[1],
                          .of_now = (float)(last ? scheme.of_last : scheme.of_middle)};
  }
  return list;
}

double lam_stages_run(lam_context *ctx, const lam_heat *heat, double level, double h,
                      lam_legendre scheme) {
  lam_stage list[LAM_MAX_STAGES + 2];
  const lam_stage *end = list_stages(heat, level, h, scheme, list);
  int64_t rows = heat->plate.rows;
  int64_t row_bytes = 3 * heat->stencil.plane * (int64_t)sizeof(float);
  sweep s = {.heat = heat,
             .bands = lam_parallel_workers(ctx, rows, lam_max(2, CACHE_BYTES / row_bytes))};
  /* Radiosity ties distant rows together, so then each stage goes alone. */
  int64_t together =
      heat->cavity_count ? 1 : lam_max(1, lam_min(CACHE_BYTES / row_bytes, MOST_TOGETHER));
  if (s.bands > 1) together = lam_max(1, lam_min(together, rows / s.bands / 2));
  for (s.stages = list; s.stages < end; s.stages += s.count) {
    s.count = (int)lam_min(together, end - s.stages);
    lam_parallel_for(ctx, s.bands, 1, do_band, &s);
    if (s.count > 1) lam_parallel_for(ctx, s.bands - 1, 1, do_wedge, &s);
    for (int32_t i = 0; i < heat->cavity_count && s.stages->kind != LAM_BLEND; i++)
      irradiate(heat, &heat->cavities[i], s.stages);
  }
  double hottest = 0;
  for (int worker = 0; worker < s.bands; worker++) hottest = fmax(hottest, s.hottest[worker]);
  return hottest;
}
