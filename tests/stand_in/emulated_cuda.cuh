/* Enough of CUDA for a host compiler to build a kernel that uses threads, barriers, clusters and
 * dynamic shared memory called `memory`. It shows what a kernel computes, and nothing of its speed.
 *
 * Each thread runs alone from barrier to barrier, in an order that reverses with each block, so a
 * missing barrier spoils the result. Shared memory starts as NaNs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define __device__
#define __global__
#define __shared__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __builtin_assume(...)
#define __align__(bytes) alignas(bytes)

static struct {
    unsigned x, y;
} threadIdx, blockIdx, blockDim, gridDim;

template <class T> static T min(T a, T b)
{
    return a < b ? a : b;
}

template <class T> static T max(T a, T b)
{
    return a < b ? b : a;
}

template <class T> struct pair_of {
    T x, y;
};
using float2 = pair_of<float>;
using double2 = pair_of<double>;

/* Blocks run one after another, and there are no caches. */
#define __ldcg(from) (*(from))
#define __ldcs(from) (*(from))
#define __ldg(...) (*(__VA_ARGS__))
#define __stcs(to, ...) (*(to) = (__VA_ARGS__))
#define __threadfence()
#define atomicAdd(to, value) (*(to) += (value))

template <class T> static void emulated_sincospi(T x, T *sine, T *cosine)
{
    *sine = sinl(M_PIl * x);
    *cosine = cosl(M_PIl * x);
}
#define sincospi emulated_sincospi<double>
#define sincospif emulated_sincospi<float>

/* More accurate than a GPU's. */
#define __cosf cosf
#define __sinf sinf
#define __expf expf
#define rsqrtf(x) (1 / sqrtf(x))

asm(".comm memory, 262144, 128\n.hidden memory");

namespace emulator
{
enum {
    SHARED_BYTES = 262144,
    STACK_BYTES = 32768,
    MAX_THREADS = 1024,
    MAX_CLUSTER = 8
};

extern unsigned char shared[] asm("memory");
static ucontext_t scheduler;
static unsigned waiting, cluster_size;
static bool meets_cluster;

/* The blocks of a cluster take turns, and the one that runs has its shared memory in `shared`. */
static struct block {
    ucontext_t threads[MAX_THREADS];
    char stacks[MAX_THREADS][STACK_BYTES];
    alignas(128) unsigned char shared[SHARED_BYTES];
} cluster[MAX_CLUSTER];

static block &own_block()
{
    return cluster[blockIdx.x % cluster_size];
}

static void start_block(block &started, void (*thread)(), unsigned watched)
{
    memset(started.shared, 0xff, watched);
    for (unsigned i = 0; i < blockDim.x; i++) {
        getcontext(&started.threads[i]);
        started.threads[i].uc_stack = {started.stacks[i], 0, STACK_BYTES};
        started.threads[i].uc_link = &scheduler;
        makecontext(&started.threads[i], thread, 0);
    }
}

/* Up to its end, or to a barrier of the cluster. False if some threads leave while others wait. */
static bool run_block(unsigned watched)
{
    memcpy(shared, own_block().shared, watched);
    meets_cluster = false;
    do {
        waiting = 0;
        for (unsigned i = 0; i < blockDim.x; i++) {
            threadIdx.x = blockIdx.x % 2 ? blockDim.x - 1 - i : i;
            swapcontext(&scheduler, &own_block().threads[threadIdx.x]);
        }
    } while (waiting == blockDim.x && !meets_cluster);
    memcpy(own_block().shared, shared, watched);
    return waiting == (meets_cluster ? blockDim.x : 0);
}

/* Also false if some blocks leave while others wait, or write past their shared memory. */
static bool run_cluster(unsigned first, void (*thread)(), unsigned shared_bytes)
{
    const unsigned watched = min<unsigned>(2 * shared_bytes + 1024, SHARED_BYTES);
    for (unsigned rank = 0; rank < cluster_size; rank++)
        start_block(cluster[rank], thread, watched);
    unsigned met;
    do {
        met = 0;
        for (blockIdx.x = first; blockIdx.x < first + cluster_size; blockIdx.x++) {
            if (!run_block(watched))
                return false;
            met += meets_cluster;
        }
    } while (met == cluster_size);
    for (unsigned rank = 0; rank < cluster_size; rank++)
        for (unsigned i = shared_bytes; i < watched; i++)
            if (cluster[rank].shared[i] != 0xff)
                return false;
    return met == 0;
}

template <class T>
static bool launch(void (*kernel)(T), const void *argument, unsigned blocks, unsigned count,
                   unsigned shared_bytes, unsigned in_cluster)
{
    static void (*function)(T);
    static T value;
    function = kernel;
    value = *(const T *)argument;
    gridDim.x = blocks;
    blockDim.x = count;
    cluster_size = max(in_cluster, 1U);
    bool fine = count <= MAX_THREADS && cluster_size <= MAX_CLUSTER && blocks % cluster_size == 0;
    for (unsigned first = 0; fine && first < blocks; first += cluster_size)
        fine = run_cluster(
            first, [] { function(value); }, shared_bytes);
    return fine;
}

static void await_block()
{
    waiting++;
    swapcontext(&own_block().threads[threadIdx.x], &scheduler);
}

/* The same place in the shared memory of another block of the cluster. */
template <class T> static T *in_block(T *own, unsigned rank)
{
    const bool is_own = &cluster[rank] == &own_block();
    return is_own ? own : (T *)(cluster[rank].shared + ((unsigned char *)own - shared));
}
} // namespace emulator

static void __syncthreads()
{
    emulator::await_block();
}

/* Clusters, in the terms of plugins/fft/chip.cuh. A block must be sent just what it expects. */
#define arrive_in_cluster()

static void await_cluster()
{
    emulator::meets_cluster = true;
    emulator::await_block();
}

static void expect_bytes(unsigned long long *counter, unsigned bytes)
{
    *counter = bytes;
}

template <class T>
static void send(unsigned rank, T *array, unsigned index, T value, unsigned long long *counter)
{
    emulator::in_block(array, rank)[index] = value;
    *emulator::in_block(counter, rank) -= sizeof value;
}

static void await_bytes(unsigned long long *counter)
{
    await_cluster();
    if (*counter != 0)
        abort();
}

#define EMULATE(kernel)                                                                            \
    extern "C" __attribute__((externally_visible)) bool emulate(                                   \
        const void *argument, unsigned blocks, unsigned threads, unsigned shared_bytes,            \
        unsigned cluster)                                                                          \
    {                                                                                              \
        return emulator::launch(kernel, argument, blocks, threads, shared_bytes, cluster);         \
    }
