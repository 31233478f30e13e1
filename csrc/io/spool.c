#include "io/spool.h"

#include <string.h>

#include "base/memory.h"
#include "io/file.h"
#include "io/npy.h"

lam_status lam_spool_open(lam_context *ctx, const char *folder, lam_spool **out) {
  *out = NULL;
  lam_spool *spool = lam_calloc(ctx, 1, sizeof *spool);
  if (!spool) return LAM_ENOMEM;
  lam_status status = lam_file_scratch(ctx, folder, &spool->file);
  if (status == LAM_OK) *out = spool;
  else lam_free(spool);
  return status;
}

lam_status lam_spool_append(lam_context *ctx, lam_spool *spool, const lam_array *array) {
  if (array->rank == LAM_MAX_RANK)
    return lam_fail(ctx, LAM_EINVAL, "a spooled array has at most %d axes", LAM_MAX_RANK - 1);
  lam_array grown = {.dtype = array->dtype, .rank = array->rank + 1};
  memcpy(grown.shape + 1, array->shape, (size_t)array->rank * sizeof *array->shape);
  const lam_array *stack = &spool->stack;
  grown.shape[0] = stack->shape[0];
  if (stack->shape[0] > 0 && (grown.dtype != stack->dtype || grown.rank != stack->rank ||
                              memcmp(grown.shape, stack->shape, sizeof grown.shape) != 0))
    return lam_fail(ctx, LAM_EINVAL, "every array of a spool needs the first one's type and shape");
  fwrite(array->data, lam_dtype_size(array->dtype), (size_t)lam_array_count(array), spool->file);
  if (fflush(spool->file) != 0 || ferror(spool->file))
    return lam_fail(ctx, LAM_EIO, "cannot add to the spool: its disk is full or faulty");
  grown.shape[0]++;
  spool->stack = grown;
  return LAM_OK;
}

static lam_status write_stack(lam_context *ctx, FILE *file, const void *content) {
  const lam_spool *spool = content;
  lam_npy_header header = lam_npy_header_of(&spool->stack);
  fwrite(header.bytes, 1, header.length, file);
  char block[1 << 16];
  bool read = fseek(spool->file, 0, SEEK_SET) == 0;
  while (read && !feof(spool->file)) {
    fwrite(block, 1, fread(block, 1, sizeof block, spool->file), file);
    read = !ferror(spool->file);
  }
  return read ? LAM_OK : lam_fail(ctx, LAM_EIO, "cannot read the spool back");
}

lam_status lam_spool_save(lam_context *ctx, const lam_spool *spool, const char *path) {
  if (spool->stack.shape[0] == 0) return lam_fail(ctx, LAM_EINVAL, "the spool is empty");
  return lam_file_write(ctx, path, write_stack, spool);
}

void lam_spool_close(lam_spool *spool) {
  if (spool) fclose(spool->file);
  lam_free(spool);
}
