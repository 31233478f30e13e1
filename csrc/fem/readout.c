#include "fem/readout.h"

#include <string.h>

#include "linalg/system.h"

typedef struct {
  const lam_readout *readout;
  int64_t places;
  double *out;
} reading;

static void add_sighting(void *job, const lam_sighting *sighting) {
  const reading *into = job;
  const lam_readout *r = into->readout;
  const int32_t *node = lam_mesh_nodes_of(r->mesh, sighting->element);
  int nodes = lam_mesh_node_count(r->mesh, sighting->element);
  double weights[LAM_MAX_WIDTH] = {0};
  if (r->weigh) r->weigh(r->job, sighting->element, &sighting->shape, weights);
  else
    for (int n = 0; n < nodes; n++)
      weights[n * r->components + r->component] = sighting->shape.value[n];
  for (int64_t sample = 0; sample < r->samples; sample++) {
    const double *field = r->field + sample * r->mesh->nodes * r->components;
    double sum = 0;
    for (int n = 0; n < nodes; n++)
      for (int c = 0; c < r->components; c++)
        sum += weights[n * r->components + c] * field[node[n] * r->components + c];
    if (r->factor) sum *= r->factor[sample * r->mesh->elements + sighting->element];
    into->out[sample * into->places + sighting->place] += sighting->share * sum;
  }
}

lam_status lam_read_out(lam_context *ctx, const lam_readout *readout, lam_places places,
                        double *out) {
  memset(out, 0, (size_t)(readout->samples * places.count) * sizeof *out);
  return lam_locate(ctx, readout->mesh, places, add_sighting,
                    &(reading){readout, places.count, out});
}
