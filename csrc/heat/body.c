#include "heat/body.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

static const double METRE = 1e-3; /* per mm */

/* Pixels [first, last] of both axes. */
typedef struct {
  int32_t first_row, last_row, first_column, last_column;
} pixel_range;

static int32_t index_at(double position, double size, int32_t count) {
  double index = (position / size + 0.5) * count;
  return index < 0 ? 0 : index < count ? (int32_t)index : count - 1;
}

int32_t lam_body_pixel_at(const lam_body *body, lam_point p) {
  const lam_plate *plate = body->plate;
  return index_at(p.y, plate->height, plate->rows) * plate->columns +
         index_at(p.x, plate->width, plate->columns);
}

/* With a margin of a pixel, where a hole's wall takes its light. */
static pixel_range pixels_round(const lam_plate *plate, const lam_outline *outline) {
  lam_box box = lam_outline_box(outline);
  lam_point pixel = lam_plate_pixel(plate);
  return (pixel_range){index_at(box.low.y - pixel.y, plate->height, plate->rows),
                       index_at(box.high.y + pixel.y, plate->height, plate->rows),
                       index_at(box.low.x - pixel.x, plate->width, plate->columns),
                       index_at(box.high.x + pixel.x, plate->width, plate->columns)};
}

static lam_point pixel_corner(const lam_plate *plate, int32_t row, int32_t column) {
  lam_point size = lam_plate_pixel(plate);
  return (lam_point){column * size.x - plate->width / 2, row * size.y - plate->height / 2};
}

void lam_body_map_defects(const lam_plate *plate, int32_t *out) {
  memset(out, 0, (size_t)plate->rows * (size_t)plate->columns * sizeof *out);
  for (int32_t d = 0; d < plate->defect_count; d++) {
    const lam_outline *outline = &plate->defects[d].outline;
    pixel_range range = pixels_round(plate, outline);
    for (int32_t row = range.first_row; row <= range.last_row; row++)
      for (int32_t column = range.first_column; column <= range.last_column; column++) {
        lam_point centre =
            lam_point_along(pixel_corner(plate, row, column), lam_plate_pixel(plate), 0.5);
        if (lam_outline_depth(outline, centre, &(lam_rim){0}) >= 0)
          out[row * plate->columns + column] = d + 1;
      }
  }
}

/* A speck on the outline counts by how far its centre is inside, which gives a smooth area. */
static void cover_pixel(const lam_body *body, const lam_outline *outline, int32_t index, int cuts,
                        lam_speck_visitor *visit, void *job) {
  const lam_plate *plate = body->plate;
  lam_point size = lam_plate_pixel(plate);
  lam_point low = pixel_corner(plate, index / plate->columns, index % plate->columns);
  lam_rim rim;
  if (lam_outline_depth(outline, lam_point_along(low, size, 0.5), &rim) < -fmax(size.x, size.y))
    return;
  for (int i = 0; i < cuts; i++)
    for (int j = 0; j < cuts; j++) {
      lam_speck speck = {
          index, {low.x + (j + 0.5) * size.x / cuts, low.y + (i + 0.5) * size.y / cuts}, 0};
      double depth = lam_outline_depth(outline, speck.at, &rim);
      double across = sqrt(pow(rim.normal.x * size.x, 2) + pow(rim.normal.y * size.y, 2)) / cuts;
      if (depth <= -across / 2) continue;
      speck.share = fmin(depth / across + 0.5, 1) / (cuts * cuts);
      if (depth < 1e-3 * across) speck.at = lam_point_along(rim.at, rim.normal, -1e-3 * across);
      visit(job, &speck);
    }
}

void lam_body_cover(const lam_body *body, const lam_outline *outline, lam_speck_visitor *visit,
                    void *job) {
  const lam_plate *plate = body->plate;
  lam_point size = lam_plate_pixel(plate);
  double breadth = 4 * lam_outline_area(outline) / lam_outline_length(outline);
  int cuts = (int)fmin(fmax(ceil(12 * fmax(size.x, size.y) / breadth), 3), 200);
  pixel_range range = pixels_round(plate, outline);
  for (int32_t row = range.first_row; row <= range.last_row; row++)
    for (int32_t column = range.first_column; column <= range.last_column; column++)
      cover_pixel(body, outline, row * plate->columns + column, cuts, visit, job);
}

lam_node_pair lam_body_nodes_at(const lam_body *body, int32_t pixel, double z) {
  const double *depth = body->plate->z;
  int32_t layer = body->plate->layers - 1;
  while (layer > 0 && z < depth[layer]) layer--;
  lam_node_pair pair = {{layer, layer + 1}, (z - depth[layer]) / (depth[layer + 1] - depth[layer])};
  const lam_node *column = lam_body_column(body, pixel);
  for (int i = 0; i < 2; i++)
    while (pair.node[i] > 0 &&
           column[pair.node[i]].height < 0.02 * body->columns[pair.node[i]].height)
      pair.node[i]--;
  return pair;
}

/* Shares a layer's matter between its two nodes, of which the second gets the fraction `second`.
 * `height` may be negative. */
static void add_matter(lam_node ends[2], const lam_material *material, double height,
                       double second) {
  for (int i = 0; i < 2; i++) {
    double part = height * (i ? second : 1 - second);
    ends[i].height += part;
    ends[i].capacity += part * material->capacity;
    for (int axis = 0; axis < 2; axis++) ends[i].sheet[axis] += part * material->conductivity[axis];
  }
}

/* How a defect divides a layer, in m from front to rear. */
typedef struct {
  double before, cut, behind;
} division;

/* Temperature is linear in resistance, not in depth. So each part of the layer goes to the nodes
 * by the resistance in front of it, which keeps the matter over a void on its own side. */
static void fill_layer(lam_node ends[2], const lam_material *host, const lam_material *fill,
                       division layer, double share) {
  double before = layer.before / host->conductivity[2];
  double behind = layer.behind / host->conductivity[2];
  double total = before + layer.cut / fill->conductivity[2] + behind;
  add_matter(ends, host, -share * (layer.before + layer.cut + layer.behind), 0.5);
  add_matter(ends, host, share * layer.before, before / total / 2);
  add_matter(ends, fill, share * layer.cut, (before + total - behind) / total / 2);
  add_matter(ends, host, share * layer.behind, 1 - behind / total / 2);
}

/* A fill lies in series with the rest of its layer, so even a thin one resists as it should. A
 * hole's floor layer conducts in proportion to what is left, which keeps its nodes as slow as any.
 */
static double link_with(const lam_defect *defect, double host, division layer, double link) {
  if (defect->is_hole) return link * layer.before / (layer.before + layer.cut);
  return 1 / (fmax(1 / link - layer.cut / host, 0) + layer.cut / defect->fill.conductivity[2]);
}

/* Defects in one layer of a pixel lie side by side as far as there is room. The rest is stacked on
 * the earlier ones: it adds its resistance and takes no matter, so none is taken twice. */
static void carve_layer(lam_node ends[2], const lam_material *host, const lam_defect *defect,
                        division layer, double share) {
  double conductivity = host->conductivity[2];
  double sound = conductivity / (layer.before + layer.cut + layer.behind);
  double beside = fmin(share, 1 - ends->covered);
  double stacked = fmin(share - beside, ends->covered);
  if (stacked > 0) {
    double earlier = fmax(sound + (ends->link - sound) / ends->covered, 0);
    ends->link += stacked * (link_with(defect, conductivity, layer, earlier) - earlier);
  }
  ends->link += beside * (link_with(defect, conductivity, layer, sound) - sound);
  ends->covered += beside;
  if (defect->is_hole) add_matter(ends, host, -beside * layer.cut, 0.5);
  else fill_layer(ends, host, &defect->fill, layer, beside);
}

typedef struct {
  const lam_body *body;
  const lam_defect *defect;
  int32_t pixel;
  double share; /* gathered for that pixel */
} carving;

static void carve_pixel(const carving *c) {
  const lam_plate *plate = c->body->plate;
  const lam_defect *defect = c->defect;
  lam_node *column = lam_body_column(c->body, c->pixel);
  if (defect->is_hole) c->body->mouth[c->body->column_of[c->pixel]] += c->share;
  for (int32_t k = 0; k < plate->layers; k++) {
    double near = fmax(plate->z[k], defect->near);
    double far = fmin(plate->z[k + 1], defect->far);
    division layer = {METRE * (near - plate->z[k]), METRE * (far - near),
                      METRE * (plate->z[k + 1] - far)};
    if (layer.cut > 0) carve_layer(column + k, &plate->material, defect, layer, c->share);
  }
}

static void gather_share(void *job, const lam_speck *speck) {
  carving *c = job;
  if (speck->pixel != c->pixel && c->share > 0) {
    carve_pixel(c);
    c->share = 0;
  }
  c->pixel = speck->pixel;
  c->share += speck->share;
}

/* Rounding leaves crumbs inside holes. */
static void tidy(const lam_body *body, lam_node *column) {
  for (int32_t k = 0; k < body->nodes; k++) {
    bool gone = column[k].height < 1e-4 * body->columns[k].height || column[k].capacity <= 0;
    if (gone && k > 0) column[k] = (lam_node){0}, column[k - 1].link = 0;
    column[k].link = fmax(column[k].link, 0);
    for (int axis = 0; axis < 2; axis++) column[k].sheet[axis] = fmax(column[k].sheet[axis], 0);
  }
}

/* Returns the number of columns. */
static int32_t give_columns(lam_body *body) {
  const lam_plate *plate = body->plate;
  int32_t count = 1;
  for (int32_t d = 0; d < plate->defect_count; d++) {
    pixel_range range = pixels_round(plate, &plate->defects[d].outline);
    for (int32_t row = range.first_row; row <= range.last_row; row++)
      for (int32_t column = range.first_column; column <= range.last_column; column++)
        if (!body->column_of[row * plate->columns + column])
          body->column_of[row * plate->columns + column] = count++;
        else body->crowded = true;
  }
  return count;
}

lam_status lam_body_init(lam_context *ctx, const lam_plate *plate, lam_body *body) {
  *body = (lam_body){.plate = plate, .nodes = plate->layers + 1};
  body->column_of = lam_calloc(ctx, plate->rows * plate->columns, sizeof *body->column_of);
  if (!body->column_of) return LAM_ENOMEM;
  int64_t count = give_columns(body);
  size_t column_size = (size_t)body->nodes * sizeof(lam_node);
  lam_node *sound = body->columns = lam_calloc(ctx, count, column_size);
  body->mouth = lam_calloc(ctx, count, sizeof *body->mouth);
  if (!body->columns || !body->mouth) return LAM_ENOMEM;
  for (int32_t k = 0; k < plate->layers; k++) {
    double height = METRE * (plate->z[k + 1] - plate->z[k]);
    add_matter(sound + k, &plate->material, height, 0.5);
    sound[k].link = plate->material.conductivity[2] / height;
  }
  for (int64_t c = 1; c < count; c++) memcpy(sound + c * body->nodes, sound, column_size);
  for (int32_t d = 0; d < plate->defect_count; d++) {
    carving job = {.body = body, .defect = &plate->defects[d]};
    lam_body_cover(body, &job.defect->outline, gather_share, &job);
    if (job.share > 0) carve_pixel(&job);
  }
  for (int64_t c = 0; c < count; c++) {
    lam_node *column = sound + c * body->nodes;
    tidy(body, column);
    column[0].open = 1;
    if (column[plate->layers].height > 0) column[plate->layers].open = fmax(1 - body->mouth[c], 0);
  }
  return LAM_OK;
}

void lam_body_release(lam_body *body) {
  lam_free(body->column_of);
  lam_free(body->columns);
  lam_free(body->mouth);
}
