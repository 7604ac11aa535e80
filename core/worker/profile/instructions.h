/* A trace, decoded: what each instruction does, which memory it touches, and what it waits for. */
#ifndef PERFLAB_WORKER_PROFILE_INSTRUCTIONS_H
#define PERFLAB_WORKER_PROFILE_INSTRUCTIONS_H

#include "worker/profile/recording.h"

enum instruction_kind {
    KIND_INTEGER,
    KIND_MOVE,
    KIND_INTEGER_MULTIPLY,
    KIND_FLOAT_ADD,
    KIND_FLOAT_MULTIPLY,
    KIND_OTHER_VECTOR, /* anything else on the vector registers */
    KIND_FLOAT_DIVIDE, /* or a square root */
    KIND_INTEGER_DIVIDE,
    KIND_X87,
    KIND_ATOMIC,
    KIND_BRANCH, /* a conditional one */
    KIND_JUMP,
    KIND_CALL,
    KIND_STRING, /* one round of a `rep` instruction, whose real speed a trace does not show */
    INSTRUCTION_KINDS
};

enum {
    MOST_PRODUCERS = 8
};

struct instruction {
    uintptr_t address;
    enum instruction_kind kind;
    unsigned vector_bytes;  /* 0 unless it works on several elements at once */
    unsigned element_bytes; /* 0 if unknown */
    unsigned flops;
    bool is_float, is_taken, meets_denormal;

    bool loads, stores;
    bool is_on_stack;
    bool is_gather; /* or a scatter. Its addresses are unknown */
    uintptr_t memory;
    unsigned memory_bytes;

    /* The places in the trace of those that make its inputs. The first few make its address. */
    int producers[MOST_PRODUCERS];
    int producer_count, address_producer_count;
    int previous; /* the place of its last execution, or -1 */
};

struct instructions {
    struct instruction items[TRACE_STEPS];
    int count;
};

/* Whether this build can decode this processor's instructions. */
bool can_decode(void);
void decode_trace(const struct trace *trace, struct instructions *decoded);
/* The instruction at an address, in Intel's syntax; "" if it cannot be decoded. The caller frees
 * it.
 */
char *instruction_text(uintptr_t address);

#endif
