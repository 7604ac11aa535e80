/* Shared by the core's own kernels and the host code that launches or mirrors them. */
#ifndef PERFLAB_WORKER_DEVICE_SUPPORT_H
#define PERFLAB_WORKER_DEVICE_SUPPORT_H

#ifdef __CUDACC__
#define ON_BOTH_DEVICES __device__
#else
#define ON_BOTH_DEVICES
#endif

/* One-to-one in `word`, so that no change of a single word can leave the sum as it was. */
ON_BOTH_DEVICES static inline unsigned long long checksum_term(unsigned long long word,
                                                               unsigned long long index)
{
    word += index * 0x9e3779b97f4a7c15ULL;
    word = (word ^ word >> 32) * 0xd6e8feb86659fd93ULL;
    return word ^ word >> 29;
}

/* Of the bytes after the last whole word. */
ON_BOTH_DEVICES static inline unsigned long long checksum_tail_word(const unsigned char *tail,
                                                                    unsigned long long bytes)
{
    unsigned long long word = 0;
    for (unsigned long long at = 0; at < bytes; at++)
        word = word << 8 | tail[at];
    return word;
}

ON_BOTH_DEVICES static inline unsigned long long checksum_tail(const void *memory,
                                                               unsigned long long bytes)
{
    return checksum_term(
        checksum_tail_word((const unsigned char *)memory + bytes / 8 * 8, bytes % 8), bytes / 8);
}

struct checksum_arguments {
    const void *memory;
    unsigned long long bytes;
    unsigned long long *sum;
};

enum {
    FILLER_UNIT_BYTES = 16, /* a thread's */
    FILLER_SHARES = 256,
    FILLER_BYTE = 0x5a
};

struct filler_arguments {
    void *filler;
    unsigned long long units;
    unsigned written_shares; /* of every FILLER_SHARES lines; the rest are read */
};

struct shared_arguments {
    unsigned words, word;
};

/* Lives in host memory that the GPU can reach. */
struct gate {
    volatile int open;
    volatile int expired;
    volatile long long cycles, nanoseconds;
};

struct watch_arguments {
    long long nanoseconds;
    unsigned long long *lost_nanoseconds;
};

struct gate_arguments {
    struct gate *gate;
    long long limit_nanoseconds;
};

#endif
