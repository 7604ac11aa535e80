#include "worker/device/cuda/lines/sass.h"

#include "util/memory.h"

/* The low nine bits of the opcode. The three above them give the form of the operands. */
static const struct operation {
    unsigned first, last;
    enum sass_kind kind;
    bool is_plain;
} operations[] = {
    {0x180, 0x181, SASS_GLOBAL, true},  /* LD, LDG */
    {0x185, 0x186, SASS_GLOBAL, true},  /* ST, STG */
    {0x183, 0x183, SASS_LOCAL, true},   /* LDL */
    {0x187, 0x187, SASS_LOCAL, true},   /* STL */
    {0x184, 0x184, SASS_SHARED, true},  /* LDS */
    {0x188, 0x188, SASS_SHARED, true},  /* STS */
    {0x18c, 0x18d, SASS_SHARED, false}, /* ATOMS */
    {0x03b, 0x03b, SASS_SHARED, false}, /* LDSM */
    {0x160, 0x17f, SASS_GLOBAL, false}, /* textures, and accesses of 32 bytes */
    {0x18a, 0x18e, SASS_GLOBAL, false}, /* ATOM, RED */
    {0x1a2, 0x1a6, SASS_GLOBAL, false}, /* ATOMG, REDG */
    {0x1a8, 0x1a9, SASS_GLOBAL, false}, /* ATOMG */
    {0x1ae, 0x1af, SASS_GLOBAL, false}, /* LDGSTS, and its barrier */
    {0x143, 0x144, SASS_CALL, false},
};

static unsigned field(const struct gpu_instruction *instruction, unsigned first, unsigned bits)
{
    return (instruction->words[first / 64] >> first % 64) & ((1U << bits) - 1);
}

static struct operation operation_of(const struct gpu_instruction *instruction)
{
    const unsigned opcode = field(instruction, 0, 9);
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (opcode >= operations[i].first && opcode <= operations[i].last)
            return operations[i];
    return (struct operation){0};
}

enum sass_kind sass_kind_of(const struct gpu_instruction *instruction)
{
    return operation_of(instruction).kind;
}

int sass_access_bytes(const struct gpu_instruction *instruction)
{
    static const int bytes[] = {1, 1, 2, 2, 4, 8, 16, 16};
    return operation_of(instruction).is_plain ? bytes[field(instruction, 73, 3)] : 0;
}

/* One is for the result, and one for the registers that it has yet to read. 7 stands for none. */
unsigned sass_sets(const struct gpu_instruction *instruction)
{
    return (1U << field(instruction, 110, 3) | 1U << field(instruction, 113, 3)) & 0x3f;
}

unsigned sass_waits_for(const struct gpu_instruction *instruction)
{
    return field(instruction, 116, 6);
}
