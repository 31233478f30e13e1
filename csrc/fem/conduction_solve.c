#include <math.h>
#include <string.h>

#include "fem/conduction.h"
#include "fem/readout.h"
#include "mesh/domain.h"

/* Returns the slope that stands for emission on this side, and moves what that slope misses to the
 * load. The solution does not depend on the slope; the steepest one makes the iteration stable. */
static double linearise(const lam_cell *side, double emission, const double *guess, double *load) {
  double at[LAM_MAX_RULE_POINTS] = {0}, hottest = 1;
  for (int p = 0; p < side->points; p++) {
    for (int n = 0; n < side->nodes; n++) at[p] += side->point[p].value[n] * guess[side->node[n]];
    hottest = fmax(hottest, at[p]);
  }
  double slope = 4 * emission * pow(hottest, 3);
  for (int p = 0; p < side->points; p++) {
    double missed = slope * at[p] - emission * pow(fmax(at[p], 0), 4);
    for (int n = 0; n < side->nodes; n++)
      load[side->node[n]] +=
          missed * side->point[p].value[n] * side->point[p].weight * LAM_METRES_PER_MM;
  }
  return slope;
}

static void set_surfaces(const lam_conduction *problem, const double *guess, double *scale,
                         double *load) {
  for (int s = 0; s < problem->body.surface_count; s++) {
    const lam_surface *surface = &problem->body.surfaces[s];
    for (int32_t i = 0; i < surface->edge->side_count; i++, scale++) {
      *scale = surface->film;
      if (surface->emission == 0) continue;
      lam_cell side;
      lam_domain_cell((lam_domain){problem->mesh, surface->edge, true}, i, &side);
      *scale += linearise(&side, surface->emission, guess, load);
    }
  }
}

/* load += rate C history */
static void release_stores(const lam_conduction *problem, double rate, const double *capacity,
                           const double *history, double *load) {
  const lam_system *system = &problem->system;
  for (int32_t e = 0; e < problem->mesh->elements; e++) {
    const int32_t *node = lam_system_dofs(system, e);
    const double *matrix = lam_system_matrix(system, problem->shapes + problem->shape[e]);
    for (int i = 0; i < system->width; i++) {
      double stored = 0;
      for (int j = 0; j < system->width; j++) stored += *matrix++ * history[node[j]];
      load[node[i]] += rate * capacity[e] * stored;
    }
  }
}

/* Each element's matrix, which its conductivity scales, becomes K + rate C over that. */
static void add_stores(const lam_conduction *problem, double rate) {
  const lam_system *system = &problem->system;
  for (int32_t e = 0; e < problem->mesh->elements; e++) {
    const double *k = lam_system_matrix(system, problem->shape[e]);
    const double *c = lam_system_matrix(system, problem->shapes + problem->shape[e]);
    double *sum = lam_system_matrix(system, system->kind[e]);
    double ratio = rate * problem->body.capacity[e] / problem->body.conductivity[e];
    for (int i = 0; i < system->width * system->width; i++) sum[i] = k[i] + ratio * c[i];
  }
}

static bool emits(const lam_conductor *body) {
  for (int s = 0; s < body->surface_count; s++)
    if (body->surfaces[s].emission != 0) return true;
  return false;
}

static lam_status prepare(lam_context *ctx, lam_conduction *problem) {
  if (problem->ensemble) return LAM_OK;
  lam_ensemble *ensemble = NULL;
  lam_status status = lam_ensemble_create(ctx, &problem->system, &ensemble);
  if (status == LAM_OK) problem->ensemble = ensemble;
  else lam_ensemble_free(ensemble);
  return status;
}

lam_status lam_conduction_solve(lam_context *ctx, lam_conduction *problem, double rate,
                                const double *history, const double *guess, double *out) {
  const lam_conductor *body = &problem->body;
  int64_t nodes = problem->mesh->nodes, elements = problem->mesh->elements;
  if (lam_conduction_adds_stores(body) && rate != problem->factored_rate) add_stores(problem, rate);
  LAM_TRY(prepare(ctx, problem));
  for (int64_t sample = 0; sample < body->samples; sample++) {
    double *scale = problem->scales + sample * problem->system.elements;
    double *load = problem->loads + sample * nodes;
    memcpy(scale, body->conductivity + sample * elements, (size_t)elements * sizeof *scale);
    memcpy(load, problem->load, (size_t)nodes * sizeof *load);
    set_surfaces(problem, guess + sample * nodes, scale + elements, load);
    if (!body->capacity) continue;
    const double *capacity = body->capacity + sample * elements;
    release_stores(problem, rate, capacity, history + sample * nodes, load);
    for (int32_t e = problem->first_store; e < problem->system.elements; e++)
      scale[e] = rate * capacity[e - problem->first_store];
  }
  lam_systems systems = {.count = body->samples,
                         .cases = 1,
                         .scales = problem->scales,
                         .loads = problem->loads,
                         .own_loads = true,
                         .same_scales = rate == problem->factored_rate,
                         .solutions = out};
  lam_solve_mode mode = body->samples > 1 ? LAM_SOLVE_F64 : LAM_SOLVE_ALONE;
  lam_status status = lam_ensemble_solve(ctx, problem->ensemble, mode, &systems);
  problem->factored_rate = status == LAM_OK && !emits(body) ? rate : NAN;
  return status;
}

static void weigh_fall(const void *job, int32_t element, const lam_shape *shape, double *weights) {
  (void)element;
  for (int n = 0; n < LAM_MAX_ELEMENT_NODES; n++)
    weights[n] = -shape->slope[n][*(const int *)job] / LAM_METRES_PER_MM;
}

lam_status lam_conduction_read(lam_context *ctx, const lam_conduction *problem,
                               const double *temperature, int axis, lam_places places,
                               double *out) {
  lam_readout readout = {.mesh = problem->mesh,
                         .components = 1,
                         .samples = problem->body.samples,
                         .field = temperature,
                         .factor = axis < 0 ? NULL : problem->body.conductivity,
                         .weigh = axis < 0 ? NULL : weigh_fall,
                         .job = &axis};
  LAM_TRY(lam_read_out(ctx, &readout, places, out));
  for (int64_t i = 0; !places.point && i < readout.samples * places.count; i++)
    if (!lam_mesh_uses(problem->mesh, (int32_t)(i % places.count))) out[i] = NAN;
  return LAM_OK;
}
