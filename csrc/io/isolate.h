/* Runs a library in a process of its own. The libraries of some formats crash or loop on damaged
 * files, print, and keep global state; none of that reaches the caller. */
#ifndef LAM_ISOLATE_H
#define LAM_ISOLATE_H

#include <sys/types.h>

#include "io/container.h"

/* A child process, which waits a moment for more small files: a fork costs more than reading one.
 * It starts cleared. */
typedef struct {
  const lam_container_format *format;
  pid_t parent, child; /* `child` is 0 while there is none */
  int channel, tasks;
} lam_isolator;

/* The caller frees *out, even on failure. The format's message comes after the file's name. */
lam_status lam_isolate_list(lam_context *ctx, lam_isolator *isolator, const char *path,
                            lam_catalogue **out);

lam_status lam_isolate_read(lam_context *ctx, lam_isolator *isolator, const char *path,
                            const lam_slab *slab);

/* Ends the child, if there is one, and returns the signal that it died of, or 0. */
int lam_isolate_stop(lam_isolator *isolator);

#endif
