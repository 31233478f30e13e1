#include "heat/solver.h"

#include <math.h>

#include "base/memory.h"
#include "heat/observe.h"

static lam_status open_holes(lam_context *ctx, lam_heat *heat) {
  const lam_plate *plate = &heat->plate;
  if (plate->radiosity) heat->cavities = lam_calloc(ctx, plate->defect_count, sizeof(lam_cavity));
  if (plate->radiosity && !heat->cavities) return LAM_ENOMEM;
  for (int32_t d = 0; d < plate->defect_count; d++) {
    if (!plate->defects[d].is_hole) continue;
    if (plate->radiosity) heat->cavity_count = d + 1;
    lam_cavity *cavity = plate->radiosity ? &heat->cavities[d] : NULL;
    LAM_TRY(lam_cavity_open(ctx, &heat->body, &plate->defects[d], cavity));
  }
  lam_cavity_light(ctx, &heat->body, heat->cavities);
  return LAM_OK;
}

/* A spare row of zeros lies round each field, for the kernel to read with a weight of zero. */
static lam_status allocate_fields(lam_context *ctx, lam_heat *heat) {
  int64_t plane = heat->stencil.plane;
  int64_t size = (heat->plate.rows + 1) * plane;
  int64_t face = heat->stencil.pitch * heat->plate.rows;
  heat->storage = lam_calloc(ctx, 5 * size + plane + LAM_SNAPSHOTS * face, sizeof(float));
  if (!heat->storage) return LAM_ENOMEM;
  for (int i = 0; i < 2; i++) {
    heat->field[i] = heat->storage + plane + i * size;
    heat->change[i] = heat->field[i] + 2 * size;
  }
  heat->drive = heat->change[1] + size;
  heat->snapshots = heat->drive + size;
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
  heat->thickness = 1e-3 * lam_plate_thickness(plate);
  heat->trusted = INFINITY;
  heat->filmed = LAM_NO_FACE;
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
  lam_free(heat->first_glimpse);
  lam_free(heat->glimpses);
  lam_free(heat->storage);
  lam_free(heat);
}
