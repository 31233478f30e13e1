/* The context that every core call takes: its error message, memory account and threads.
 * A context serves one calling thread at a time. Contexts share nothing. */
#ifndef LAM_CONTEXT_H
#define LAM_CONTEXT_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum {
  LAM_OK,
  LAM_EINVAL,   /* the caller's input breaks a rule */
  LAM_ENOMEM,   /* the memory is not there, or is past the context's limit */
  LAM_EIO,      /* a file could not be read or written */
  LAM_ENUMERIC, /* valid input on which the method fails */
} lam_status;

typedef enum { LAM_BASELINE, LAM_AVX2, LAM_AVX512 } lam_isa;

enum { LAM_MAX_THREADS = 256 };

typedef struct lam_pool lam_pool;

typedef struct {
  char message[1024];  /* why the last call failed */
  size_t memory_used;  /* bytes held through lam_alloc */
  size_t memory_limit; /* lam_memory_allowance(), unless set */
  lam_isa isa;         /* which build of each kernel runs; at most lam_best_isa() */
  int threads;         /* in 1..LAM_MAX_THREADS, the calling thread included */
  bool forbids_files;  /* for untrusted scripts */
  lam_pool *pool;      /* started by the first parallel loop */
} lam_context;

/* Takes every core that the process may use, and the best instruction set. */
void lam_context_init(lam_context *ctx);

/* Joins the context's threads. */
void lam_context_release(lam_context *ctx);

lam_isa lam_best_isa(void);

void lam_explain(lam_context *ctx, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes the message and yields the status. A macro, so that static analysis sees the status. */
#define lam_fail(ctx, status, ...) (lam_explain(ctx, __VA_ARGS__), (status))

/* Returns a failed status to the caller. Only for functions that hold nothing to release. */
#define LAM_TRY(call)                                                                              \
  do {                                                                                             \
    lam_status lam_tried = (call);                                                                 \
    if (lam_tried != LAM_OK) return lam_tried;                                                     \
  } while (0)

static inline int64_t lam_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t lam_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t lam_ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline int64_t lam_round_up(int64_t a, int64_t b) { return lam_ceil_div(a, b) * b; }

#endif
