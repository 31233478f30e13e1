/* The stages of one Runge-Kutta-Legendre step. */
#ifndef LAM_STAGES_H
#define LAM_STAGES_H

#include "heat/solver.h"

/* Rounding errors grow with the square of the count. */
enum { LAM_MAX_STAGES = 64 };

/* They are stable while the step times the fastest rate of decay is at most this. */
static inline double lam_stages_span(int stages) { return (stages * (stages + 1.0) - 2) / 2; }

typedef struct {
  int field;      /* which of the spare fields holds the result */
  double hottest; /* its largest rise; INFINITY if it holds NaN */
} lam_step_result;

/* Advances heat->field[0] by h seconds, and leaves that field as it is. */
lam_step_result lam_stages_run(lam_context *ctx, const lam_heat *heat, double level, double h,
                               int stages);

#endif
