/* lamina.core.mpi: strings between the ranks of an MPI job. MPI belongs to the process, not to a
 * Lua state, and its default handler ends the job on any error of its own. */
#include <limits.h>
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "bind/state.h"

enum { TAG = 1, PAUSE_NANOSECONDS = 200000, MOST_PAUSES = 10000 };

/* MPI's blocking calls spin, and would take a core from the ranks that still work. */
static void pause_briefly(void) {
  nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
}

static bool is_done(MPI_Request request) {
  int done = 0;
  MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
  return done;
}

static bool has_message(int source, MPI_Status *status) {
  int found = 0;
  MPI_Iprobe(source, TAG, MPI_COMM_WORLD, &found, status);
  return found;
}

/* On an abort the launcher drops what it has not yet read from the rank's pipe, and that is the
 * message with the cause. */
static void abort_job(int status) {
  for (int pauses = 0, unread = 0; pauses < MOST_PAUSES; pauses++) {
    if (ioctl(STDERR_FILENO, FIONREAD, &unread) != 0 || unread == 0) break;
    pause_briefly();
  }
  MPI_Abort(MPI_COMM_WORLD, status);
}

/* Only the exit status tells a finished rank from a failed one, for which the others would wait
 * for ever. So would a rank that still sends to this one. */
static void leave_job(int status, void *unused) {
  (void)unused;
  fflush(NULL);
  if (status != 0) abort_job(status);
  MPI_Request everyone = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &everyone);
  for (int done = 0; !done; pause_briefly()) {
    MPI_Test(&everyone, &done, MPI_STATUS_IGNORE);
    if (!has_message(MPI_ANY_SOURCE, MPI_STATUS_IGNORE)) continue;
    fputs("lamina: a rank has ended while another has work for it; all must make the same calls\n",
          stderr);
    abort_job(EXIT_FAILURE);
  }
  MPI_Finalize();
}

/* The cores that the ranks on this machine may use between them, over the count of those ranks. */
static int cores_per_rank(void) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  cpu_set_t own, all;
  if (sched_getaffinity(0, sizeof own, &own) != 0) CPU_ZERO(&own);
  MPI_Allreduce(&own, &all, sizeof own, MPI_BYTE, MPI_BOR, machine);
  int ranks = 1;
  MPI_Comm_size(machine, &ranks);
  MPI_Comm_free(&machine);
  return (int)lam_max(CPU_COUNT(&all) / ranks, 1);
}

static bool is_started(void) {
  int started = 0;
  MPI_Initialized(&started);
  return started;
}

static int mpi_start(lua_State *L) {
  if (is_started()) laml_raise(L, "MPI is already in use in this process");
  int threading = 0, rank = 0, size = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
  on_exit(leave_job, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  lua_pushinteger(L, rank);
  lua_pushinteger(L, size);
  lua_pushinteger(L, cores_per_rank());
  return 3;
}

static int check_peer(lua_State *L, int arg) {
  if (!is_started()) laml_raise(L, "MPI is not started");
  int rank = 0, size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  lua_Integer peer = luaL_checkinteger(L, arg);
  luaL_argcheck(L, peer >= 0 && peer < size && peer != rank, arg, "not another rank of the job");
  return (int)peer;
}

static int mpi_send(lua_State *L) {
  int peer = check_peer(L, 1);
  size_t length = 0;
  const char *message = luaL_checklstring(L, 2, &length);
  if (length > INT_MAX) laml_raise(L, "a rank can send 2 GB at a time, got %zu bytes", length);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(message, (int)length, MPI_BYTE, peer, TAG, MPI_COMM_WORLD, &request);
  while (!is_done(request)) pause_briefly();
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return 0;
}

static int mpi_receive(lua_State *L) {
  int peer = check_peer(L, 1), length = 0;
  MPI_Status status;
  while (!has_message(peer, &status)) pause_briefly();
  MPI_Get_count(&status, MPI_BYTE, &length);
  luaL_Buffer buffer;
  char *message = luaL_buffinitsize(L, &buffer, (size_t)length);
  MPI_Recv(message, length, MPI_BYTE, peer, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  luaL_pushresultsize(&buffer, (size_t)length);
  return 1;
}

int luaopen_lamina_core_mpi(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"start", mpi_start}, {"send", mpi_send}, {"receive", mpi_receive}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
