/* State that one call leaves in a core for the next. Each function acts on the calling thread. */
#ifndef PERFLAB_WORKER_DEVICE_CPU_CPU_STATE_H
#define PERFLAB_WORKER_DEVICE_CPU_CPU_STATE_H

/* The bits of a floating-point mode. 0 is IEEE 754's. */
enum {
    FLUSH_DENORMAL_RESULTS = 1,
    FLUSH_DENORMAL_INPUTS = 2
};

unsigned denormal_mode(void);
void set_denormal_mode(unsigned mode);

/* On some processors SSE code is several times slower while the upper halves of the vector
 * registers are in use, as hand-written code may leave them. */
void clear_upper_vector_halves(void);

/* Displaces what the branch predictor has learnt. Takes about half a millisecond. */
void scramble_branch_predictor(void);

#endif
