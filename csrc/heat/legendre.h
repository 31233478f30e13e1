/* A stabilised explicit step, after "A stabilized Runge-Kutta-Legendre method for explicit
 * super-time-stepping of parabolic and mixed equations".
 *
 * Stage j is P_j(1 + z / reach) of the start, for Legendre's P_j and z = h d/dt. It is bounded
 * while the step h times the fastest rate of decay is at most 2 reach, which grows as the square of
 * the stage count. The result is a convex blend of the start, one middle stage and the last, so it
 * is bounded too. The blend matches e^z to third order, where the paper's, which has no middle
 * stage, matches it to second; terms that are not linear keep second order. */
#ifndef LAM_LEGENDRE_H
#define LAM_LEGENDRE_H

/* Rounding errors grow with the square of the count. */
enum { LAM_LEAST_STAGES = 3, LAM_MAX_STAGES = 80 };

typedef struct {
  int stages, middle;
  double reach, of_middle, of_last;
} lam_legendre;

/* A few small counts have no such blend, and give the next one that has. */
lam_legendre lam_legendre_of(int stages);

#endif
