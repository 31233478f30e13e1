#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A training step starts a loop every few microseconds, and waking a sleeper takes fifty. So a
 * waiting thread polls for about 0.2 ms first, yielding its core to anyone who needs it. */
enum { POLLS = 1000 };

typedef struct {
  lam_task *task;
  void *job;
  int64_t count, grain;
  int workers;
  _Atomic int64_t next;
} loop;

struct lam_pool {
  pthread_mutex_t lock;
  pthread_cond_t posted, drained;
  loop *open;                  /* the loop that helpers may still join, or NULL */
  int joined;                  /* helpers that have joined it */
  _Atomic int working;         /* helpers still inside it */
  _Atomic uint64_t generation; /* rises with each loop, and at the stop */
  bool running, stopping;
  int started;
  pthread_t helpers[LAM_MAX_THREADS];
};

static void take_ranges(loop *work, int worker) {
  for (;;) {
    int64_t begin = atomic_fetch_add_explicit(&work->next, work->grain, memory_order_relaxed);
    if (begin >= work->count) return;
    work->task(work->job, begin, lam_min(begin + work->grain, work->count), worker);
  }
}

static void *help(void *argument) {
  lam_pool *pool = argument;
  for (uint64_t seen = 0;;) {
    for (int i = 0; i < POLLS && pool->generation == seen; i++) sched_yield();
    pthread_mutex_lock(&pool->lock);
    while (pool->generation == seen) pthread_cond_wait(&pool->posted, &pool->lock);
    seen = pool->generation;
    bool stopping = pool->stopping;
    loop *work = pool->open;
    int worker = work && pool->joined + 1 < work->workers ? ++pool->joined : 0;
    if (worker) pool->working++;
    pthread_mutex_unlock(&pool->lock);
    if (stopping) return NULL;
    if (!worker) continue;

    take_ranges(work, worker);
    pthread_mutex_lock(&pool->lock);
    if (--pool->working == 0) pthread_cond_signal(&pool->drained);
    pthread_mutex_unlock(&pool->lock);
  }
}

static lam_pool *pool_create(void) {
  lam_pool *pool = calloc(1, sizeof *pool);
  if (!pool) return NULL;
  pthread_mutex_init(&pool->lock, NULL);
  pthread_cond_init(&pool->posted, NULL);
  pthread_cond_init(&pool->drained, NULL);
  return pool;
}

/* A helper that cannot start costs only time. Helpers leave every signal to the host's threads. */
static void pool_grow(lam_pool *pool, int helpers) {
  if (pool->started >= helpers) return;
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  while (pool->started < helpers &&
         !pthread_create(&pool->helpers[pool->started], NULL, help, pool))
    pool->started++;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void pool_run(lam_pool *pool, loop *work) {
  pthread_mutex_lock(&pool->lock);
  pool->running = true;
  pool->open = work;
  pool->joined = 0;
  pool->generation++;
  pthread_mutex_unlock(&pool->lock);
  pthread_cond_broadcast(&pool->posted);

  take_ranges(work, 0);

  /* Helpers that have not woken by now are not waited for. */
  for (int i = 0; i < POLLS && pool->working > 0; i++) sched_yield();
  pthread_mutex_lock(&pool->lock);
  pool->open = NULL;
  while (pool->working > 0) pthread_cond_wait(&pool->drained, &pool->lock);
  pool->running = false;
  pthread_mutex_unlock(&pool->lock);
}

void lam_pool_free(lam_pool *pool) {
  if (!pool) return;
  pthread_mutex_lock(&pool->lock);
  pool->stopping = true;
  pool->generation++;
  pthread_mutex_unlock(&pool->lock);
  pthread_cond_broadcast(&pool->posted);
  for (int i = 0; i < pool->started; i++) pthread_join(pool->helpers[i], NULL);
  pthread_cond_destroy(&pool->posted);
  pthread_cond_destroy(&pool->drained);
  pthread_mutex_destroy(&pool->lock);
  free(pool);
}

int lam_parallel_workers(const lam_context *ctx, int64_t count, int64_t grain) {
  return (int)lam_max(1, lam_min(ctx->threads, lam_ceil_div(count, grain)));
}

void lam_parallel_for(lam_context *ctx, int64_t count, int64_t grain, lam_task *task, void *job) {
  loop work = {.task = task, .job = job, .count = count, .grain = grain};
  work.workers = lam_parallel_workers(ctx, count, grain);
  if (work.workers > 1 && !ctx->pool) ctx->pool = pool_create();
  if (work.workers == 1 || !ctx->pool || ctx->pool->running) {
    take_ranges(&work, 0);
    return;
  }
  pool_grow(ctx->pool, work.workers - 1);
  pool_run(ctx->pool, &work);
}
