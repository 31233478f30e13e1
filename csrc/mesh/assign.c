#include "mesh/assign.h"

#include <string.h>

#include "base/parallel.h"

typedef struct {
  const lam_mesh *mesh;
  const lam_array *by_region, *out;
} assignment;

static inline void scatter(const lam_group *region, const lam_array *values, int64_t sample,
                           int64_t size, char *out) {
  const char *from = (const char *)values->data + sample * values->stride[0] * size;
  int64_t step = values->stride[1] * size;
  const int32_t *members = region->members;
  for (int32_t i = 0, count = region->count; i < count; i++)
    memcpy(out + members[i] * size, from + i * step, (size_t)size);
}

static void assign_samples(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const assignment *a = job;
  int64_t size = (int64_t)lam_dtype_size(a->out->dtype);
  for (int64_t sample = begin; sample < end; sample++)
    for (int r = 0; r < a->mesh->regions.count; r++) {
      const lam_group *region = &a->mesh->regions.group[r];
      char *out = (char *)a->out->data + sample * a->mesh->elements * size;
      if (size == 4) scatter(region, &a->by_region[r], sample, 4, out);
      else scatter(region, &a->by_region[r], sample, 8, out);
    }
}

void lam_mesh_assign(lam_context *ctx, const lam_mesh *mesh, const lam_array by_region[],
                     const lam_array *out) {
  assignment job = {mesh, by_region, out};
  int64_t samples = lam_array_count(out) / mesh->elements;
  lam_parallel_for(ctx, samples, lam_ceil_div(1 << 16, mesh->elements), assign_samples, &job);
}
