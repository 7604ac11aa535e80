#include "worker/device/cpu/cpu_state.h"

#include <stdint.h>

#if defined __x86_64__
#include <immintrin.h>

enum {
    FTZ = 0x8000,
    DAZ = 0x40
};

unsigned denormal_mode(void)
{
    return (_mm_getcsr() & FTZ ? FLUSH_DENORMAL_RESULTS : 0) |
           (_mm_getcsr() & DAZ ? FLUSH_DENORMAL_INPUTS : 0);
}

void set_denormal_mode(unsigned mode)
{
    _mm_setcsr((_mm_getcsr() & ~(unsigned)(FTZ | DAZ)) | (mode & FLUSH_DENORMAL_RESULTS ? FTZ : 0) |
               (mode & FLUSH_DENORMAL_INPUTS ? DAZ : 0));
}

void clear_upper_vector_halves(void)
{
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroupper");
}
#else
/* Arm has one bit for both. */
#define FZ (UINT64_C(1) << 24)

static uint64_t control_register(void)
{
    uint64_t bits = 0;
#ifdef __aarch64__
    __asm__ volatile("mrs %0, fpcr" : "=r"(bits));
#endif
    return bits;
}

unsigned denormal_mode(void)
{
    return control_register() & FZ ? FLUSH_DENORMAL_RESULTS | FLUSH_DENORMAL_INPUTS : 0;
}

void set_denormal_mode(unsigned mode)
{
    const uint64_t bits = (control_register() & ~FZ) | (mode ? FZ : 0);
#ifdef __aarch64__
    __asm__ volatile("msr fpcr, %0" : : "r"(bits));
#endif
    (void)bits;
}

void clear_upper_vector_halves(void)
{
}
#endif

/* A predictor keeps the entries that have been useful, so merely random branches displace little.
 * A random pattern that is repeated gets learnt, and takes the kernel's entries in a third of the
 * time. The sizes were found with a quicksort and a filter of 256 to 4096 numbers. */
enum {
    PATTERNS = 4,
    REPEATS = 4,
    WORDS = 256 /* of 64 branches each */
};

static inline uint64_t next_random(uint64_t state)
{
    state ^= state << 13;
    state ^= state >> 7;
    return state ^ state << 17;
}

void scramble_branch_predictor(void)
{
    static _Thread_local uint64_t seed = UINT64_C(0x9e3779b97f4a7c15);
    for (int pattern = 0; pattern < PATTERNS; pattern++) {
        uint64_t state = seed;
        for (int word = 0; word < REPEATS * WORDS; word++) {
            state = next_random(word % WORDS ? state : seed);
#pragma GCC unroll 64
            for (int bit = 0; bit < 64; bit++)
                if (state >> bit & 1)
                    __asm__ volatile("nop");
        }
        seed = state;
    }
}
