/* The inside of the holes: where the source's light strikes, and how floors and walls exchange
 * radiation, by the radiosity method on a few dozen patches for each hole. */
#ifndef LAM_CAVITY_H
#define LAM_CAVITY_H

#include "heat/body.h"

/* A 3 x 3 grid over the outline cuts the floor, and each of six bands of the wall. */
enum { LAM_WALL_BANDS = 6, LAM_PATCHES = 9 * (LAM_WALL_BANDS + 1) };

/* The part of one patch that belongs to one node. */
typedef struct {
  int32_t pixel, node, patch;
  float area;    /* in pixels */
  float warming; /* the node's K/s for each W/m^2 that the patch absorbs */
  int64_t index; /* of the node in a field; the solver fills it in */
} lam_facet;

typedef struct {
  int64_t facet_count;
  lam_facet *facets;
  double area[LAM_PATCHES];  /* in pixels */
  double light[LAM_PATCHES]; /* arriving from the source at full power, W/m^2 times pixels */
  /* [from][to]: W/m^2 that a patch absorbs, after all reflections, for each W/m^2 times pixel that
   * another one emits or reflects of the source's light. */
  float exchange[LAM_PATCHES][LAM_PATCHES];
} lam_cavity;

/* A place on a hole's floor, or on its wall, where `normal` points into the matter. */
typedef struct {
  lam_point at, normal;
  double z;
  bool on_floor;
} lam_spot;

int32_t lam_cavity_patch(const lam_defect *hole, const lam_spot *spot);

/* Where a ray ends that heads for the floor, moving by `slope` for each mm that it falls. */
lam_spot lam_cavity_trace(const lam_defect *hole, lam_point from, double z, lam_point slope);

/* Gives the body's nodes the hole's surfaces. With radiosity it also
 * fills `cavity`, which is NULL without; the caller frees cavity->facets, after a failure too. */
lam_status lam_cavity_open(lam_context *ctx, const lam_body *body, const lam_defect *hole,
                           lam_cavity *cavity);

/* Gives them the light that enters every hole. `cavities` is [defect], or NULL without radiosity.
 */
void lam_cavity_light(lam_context *ctx, const lam_body *body, lam_cavity *cavities);

/* Fills cavity->exchange. */
lam_status lam_cavity_exchange(lam_context *ctx, const lam_defect *hole, double emissivity,
                               lam_cavity *cavity);

#endif
