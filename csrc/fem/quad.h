/* The four-node isoparametric element of plane elasticity. Its dofs are x then y of each corner;
 * strains and stresses are xx, yy, xy, with the engineering shear strain. */
#ifndef LAM_QUAD_H
#define LAM_QUAD_H

#include "linalg/system.h"

typedef struct {
  double corner[4][2];
} lam_quad;

/* stress = modulus * law * strain */
typedef struct {
  double entry[3][3];
} lam_law;

typedef struct {
  double entry[3][LAM_ELEMENT_DOFS];
} lam_strain_matrix;

lam_law lam_law_isotropic(double poisson, bool plane_strain);

/* strain = B u at the element's centre. */
lam_strain_matrix lam_quad_centre_strain(const lam_quad *quad);

/* The stiffness for unit modulus, by 2 x 2 Gauss points. */
void lam_quad_stiffness(const lam_quad *quad, const lam_law *law, double thickness,
                        lam_element_matrix out);

#endif
