/* A plate with defects, a source of heat and surroundings: the input of the heat solver.
 *
 * Lengths are in mm and all else is SI. x runs along the columns of pixels and y along their rows,
 * both from the plate's centre; z runs from the front face, at 0, to the rear. */
#ifndef LAM_PLATE_H
#define LAM_PLATE_H

#include "heat/outline.h"

enum {
  LAM_MAX_PIXELS = 8192, /* on a side */
  LAM_MAX_LAYERS = 1000,
  LAM_MAX_DEFECTS = 10000,
  LAM_MAX_CORNERS = 1000,
  LAM_MAX_POINT_SOURCES = 10000,
};

#define LAM_STEFAN_BOLTZMANN 5.670374419e-8

typedef enum { LAM_FRONT, LAM_REAR, LAM_NO_FACE } lam_face;

typedef struct {
  double conductivity[3]; /* along x, y and z */
  double capacity;        /* J/(m^3 K) */
} lam_material;

/* A prism from z = near to z = far. A hole is empty and open to the rear; any other is filled. */
typedef struct {
  char label[32]; /* for messages, such as "hole 3" */
  lam_outline outline;
  double near, far;
  bool is_hole;
  lam_material fill;
} lam_defect;

/* Shines equally in all directions. */
typedef struct {
  double x, y, distance; /* from the lit face */
  double power;          /* W */
} lam_point_source;

typedef struct {
  double width, height;
  int32_t rows, columns;
  int32_t layers;
  const double *z; /* [layers + 1], rising from 0 to the thickness */
  lam_material material;
  double emissivity; /* grey: also the share of the source's light that is absorbed */
  int32_t defect_count;
  const lam_defect *defects;

  lam_face lit;
  int32_t point_count;
  const lam_point_source *points;
  const double *flux; /* NULL, or [row][column] of parallel light, W/m^2 */

  double ambient;    /* K; also the temperature at the start */
  double convection; /* W/(m^2 K) */
  bool radiation;    /* to the surroundings */
  bool radiosity;    /* between the surfaces of each hole */
  bool insulated_edges;
} lam_plate;

static inline double lam_plate_thickness(const lam_plate *plate) { return plate->z[plate->layers]; }

static inline lam_point lam_plate_pixel(const lam_plate *plate) {
  return (lam_point){plate->width / plate->columns, plate->height / plate->rows};
}

/* Fails, naming the cause, on a plate that cannot exist. */
lam_status lam_plate_check(lam_context *ctx, const lam_plate *plate);

#endif
