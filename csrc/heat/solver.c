#include "heat/solver.h"

#include <math.h>

#include "base/memory.h"
#include "heat/observe.h"
#include "heat/stages.h"

/* A step over the source's age. The error of the steps is then about 0.03% of the rise. Until
 * the time to resolve, the steps grow twice as fast. */
static const double GROWTH = 0.28;

static const double MOST_STEPS = 1e6;
static const double HOTTEST = 4000; /* K */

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
  heat->storage = lam_calloc(ctx, 5 * size + plane + LAM_SNAPSHOTS * faces, sizeof(float));
  if (!heat->storage) return LAM_ENOMEM;
  for (int i = 0; i < 2; i++) {
    heat->field[i] = heat->storage + plane + i * size;
    heat->change[i] = heat->field[i] + 2 * size;
  }
  heat->drive = heat->change[1] + size;
  for (int i = 0; i < LAM_SNAPSHOTS; i++) heat->snapshot[i] = heat->drive + size + i * faces;
  heat->snapshot_count = 1;
  return LAM_OK;
}

lam_status lam_heat_create(lam_context *ctx, const lam_plate *plate, lam_heat **out) {
  *out = NULL;
  LAM_TRY(lam_plate_check(ctx, plate));
  LAM_TRY(
      lam_memory_check(ctx, 5.0 * sizeof(float) * plate->rows * plate->columns * plate->layers));
  lam_heat *heat = *out = lam_calloc(ctx, 1, sizeof *heat);
  if (!heat) return LAM_ENOMEM;
  heat->plate = *plate;
  LAM_TRY(lam_body_init(ctx, &heat->plate, &heat->body));
  LAM_TRY(open_holes(ctx, heat));
  LAM_TRY(lam_stencil_init(ctx, &heat->body, &heat->stencil));
  for (lam_cavity *c = heat->cavities; c && c < heat->cavities + heat->cavity_count; c++)
    for (lam_facet *f = c->facets; f < c->facets + c->facet_count; f++)
      f->index = lam_heat_index(heat, f->pixel, f->node);
  LAM_TRY(lam_heat_find_glimpses(ctx, heat));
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
  lam_free(heat->glimpses);
  lam_free(heat->storage);
  lam_free(heat);
}

/* Bounds the fastest decay during a step, whose stages run on to four times its length. Radiation
 * makes it depend on how hot a node can get; reflection inside a hole at most doubles that part. */
static double fastest_rate(const lam_heat *heat, double level, double h) {
  const lam_stencil *stencil = &heat->stencil;
  double hottest = stencil->ambient + heat->hottest + 4 * h * level * stencil->most_light;
  return 1.03 * stencil->fastest + 8 * stencil->most_radiate * pow(fmin(hottest, 2 * HOTTEST), 3);
}

/* The longest step up to `h` that this many stages allow. */
static double stable_step(const lam_heat *heat, double level, double h, int stages) {
  double span = 2 * lam_legendre_of(stages).reach;
  while (h > 0 && h * fastest_rate(heat, level, h) > span)
    h = fmax(h / 2, span / fastest_rate(heat, level, h) * (1 - 1e-9));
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
  double first = stable_step(heat, level, left, LAM_LEAST_STAGES) / 2;
  double age = age_at(heat, level, first);
  double longest = stable_step(heat, level, left, LAM_MAX_STAGES);
  double h =
      left / ceil(left / fmin(fmax(first, GROWTH * fmax(age, fmin(2 * age, heat->plate.resolve))),
                              longest) -
                  1e-9);
  if (first == left / 2) h = left;
  if (!(left < MOST_STEPS * longest && heat->time + h > heat->time))
    return lam_fail(ctx, LAM_ENUMERIC,
                    "%g s would take too many steps: the grid, the material or the source allows "
                    "only %.3g s at a time",
                    left, longest);
  lam_legendre scheme = lam_legendre_of(LAM_LEAST_STAGES);
  while (2 * scheme.reach < h * fastest_rate(heat, level, h) && scheme.stages < LAM_MAX_STAGES)
    scheme = lam_legendre_of(scheme.stages + 1);

  double hottest = lam_stages_run(ctx, heat, level, h, scheme);
  if (heat->plate.ambient + hottest > HOTTEST)
    return lam_fail(ctx, LAM_ENUMERIC, "the plate passes %g K at %g s; check the source's power",
                    HOTTEST, heat->time + h);
  float *start = heat->field[0];
  heat->field[0] = heat->field[1];
  heat->field[1] = start;
  if (level != heat->level) heat->snapshot_count = 1; /* the curves have a kink here */
  heat->hottest = hottest;
  heat->level = level;
  heat->age = age + h;
  heat->time = h < left ? heat->time + h : until;
  lam_heat_take_snapshot(heat, fmax(h, GROWTH * age) / 4);
  return LAM_OK;
}
