#include "io/npz.h"

#include <stdio.h>

#include "base/memory.h"

typedef struct {
  zip_t *archive;
  zip_file_t *file;
  zip_stat_t facts;
} member;

lam_status lam_npz_open(lam_context *ctx, const char *path, zip_t **out) {
  int code = 0;
  *out = zip_open(path, ZIP_RDONLY, &code);
  if (*out) return LAM_OK;
  if (code == ZIP_ER_NOZIP)
    return lam_fail(ctx, LAM_EIO,
                    "cannot read '%s': it is cut short, or the index at its end is damaged", path);
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  lam_explain(ctx, "cannot read '%s': %s", path, zip_error_strerror(&error));
  zip_error_fini(&error);
  return LAM_EIO;
}

static const char *fetch(void *stream, int64_t offset, void *bytes, size_t count) {
  member *m = stream;
  for (size_t done = 0; done < count;) {
    int64_t got = zip_fread(m->file, (char *)bytes + done, count - done);
    if (got <= 0) return got == 0 ? "it ends early" : zip_file_strerror(m->file);
    done += (size_t)got;
  }
  if ((size_t)offset + count < m->facts.size) return NULL;
  char beyond = 0; /* the library tests the checksum only when it meets the end */
  int64_t got = zip_fread(m->file, &beyond, 1);
  return got == 0 ? NULL : got > 0 ? "it is longer than stated" : zip_file_strerror(m->file);
}

/* A member is never sought in: compressed data and the checksum both need all of it in order. */
static const char *restart(void *stream) {
  member *m = stream;
  if (m->file) zip_fclose(m->file);
  m->file = zip_fopen_index(m->archive, m->facts.index, 0);
  return m->file ? NULL : zip_strerror(m->archive);
}

static void close_member(void *stream) {
  member *m = stream;
  if (m->file) zip_fclose(m->file);
  if (m->archive) zip_discard(m->archive);
  lam_free(m);
}

lam_status lam_npz_member(lam_context *ctx, const char *path, const char *name, lam_npy **out) {
  *out = NULL;
  member *m = lam_calloc(ctx, 1, sizeof *m);
  if (!m) return LAM_ENOMEM;
  char label[sizeof ctx->message];
  snprintf(label, sizeof label, "%s/%s", path, name);
  lam_status status = lam_npz_open(ctx, path, &m->archive);
  if (status == LAM_OK &&
      (zip_stat(m->archive, name, 0, &m->facts) != 0 || m->facts.size > INT64_MAX))
    status = lam_fail(ctx, LAM_EIO, "cannot read '%s': its entry in the index is damaged", label);
  if (status == LAM_OK)
    return lam_npy_adopt(
        ctx, (lam_npy_source){m, (int64_t)m->facts.size, fetch, restart, close_member}, label, out);
  close_member(m);
  return status;
}
