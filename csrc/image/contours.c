/* Marching squares, walked polygon by polygon. Two rings of nodes surround the pixels, both placed
 * on the image's border: the inner repeats the edge pixels and the outer is missing. So a contour
 * meets the border at a right angle and follows it. */
#include "image/contours.h"

#include "base/memory.h"

typedef struct {
  int64_t column, row;
} node;

/* Where a contour passes between a node above the level and its neighbour below it. */
typedef struct {
  node inside, outwards;
} crossing;

typedef struct {
  const lam_frames *image;
  float level;
  bool *passed; /* for each node of the pixels and the inner ring: the crossing on its left */
} tracer;

/* Corners keep this far from the nodes, so that polygons stay apart where a value is the level. */
static const double CLEARANCE = 1e-4;

static node step(node from, node by) { return (node){from.column + by.column, from.row + by.row}; }

/* Above the level; NaN where the node is missing. */
static double height(const tracer *t, node at) {
  int64_t rows = t->image->rows;
  int64_t columns = t->image->columns;
  if (at.row < -1 || at.row > rows || at.column < -1 || at.column > columns) return NAN;
  float value =
      t->image->data[lam_reflect(at.row, rows) * columns + lam_reflect(at.column, columns)];
  return lam_is_present(value) ? (double)value - t->level : NAN;
}

static bool is_inside(const tracer *t, node at) { return height(t, at) > 0; }

static double place(int64_t index, int64_t towards, double share, int64_t size) {
  double from = fmin(fmax((double)index, -0.5), (double)size - 0.5);
  double to = fmin(fmax((double)(index + towards), -0.5), (double)size - 0.5);
  return from + share * (to - from);
}

static lam_corner corner_at(const tracer *t, crossing c) {
  double above = height(t, c.inside);
  double share = above / (above - height(t, step(c.inside, c.outwards)));
  share = isnan(share) ? 0.5 : fmin(fmax(share, CLEARANCE), 1 - CLEARANCE);
  return (lam_corner){.column = place(c.inside.column, c.outwards.column, share, t->image->columns),
                      .row = place(c.inside.row, c.outwards.row, share, t->image->rows)};
}

/* Two nodes on a diagonal are joined if the saddle of the bilinear surface is above the level. */
static crossing next_crossing(const tracer *t, crossing c) {
  node forwards = {-c.outwards.row, c.outwards.column};
  node ahead = step(c.inside, forwards);
  node diagonal = step(ahead, c.outwards);
  double joining = height(t, c.inside) * height(t, diagonal);
  double parting = height(t, ahead) * height(t, step(c.inside, c.outwards));
  if (is_inside(t, diagonal) && (is_inside(t, ahead) || joining > parting))
    return (crossing){diagonal, {-forwards.column, -forwards.row}};
  return is_inside(t, ahead) ? (crossing){ahead, c.outwards} : (crossing){c.inside, forwards};
}

static bool *passed(const tracer *t, node at) {
  return &t->passed[(at.row + 1) * (t->image->columns + 2) + at.column + 1];
}

static bool coincide(lam_corner a, lam_corner b) { return a.column == b.column && a.row == b.row; }

/* At the image's corners two crossings fall on one point, which is kept once. */
static void trace_polygon(const tracer *t, crossing c, lam_contours *out) {
  lam_corner corner = corner_at(t, c);
  while (c.outwards.column != -1 || !*passed(t, c.inside)) {
    if (c.outwards.column == -1) *passed(t, c.inside) = true;
    c = next_crossing(t, c);
    lam_corner next = corner_at(t, c);
    if (!coincide(corner, next)) out->corners[out->count++] = corner;
    corner = next;
  }
  out->corners[out->count - 1].last = true;
}

static int64_t count_crossings(const tracer *t) {
  int64_t count = 0;
  for (int64_t row = -2; row <= t->image->rows; row++)
    for (int64_t column = -2; column <= t->image->columns; column++) {
      bool inside = is_inside(t, (node){column, row});
      count += inside != is_inside(t, (node){column + 1, row});
      count += inside != is_inside(t, (node){column, row + 1});
    }
  return count;
}

static void trace_all(const tracer *t, lam_contours *out) {
  const node left = {-1, 0};
  for (int64_t row = -1; row <= t->image->rows; row++)
    for (int64_t column = -1; column <= t->image->columns; column++) {
      node at = {column, row};
      if (is_inside(t, at) && !is_inside(t, step(at, left)) && !*passed(t, at))
        trace_polygon(t, (crossing){at, left}, out);
    }
}

lam_status lam_image_contours(lam_context *ctx, const lam_frames *image, float level,
                              lam_contours **out) {
  *out = NULL;
  tracer t = {image, level,
              lam_calloc(ctx, (image->rows + 2) * (image->columns + 2), sizeof(bool))};
  if (!t.passed) return LAM_ENOMEM;
  *out = lam_calloc(ctx, 1, sizeof **out + (size_t)count_crossings(&t) * sizeof(lam_corner));
  if (*out) trace_all(&t, *out);
  lam_free(t.passed);
  return *out ? LAM_OK : LAM_ENOMEM;
}
