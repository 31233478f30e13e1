/* A host that times itself: `timer NAME CODE ...` prints "NAME 1.23 ms" for an engine's start, and
 * for each piece of code. Every run is lent a `photograph`, and leaves an array in `result`. */
#include <lamina.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROWS = 4000, COLUMNS = 6000, REPEATS = 7 };

static const double SHORTEST_TURN = 0.002;
static const lamina_options ONE_THREAD = {.threads = 1};

static uint16_t pixels[ROWS * COLUMNS];
static lamina *engine;

static void check(lamina_status status) {
  if (status == LAMINA_OK) return;
  fprintf(stderr, "%s\n", lamina_error(engine));
  exit(EXIT_FAILURE);
}

static void start(const char *code) {
  engine = lamina_new(&ONE_THREAD);
  if (!engine) exit(EXIT_FAILURE);
  check(lamina_run(engine, code, NULL));
}

static void start_and_close(const char *code) {
  start(code);
  lamina_close(engine);
}

static void exchange(const char *code) {
  lamina_array array = {.data = pixels, .type = LAMINA_U16, .rank = 2, .shape = {ROWS, COLUMNS}};
  check(lamina_lend(engine, "photograph", &array, NULL));
  check(lamina_run(engine, code, NULL));
  check(lamina_borrow(engine, "result", &array));
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void report(const char *name, void work(const char *code), const char *code) {
  double best = 1e9;
  for (int turn = 0; turn < REPEATS; turn++) {
    double began = now();
    int calls = 0;
    for (; calls == 0 || now() - began < SHORTEST_TURN; calls++) work(code);
    double seconds = (now() - began) / calls;
    best = seconds < best ? seconds : best;
  }
  printf("%s %f ms\n", name, 1e3 * best);
}

int main(int argc, char **argv) {
  for (int i = 0; i < ROWS * COLUMNS; i++) pixels[i] = (uint16_t)i;
  report("start", start_and_close, "lamina.array.ones(1)");
  for (int i = 1; i + 1 < argc; i += 2) {
    start("");
    report(argv[i], exchange, argv[i + 1]);
    lamina_close(engine);
  }
  return EXIT_SUCCESS;
}
