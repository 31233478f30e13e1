/* The choice of steps. Conduction is all but exact in a step of any length. The limits come from
 * the frames, which a polynomial must follow through the step, and from radiation. */
#include <math.h>

#include "heat/solver.h"
#include "heat/stages.h"

/* A step multiplies the source's age by at most this. The first one has FIRST_STAGES stages. */
static const double GROWTH = 3;
enum { FIRST_STAGES = 8 };

/* The most by which a step may change the hottest temperature, over that temperature: where
 * radiation hardly matters, and where it alone sets the temperature. */
static const double MOST_CHANGE = 0.2, MOST_RADIANT_CHANGE = 0.02;

/* The stages overshoot that change some five times, and so reach this multiple of the temperature.
 */
static const double OVERSHOOT = 2;

static const double MOST_STEPS = 1e6;
static const double HOTTEST = 4000; /* K */

/* Bounds the fastest decay during a step. Reflection inside a hole at most doubles radiation's. */
static double fastest_rate(const lam_heat *heat) {
  double hottest = OVERSHOOT * (heat->plate.ambient + heat->hottest);
  return 1.03 * heat->stencil.fastest + 8 * heat->stencil.most_radiate * pow(hottest, 3);
}

static double longest_step(const lam_heat *heat, int stages) {
  return 2 * lam_legendre_reach(stages) / fastest_rate(heat);
}

static int stages_for(const lam_heat *heat, double h) {
  int stages = LAM_LEAST_STAGES;
  while (stages < LAM_MAX_STAGES && longest_step(heat, stages) < h) stages++;
  return stages;
}

/* A small change of the source disturbs the field little, and costs little of its age. */
static double age_at(const lam_heat *heat, double level) {
  double youngest = longest_step(heat, FIRST_STAGES) / (GROWTH - 1);
  if (level == heat->level) return fmax(heat->age, youngest);
  double change = fabs(level - heat->level) / fmax(level, heat->level);
  return fmax(fmin(heat->age, (1 / change - 1) * youngest), youngest);
}

/* Long steps are the cheapest for their length, so the short one comes first. */
static double plan_step(double age, double left, double longest) {
  double later = ceil(log1p(left / age) / log(GROWTH) - 1e-3) - 1;
  double h = later > 0 ? (age + left) / pow(GROWTH, later) - age : left;
  return h <= longest ? h : left / ceil(left / longest);
}

/* The change of the hottest temperature in a step, over what radiation allows. Radiation matters
 * as its conductance does beside the heat capacity of the depth that the step reaches. */
static double strain_of(const lam_heat *heat, double h, double hottest) {
  const lam_plate *plate = &heat->plate;
  if (hottest == INFINITY) return INFINITY;
  if (!plate->radiation) return 0;
  double temperature = plate->ambient + heat->hottest;
  double capacity = plate->material.capacity;
  double depth = fmin(sqrt(plate->material.conductivity[2] / capacity * h), heat->thickness);
  double matters =
      4 * plate->emissivity * LAM_STEFAN_BOLTZMANN * pow(temperature, 3) * h / (capacity * depth);
  double allowed = fmin(MOST_CHANGE, MOST_RADIANT_CHANGE / fmin(matters, 1));
  return fabs(hottest - heat->hottest) / (allowed * temperature);
}

static void accept_step(lam_heat *heat, double level, double h, double until, double hottest) {
  float *start = heat->field[0];
  heat->field[0] = heat->field[1];
  heat->field[1] = start;
  heat->age = age_at(heat, level) + h;
  heat->hottest = hottest;
  heat->level = level;
  heat->step = h;
  heat->time = h < until - heat->time ? heat->time + h : until;
}

lam_status lam_heat_step(lam_context *ctx, lam_heat *heat, double level, double until,
                         lam_face filmed) {
  double left = until - heat->time;
  if (!(level >= 0 && level < INFINITY))
    return lam_fail(ctx, LAM_EINVAL, "the source's level must be finite and not negative");
  if (!(left > 0 && left < INFINITY))
    return lam_fail(ctx, LAM_EINVAL, "a step must end after the present time, %g s", heat->time);
  double longest = longest_step(heat, LAM_MAX_STAGES);
  for (double trusted = heat->trusted;;) {
    double h = plan_step(age_at(heat, level), left, fmin(longest, trusted));
    if (!(left < MOST_STEPS * longest && heat->time + h > heat->time))
      return lam_fail(ctx, LAM_ENUMERIC,
                      "%g s would take too many steps: the grid, the material or the source allows "
                      "only %.3g s at a time",
                      left, fmin(longest, trusted));
    heat->filmed = LAM_NO_FACE; /* until a step is accepted */
    double hottest = lam_stages_run(ctx, heat, level, h, stages_for(heat, h), filmed);
    double strain = strain_of(heat, h, hottest);
    trusted = h * fmax(0.8 / strain, 0.1); /* a margin, since a step that fails is done again */
    if (strain > 1) continue;
    if (heat->plate.ambient + hottest > HOTTEST)
      return lam_fail(ctx, LAM_ENUMERIC, "the plate passes %g K at %g s; check the source's power",
                      HOTTEST, heat->time + h);
    heat->trusted = trusted;
    heat->filmed = filmed;
    accept_step(heat, level, h, until, hottest);
    return LAM_OK;
  }
}
