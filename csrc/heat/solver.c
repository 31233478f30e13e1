#include "heat/solver.h"

#include <math.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "heat/observe.h"

/* A step over the source's age. The error of the steps is then about 0.03% of the rise. */
static const double GROWTH = 0.1;

/* Rounding errors grow with the square of the stage count. */
enum { MOST_STAGES = 64 };
static const double MOST_STEPS = 1e6;
static const double HOTTEST = 4000; /* K */

static int64_t row_grain(const lam_heat *heat) {
  return lam_ceil_div(1 << 16, heat->stencil.plane);
}

static lam_status open_holes(lam_context *ctx, lam_heat *heat) {
  const lam_plate *plate = &heat->plate;
  if (plate->radiosity) heat->cavities = lam_calloc(ctx, plate->defect_count, sizeof(lam_cavity));
  if (plate->radiosity && !heat->cavities) return LAM_ENOMEM;
  for (const lam_defect *d = plate->defects; d < plate->defects + plate->defect_count; d++) {
    if (!d->is_hole) continue;
    lam_cavity *cavity = plate->radiosity ? &heat->cavities[heat->cavity_count++] : NULL;
    LAM_TRY(lam_cavity_open(ctx, &heat->body, d, cavity));
  }
  return LAM_OK;
}

/* A spare row of zeros lies round each field, for the kernel to read with a weight of zero. */
static lam_status allocate_fields(lam_context *ctx, lam_heat *heat) {
  int64_t plane = heat->stencil.plane;
  int64_t size = (heat->plate.rows + 1) * plane;
  int64_t faces = 2 * (int64_t)heat->plate.rows * heat->plate.columns;
  heat->storage = lam_calloc(ctx, 3 * size + plane + LAM_SNAPSHOTS * faces, sizeof(float));
  if (!heat->storage) return LAM_ENOMEM;
  for (int i = 0; i < 3; i++) heat->field[i] = heat->storage + plane + i * size;
  for (int i = 0; i < LAM_SNAPSHOTS; i++) heat->snapshot[i] = heat->field[2] + size + i * faces;
  heat->snapshot_count = 1;
  return LAM_OK;
}

lam_status lam_heat_create(lam_context *ctx, const lam_plate *plate, lam_heat **out) {
  *out = NULL;
  LAM_TRY(lam_plate_check(ctx, plate));
  LAM_TRY(
      lam_memory_check(ctx, 3.0 * sizeof(float) * plate->rows * plate->columns * plate->layers));
  lam_heat *heat = *out = lam_calloc(ctx, 1, sizeof *heat);
  if (!heat) return LAM_ENOMEM;
  heat->plate = *plate;
  LAM_TRY(lam_body_init(ctx, &heat->plate, &heat->body));
  LAM_TRY(open_holes(ctx, heat));
  LAM_TRY(lam_stencil_init(ctx, &heat->body, &heat->stencil));
  heat->plate.z = heat->plate.flux = NULL;
  heat->plate.defects = NULL;
  heat->plate.points = NULL;
  return allocate_fields(ctx, heat);
}

void lam_heat_free(lam_heat *heat) {
  if (!heat) return;
  for (int32_t i = 0; i < heat->cavity_count; i++) lam_free(heat->cavities[i].facets);
  lam_free(heat->cavities);
  lam_body_release(&heat->body);
  lam_stencil_release(&heat->stencil);
  lam_free(heat->storage);
  lam_free(heat);
}

/* The kernel lets every surface radiate to the surroundings. This adds what a hole gives back. */
static void irradiate(const lam_heat *heat, const lam_cavity *cavity, const lam_stage *stage) {
  const lam_facet *end = cavity->facets + cavity->facet_count;
  double emissivity = heat->plate.emissivity;
  float emitted[LAM_PATCHES] = {0};
  float absorbed[LAM_PATCHES] = {0};
  for (const lam_facet *f = cavity->facets; f < end; f++) {
    float t = stage->now[lam_heat_index(heat, f->pixel, f->node)];
    emitted[f->patch] += f->area * LAM_FOURTH_POWER_RISE(heat->stencil.ambient, t);
  }
  for (int from = 0; from < LAM_PATCHES; from++) {
    float sent = (float)(emissivity * LAM_STEFAN_BOLTZMANN * emitted[from] +
                         (1 - emissivity) * stage->level * cavity->light[from]);
    for (int to = 0; to < LAM_PATCHES; to++) absorbed[to] += cavity->exchange[from][to] * sent;
  }
  for (const lam_facet *f = cavity->facets; f < end; f++)
    stage->out[lam_heat_index(heat, f->pixel, f->node)] +=
        stage->gain * f->warming * absorbed[f->patch];
}

typedef struct {
  const lam_heat *heat;
  float *last, share;
  float hottest[LAM_MAX_THREADS];
} blending;

/* last = start + share (last - start). A NaN counts as too hot. */
static void blend_rows(void *job, int64_t begin, int64_t end, int worker) {
  blending *b = job;
  const float *start = b->heat->field[0];
  float *last = b->last;
  float share = b->share;
  int32_t hottest = 0; /* the bits of floats that are not negative rise with them, up to NaN */
  for (int64_t i = begin * b->heat->stencil.plane, stop = end * b->heat->stencil.plane; i < stop;
       i++) {
    last[i] = start[i] + share * (last[i] - start[i]);
    union {
      float value;
      int32_t bits;
    } size = {fabsf(last[i])};
    hottest = size.bits > hottest ? size.bits : hottest;
  }
  union {
    int32_t bits;
    float value;
  } most = {hottest};
  b->hottest[worker] = isnan(most.value) ? INFINITY : fmaxf(b->hottest[worker], most.value);
}

/* The stages follow Legendre's recurrence, j P_j = (2j - 1) x P_j-1 - (j - 1) P_j-2, for
 * x = 1 + w h d/dt. Blending the last with the start makes the step second order. Returns the field
 * that holds the result. */
static int run_stages(lam_context *ctx, lam_heat *heat, double level, double h, int stages,
                      double *hottest) {
  double span = stages * (stages + 1.0) - 2;
  lam_stage stage = {&heat->stencil, heat->field[0], heat->field[0], NULL, 0, 0, (float)level};
  for (int j = 1; j <= stages; j++) {
    stage.out = heat->field[2 - j % 2];
    stage.keep = (float)((2 * j - 1.0) / j);
    stage.gain = (float)(stage.keep * 4 * h / span);
    lam_parallel_for(ctx, heat->plate.rows, row_grain(heat), heat->stencil.kernel.advance_rows,
                     &stage);
    for (int32_t i = 0; i < heat->cavity_count; i++) irradiate(heat, &heat->cavities[i], &stage);
    stage.before = stage.now;
    stage.now = stage.out;
  }
  blending job = {.heat = heat, .last = stage.out, .share = (float)(span / (2 * (span + 2)))};
  lam_parallel_for(ctx, heat->plate.rows, row_grain(heat), blend_rows, &job);
  *hottest = 0;
  for (int worker = 0; worker < ctx->threads; worker++)
    *hottest = fmax(*hottest, job.hottest[worker]);
  return 2 - stages % 2;
}

/* Bounds the fastest decay during a step, whose stages run on to twice its length. Radiation makes
 * it depend on how hot a node can get; reflection inside a hole at most doubles that part. */
static double fastest_rate(const lam_heat *heat, double level, double h) {
  const lam_stencil *stencil = &heat->stencil;
  double hottest = stencil->ambient + heat->hottest + 2 * h * level * stencil->most_light;
  return 1.03 * stencil->fastest + 8 * stencil->most_radiate * pow(fmin(hottest, 2 * HOTTEST), 3);
}

/* s stages are stable while h rate <= (s^2 + s - 2) / 2. */
static double stable_span(int stages) { return (stages * (stages + 1.0) - 2) / 2; }

/* The longest step up to `h` that this many stages allow. */
static double stable_step(const lam_heat *heat, double level, double h, int stages) {
  while (h > 0 && h * fastest_rate(heat, level, h) > stable_span(stages))
    h = fmax(h / 2, stable_span(stages) / fastest_rate(heat, level, h) * (1 - 1e-9));
  return h;
}

/* A small change of the source disturbs the field little, and costs little of its age. */
static double age_at(const lam_heat *heat, double level, double first_step) {
  if (level == heat->level) return heat->age;
  double change = fabs(level - heat->level) / fmax(level, heat->level);
  return fmin(heat->age, (1 / change - 1) * first_step / GROWTH);
}

lam_status lam_heat_step(lam_context *ctx, lam_heat *heat, double level, double until) {
  double left = until - heat->time;
  if (!(level >= 0 && level < INFINITY))
    return lam_fail(ctx, LAM_EINVAL, "the source's level must be finite and not negative");
  if (!(left > 0 && left < INFINITY))
    return lam_fail(ctx, LAM_EINVAL, "a step must end after the present time, %g s", heat->time);
  double first = stable_step(heat, level, left, 2) / 2;
  double age = age_at(heat, level, first);
  double longest = stable_step(heat, level, left, MOST_STAGES);
  double h = left / ceil(left / fmin(fmax(first, GROWTH * age), longest) - 1e-9);
  if (first == left / 2) h = left;
  if (!(left < MOST_STEPS * longest && heat->time + h > heat->time))
    return lam_fail(ctx, LAM_ENUMERIC,
                    "%g s would take too many steps: the grid, the material or the source allows "
                    "only %.3g s at a time",
                    left, longest);
  int stages = 2;
  while (stable_span(stages) < h * fastest_rate(heat, level, h)) stages++;

  double hottest = 0;
  int result = run_stages(ctx, heat, level, h, stages, &hottest);
  if (heat->plate.ambient + hottest > HOTTEST)
    return lam_fail(ctx, LAM_ENUMERIC, "the plate passes %g K at %g s; check the source's power",
                    HOTTEST, heat->time + h);
  float *start = heat->field[0];
  heat->field[0] = heat->field[result];
  heat->field[result] = start;
  if (level != heat->level) heat->snapshot_count = 1; /* the curves have a kink here */
  heat->hottest = hottest;
  heat->level = level;
  heat->age = age + h;
  heat->time = h < left ? heat->time + h : until;
  lam_heat_take_snapshot(heat);
  return LAM_OK;
}
