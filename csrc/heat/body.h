/* A plate as finite volumes: one column of nodes under each pixel, with a node on each face. A
 * defect takes its share of the volumes that it cuts, so its size is not rounded to the grid. */
#ifndef LAM_BODY_H
#define LAM_BODY_H

#include "heat/plate.h"

/* Everything is for a unit area of the pixel, in SI. */
typedef struct {
  double height;   /* of the matter that the node stands for */
  double capacity; /* J/(m^2 K) */
  double sheet[2]; /* conductivity along x and y, times height */
  double link;     /* conductance to the next node, W/(m^2 K) */
  double covered;  /* the share of the layer up to the next node that defects cut */
  double open;     /* area of the faces and of hole floors */
  double wall;     /* area of hole walls that radiate */
  double light;    /* absorbed inside holes at full power, W/m^2 */
} lam_node;

typedef struct {
  const lam_plate *plate;
  int32_t nodes;      /* in a column */
  int32_t *column_of; /* [pixel]: 0 for the sound column, which pixels far from defects share */
  lam_node *columns;  /* [column][node] */
  bool crowded;       /* whether two defects have a column in common */
  double *mouth;      /* [column]: the share of the rear face that is holes */
} lam_body;

/* Borrows `plate`. Release with lam_body_release, after a failure too. */
lam_status lam_body_init(lam_context *ctx, const lam_plate *plate, lam_body *body);

void lam_body_release(lam_body *body);

static inline lam_node *lam_body_column(const lam_body *body, int64_t pixel) {
  return body->columns + (int64_t)body->column_of[pixel] * body->nodes;
}

/* The pixel that holds `p`, or the nearest one. */
int32_t lam_body_pixel_at(const lam_body *body, lam_point p);

/* Fills out[row][column] with the number, from 1, of the last defect under each pixel's centre, or
 * with 0. The plate has been checked. */
void lam_body_map_defects(const lam_plate *plate, int32_t *out);

/* A small square of a pixel, part or all of which lies inside an outline. */
typedef struct {
  int32_t pixel;
  lam_point at; /* inside the outline */
  double share; /* of the pixel's area */
} lam_speck;

typedef void lam_speck_visitor(void *job, const lam_speck *speck);

/* Visits specks that together cover the outline's inside, pixel by pixel. */
void lam_body_cover(const lam_body *body, const lam_outline *outline, lam_speck_visitor *visit,
                    void *job);

/* The two nodes of a pixel that share what happens at depth z, and the second one's share. Nodes
 * that a hole has all but removed pass theirs to the floor. */
typedef struct {
  int32_t node[2];
  double second;
} lam_node_pair;
lam_node_pair lam_body_nodes_at(const lam_body *body, int32_t pixel, double z);

#endif
