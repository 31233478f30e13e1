#include "heat/stencil.h"

#include <string.h>

#include "base/memory.h"
#include "heat/light.h"

enum { BORDERS = 16 }; /* the sets of edges that a vector can touch */

/* One vector of nodes: at depth `node` under pixels [column, column + lanes) of a row. */
typedef struct {
  int32_t row, node, column;
} place;

typedef struct {
  const lam_body *body;
  lam_stencil *stencil;
  int lanes;
  double *face_light; /* [pixel] */
  bool *disturbed;    /* [row][vector]: whether a defect's column is in it or beside it */
  int32_t *sound;     /* [node][the edges that it touches]: the block for a sound vector, or -1 */
  int32_t *in_front;  /* [vector]: the block last made for it, or -1 */
  bool *radiates;     /* [block] */
  int32_t blocks, lights;
  int64_t runs;
} builder;

/* Through the lesser of the two heights, so that a sliver is no faster than a whole node. */
static double side_conductance(const lam_node *a, const lam_node *b, int axis, double spacing) {
  if (a->sheet[axis] == 0 || b->sheet[axis] == 0) return 0;
  double resistivity = (a->height / a->sheet[axis] + b->height / b->sheet[axis]) / 2;
  return (a->height < b->height ? a->height : b->height) / (resistivity * spacing * spacing);
}

static void weigh_node(const lam_body *body, place at, double weight[LAM_WEIGHTS]) {
  const lam_plate *plate = body->plate;
  int32_t pixel = at.row * plate->columns + at.column;
  const lam_node *node = lam_body_column(body, pixel) + at.node;
  if (node->capacity == 0) return;
  lam_point size = lam_plate_pixel(plate);
  const double spacing[] = {size.x * 1e-3, size.y * 1e-3};
  const int32_t step[] = {-1, 1, -plate->columns, plate->columns};
  const bool on_edge[] = {at.column == 0, at.column == plate->columns - 1, at.row == 0,
                          at.row == plate->rows - 1};
  double area = node->open;
  for (int side = 0; side < 4; side++)
    if (!on_edge[side])
      weight[side] = side_conductance(node, lam_body_column(body, pixel + step[side]) + at.node,
                                      side / 2, spacing[side / 2]);
    else if (!plate->insulated_edges) area += node->height / spacing[side / 2];
  weight[LAM_TO_FRONT] = at.node > 0 ? node[-1].link : 0;
  weight[LAM_TO_REAR] = node->link;
  weight[LAM_CONVECT] = plate->convection * area;
  if (plate->radiation)
    weight[LAM_RADIATE] = plate->emissivity * LAM_STEFAN_BOLTZMANN * (area + node->wall);
  double inverse = 1 / node->capacity;
  for (int w = 0; w < LAM_WEIGHTS; w++) weight[w] *= inverse;
}

static int lanes_in_use(const builder *b, place at) {
  return (int)lam_min(b->lanes, b->body->plate->columns - at.column);
}

static float *block_at(const builder *b, int64_t block) {
  return b->stencil->weights + block * LAM_WEIGHTS * b->lanes;
}

/* Fills the next free block, without taking it. */
static void weigh_vector(builder *b, place at) {
  lam_stencil *stencil = b->stencil;
  float *block = block_at(b, b->blocks);
  memset(block, 0, LAM_WEIGHTS * (size_t)b->lanes * sizeof *block);
  b->radiates[b->blocks] = false;
  for (int lane = 0; lane < lanes_in_use(b, at); lane++) {
    double weight[LAM_WEIGHTS] = {0};
    weigh_node(b->body, (place){at.row, at.node, at.column + lane}, weight);
    double rate = weight[LAM_CONVECT];
    for (int w = 0; w < LAM_CONVECT; w++) rate += 2 * weight[w];
    for (int w = 0; w < LAM_WEIGHTS; w++) block[w * b->lanes + lane] = (float)weight[w];
    double own = 0;
    for (int w = 0; w <= LAM_CONVECT; w++) own -= block[w * b->lanes + lane];
    block[LAM_OWN * b->lanes + lane] = (float)own;
    if (!(rate <= stencil->fastest)) stencil->fastest = rate;
    if (weight[LAM_RADIATE] > stencil->most_radiate) stencil->most_radiate = weight[LAM_RADIATE];
    if (weight[LAM_RADIATE] > 0) b->radiates[b->blocks] = true;
  }
}

static bool repeats(const builder *b, int32_t block) {
  return block >= 0 && !memcmp(block_at(b, block), block_at(b, b->blocks),
                               LAM_WEIGHTS * (size_t)b->lanes * sizeof(float));
}

/* Most layers of a defect are like the one in front, and share its block to spare the cache. */
static int32_t find_weights(builder *b, place at, bool disturbed) {
  const lam_plate *plate = b->body->plate;
  int borders = (at.column == 0) | (at.column + b->lanes >= plate->columns) << 1 |
                (at.row == 0) << 2 | (at.row == plate->rows - 1) << 3;
  int32_t *sound = &b->sound[at.node * BORDERS + borders];
  if (!disturbed && *sound >= 0) return *sound;
  weigh_vector(b, at);
  if (!disturbed) return *sound = b->blocks++;
  if (repeats(b, *sound)) return *sound;
  int32_t *in_front = &b->in_front[at.column / b->lanes];
  if (!repeats(b, *in_front)) *in_front = b->blocks++;
  return *in_front;
}

/* Returns the index of a new vector of light, or -1 if the vector is dark. */
static int32_t find_light(builder *b, place at, bool disturbed) {
  const lam_body *body = b->body;
  const lam_plate *plate = body->plate;
  bool on_face = at.node == (plate->lit == LAM_FRONT ? 0 : plate->layers);
  if (!on_face && !disturbed) return -1;
  float *light = b->stencil->light + (int64_t)b->lights * b->lanes;
  memset(light, 0, (size_t)b->lanes * sizeof *light);
  bool lit = false;
  for (int lane = 0; lane < lanes_in_use(b, at); lane++) {
    int32_t pixel = at.row * plate->columns + at.column + lane;
    const lam_node *node = lam_body_column(body, pixel) + at.node;
    double facing = plate->lit == LAM_FRONT ? 1 : 1 - body->mouth[body->column_of[pixel]];
    double absorbed =
        node->light + (on_face ? facing * plate->emissivity * b->face_light[pixel] : 0);
    if (absorbed <= 0 || node->capacity == 0) continue;
    light[lane] = (float)(absorbed / node->capacity);
    lit = true;
  }
  return lit ? b->lights++ : -1;
}

static void add_row(builder *b, int32_t row) {
  lam_stencil *stencil = b->stencil;
  int64_t across = stencil->pitch / b->lanes;
  stencil->first_run[row] = b->runs;
  for (place at = {.row = row}; at.node < b->body->nodes; at.node++)
    for (int32_t v = 0; v < across; v++) {
      at.column = v * b->lanes;
      bool disturbed = b->disturbed[row * across + v];
      lam_run run = {1, find_weights(b, at, disturbed), find_light(b, at, disturbed), false};
      run.radiates = b->radiates[run.weights];
      lam_run *next = stencil->runs + b->runs;
      if (v > 0 && next[-1].weights == run.weights && (next[-1].light < 0) == (run.light < 0))
        next[-1].vectors++;
      else *next = run, b->runs++;
    }
  stencil->first_run[row + 1] = b->runs;
}

/* A defect's columns include a margin that it does not cut, so sound vectors beside them are sound.
 * Returns how many vectors are marked. */
static int64_t mark_disturbed(const builder *b) {
  const lam_plate *plate = b->body->plate;
  int64_t across = b->stencil->pitch / b->lanes;
  int64_t count = 0;
  for (int32_t row = 0; row < plate->rows; row++)
    for (int32_t column = 0; column < plate->columns; column++) {
      bool *mark = &b->disturbed[row * across + column / b->lanes];
      if (*mark || !b->body->column_of[row * plate->columns + column]) continue;
      *mark = true;
      count++;
    }
  return count;
}

static lam_status build(lam_context *ctx, builder *b) {
  lam_stencil *stencil = b->stencil;
  int64_t rows = b->body->plate->rows;
  int64_t nodes = b->body->nodes;
  int64_t in_layer = rows * stencil->pitch / b->lanes;
  if (in_layer * nodes > INT32_MAX / 2)
    return lam_fail(ctx, LAM_EINVAL, "the plate has too many nodes");
  b->face_light = lam_alloc(ctx, rows * b->body->plate->columns, sizeof *b->face_light);
  b->disturbed = lam_calloc(ctx, in_layer, sizeof *b->disturbed);
  b->sound = lam_alloc(ctx, nodes * BORDERS, sizeof *b->sound);
  b->in_front = lam_alloc(ctx, in_layer / rows, sizeof *b->in_front);
  if (!b->face_light || !b->disturbed || !b->sound || !b->in_front) return LAM_ENOMEM;
  int64_t disturbed = mark_disturbed(b) * nodes;
  int64_t most_blocks = disturbed + nodes * BORDERS + 1;
  b->radiates = lam_alloc(ctx, most_blocks, sizeof *b->radiates);
  stencil->first_run = lam_alloc(ctx, rows + 1, sizeof *stencil->first_run);
  stencil->runs = lam_alloc(ctx, in_layer * nodes, sizeof *stencil->runs);
  stencil->weights = lam_alloc(ctx, most_blocks * LAM_WEIGHTS * b->lanes, sizeof(float));
  stencil->light = lam_alloc(ctx, (disturbed + in_layer + 1) * b->lanes, sizeof(float));
  if (!b->radiates || !stencil->first_run || !stencil->runs || !stencil->weights || !stencil->light)
    return LAM_ENOMEM;
  for (int64_t i = 0; i < nodes * BORDERS; i++) b->sound[i] = -1;
  for (int64_t v = 0; v < in_layer / rows; v++) b->in_front[v] = -1;
  lam_light_on_face(ctx, b->body->plate, b->face_light);
  for (int32_t row = 0; row < rows; row++) add_row(b, row);
  return LAM_OK;
}

lam_status lam_stencil_init(lam_context *ctx, const lam_body *body, lam_stencil *stencil) {
  *stencil = (lam_stencil){.kernel = LAM_DISPATCH(ctx, lam_stencil_kernel_for)(),
                           .ambient = (float)body->plate->ambient};
  stencil->pitch = lam_round_up(body->plate->columns, stencil->kernel.lanes);
  stencil->plane = stencil->pitch * body->nodes;
  builder b = {.body = body, .stencil = stencil, .lanes = stencil->kernel.lanes};
  lam_status status = build(ctx, &b);
  lam_free(b.face_light);
  lam_free(b.disturbed);
  lam_free(b.sound);
  lam_free(b.in_front);
  lam_free(b.radiates);
  return status;
}

void lam_stencil_release(lam_stencil *stencil) {
  lam_free(stencil->first_run);
  lam_free(stencil->runs);
  lam_free(stencil->weights);
  lam_free(stencil->light);
}
