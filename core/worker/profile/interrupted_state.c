#include "worker/profile/interrupted_state.h"

#include "util/memory.h"

#include <signal.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* Through the kernel, which fails where there is no memory. */
static bool read_memory(uintptr_t address, void *to, size_t size)
{
    const struct iovec local = {to, size};
    const struct iovec remote = {(void *)address, size}; // NOLINT(performance-no-int-to-ptr)
    return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)size;
}

static bool has_code(uintptr_t address, const char *code, size_t size)
{
    char found[8];
    return read_memory(address, found, size) && memcmp(found, code, size) == 0;
}

#define HAS_CODE(address, code) has_code(address, code, sizeof(code) - 1)

#ifdef __x86_64__
#define SYSTEM_CALL "\x0f\x05"
#define PAUSE "\xf3\x90"

enum {
    TRAP_FLAG = 0x100,
    RESUME_FLAG = 0x10000, /* set by a fault, so that the instruction can be run again */
    DENORMAL_FLAGS = 0x12, /* of MXCSR: a denormal operand, and underflow */
    PUSH_FLAGS = 0x9c
};

uintptr_t next_instruction(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

static const unsigned char *next_code(const ucontext_t *context)
{
    return (const unsigned char *)next_instruction(context); // NOLINT(performance-no-int-to-ptr)
}

bool is_to_be_resumed(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_EFL] & RESUME_FLAG;
}

bool can_step(const ucontext_t *context)
{
    const unsigned char *code = next_code(context);
    return code[0] != PUSH_FLAGS && !(code[0] == 0x0f && code[1] == 0x05) &&
           !(code[0] == 0xf3 && code[1] == 0x90) && !sigismember(&context->uc_sigmask, SIGTRAP);
}

void set_stepping(ucontext_t *context, bool is_on)
{
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = is_on ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}

void copy_registers(const ucontext_t *context, uint64_t *registers)
{
    static const int order[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                REG_R12, REG_R13, REG_R14, REG_R15};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        registers[i] = (uint64_t)context->uc_mcontext.gregs[order[i]];
}

bool take_denormal_flags(ucontext_t *context)
{
    const bool were_set = context->uc_mcontext.fpregs->mxcsr & DENORMAL_FLAGS;
    context->uc_mcontext.fpregs->mxcsr &= ~(unsigned)DENORMAL_FLAGS;
    return were_set;
}

/* The address that a 32-bit offset at `at` refers to; 0 if it cannot be read. */
static uintptr_t relative_address(uintptr_t at)
{
    int32_t offset = 0;
    return read_memory(at, &offset, sizeof offset) ? at + sizeof offset + (uintptr_t)offset : 0;
}

/* A call goes through a slot that the loader has filled, directly or by way of a stub. */
uintptr_t called_from(uintptr_t return_address)
{
    uintptr_t slot = 0, callee = 0;
    if (HAS_CODE(return_address - 6, "\xff\x15")) {
        slot = relative_address(return_address - 4);
    } else if (HAS_CODE(return_address - 5, "\xe8")) {
        uintptr_t stub = relative_address(return_address - 4);
        stub += HAS_CODE(stub, "\xf3\x0f\x1e\xfa") ? 4 : 0; /* endbr64 */
        stub += HAS_CODE(stub, "\xf2") ? 1 : 0;             /* bnd */
        slot = HAS_CODE(stub, "\xff\x25") ? relative_address(stub + 2) : 0;
    }
    return slot && read_memory(slot, &callee, sizeof callee) ? callee : 0;
}
#else
#define SYSTEM_CALL "\x01\x00\x00\xd4"
#define PAUSE "\x3f\x20\x03\xd5"

uintptr_t next_instruction(const ucontext_t *context)
{
#ifdef __aarch64__
    return context->uc_mcontext.pc;
#else
    (void)context;
    return 0;
#endif
}

bool is_to_be_resumed(const ucontext_t *context)
{
    (void)context;
    return false;
}

bool can_step(const ucontext_t *context)
{
    (void)context;
    return false;
}

void set_stepping(ucontext_t *context, bool is_on)
{
    (void)context, (void)is_on;
}

void copy_registers(const ucontext_t *context, uint64_t *registers)
{
    (void)context, (void)registers;
}

bool take_denormal_flags(ucontext_t *context)
{
    (void)context;
    return false;
}

uintptr_t called_from(uintptr_t return_address)
{
    (void)return_address;
    return 0;
}
#endif

/* A call that is to be restarted leaves the thread at the instruction, and any other after it. */
bool is_at_system_call(uintptr_t address)
{
    return HAS_CODE(address, SYSTEM_CALL) ||
           HAS_CODE(address - (sizeof SYSTEM_CALL - 1), SYSTEM_CALL);
}

bool is_after_pause(uintptr_t address)
{
    return HAS_CODE(address - (sizeof PAUSE - 1), PAUSE);
}
