#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static lam_status fail_on(lam_context *ctx, const char *verb, const char *path, int code) {
  char reason[128];
  return lam_fail(ctx, LAM_EIO, "cannot %s '%s': %s", verb, path,
                  strerror_r(code, reason, sizeof reason));
}

static bool is_named(int descriptor, const char *path) {
  struct stat opened, named;
  return fstat(descriptor, &opened) == 0 && lstat(path, &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

/* A writer locks its temporary file, so one that can be locked was left by a killed process. */
static void remove_if_abandoned(const char *temporary) {
  int descriptor = open(temporary, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return;
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 && is_named(descriptor, temporary))
    unlink(temporary);
  close(descriptor);
}

/* False if another writer took the new file for abandoned, in the instant before this lock. */
static bool claim(FILE *file, const char *temporary) {
  bool contested = flock(fileno(file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  return !contested && is_named(fileno(file), temporary);
}

/* Exclusive creation keeps two writers of one path apart. Unlike mkstemp, it obeys the umask. The
 * name is the same in every run, so that a run clears up after a killed one. It holds the host's,
 * because some shared file systems do not show one machine the locks of another. */
static FILE *create_beside(const char *path, char temporary[PATH_MAX]) {
  char host[HOST_NAME_MAX + 1] = "";
  if (gethostname(host, sizeof host - 1) == 0) host[strcspn(host, "./")] = '\0';
  for (int attempt = 0;; attempt++) {
    if (snprintf(temporary, PATH_MAX, "%s.%s-%d.part", path, host, attempt) >= PATH_MAX) {
      errno = ENAMETOOLONG;
      return NULL;
    }
    remove_if_abandoned(temporary);
    FILE *file = fopen(temporary, "w+bxe");
    if (file ? claim(file, temporary) : errno != EEXIST) return file;
    if (file) fclose(file);
  }
}

lam_status lam_file_write(lam_context *ctx, const char *path, lam_file_writer *write,
                          const void *content) {
  struct stat existing; /* renaming would replace a device or a pipe, not write to it */
  bool replaces = stat(path, &existing) == 0;
  if (replaces && !S_ISREG(existing.st_mode))
    return lam_fail(ctx, LAM_EIO, "cannot write '%s': it is not a regular file", path);
  char temporary[PATH_MAX];
  FILE *file = create_beside(path, temporary);
  if (!file) return fail_on(ctx, "write", path, errno);
  int lock = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0); /* holds it from the close to the rename */
  lam_status status = lock < 0 ? fail_on(ctx, "write", path, errno) : write(ctx, file, content);
  bool written = !ferror(file);
  written = fclose(file) == 0 && written;
  /* Against a power cut, ext4 starts to store a file that replaces another, unless its room was
   * reserved. */
  if (status == LAM_OK && replaces) sync_file_range(lock, 0, 0, SYNC_FILE_RANGE_WRITE);
  if (status == LAM_OK && (!written || rename(temporary, path) != 0))
    status = fail_on(ctx, "write", path, errno);
  if (status != LAM_OK) unlink(temporary);
  if (lock >= 0) close(lock);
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
