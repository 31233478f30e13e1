#include "heat/plate.h"

#include <math.h>

static bool is_positive(double x) { return x > 0 && x < INFINITY; }

static lam_status check_material(lam_context *ctx, const char *owner, const lam_material *m) {
  bool valid = is_positive(m->capacity);
  for (int axis = 0; axis < 3; axis++) valid = valid && is_positive(m->conductivity[axis]);
  if (valid) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL, "%s needs a positive conductivity and heat capacity", owner);
}

static lam_status check_outline(lam_context *ctx, const lam_plate *plate,
                                const lam_defect *defect) {
  const lam_outline *outline = &defect->outline;
  if (outline->corners > LAM_MAX_CORNERS)
    return lam_fail(ctx, LAM_EINVAL, "%s has over %d corners", defect->label, LAM_MAX_CORNERS);
  if (lam_outline_meets_itself(outline))
    return lam_fail(ctx, LAM_EINVAL, "the outline of %s touches or crosses itself", defect->label);
  if (!is_positive(lam_outline_area(outline)) || outline->radius < 0)
    return lam_fail(ctx, LAM_EINVAL, "the outline of %s encloses no area", defect->label);
  lam_box box = lam_outline_box(outline);
  if (fmax(-box.low.x, box.high.x) < plate->width / 2 &&
      fmax(-box.low.y, box.high.y) < plate->height / 2)
    return LAM_OK;
  return lam_fail(
      ctx, LAM_EINVAL,
      "%s reaches outside the plate: it spans x = %g to %g and y = %g to %g mm, and the "
      "plate spans %g to %g and %g to %g",
      defect->label, box.low.x, box.high.x, box.low.y, box.high.y, -plate->width / 2,
      plate->width / 2, -plate->height / 2, plate->height / 2);
}

static lam_status check_defect(lam_context *ctx, const lam_plate *plate, const lam_defect *defect) {
  double thickness = lam_plate_thickness(plate);
  if (defect->is_hole && !(defect->near > 0))
    return lam_fail(ctx, LAM_EINVAL,
                    "%s is %g mm deep and goes through the plate, which is %g mm thick",
                    defect->label, thickness - defect->near, thickness);
  if (!(defect->near >= 0 && defect->near < defect->far && defect->far <= thickness * (1 + 1e-12)))
    return lam_fail(ctx, LAM_EINVAL,
                    "%s lies %g to %g mm below the front, outside a plate that is %g mm thick",
                    defect->label, defect->near, defect->far, thickness);
  if (!defect->is_hole) LAM_TRY(check_material(ctx, defect->label, &defect->fill));
  return check_outline(ctx, plate, defect);
}

/* Whether the strip just inside one outline lies in the other anywhere. */
static bool enters(const lam_outline *first, const lam_outline *second) {
  enum { PROBES = 256 };
  double margin = 1e-6 * lam_outline_length(first);
  for (int i = 0; i < PROBES; i++) {
    lam_rim rim = lam_outline_rim(first, (i + 0.5) / PROBES);
    if (lam_outline_depth(second, lam_point_along(rim.at, rim.normal, -margin), &rim) > 0)
      return true;
  }
  return false;
}

static bool overlap(const lam_defect *a, const lam_defect *b) {
  if (fmin(a->far, b->far) <= fmax(a->near, b->near) * (1 + 1e-12)) return false;
  lam_box p = lam_outline_box(&a->outline);
  lam_box q = lam_outline_box(&b->outline);
  if (p.high.x <= q.low.x || q.high.x <= p.low.x || p.high.y <= q.low.y || q.high.y <= p.low.y)
    return false;
  return enters(&a->outline, &b->outline) || enters(&b->outline, &a->outline);
}

static lam_status check_source(lam_context *ctx, const lam_plate *plate) {
  if (plate->point_count > LAM_MAX_POINT_SOURCES)
    return lam_fail(ctx, LAM_EINVAL, "a source has at most %d points", LAM_MAX_POINT_SOURCES);
  double nearest = fmax(lam_plate_pixel(plate).x, lam_plate_pixel(plate).y);
  for (int32_t i = 0; i < plate->point_count; i++) {
    lam_point_source p = plate->points[i];
    if (!isfinite(p.x + p.y + p.power) || !is_positive(p.distance) || p.power < 0)
      return lam_fail(ctx, LAM_EINVAL,
                      "source point %d needs a finite place, a positive distance and a power that "
                      "is not negative",
                      i + 1);
    if (p.distance < nearest) /* the light is sampled at the pixels' centres */
      return lam_fail(ctx, LAM_EINVAL,
                      "source point %d is %g mm from the plate, nearer than a pixel's %g mm; use "
                      "more pixels or a flux map",
                      i + 1, p.distance, nearest);
  }
  for (int32_t i = 0; plate->flux && i < plate->rows * plate->columns; i++)
    if (!(plate->flux[i] >= 0 && plate->flux[i] < INFINITY))
      return lam_fail(ctx, LAM_EINVAL,
                      "the flux must be finite and not negative, but row %d, column %d has %g",
                      i / plate->columns + 1, i % plate->columns + 1, plate->flux[i]);
  return LAM_OK;
}

static lam_status check_grid(lam_context *ctx, const lam_plate *plate) {
  if (!is_positive(plate->width) || !is_positive(plate->height))
    return lam_fail(ctx, LAM_EINVAL, "size must be positive, got %g x %g", plate->width,
                    plate->height);
  if (lam_min(plate->rows, plate->columns) < 1 ||
      lam_max(plate->rows, plate->columns) > LAM_MAX_PIXELS)
    return lam_fail(ctx, LAM_EINVAL, "a plate has 1 to %d pixels on a side", LAM_MAX_PIXELS);
  bool rising = plate->layers >= 1 && plate->layers <= LAM_MAX_LAYERS && plate->z[0] == 0;
  for (int32_t k = 0; rising && k < plate->layers; k++)
    rising = is_positive(plate->z[k + 1] - plate->z[k]);
  if (rising) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL, "a plate has 1 to %d layers, whose depths rise from 0",
                  LAM_MAX_LAYERS);
}

lam_status lam_plate_check(lam_context *ctx, const lam_plate *plate) {
  LAM_TRY(check_grid(ctx, plate));
  LAM_TRY(check_material(ctx, "the plate", &plate->material));
  LAM_TRY(check_source(ctx, plate));
  if (!(plate->emissivity > 0 && plate->emissivity <= 1))
    return lam_fail(ctx, LAM_EINVAL, "emissivity must be above 0 and at most 1");
  if (!(plate->ambient >= 100 && plate->ambient <= 2000))
    return lam_fail(ctx, LAM_EINVAL, "ambient is in kelvin, from 100 to 2000; got %g",
                    plate->ambient);
  if (!(plate->convection >= 0 && plate->convection < INFINITY))
    return lam_fail(ctx, LAM_EINVAL, "convection cannot be negative, got %g", plate->convection);
  if (plate->radiosity && !plate->radiation)
    return lam_fail(ctx, LAM_EINVAL, "radiosity needs radiation");
  for (const lam_defect *a = plate->defects; a < plate->defects + plate->defect_count; a++) {
    LAM_TRY(check_defect(ctx, plate, a));
    for (const lam_defect *b = plate->defects; b < a; b++)
      if (overlap(a, b)) return lam_fail(ctx, LAM_EINVAL, "%s overlaps %s", a->label, b->label);
  }
  return LAM_OK;
}
