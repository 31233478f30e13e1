#include "io/isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/file.h"

/* A task slower than this, in processor time, is going round in circles. */
enum { LEAST_SECONDS = 5, BYTES_A_SECOND = 1 << 22 };

/* Cuts the child off from the host's signal handlers and terminal. */
static void seclude(rlim_t seconds) {
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds + 1});
  int nowhere = open("/dev/null", O_WRONLY);
  if (nowhere < 0) return;
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
}

static lam_status await(lam_context *ctx, const char *path, pid_t child,
                        const lam_outcome *outcome) {
  int ending = 0;
  while (waitpid(child, &ending, 0) < 0 && errno == EINTR) {
  }
  if (outcome->finished && outcome->status == LAM_OK) return LAM_OK;
  if (outcome->finished)
    return lam_fail(ctx, outcome->status, "cannot read '%s': %.800s", path, outcome->message);
  int number = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
  bool outside = number == SIGINT || number == SIGTERM || number == SIGKILL;
  return lam_fail(ctx, LAM_EIO, "cannot read '%s': %s", path,
                  outside ? "the reading was stopped"
                          : "it is damaged in a way that its library cannot follow");
}

lam_status lam_isolate(lam_context *ctx, const char *path, lam_isolated_task *task, const void *job,
                       size_t bytes, lam_outcome **out) {
  *out = NULL;
  FILE *file = NULL;
  int64_t size = 0;
  LAM_TRY(lam_file_open(ctx, path, &file, &size));
  fclose(file);
  size_t mapped = sizeof **out + bytes;
  lam_outcome *outcome =
      mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (outcome == MAP_FAILED)
    return lam_fail(ctx, LAM_ENOMEM, "not enough memory to read '%s'", path);
  *out = outcome;
  pid_t child = fork();
  if (child == 0) {
    seclude(LEAST_SECONDS + ((size_t)size + bytes) / BYTES_A_SECOND);
    outcome->status = task(ctx, job, outcome->result);
    memcpy(outcome->message, ctx->message, sizeof outcome->message);
    outcome->finished = true;
    _exit(0);
  }
  lam_status status = child > 0 ? await(ctx, path, child, outcome)
                                : lam_fail(ctx, LAM_EIO, "cannot start a process to read '%s': %s",
                                           path, strerror(errno));
  outcome->mapped = mapped;
  return status;
}

void lam_outcome_free(lam_outcome *outcome) {
  if (outcome) munmap(outcome, outcome->mapped);
}
