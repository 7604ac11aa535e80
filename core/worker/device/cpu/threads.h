/* The processors that this process may use, and the threads on them. */
#ifndef PERFLAB_WORKER_DEVICE_CPU_THREADS_H
#define PERFLAB_WORKER_DEVICE_CPU_THREADS_H

#include <perflab/plugin.h>
#include <stdbool.h>

/* Only LLVM's and Intel's OpenMP runtimes have it. */
#define LLVM_OPENMP_MARK "__kmpc_fork_call"

enum {
    CACHE_LEVELS = 3
};

/* Physical cores inside the affinity mask and the cgroup's quota: what `threads = all` means. */
int threads_all(void);
/* Those of them that are of the fastest kind, which come first; 0 if all are of one kind. */
int threads_fast(void);
/* The most that can be asked for, counting hardware threads. */
int threads_limit(void);
/* Processor numbers in the order that threads take them: physical cores first. */
const int *threads_cpus(void);

/* Gives OpenMP `count` threads and pins each. */
void threads_use(int count);
/* The same for a variant's calls, which may have another denormal mode, as in cpu_state.h. */
void threads_use_in_mode(int count, unsigned mode);
/* For a library with a pool of its own: ends OpenMP's, and confines what is left to `count`. */
void threads_hand_over(int count, unsigned mode);
/* Returns to that state after a threads_use, keeping any pinning that the library did. */
void threads_hand_over_again(unsigned mode);
/* Pins the calling thread as that member of a team. */
void threads_pin_caller(int number);
/* Lets the calling thread, and so any that it starts, run on every allowed processor. */
void threads_unpin_caller(void);
/* Before code is loaded that may bring LLVM's or Intel's runtime. Unpins the caller. */
void threads_expect_other_openmp(void);
/* How many threads the core itself may use now without waking a pool that should sleep. */
int threads_team(void);
/* Waits until no other thread runs, as those of an idle pool do for a while. False if one still
 * does after some time. */
bool threads_settle(void);

/* The level's capacity (from 1) summed over the first `count` threads; 0 if there is no such. */
uint64_t threads_cache_bytes(int level, int count);

/* The widest vectors that the processor has and PERFLAB_SIMD allows. */
perflab_simd threads_simd(void);
const char *simd_name(perflab_simd simd);

#endif
