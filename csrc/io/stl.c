/* Each cell of the grid is two triangles, and each of those is cut along the level. A triangle can
 * be cut in only one way, so the pieces always meet. */
#include "io/stl.h"

#include <math.h>
#include <string.h>

enum { HEADER_BYTES = 80, FACET_BYTES = 50 };

/* A cut stays this far from the nodes, so that no facet shrinks to a line. */
static const double CLEARANCE = 0.03;

typedef struct {
  float x, y, z;
} point;

typedef struct {
  int64_t row, column;
} node;

typedef struct {
  const lam_prism *prism;
  char *out;
  uint32_t facets;
} writer;

static void add_facet(writer *w, point a, point b, point c) {
  if (w->out) {
    point u = {b.x - a.x, b.y - a.y, b.z - a.z};
    point v = {c.x - a.x, c.y - a.y, c.z - a.z};
    point n = {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
    float length = sqrtf(n.x * n.x + n.y * n.y + n.z * n.z);
    const point record[] = {{n.x / length, n.y / length, n.z / length}, a, b, c};
    char *at = w->out + HEADER_BYTES + sizeof w->facets + (size_t)w->facets * FACET_BYTES;
    memcpy(memset(at, 0, FACET_BYTES), record, sizeof record);
  }
  w->facets++;
}

static point raised(const writer *w, point p) {
  return (point){p.x, p.y, (float)w->prism->thickness};
}

static double excess(const lam_prism *p, node n) {
  return p->values[n.row * p->columns + n.column] - p->level;
}

/* Where the side from a node inside to a node outside is cut; the node itself if they are one. */
static point cut(const lam_prism *p, node inside, node outside) {
  double t = excess(p, inside) / (excess(p, inside) - excess(p, outside));
  t = fmin(fmax(t, CLEARANCE), 1 - CLEARANCE);
  double x = (double)inside.column + t * (double)(outside.column - inside.column);
  double y = (double)inside.row + t * (double)(outside.row - inside.row);
  return (point){(float)(x * p->spacing), (float)(y * p->spacing), 0};
}

static bool on_border(const lam_prism *p, node a, node b) {
  return (a.row == b.row && (a.row == 0 || a.row == p->rows - 1)) ||
         (a.column == b.column && (a.column == 0 || a.column == p->columns - 1));
}

/* The corners run anticlockwise. */
static void add_triangle(writer *w, const node corners[3]) {
  const lam_prism *p = w->prism;
  point outline[4];
  bool walled[4]; /* the side that follows each point */
  int count = 0;
  for (int i = 0; i < 3; i++) {
    node from = corners[i];
    node to = corners[(i + 1) % 3];
    bool inside = excess(p, from) > 0;
    if (inside) outline[count] = cut(p, from, from), walled[count++] = on_border(p, from, to);
    if (inside == (excess(p, to) > 0)) continue;
    outline[count] = inside ? cut(p, from, to) : cut(p, to, from);
    walled[count++] = inside || on_border(p, from, to);
  }
  for (int i = 0; i < count; i++) {
    point a = outline[i];
    point b = outline[(i + 1) % count];
    if (walled[i]) add_facet(w, a, b, raised(w, b)), add_facet(w, a, raised(w, b), raised(w, a));
    if (i == 0 || i == count - 1) continue;
    add_facet(w, outline[0], b, a);
    add_facet(w, raised(w, outline[0]), raised(w, a), raised(w, b));
  }
}

size_t lam_stl_extrude(const lam_prism *prism, char *out) {
  writer w = {prism, out, 0};
  for (int64_t r = 0; r + 1 < prism->rows; r++)
    for (int64_t c = 0; c + 1 < prism->columns; c++) {
      add_triangle(&w, (const node[]){{r, c}, {r, c + 1}, {r + 1, c + 1}});
      add_triangle(&w, (const node[]){{r, c}, {r + 1, c + 1}, {r + 1, c}});
    }
  if (out) {
    strncpy(out, "lamina design, in mm", HEADER_BYTES);
    memcpy(out + HEADER_BYTES, &w.facets, sizeof w.facets);
  }
  return HEADER_BYTES + sizeof w.facets + (size_t)w.facets * FACET_BYTES;
}
