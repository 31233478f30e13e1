#include "heat/legendre.h"

#include <math.h>

/* The series ends where its weights have fallen to e^-DECAY. */
static const double DECAY = 6.5;

double lam_legendre_reach(int stages) { return (stages - 1.0) * (stages - 1.0) / (2 * DECAY); }

/* The ratios i_j / i_j-1 follow from a recurrence that is stable downwards, and soon forgets where
 * it began. */
static void expand(int stages, double reach, double *weight) {
  double ratio = 0;
  for (int j = 2 * stages; j > 0; j--) {
    ratio = reach / (2 * j + 1 + reach * ratio);
    if (j <= stages) weight[j] = ratio;
  }
  double bessel = weight[0] = -expm1(-2 * reach) / (2 * reach);
  for (int j = 1; j <= stages; j++) {
    bessel *= weight[j];
    weight[j] = (2 * j + 1) * bessel;
  }
}

/* Of P_j at 1. Its n-th derivative there is a polynomial of degree n in this. */
static double slope(int j) { return j * (j + 1.0) / 2; }

/* The sum is right to order n if the weights times slope^1 to slope^n add up as the whole series'
 * do. Lagrange's formula shares what is lacking among three late stages. */
void lam_legendre_weights(int stages, double reach, double *weight) {
  expand(stages, reach, weight);
  double lacking[] = {reach, reach * (1 + 2 * reach), reach * (1 + reach * (8 + 6 * reach))};
  for (int j = 1; j <= stages; j++) {
    double term = weight[j];
    for (int n = 0; n < 3; n++) lacking[n] -= term *= slope(j);
  }
  int apart = (stages + 5) / 6;
  for (int i = 0; i < 3; i++) {
    double own = slope(stages - i * apart);
    double a = slope(stages - (i + 1) % 3 * apart);
    double b = slope(stages - (i + 2) % 3 * apart);
    weight[stages - i * apart] +=
        (lacking[2] - (a + b) * lacking[1] + a * b * lacking[0]) / (own * (own - a) * (own - b));
  }
}
