#include "heat/legendre.h"

#include <math.h>

/* P_n(1 + y) = 1 + first y (1 + second y + third y^2 + ...) */
typedef struct {
  double first, second, third;
} series;

static series expand(int n) {
  double q = n * (n + 1.0);
  return (series){q / 2, (q - 2) / 8, (q - 2) * (q - 6) / 144};
}

/* With B and C for the two weights times their `first`, and u for the reach:
 *
 *   B + C = u,   B second + C second' = u^2 / 2,   B third + C third' = u^3 / 6.
 *
 * The weights add up to less than 1 once the middle stage is past sqrt(2) - 1 of the last. */
lam_legendre lam_legendre_of(int stages) {
  int middle = (int)ceil((M_SQRT2 - 1) * (stages + 0.5) - 0.5);
  series last = expand(stages);
  series mid = expand(middle);
  double slope = (last.third - mid.third) / (last.second - mid.second);
  double discriminant = 2.25 * slope * slope - 6 * (slope * mid.second - mid.third);
  if (discriminant < 0) return lam_legendre_of(stages + 1);
  double u = 1.5 * slope + sqrt(discriminant);
  double of_last = u * (u / 2 - mid.second) / (last.second - mid.second);
  return (lam_legendre){stages, middle, u, (u - of_last) / mid.first, of_last / last.first};
}
