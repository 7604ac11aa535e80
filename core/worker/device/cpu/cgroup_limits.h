/* What the kernel and this process's control groups allow it. */
#ifndef PERFLAB_WORKER_DEVICE_CPU_CGROUP_LIMITS_H
#define PERFLAB_WORKER_DEVICE_CPU_CGROUP_LIMITS_H

/* `root` is "" except in tests. Both are infinite where nothing sets a limit. */
double allowed_processors(const char *root);
double allowed_free_bytes(const char *root);

#endif
