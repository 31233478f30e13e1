#include "fem/law.h"

#include <math.h>

static const lam_law BLANK = {.strain = {{1, 0, 0}, {0, 1, 0}, {0, 0, 0.5}}};

lam_status lam_law_isotropic(lam_context *ctx, double modulus, double poisson, bool plane_strain,
                             lam_law *out) {
  if (!(poisson > -1 && poisson < 0.5))
    return lam_fail(ctx, LAM_EINVAL, "poisson must be above -1 and below 0.5, got %g", poisson);
  if (!(modulus > 0)) return lam_fail(ctx, LAM_EINVAL, "modulus must be positive, got %g", modulus);
  double shear = modulus * 0.5 / (1 + poisson);
  double lame = 2 * shear * poisson / (1 - (plane_strain ? 2 : 1) * poisson);
  *out = BLANK;
  for (int i = 0; i < 2; i++) {
    out->stress[i][i] = lame + 2 * shear;
    out->stress[i][!i] = lame;
    if (plane_strain) out->stress[LAM_ZZ][i] = lame;
    else out->strain[LAM_ZZ][i] = -poisson / (1 - poisson);
  }
  out->stress[LAM_XY][LAM_XY] = shear;
  out->contrast = fmax((lame + shear) / shear, shear / (lame + shear));
  return LAM_OK;
}

/* law = T^T Q T, where T turns strains into the material's axes */
lam_status lam_law_orthotropic(lam_context *ctx, lam_orthotropy material, lam_law *out) {
  double along = material.along, across = material.across, shear = material.shear;
  if (!(along > 0 && across > 0 && shear > 0))
    return lam_fail(ctx, LAM_EINVAL, "along, across and shear must be positive, got %g, %g and %g",
                    along, across, shear);
  double slack = 1 - material.poisson * material.poisson * across / along;
  if (!(slack > 0))
    return lam_fail(ctx, LAM_EINVAL,
                    "the size of poisson must be below sqrt(along / across) = %g, got %g",
                    sqrt(along / across), material.poisson);
  double coupling = material.poisson * across / slack;
  const double own[3][3] = {
      {along / slack, coupling, 0}, {coupling, across / slack, 0}, {0, 0, shear}};
  double c = cos(material.angle * M_PI / 180), s = sin(material.angle * M_PI / 180);
  const double turn[3][3] = {
      {c * c, s * s, c * s}, {s * s, c * c, -c * s}, {-2 * c * s, 2 * c * s, c * c - s * s}};
  *out = BLANK;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      for (int k = 0; k < 3; k++)
        for (int l = 0; l < 3; l++) out->stress[i][j] += turn[k][i] * own[k][l] * turn[l][j];
  out->strain[LAM_ZZ][0] = NAN;
  double mean = (own[0][0] + own[1][1]) / 2, radius = hypot(own[0][0] - mean, coupling);
  out->contrast = fmax(mean + radius, 2 * shear) / fmin(mean - radius, 2 * shear);
  return LAM_OK;
}
