/* The nearest neighbours among points in a plane, by a k-d tree that is an order of the points. */
#ifndef LAM_NEIGHBOURS_H
#define LAM_NEIGHBOURS_H

#include "base/context.h"

enum { LAM_MAX_NEIGHBOURS = 16 };

typedef struct {
  double at[2];
  double value;
} lam_datum;

typedef struct {
  int count;
  const lam_datum *points[LAM_MAX_NEIGHBOURS]; /* the nearest first */
  double squares[LAM_MAX_NEIGHBOURS];          /* of their distances */
} lam_neighbours;

/* Reorders points, whose coordinates are finite, into a tree. */
void lam_neighbours_arrange(lam_datum *points, int64_t count);

/* Up to `wanted` points of the tree that are nearer to `at` than `limit`. */
lam_neighbours lam_neighbours_find(const lam_datum *tree, int64_t count, const double at[2],
                                   int wanted, double limit);

#endif
