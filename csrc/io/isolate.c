#include "io/isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "io/file.h"

/* A task slower than this, in processor time, is going round in circles. */
enum { LEAST_SECONDS = 5, BYTES_A_SECOND = 1 << 22 };

enum { PIPE_BYTES = 1 << 20 };

/* What the child sends before its result. A pipe costs far less than faults on shared pages. */
typedef struct {
  lam_status status;
  size_t bytes;
  char message[sizeof((lam_context){0}).message];
} outcome;

static bool transfer(int descriptor, bool sending, void *bytes, size_t count) {
  for (char *at = bytes, *end = at + count; at < end;) {
    size_t left = (size_t)(end - at);
    ssize_t moved = sending ? write(descriptor, at, left) : read(descriptor, at, left);
    if (moved > 0) at += moved;
    else if (moved == 0 || errno != EINTR) return false;
  }
  return true;
}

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

/* The result goes into fresh pages: those of the parent would each be copied first. */
static _Noreturn void serve(lam_context *ctx, lam_isolated_task *task, const void *job,
                            size_t bytes, int channel) {
  void *result = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (result != MAP_FAILED) lam_memory_advise(result, bytes);
  outcome sent = {.bytes = bytes};
  sent.status = result == MAP_FAILED ? lam_fail(ctx, LAM_ENOMEM, "not enough memory")
                                     : task(ctx, job, result, &sent.bytes);
  memcpy(sent.message, ctx->message, sizeof sent.message);
  if (transfer(channel, true, &sent, sizeof sent) && sent.status == LAM_OK)
    transfer(channel, true, result, sent.bytes);
  _exit(0);
}

/* Closes the channel. */
static lam_status await(lam_context *ctx, const char *path, pid_t child, int channel, void **result,
                        size_t bytes) {
  outcome got;
  bool finished = transfer(channel, false, &got, sizeof got) && got.bytes <= bytes;
  if (finished && got.status == LAM_OK) {
    if (!*result) *result = lam_alloc(ctx, 1, got.bytes);
    if (*result) finished = transfer(channel, false, *result, got.bytes);
    else got = (outcome){LAM_ENOMEM, 0, "not enough memory"};
  }
  close(channel);
  int ending = 0;
  while (waitpid(child, &ending, 0) < 0 && errno == EINTR) {
  }
  if (finished && got.status == LAM_OK) return LAM_OK;
  if (finished) return lam_fail(ctx, got.status, "cannot read '%s': %.800s", path, got.message);
  int number = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
  bool outside = number == SIGINT || number == SIGTERM || number == SIGKILL;
  return lam_fail(ctx, LAM_EIO, "cannot read '%s': %s", path,
                  outside ? "the reading was stopped"
                          : "it is damaged in a way that its library cannot follow");
}

/* Keeps a block's whole pages from the child, or the parent would copy each as it fills it. */
static pid_t fork_without(char *block, size_t bytes) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), before = -(uintptr_t)block % page;
  size_t whole = bytes > before ? (bytes - before) / page * page : 0;
  if (whole) madvise(block + before, whole, MADV_DONTFORK);
  pid_t child = fork();
  if (whole && child != 0) madvise(block + before, whole, MADV_DOFORK);
  return child;
}

lam_status lam_isolate(lam_context *ctx, const char *path, lam_isolated_task *task, const void *job,
                       void **result, size_t bytes) {
  FILE *file = NULL;
  int64_t size = 0;
  LAM_TRY(lam_file_open(ctx, path, &file, &size));
  fclose(file);
  int ends[2] = {-1, -1};
  pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork_without(*result, *result ? bytes : 0) : -1;
  if (child == 0) {
    close(ends[0]);
    fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES);
    int channel = fcntl(ends[1], F_DUPFD, STDERR_FILENO + 1); /* clear of those that it silences */
    seclude(LEAST_SECONDS + ((size_t)size + bytes) / BYTES_A_SECOND);
    serve(ctx, task, job, bytes, channel);
  }
  int code = errno;
  if (ends[1] >= 0) close(ends[1]);
  if (child > 0) return await(ctx, path, child, ends[0], result, bytes);
  if (ends[0] >= 0) close(ends[0]);
  return lam_fail(ctx, LAM_EIO, "cannot start a process to read '%s': %s", path, strerror(code));
}
