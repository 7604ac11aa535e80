/* Enough of CUDA for a host compiler to build a kernel that uses threads, barriers and dynamic
 * shared memory called `memory`. It shows what a kernel computes, and nothing of its speed.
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
    MAX_THREADS = 1024
};

extern unsigned char shared[] asm("memory");
static ucontext_t scheduler, threads[MAX_THREADS];
static char stacks[MAX_THREADS][STACK_BYTES];
static unsigned waiting;

/* False if some threads leave while others wait, or if they write past their shared memory. */
static bool run_block(void (*thread)(), unsigned shared_bytes)
{
    const unsigned watched = min<unsigned>(2 * shared_bytes + 1024, SHARED_BYTES);
    memset(shared, 0xff, watched);
    for (unsigned i = 0; i < blockDim.x; i++) {
        getcontext(&threads[i]);
        threads[i].uc_stack = {stacks[i], 0, STACK_BYTES};
        threads[i].uc_link = &scheduler;
        makecontext(&threads[i], thread, 0);
    }
    do {
        waiting = 0;
        for (unsigned i = 0; i < blockDim.x; i++) {
            threadIdx.x = blockIdx.x % 2 ? blockDim.x - 1 - i : i;
            swapcontext(&scheduler, &threads[threadIdx.x]);
        }
    } while (waiting == blockDim.x);
    for (unsigned i = shared_bytes; i < watched; i++)
        if (shared[i] != 0xff)
            return false;
    return waiting == 0;
}

template <class T>
static bool launch(void (*kernel)(T), const void *argument, unsigned blocks, unsigned count,
                   unsigned shared_bytes)
{
    static void (*function)(T);
    static T value;
    function = kernel;
    value = *(const T *)argument;
    gridDim.x = blocks;
    blockDim.x = count;
    bool fine = count <= MAX_THREADS;
    for (blockIdx.x = 0; fine && blockIdx.x < blocks; blockIdx.x++)
        fine = run_block([] { function(value); }, shared_bytes);
    return fine;
}
} // namespace emulator

static void __syncthreads()
{
    emulator::waiting++;
    swapcontext(&emulator::threads[threadIdx.x], &emulator::scheduler);
}

#define EMULATE(kernel)                                                                            \
    extern "C" __attribute__((externally_visible)) bool emulate(                                   \
        const void *argument, unsigned blocks, unsigned threads, unsigned shared_bytes)            \
    {                                                                                              \
        return emulator::launch(kernel, argument, blocks, threads, shared_bytes);                  \
    }
