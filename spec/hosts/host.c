/* Drives the embedding library for spec/embedding_spec.lua: `host MODE [SCRIPT...]` prints what
 * happens, and the spec judges it. */
#include <lamina.h>
#include <lauxlib.h>
#include <lualib.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void log_line(void *user, const char *line) { printf("%s: %s\n", (const char *)user, line); }

static void run_all(lamina *engine, char **scripts) {
  for (; *scripts; scripts++) {
    lamina_status status = lamina_run(engine, *scripts, NULL);
    printf("%d %s\n", status, lamina_error(engine));
  }
}

static void released(void *data) { printf("released %g\n", *(const float *)data); }

static void buffers(char **scripts) {
  static float values[2][3] = {{1, 2, 3}, {4, 5, 6}};
  lamina *engine = lamina_new(&(lamina_options){.log = log_line, .user = "log"});
  lamina_lend(engine, "a", &(lamina_array){values, LAMINA_F32, 2, {3, 2}, {1, 3}}, released);
  run_all(engine, scripts);
  lamina_array view;
  if (!lamina_borrow(engine, "b", &view))
    printf("offset %td, stride %d\n", (float *)view.data - values[0], (int)view.stride[0]);
  lamina_lend(engine, "c", &(lamina_array){values, LAMINA_F32, 7, {0}, {0}}, released);
  puts(lamina_error(engine));
  lamina_close(engine);
}

static void attached(char **scripts) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  lamina *refused = lamina_attach(L, &(lamina_options){.restricted = true});
  puts(lamina_error(refused));
  lamina_close(refused);
  lamina *engine = lamina_attach(L, &(lamina_options){.log = log_line, .user = "log"});
  run_all(engine, scripts);
  lamina_close(engine);
  printf("stack %d, later %d\n", lua_gettop(L),
         luaL_dostring(L, "lamina.design.run { problem = 'mbb', iterations = 1 }"));
  lua_close(L);
}

static int count_threads(void) {
  FILE *status = fopen("/proc/self/status", "r");
  char line[256];
  int threads = 0;
  while (status && fgets(line, sizeof line, status))
    if (strncmp(line, "Threads:", 8) == 0) threads = (int)strtol(line + 8, NULL, 10);
  if (status) fclose(status);
  return threads;
}

static void many(const char *script) {
  size_t settled = 0;
  int threads = 0;
  int failures = 0;
  for (int i = 0; i < 1000; i++) {
    lamina *engine = lamina_new(&(lamina_options){.threads = 2});
    failures += lamina_run(engine, script, NULL) != LAMINA_OK;
    lamina_close(engine);
    if (i == 50) settled = mallinfo2().uordblks, threads = count_threads();
  }
  printf("failures %d, threads %d, bytes %td\n", failures, count_threads() - threads,
         (ptrdiff_t)(mallinfo2().uordblks - settled));
}

static void *study(void *script) {
  lamina *engine = lamina_new(&(lamina_options){.threads = 2});
  double answer = 0;
  if (lamina_run(engine, script, NULL) || lamina_get_number(engine, "answer", &answer))
    puts(lamina_error(engine));
  printf("%.17g\n", answer);
  lamina_close(engine);
  return NULL;
}

static void *cancel_soon(void *engine) {
  usleep(200000);
  lamina_cancel(engine);
  return NULL;
}

int main(int argc, char **argv) {
  const char *mode = argc > 2 ? argv[1] : "";
  pthread_t other;
  if (strcmp(mode, "buffers") == 0) buffers(argv + 2);
  else if (strcmp(mode, "attached") == 0) attached(argv + 2);
  else if (strcmp(mode, "many") == 0) many(argv[2]);
  else if (strcmp(mode, "threads") == 0) {
    pthread_create(&other, NULL, study, argv[2]);
    study(argv[2]);
    pthread_join(other, NULL);
  } else {
    bool restricted = strcmp(mode, "restricted") == 0;
    lamina_options options = {.restricted = restricted, .log = log_line, .user = "log"};
    if (restricted) options.memory_limit = 100 << 20, options.time_limit = strtod(argv[2], NULL);
    lamina *engine = lamina_new(&options);
    if (!restricted) pthread_create(&other, NULL, cancel_soon, engine);
    run_all(engine, argv + 2 + restricted);
    if (!restricted) pthread_join(other, NULL);
    lamina_close(engine);
  }
  return 0;
}
