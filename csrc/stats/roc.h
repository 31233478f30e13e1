/* The receiver operating characteristic. */
#ifndef LAM_ROC_H
#define LAM_ROC_H

#include "base/context.h"

typedef struct {
  const double *values; /* rising */
  int64_t count;
} lam_scores;

typedef struct {
  double fpr, tpr, threshold;
} lam_roc_point;

/* Writes the curve by falling threshold, from infinity on, and returns how many points it has: at
 * most one more than there are scores. A point midway between its neighbours is left out. */
int64_t lam_roc(lam_scores positives, lam_scores negatives, lam_roc_point *points, double *area);

#endif
