#include "io/file.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static lam_status fail_on(lam_context *ctx, const char *verb, const char *path, int code) {
  char reason[128];
  return lam_fail(ctx, LAM_EIO, "cannot %s '%s': %s", verb, path,
                  strerror_r(code, reason, sizeof reason));
}

/* Exclusive creation keeps two writers of one path apart. Unlike mkstemp, it obeys the umask. */
static FILE *create_beside(const char *path, char temporary[PATH_MAX]) {
  for (int attempt = 0;; attempt++) {
    if (snprintf(temporary, PATH_MAX, "%s.%d-%d.part", path, (int)getpid(), attempt) >= PATH_MAX) {
      errno = ENAMETOOLONG;
      return NULL;
    }
    FILE *file = fopen(temporary, "w+bxe");
    if (file || errno != EEXIST) return file;
  }
}

lam_status lam_file_write(lam_context *ctx, const char *path, lam_file_writer *write,
                          const void *content) {
  struct stat existing; /* renaming would replace a device or a pipe, not write to it */
  if (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
    return lam_fail(ctx, LAM_EIO, "cannot write '%s': it is not a regular file", path);
  char temporary[PATH_MAX];
  FILE *file = create_beside(path, temporary);
  if (!file) return fail_on(ctx, "write", path, errno);
  lam_status status = write(ctx, file, content);
  bool written = !ferror(file);
  written = fclose(file) == 0 && written;
  if (status == LAM_OK && (!written || rename(temporary, path) != 0))
    status = fail_on(ctx, "write", path, errno);
  if (status != LAM_OK) unlink(temporary);
  return status;
}

lam_status lam_file_scratch(lam_context *ctx, const char *folder, FILE **file) {
  char path[PATH_MAX], temporary[PATH_MAX];
  snprintf(path, sizeof path, "%s/scratch", folder); /* if this is cut short, the next call fails */
  *file = create_beside(path, temporary);
  if (!*file) return fail_on(ctx, "write in", folder, errno);
  unlink(temporary);
  return LAM_OK;
}

lam_status lam_file_open(lam_context *ctx, const char *path, FILE **file, int64_t *size) {
  *file = NULL;
  struct stat facts;
  if (stat(path, &facts) != 0) return fail_on(ctx, "read", path, errno);
  if (!S_ISREG(facts.st_mode))
    return lam_fail(ctx, LAM_EIO, "cannot read '%s': it is %s", path,
                    S_ISDIR(facts.st_mode) ? "a folder" : "not a regular file");
  *size = facts.st_size;
  *file = fopen(path, "rbe");
  return *file ? LAM_OK : fail_on(ctx, "read", path, errno);
}
