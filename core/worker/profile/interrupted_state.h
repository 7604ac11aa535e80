/* What a signal handler can tell of the thread that it has interrupted, and how it makes that
 * thread run one instruction at a time. Only x86-64 lets a process do the latter to itself. */
#ifndef PERFLAB_WORKER_PROFILE_INTERRUPTED_STATE_H
#define PERFLAB_WORKER_PROFILE_INTERRUPTED_STATE_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

uintptr_t next_instruction(const ucontext_t *context);
/* Whether that instruction has been begun: it has had a page fault, or is a string instruction. */
bool is_to_be_resumed(const ucontext_t *context);

/* False before an instruction that enters the kernel, waits, or would see the stepping. */
bool can_step(const ucontext_t *context);
void set_stepping(ucontext_t *context, bool is_on);
void copy_registers(const ucontext_t *context, uint64_t *registers);
/* Whether a denormal number was used or made since the last asking. */
bool take_denormal_flags(ucontext_t *context);

/* These look at the code around an address at which a thread was interrupted. */
bool is_at_system_call(uintptr_t address);
bool is_after_pause(uintptr_t address);
/* Where the call before a return address leads in another library; 0 if there is no telling. */
uintptr_t called_from(uintptr_t return_address);

#endif
