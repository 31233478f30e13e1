#include "io/container.h"

#include <stdio.h>

lam_status lam_variable_name(lam_context *ctx, const char *parent, const char *child,
                             char name[LAM_NAME_BYTES]) {
  if (snprintf(name, LAM_NAME_BYTES, "%s%s%s", parent, *parent ? "/" : "", child) >= LAM_NAME_BYTES)
    return lam_fail(ctx, LAM_EIO, "the name '%.40s...' is past the limit of %d bytes", name,
                    LAM_NAME_BYTES - 1);
  int depth = 0;
  for (const char *c = name; *c; c++) depth += *c == '/';
  if (depth < LAM_MAX_NESTING) return LAM_OK;
  return lam_fail(ctx, LAM_EIO, "'%.40s...' is nested past the limit of %d levels", name,
                  LAM_MAX_NESTING);
}

lam_status lam_variable_item(lam_context *ctx, const char *parent, size_t index,
                             char name[LAM_NAME_BYTES]) {
  char position[24];
  snprintf(position, sizeof position, "%zu", index + 1);
  return lam_variable_name(ctx, parent, position, name);
}

lam_status lam_catalogue_add(lam_context *ctx, lam_catalogue *catalogue,
                             const lam_variable *variable) {
  double span = 1;
  for (int axis = 0; axis < variable->array.rank; axis++) {
    int64_t size = variable->array.shape[axis];
    span *= size < 0 ? 0x1p63 : (double)lam_max(size, 1);
  }
  if (span > 0x1p56)
    return lam_fail(ctx, LAM_EIO, "the shape of '%s' is impossibly large", variable->name);
  if (catalogue->count == LAM_MAX_VARIABLES)
    return lam_fail(ctx, LAM_EIO, "it is past the limit of %d variables", LAM_MAX_VARIABLES);
  catalogue->variables[catalogue->count++] = *variable;
  return LAM_OK;
}
