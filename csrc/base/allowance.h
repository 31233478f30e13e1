/* How much memory this process may take. */
#ifndef LAM_ALLOWANCE_H
#define LAM_ALLOWANCE_H

#include <stddef.h>

/* The least of the machine's memory, the limits of the process's control groups, and what its
 * limits on address space and data (ulimit -v and -d) leave. In bytes. */
size_t lam_memory_allowance(void);

/* The least memory limit of the groups that the file `membership` lists, in the format of
 * /proc/self/cgroup, and of their ancestors, in the tree at `mount`. Infinity if there is none. */
double lam_cgroup_limit(const char *membership, const char *mount);

#endif
