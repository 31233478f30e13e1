#include "fem/quad.h"

#include <math.h>
#include <string.h>

static const double CORNER_XI[4] = {-1, 1, 1, -1};
static const double CORNER_ETA[4] = {-1, -1, 1, 1};

lam_law lam_law_isotropic(double poisson, bool plane_strain) {
  double shear = 0.5 / (1 + poisson);
  double lame = 2 * shear * poisson / (1 - (plane_strain ? 2 : 1) * poisson);
  return (lam_law){{{lame + 2 * shear, lame, 0}, {lame, lame + 2 * shear, 0}, {0, 0, shear}}};
}

/* Fills B at (xi, eta) and returns the Jacobian's determinant. */
static double strain_at(const lam_quad *quad, double xi, double eta, lam_strain_matrix *b) {
  double by_xi[4];
  double by_eta[4];
  double jacobian[2][2] = {{0}};
  for (int n = 0; n < 4; n++) {
    by_xi[n] = CORNER_XI[n] * (1 + CORNER_ETA[n] * eta) / 4;
    by_eta[n] = CORNER_ETA[n] * (1 + CORNER_XI[n] * xi) / 4;
    for (int axis = 0; axis < 2; axis++) {
      jacobian[0][axis] += by_xi[n] * quad->corner[n][axis];
      jacobian[1][axis] += by_eta[n] * quad->corner[n][axis];
    }
  }
  double determinant = jacobian[0][0] * jacobian[1][1] - jacobian[0][1] * jacobian[1][0];
  *b = (lam_strain_matrix){0};
  for (int n = 0; n < 4; n++) {
    double by_x = (jacobian[1][1] * by_xi[n] - jacobian[0][1] * by_eta[n]) / determinant;
    double by_y = (jacobian[0][0] * by_eta[n] - jacobian[1][0] * by_xi[n]) / determinant;
    b->entry[0][2 * n] = b->entry[2][2 * n + 1] = by_x;
    b->entry[1][2 * n + 1] = b->entry[2][2 * n] = by_y;
  }
  return determinant;
}

lam_strain_matrix lam_quad_centre_strain(const lam_quad *quad) {
  lam_strain_matrix b;
  strain_at(quad, 0, 0, &b);
  return b;
}

/* K = sum over the points of B^T law B |J| t */
void lam_quad_stiffness(const lam_quad *quad, const lam_law *law, double thickness,
                        lam_element_matrix out) {
  memset(out, 0, sizeof(lam_element_matrix));
  for (int point = 0; point < 4; point++) {
    lam_strain_matrix b;
    double volume =
        thickness * strain_at(quad, CORNER_XI[point] / sqrt(3), CORNER_ETA[point] / sqrt(3), &b);
    for (int s = 0; s < 3; s++)
      for (int j = 0; j < LAM_ELEMENT_DOFS; j++) {
        double stress = 0;
        for (int t = 0; t < 3; t++) stress += law->entry[s][t] * b.entry[t][j];
        for (int i = 0; i < LAM_ELEMENT_DOFS; i++) out[i][j] += b.entry[s][i] * stress * volume;
      }
  }
}
