/* Plane meshes of triangles and quadrilaterals, with named regions, edges and points. A finished
 * mesh never changes, so fields and solvers share it by counting references. */
#ifndef LAM_MESH_H
#define LAM_MESH_H

#include "base/context.h"
#include "mesh/element.h"

enum { LAM_MAX_ELEMENTS = 1 << 26, LAM_MAX_NODES = 1 << 29 };
enum { LAM_MAX_GROUPS = 256, LAM_MAX_NAME = 127 };

/* The side of an element that runs anticlockwise from one of its corners. */
typedef struct {
  int32_t element, corner;
} lam_side;

typedef struct {
  char name[LAM_MAX_NAME + 1];
  int32_t count, side_count;
  int32_t *members; /* a region's elements, rising; or nodes, in the order given */
  bool *reversed;   /* [side]: whether its segment was given from end to start; NULL for none */
  lam_side *sides;  /* of an edge; of points, the boundary sides whose nodes are all members */
} lam_group;

typedef struct {
  int count;
  lam_group *group[LAM_MAX_GROUPS];
  const char *names[LAM_MAX_GROUPS + 1]; /* ends with NULL */
} lam_groups;

typedef struct {
  int references;
  int32_t nodes, elements;
  int32_t rows, columns; /* of a grid, numbered row by row from the bottom left; otherwise 0 */
  int most_nodes;        /* in one element */
  double (*node)[2];
  int32_t *start, *joined;     /* element e has the nodes joined[start[e] .. start[e + 1]) */
  int32_t *first_user, *users; /* node n is in the elements users[first_user[n] .. [n + 1]) */
  double (*centre)[2];         /* [element] */
  double *area;                /* [element] */
  uint8_t *exposed;            /* [element]: bit c is set if side c lies on the boundary */
  lam_groups regions, edges, points;
} lam_mesh;

/* Elements of one type. */
typedef struct {
  int64_t count;
  int nodes;
  const int32_t *node; /* [count][nodes], each one of the mesh's */
} lam_block;

typedef struct {
  int64_t nodes, block_count;
  const double (*node)[2];
  const lam_block *blocks;
  int32_t rows, columns;
} lam_mesh_parts;

/* A mesh without groups, with every element turned anticlockwise.
 * Release *out with lam_mesh_free, after a failure too. */
lam_status lam_mesh_create(lam_context *ctx, const lam_mesh_parts *parts, lam_mesh **out);

/* Takes one more reference, which lam_mesh_free gives back. */
lam_mesh *lam_mesh_share(lam_mesh *mesh);

void lam_mesh_free(lam_mesh *mesh); /* accepts NULL */

static inline int lam_mesh_node_count(const lam_mesh *mesh, int32_t element) {
  return mesh->start[element + 1] - mesh->start[element];
}

static inline const int32_t *lam_mesh_nodes_of(const lam_mesh *mesh, int32_t element) {
  return mesh->joined + mesh->start[element];
}

static inline bool lam_mesh_uses(const lam_mesh *mesh, int32_t node) {
  return mesh->first_user[node + 1] > mesh->first_user[node];
}

lam_element lam_mesh_element(const lam_mesh *mesh, int32_t element);

/* Fills in the side's start, its end and any middle node, and returns how many that is. */
int lam_mesh_side_nodes(const lam_mesh *mesh, lam_side side, int32_t nodes[3]);

/* The side from one corner node to another. Its element is -1 if there is none. */
lam_side lam_mesh_find_side(const lam_mesh *mesh, int32_t from, int32_t to);

#endif
