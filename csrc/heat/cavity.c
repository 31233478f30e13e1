#include "heat/cavity.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "heat/light.h"

enum { WALL_STEPS_PER_PIXEL = 4, LEAST_WALL_STEPS = 48, MOST_WALL_STEPS = 1 << 17 };

typedef struct {
  const lam_body *body;
  const lam_defect *hole;
  lam_cavity *cavity;
} opening;

static int32_t third(double at, double low, double high) {
  return (at > (2 * low + high) / 3) + (at > (low + 2 * high) / 3);
}

int32_t lam_cavity_patch(const lam_defect *hole, const lam_spot *spot) {
  lam_box box = lam_outline_box(&hole->outline);
  double height = (spot->z - hole->near) / (hole->far - hole->near);
  int32_t band = (int32_t)fmin(fmax(height, 0) * LAM_WALL_BANDS, LAM_WALL_BANDS - 1);
  return 9 * (spot->on_floor ? LAM_WALL_BANDS : band) +
         3 * third(spot->at.y, box.low.y, box.high.y) + third(spot->at.x, box.low.x, box.high.x);
}

lam_spot lam_cavity_trace(const lam_defect *hole, lam_point from, double z, lam_point slope) {
  lam_spot spot = {0};
  double fall = lam_outline_exit(&hole->outline, from, slope, z - hole->near, &spot.normal);
  spot.on_floor = fall >= z - hole->near;
  spot.z = spot.on_floor ? hole->near : z - fall;
  spot.at = lam_point_along(from, slope, z - spot.z);
  return spot;
}

/* A wall belongs to the pixel half a pixel behind it: the one that it cuts may be a mere sliver. */
static int32_t pixel_of(const lam_body *body, const lam_spot *spot) {
  if (spot->on_floor) return lam_body_pixel_at(body, spot->at);
  lam_point size = lam_plate_pixel(body->plate);
  lam_point half = {spot->normal.x * size.x / 2, spot->normal.y * size.y / 2};
  return lam_body_pixel_at(body, lam_point_along(spot->at, half, 1));
}

/* The sound column is shared, so nothing is ever added to it. Only a spot that rounding has thrown
 * off a degenerate outline can land there. */
static lam_node *own_column(const lam_body *body, int32_t pixel) {
  return body->column_of[pixel] ? lam_body_column(body, pixel) : NULL;
}

/* Counts the facets until there is room for them, and merges those that follow on one node. */
static void add_facet(lam_cavity *cavity, lam_facet facet) {
  if (!cavity->facets) {
    cavity->facet_count++;
    return;
  }
  cavity->area[facet.patch] += facet.area;
  for (int64_t i = lam_max(cavity->facet_count - 2, 0); i < cavity->facet_count; i++) {
    lam_facet *last = &cavity->facets[i];
    if (last->pixel != facet.pixel || last->node != facet.node || last->patch != facet.patch)
      continue;
    last->area += facet.area;
    last->warming += facet.warming;
    return;
  }
  cavity->facets[cavity->facet_count++] = facet;
}

static void add_surface(const opening *job, const lam_spot *spot, double area) {
  int32_t pixel = pixel_of(job->body, spot);
  lam_node *column = own_column(job->body, pixel);
  lam_node_pair pair = lam_body_nodes_at(job->body, pixel, spot->z);
  for (int i = 0; column && i < 2; i++) {
    double part = area * (i ? pair.second : 1 - pair.second);
    if (part < 1e-9 * area) continue;
    lam_node *node = &column[pair.node[i]];
    if (!job->cavity || job->cavity->facets) *(spot->on_floor ? &node->open : &node->wall) += part;
    if (job->cavity)
      add_facet(job->cavity, (lam_facet){pixel, pair.node[i], lam_cavity_patch(job->hole, spot),
                                         (float)part, (float)(part / node->capacity), 0});
  }
}

static void add_floor(void *argument, const lam_speck *speck) {
  const opening *job = argument;
  add_surface(job, &(lam_spot){.at = speck->at, .z = job->hole->near, .on_floor = true},
              speck->share);
}

static void add_walls(const opening *job) {
  const lam_plate *plate = job->body->plate;
  lam_point size = lam_plate_pixel(plate);
  double length = lam_outline_length(&job->hole->outline);
  double wanted = WALL_STEPS_PER_PIXEL * length / fmin(size.x, size.y);
  int steps = (int)fmin(fmax(wanted, LEAST_WALL_STEPS), MOST_WALL_STEPS);
  for (int32_t k = 0; k < plate->layers; k++) {
    double top = fmax(plate->z[k], job->hole->near);
    double height = plate->z[k + 1] - top;
    int slices = (int)ceil(LAM_WALL_BANDS * height / (job->hole->far - job->hole->near) - 1e-6);
    for (int slice = 0; slice < slices; slice++) /* so that every band has some */
      for (int i = 0; i < steps; i++) {
        lam_rim rim = lam_outline_rim(&job->hole->outline, (i + 0.5) / steps);
        lam_spot spot = {rim.at, rim.normal, top + height * (slice + 0.5) / slices, false};
        add_surface(job, &spot, length / steps * height / slices / (size.x * size.y));
      }
  }
}

static void add_ray(const opening *job, lam_point from, lam_point slope, double light) {
  lam_spot spot = lam_cavity_trace(job->hole, from, job->hole->far, slope);
  int32_t pixel = pixel_of(job->body, &spot);
  lam_node *column = own_column(job->body, pixel);
  if (!column) return;
  lam_node_pair pair = lam_body_nodes_at(job->body, pixel, spot.z);
  double absorbed = job->body->plate->emissivity * light;
  column[pair.node[0]].light += absorbed * (1 - pair.second);
  column[pair.node[1]].light += absorbed * pair.second;
  if (job->cavity) job->cavity->light[lam_cavity_patch(job->hole, &spot)] += light;
}

/* Follows the light that falls on one speck of the mouth. */
static void add_light(void *argument, const lam_speck *speck) {
  const opening *job = argument;
  const lam_plate *plate = job->body->plate;
  if (plate->flux)
    add_ray(job, speck->at, (lam_point){0, 0}, speck->share * plate->flux[speck->pixel]);
  for (int32_t s = 0; s < plate->point_count; s++) {
    lam_point_source source = plate->points[s];
    double dx = speck->at.x - source.x;
    double dy = speck->at.y - source.y;
    add_ray(job, speck->at, (lam_point){dx / source.distance, dy / source.distance},
            speck->share * lam_irradiance(source, dx, dy));
  }
}

static void add_surfaces(opening *job) {
  lam_body_cover(job->body, &job->hole->outline, add_floor, job);
  if (job->cavity) add_walls(job);
}

lam_status lam_cavity_open(lam_context *ctx, const lam_body *body, const lam_defect *hole,
                           lam_cavity *cavity) {
  opening job = {body, hole, cavity};
  if (cavity) {
    add_surfaces(&job);
    cavity->facets = lam_alloc(ctx, cavity->facet_count, sizeof *cavity->facets);
    if (!cavity->facets) return LAM_ENOMEM;
    cavity->facet_count = 0;
  }
  add_surfaces(&job);
  return cavity ? lam_cavity_exchange(ctx, hole, body->plate->emissivity, cavity) : LAM_OK;
}

static void light_holes(void *argument, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const opening *all = argument;
  for (int64_t d = begin; d < end; d++) {
    opening job = {all->body, all->hole + d, all->cavity ? all->cavity + d : NULL};
    if (job.hole->is_hole) lam_body_cover(job.body, &job.hole->outline, add_light, &job);
  }
}

void lam_cavity_light(lam_context *ctx, const lam_body *body, lam_cavity *cavities) {
  int64_t count = body->plate->defect_count;
  if (body->plate->lit == LAM_FRONT) return;
  lam_parallel_for(ctx, count, body->crowded ? count : 1, light_holes,
                   &(opening){body, body->plate->defects, cavities});
}
