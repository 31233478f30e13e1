/* Marching squares, walked polygon by polygon. Two rings of nodes surround the pixels, both placed
 * on the image's border: the inner repeats the edge pixels and the outer is missing. So a contour
 * meets the border at a right angle and follows it. */
#include "image/contours.h"

#include <string.h>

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
  int64_t pitch, nodes;
  uint8_t *inside;  /* [node], with both rings */
  uint8_t *pending; /* [node]: whether a contour that is not yet traced passes on its left */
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

static int64_t number_of(const tracer *t, node at) {
  return (at.row + 2) * t->pitch + at.column + 2;
}

static bool is_inside(const tracer *t, node at) { return t->inside[number_of(t, at)]; }

static double clamp(double x, double low, double high) {
  return x < low ? low : x > high ? high : x;
}

static double place(int64_t index, int64_t towards, double share, int64_t size) {
  double from = clamp((double)index, -0.5, (double)size - 0.5);
  double to = clamp((double)(index + towards), -0.5, (double)size - 0.5);
  return from + share * (to - from);
}

static lam_corner corner_at(const tracer *t, crossing c) {
  double above = height(t, c.inside);
  double share = above / (above - height(t, step(c.inside, c.outwards)));
  share = isnan(share) ? 0.5 : clamp(share, CLEARANCE, 1 - CLEARANCE);
  return (lam_corner){.column = place(c.inside.column, c.outwards.column, share, t->image->columns),
                      .row = place(c.inside.row, c.outwards.row, share, t->image->rows)};
}

/* Whether the saddle of the bilinear surface, between two nodes on a diagonal, is above the level.
 */
static bool are_joined(const tracer *t, node a, node b) {
  return height(t, a) * height(t, b) >
         height(t, (node){a.column, b.row}) * height(t, (node){b.column, a.row});
}

static crossing next_crossing(const tracer *t, crossing c) {
  node forwards = {-c.outwards.row, c.outwards.column};
  node ahead = step(c.inside, forwards);
  node diagonal = step(ahead, c.outwards);
  if (is_inside(t, diagonal) && (is_inside(t, ahead) || are_joined(t, c.inside, diagonal)))
    return (crossing){diagonal, {-forwards.column, -forwards.row}};
  return is_inside(t, ahead) ? (crossing){ahead, c.outwards} : (crossing){c.inside, forwards};
}

static bool coincide(lam_corner a, lam_corner b) { return a.column == b.column && a.row == b.row; }

/* At the image's corners two crossings fall on one point, which is kept once. */
static void trace_polygon(const tracer *t, crossing c, lam_contours *out) {
  lam_corner corner = corner_at(t, c);
  while (c.outwards.column != -1 || t->pending[number_of(t, c.inside)]) {
    if (c.outwards.column == -1) t->pending[number_of(t, c.inside)] = 0;
    c = next_crossing(t, c);
    lam_corner next = corner_at(t, c);
    if (!coincide(corner, next)) out->corners[out->count++] = corner;
    corner = next;
  }
  out->corners[out->count - 1].last = true;
}

static void mark_inside(const tracer *t) {
  int64_t columns = t->image->columns;
  float level = t->level;
  for (int64_t row = -1; row <= t->image->rows; row++) {
    const float *line = t->image->data + lam_reflect(row, t->image->rows) * columns;
    uint8_t *restrict inside = t->inside + number_of(t, (node){0, row});
    for (int64_t i = 0; i < columns; i++) inside[i] = (line[i] > level) & (line[i] <= FLT_MAX);
    inside[-1] = inside[0];
    inside[columns] = inside[columns - 1];
  }
}

/* Returns the number of crossings. Along a row or a column, as many lead out as in. */
static int64_t mark_pending(const tracer *t) {
  const uint8_t *inside = t->inside;
  uint8_t *restrict pending = t->pending;
  int64_t count = 0;
  for (int64_t i = t->pitch, above = 0, end = t->nodes; i < end; i++, above++) {
    pending[i] = inside[i] & ~inside[i - 1];
    count += (uint8_t)(pending[i] + (inside[i] & ~inside[above]));
  }
  return 2 * count;
}

static void trace_all(const tracer *t, lam_contours *out) {
  const uint8_t *end = t->pending + t->nodes;
  for (const uint8_t *at = t->pending; (at = memchr(at, 1, (size_t)(end - at)));) {
    int64_t number = at - t->pending;
    node first = {number % t->pitch - 2, number / t->pitch - 2};
    trace_polygon(t, (crossing){first, {-1, 0}}, out);
  }
}

lam_status lam_image_contours(lam_context *ctx, const lam_frames *image, float level,
                              lam_contours **out) {
  *out = NULL;
  tracer t = {.image = image, .level = level, .pitch = image->columns + 4};
  t.nodes = (image->rows + 4) * t.pitch;
  t.inside = lam_calloc(ctx, 2, (size_t)t.nodes);
  if (!t.inside) return LAM_ENOMEM;
  t.pending = t.inside + t.nodes;
  mark_inside(&t);
  *out = lam_alloc(ctx, 1, sizeof **out + (size_t)mark_pending(&t) * sizeof(lam_corner));
  if (*out) {
    (*out)->count = 0;
    trace_all(&t, *out);
  }
  lam_free(t.inside);
  return *out ? LAM_OK : LAM_ENOMEM;
}

/* The shoelace formula, about the first corner. */
double lam_polygon_area(const lam_corner *corners) {
  double twice = 0;
  for (const lam_corner *c = corners; !c->last; c++)
    twice += (c->column - corners->column) * (c[1].row - corners->row) -
             (c->row - corners->row) * (c[1].column - corners->column);
  return twice / 2;
}
