#include "io/isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "io/file.h"

/* A task slower than this, in processor time, is going round in circles. */
enum { LEAST_SECONDS = 5, BYTES_A_SECOND = 1 << 22 };

/* While a child lives, its parent must copy each page that it writes. So a child soon goes. */
enum { SMALL_BYTES = 1 << 21, MOST_TASKS = 100, IDLE_MILLISECONDS = 20 };

enum { CHANNEL = STDERR_FILENO + 1, CHANNEL_BYTES = 1 << 20 };

typedef struct {
  char path[PATH_MAX]; /* absolute, as the parent may have changed its folder since the fork */
  lam_slab slab;       /* without data for a listing */
  size_t bytes;        /* of the result, at most */
  size_t memory;       /* that the task may take */
  time_t seconds;
} task;

/* What the child sends before its result. A socket costs far less than faults on shared pages. */
typedef struct {
  lam_status status;
  size_t bytes;
  char message[sizeof((lam_context){0}).message];
} outcome;

static bool transfer(int channel, bool sending, void *bytes, size_t count) {
  for (char *at = bytes, *end = at + count; at < end;) {
    size_t left = (size_t)(end - at);
    ssize_t moved = sending ? send(channel, at, left, MSG_NOSIGNAL) : read(channel, at, left);
    if (moved > 0) at += moved;
    else if (moved == 0 || errno != EINTR) return false;
  }
  return true;
}

/* Cuts the child off from the host's signal handlers, terminal, pipes and locks. */
static void seclude(int channel) {
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
  sigset_t timer;
  sigemptyset(&timer);
  sigaddset(&timer, SIGPROF);
  sigprocmask(SIG_UNBLOCK, &timer, NULL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  dup2(channel, CHANNEL);
  int nowhere = open("/dev/null", O_RDWR);
  for (int standard = 0; standard < CHANNEL; standard++) dup2(nowhere, standard);
  closefrom(CHANNEL + 1);
  setsockopt(CHANNEL, SOL_SOCKET, SO_SNDBUF, &(int){CHANNEL_BYTES}, sizeof(int));
}

static lam_status perform(lam_context *ctx, const lam_container_format *format, task *t,
                          void *result, size_t *bytes) {
  if (result == MAP_FAILED) return lam_fail(ctx, LAM_ENOMEM, "not enough memory");
  if (t->slab.array.data) {
    lam_memory_advise(result, t->bytes);
    t->slab.array.data = result;
    return format->read(ctx, t->path, &t->slab);
  }
  lam_catalogue *catalogue = result;
  LAM_TRY(format->list(ctx, t->path, catalogue));
  *bytes = (size_t)((char *)&catalogue->variables[catalogue->count] - (char *)catalogue);
  return LAM_OK;
}

/* A result goes into fresh pages: those of the parent would each be copied first. */
static _Noreturn void serve(const lam_container_format *format, lam_isa isa, task t) {
  do {
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {.tv_sec = t.seconds}}, NULL);
    lam_context ctx = {.memory_limit = t.memory, .isa = isa, .threads = 1};
    void *result = mmap(NULL, t.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    outcome sent = {.bytes = t.bytes};
    sent.status = perform(&ctx, format, &t, result, &sent.bytes);
    memcpy(sent.message, ctx.message, sizeof sent.message);
    if (!transfer(CHANNEL, true, &sent, sizeof sent) || sent.status != LAM_OK) break;
    transfer(CHANNEL, true, result, sent.bytes);
    munmap(result, t.bytes);
  } while (poll(&(struct pollfd){CHANNEL, POLLIN, 0}, 1, IDLE_MILLISECONDS) > 0 &&
           transfer(CHANNEL, false, &t, sizeof t));
  _exit(0);
}

/* Keeps a block's whole pages from the child, or the parent would copy each as it fills it. */
static pid_t fork_without(char *block, size_t bytes) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), before = -(uintptr_t)block % page;
  size_t whole = block && bytes > before ? (bytes - before) / page * page : 0;
  if (whole) madvise(block + before, whole, MADV_DONTFORK);
  pid_t child = fork();
  if (whole && child != 0) madvise(block + before, whole, MADV_DOFORK);
  return child;
}

/* Returns 0, or the error's number. */
static int start(lam_isolator *isolator, lam_isa isa, const task *first) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return errno;
  pid_t child = fork_without(first->slab.array.data, first->bytes);
  if (child == 0) {
    seclude(ends[1]);
    serve(isolator->format, isa, *first);
  }
  int code = child < 0 ? errno : 0;
  close(ends[1]);
  if (code) close(ends[0]);
  else *isolator = (lam_isolator){isolator->format, getpid(), child, ends[0], 0};
  return code;
}

int lam_isolate_stop(lam_isolator *isolator) {
  if (!isolator->child) return 0;
  close(isolator->channel);
  int ending = 0;
  while (isolator->parent == getpid() && waitpid(isolator->child, &ending, 0) < 0 &&
         errno == EINTR) {
  }
  isolator->child = 0;
  return WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
}

/* False if the child ended before its answer did. A NULL *result gets a block of the size sent. */
static bool receive(lam_context *ctx, int channel, size_t most, outcome *got, void **result) {
  if (!transfer(channel, false, got, sizeof *got) || got->bytes > most) return false;
  if (got->status != LAM_OK) return true;
  if (!*result) *result = lam_alloc(ctx, 1, got->bytes);
  if (*result) return transfer(channel, false, *result, got->bytes);
  *got = (outcome){LAM_ENOMEM, 0, "not enough memory"};
  return true;
}

static bool is_from_outside(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGKILL;
}

/* Whether a waiting child has done the task. It may have gone, or an earlier file may have harmed
 * it, so only a fresh one's failure counts. *fate is then the signal that it died of. */
static bool reuse(lam_context *ctx, lam_isolator *isolator, task *t, void **result, int *fate) {
  if (!isolator->child || isolator->parent != getpid() ||
      !transfer(isolator->channel, true, t, sizeof *t))
    return false;
  outcome got;
  if (receive(ctx, isolator->channel, t->bytes, &got, result) && got.status == LAM_OK) return true;
  *fate = lam_isolate_stop(isolator);
  if (!t->slab.array.data) lam_free(*result), *result = NULL;
  return false;
}

static lam_status died(lam_context *ctx, const char *path, int fate) {
  return lam_fail(ctx, LAM_EIO, "cannot read '%s': %s", path,
                  is_from_outside(fate) ? "the reading was stopped"
                                        : "it is damaged in a way that its library cannot follow");
}

static lam_status isolate(lam_context *ctx, lam_isolator *isolator, const char *path, task *t,
                          void **result) {
  FILE *file = NULL;
  int64_t size = 0;
  LAM_TRY(lam_file_open(ctx, path, &file, &size));
  fclose(file);
  if (!realpath(path, t->path))
    return lam_fail(ctx, LAM_EIO, "cannot read '%s': %s", path, strerror(errno));
  t->seconds = (time_t)(LEAST_SECONDS + ((size_t)size + t->bytes) / BYTES_A_SECOND);
  t->memory = ctx->memory_limit > ctx->memory_used ? ctx->memory_limit - ctx->memory_used : 0;
  bool small = (size_t)size + (*result ? t->bytes : 0) < SMALL_BYTES;
  int fate = 0;
  if (small && ++isolator->tasks < MOST_TASKS && reuse(ctx, isolator, t, result, &fate))
    return LAM_OK;
  if (is_from_outside(fate) || fate == SIGPROF) return died(ctx, path, fate);
  lam_isolate_stop(isolator);
  int code = start(isolator, ctx->isa, t);
  if (code)
    return lam_fail(ctx, LAM_EIO, "cannot start a process to read '%s': %s", path, strerror(code));
  outcome got;
  if (!receive(ctx, isolator->channel, t->bytes, &got, result))
    return died(ctx, path, lam_isolate_stop(isolator));
  if (!small || got.status != LAM_OK) lam_isolate_stop(isolator);
  if (got.status == LAM_OK) return LAM_OK;
  return lam_fail(ctx, got.status, "cannot read '%s': %.800s", path, got.message);
}

lam_status lam_isolate_list(lam_context *ctx, lam_isolator *isolator, const char *path,
                            lam_catalogue **out) {
  *out = NULL;
  return isolate(ctx, isolator, path, &(task){.bytes = sizeof **out}, (void **)out);
}

lam_status lam_isolate_read(lam_context *ctx, lam_isolator *isolator, const char *path,
                            const lam_slab *slab) {
  lam_array to = slab->array;
  task t = {.slab = *slab, .bytes = (size_t)lam_array_count(&to) * lam_dtype_size(to.dtype)};
  return isolate(ctx, isolator, path, &t, &to.data);
}
