/* The light that a plate's source sends to its lit face at full power, in W/m^2. */
#ifndef LAM_LIGHT_H
#define LAM_LIGHT_H

#include <math.h>

#include "heat/plate.h"

/* P cos(angle) / (4 pi r^2), for an offset in mm from the foot of the source. */
static inline double lam_irradiance(lam_point_source source, double dx, double dy) {
  double squared = dx * dx + dy * dy + source.distance * source.distance;
  return source.power * source.distance * (1e6 / (4 * M_PI)) / (squared * sqrt(squared));
}

/* Fills out[row][column], at the pixels' centres. */
void lam_light_on_face(lam_context *ctx, const lam_plate *plate, double *out);

#endif
