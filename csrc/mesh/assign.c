#include "mesh/assign.h"

#include <string.h>

#include "base/parallel.h"

typedef struct {
  const lam_mesh *mesh;
  const lam_region_values *entries;
  int count;
  const lam_array *out;
} assignment;

static inline void scatter(const lam_mesh *mesh, const lam_region_values *entry, int64_t sample,
                           int64_t size, char *out) {
  const char *from = (const char *)entry->values.data + sample * entry->values.stride[0] * size;
  int64_t step = entry->values.stride[1] * size;
  const int32_t *members = entry->region ? entry->region->members : NULL;
  for (int32_t i = 0, count = members ? entry->region->count : mesh->elements; i < count; i++)
    memcpy(out + (members ? members[i] : i) * size, from + i * step, (size_t)size);
}

static void assign_samples(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const assignment *a = job;
  int64_t size = (int64_t)lam_dtype_size(a->out->dtype);
  for (int64_t sample = begin; sample < end; sample++)
    for (int r = 0; r < a->count; r++) {
      char *out = (char *)a->out->data + sample * a->mesh->elements * size;
      if (size == 4) scatter(a->mesh, &a->entries[r], sample, 4, out);
      else scatter(a->mesh, &a->entries[r], sample, 8, out);
    }
}

void lam_mesh_assign(lam_context *ctx, const lam_mesh *mesh, const lam_region_values entries[],
                     int count, const lam_array *out) {
  assignment job = {mesh, entries, count, out};
  int64_t samples = lam_array_count(out) / mesh->elements;
  lam_parallel_for(ctx, samples, lam_ceil_div(1 << 16, mesh->elements), assign_samples, &job);
}
