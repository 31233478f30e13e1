#include "base/allowance.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The number after `skipped` others on a file's first line. NaN for none, such as "max". */
static double read_number(const char *path, int skipped) {
  char line[256] = "";
  FILE *file = fopen(path, "re");
  if (!file) return NAN;
  char *next = fgets(line, sizeof line, file);
  fclose(file);
  if (!next) return NAN;
  for (int i = 0; i < skipped; i++) strtoull(next, &next, 10);
  char *end = NULL;
  double number = (double)strtoull(next, &end, 10);
  return end == next ? NAN : number;
}

/* A scheduler limits the job and runs the process in a group below it, and a container sees its own
 * group as the root. So every ancestor counts. Shortens `group`. */
static double least_upwards(const char *mount, const char *tree, char *group, const char *name) {
  double least = INFINITY;
  for (;;) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s%s%s/%s", mount, tree, group, name) < (int)sizeof path)
      least = fmin(least, read_number(path, 0));
    char *last = strrchr(group, '/');
    if (!last) return least;
    *last = '\0';
  }
}

double lam_cgroup_limit(const char *membership, const char *mount) {
  static const char VERSION_1[] = ":memory:";
  static const char VERSION_2[] = "0::";
  double least = INFINITY;
  FILE *file = fopen(membership, "re");
  if (!file) return least;
  for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
    line[strcspn(line, "\n")] = '\0';
    char *controller = strstr(line, VERSION_1);
    if (strncmp(line, VERSION_2, strlen(VERSION_2)) == 0)
      least = fmin(least, least_upwards(mount, "", line + strlen(VERSION_2), "memory.max"));
    else if (controller)
      least = fmin(least, least_upwards(mount, "/memory", controller + strlen(VERSION_1),
                                        "memory.limit_in_bytes"));
  }
  fclose(file);
  return least;
}

/* `column` is where /proc/self/statm counts the pages that the limit applies to. */
static double left_under(int resource, int column) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return INFINITY;
  double taken = fmax(0, read_number("/proc/self/statm", column)) * (double)sysconf(_SC_PAGESIZE);
  return fmax(0, (double)limit.rlim_cur - taken);
}

size_t lam_memory_allowance(void) {
  enum { ALL_PAGES = 0, DATA_PAGES = 5 };
  double machine = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  double group = lam_cgroup_limit("/proc/self/cgroup", "/sys/fs/cgroup");
  double process = fmin(left_under(RLIMIT_AS, ALL_PAGES), left_under(RLIMIT_DATA, DATA_PAGES));
  return (size_t)fmin(machine, fmin(group, process));
}
