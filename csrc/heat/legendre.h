/* A long explicit step as a series of Legendre's polynomials. For z = h d/dt,
 *
 *   e^z = sum over j of (2j + 1) e^-reach i_j(reach) P_j(1 + z / reach),
 *
 * with the modified spherical Bessel functions i_j. Stage j is P_j(1 + z / reach) of the start, as
 * in "A stabilized Runge-Kutta-Legendre method for explicit super-time-stepping of parabolic and
 * mixed equations". It is bounded while the step h times the fastest rate of decay is at most
 * 2 reach. The weights fall as e^(-j^2 / 2 reach), so the reach grows as the square of the stage
 * count. The same stages, weighted for a shorter reach, give any moment within the step. */
#ifndef LAM_LEGENDRE_H
#define LAM_LEGENDRE_H

/* Rounding errors grow with the square of the count. */
enum { LAM_LEAST_STAGES = 3, LAM_MAX_STAGES = 160 };

/* The longest reach for which the series may end after this many stages. */
double lam_legendre_reach(int stages);

/* Fills weight[0..stages], for a positive reach up to the longest. Three of them stand in for the
 * terms left out, so that the sum still matches e^z to third order. */
void lam_legendre_weights(int stages, double reach, double *weight);

#endif
