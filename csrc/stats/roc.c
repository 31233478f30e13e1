#include "stats/roc.h"

#include <math.h>

static double highest(lam_scores scores) {
  return scores.count > 0 ? scores.values[scores.count - 1] : -INFINITY;
}

/* Removes the scores that are not below the threshold, and returns how many they are. */
static double pass(lam_scores *scores, double threshold) {
  int64_t before = scores->count;
  while (scores->count > 0 && !(highest(*scores) < threshold)) scores->count--;
  return (double)(before - scores->count);
}

int64_t lam_roc(lam_scores positives, lam_scores negatives, lam_roc_point *points, double *area) {
  const double all_positives = (double)positives.count;
  const double all_negatives = (double)negatives.count;
  double tp = 0;
  double fp = 0;
  double last_rise = 0;
  double last_run = 0;
  double pairs = 0; /* in which the positive scores higher; a tie counts half */
  int64_t count = 1;
  points[0] = (lam_roc_point){0, 0, INFINITY};
  while (positives.count + negatives.count > 0) {
    double threshold = fmax(highest(positives), highest(negatives));
    double rise = pass(&positives, threshold);
    double run = pass(&negatives, threshold);
    pairs += run * (tp + rise / 2);
    tp += rise;
    fp += run;
    if (count > 2 && rise == last_rise && run == last_run) count--;
    points[count++] = (lam_roc_point){fp / all_negatives, tp / all_positives, threshold};
    last_rise = rise;
    last_run = run;
  }
  *area = pairs / (all_positives * all_negatives);
  return count;
}
