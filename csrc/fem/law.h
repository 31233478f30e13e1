/* Linear elastic materials in the plane. */
#ifndef LAM_LAW_H
#define LAM_LAW_H

#include "base/context.h"

typedef enum { LAM_XX, LAM_YY, LAM_XY, LAM_ZZ } lam_component;

/* Each component as weights of the strains xx, yy and engineering xy. Stresses are for a modulus of
 * 1; the shear strain is the tensor's; a weight that the material does not settle is NaN. */
typedef struct {
  double stress[4][3], strain[4][3];
  double contrast; /* between the stiffest and the softest way to deform */
} lam_law;

lam_status lam_law_isotropic(lam_context *ctx, double modulus, double poisson, bool plane_strain,
                             lam_law *out);

typedef struct {
  double along, across, shear; /* moduli */
  double poisson;              /* the contraction across under a load along */
  double angle;                /* degrees from x to the "along" axis, anticlockwise */
} lam_orthotropy;

/* In plane stress. */
lam_status lam_law_orthotropic(lam_context *ctx, lam_orthotropy material, lam_law *out);

#endif
