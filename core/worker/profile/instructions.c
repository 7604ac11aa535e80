#include "worker/profile/instructions.h"

#include "util/memory.h"
#include "util/text.h"

#if defined HAVE_ZYDIS && defined __x86_64__
#include <Zydis/Zydis.h>
#include <string.h>

/* The numbers by which registers are known here. */
enum {
    NO_REGISTER = -1,
    STACK_POINTER = 4,
    FIRST_VECTOR = GENERAL_REGISTERS,
    FIRST_MASK = FIRST_VECTOR + 32,
    FLAGS = FIRST_MASK + 8,
    REGISTER_COUNT
};

enum {
    /* Memory this near the stack pointer is taken for a function's own variables. */
    FRAME_BYTES = 4096
};

struct decoded {
    ZydisDecodedInstruction head;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

bool can_decode(void)
{
    return true;
}

/* The decoder reads no further than the instruction's end. */
static bool decode(uintptr_t address, struct decoded *to)
{
    ZydisDecoder decoder;
    const void *code = (const void *)address; // NOLINT(performance-no-int-to-ptr)
    return ZYAN_SUCCESS(
               ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64)) &&
           ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, ZYDIS_MAX_INSTRUCTION_LENGTH,
                                               &to->head, to->operands));
}

char *instruction_text(uintptr_t address)
{
    struct decoded one;
    ZydisFormatter formatter;
    char text[128] = "";
    if (decode(address, &one) &&
        ZYAN_SUCCESS(ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL)))
        ZydisFormatterFormatInstruction(&formatter, &one.head, one.operands,
                                        one.head.operand_count_visible, text, sizeof text,
                                        ZYDIS_RUNTIME_ADDRESS_NONE, NULL);
    return copy_text(text);
}

static int number_of(ZydisRegister name)
{
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
        return (int)(whole - ZYDIS_REGISTER_RAX);
    if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31)
        return FIRST_VECTOR + (int)(whole - ZYDIS_REGISTER_ZMM0);
    if (name >= ZYDIS_REGISTER_K1 && name <= ZYDIS_REGISTER_K7)
        return FIRST_MASK + (int)(name - ZYDIS_REGISTER_K0);
    return NO_REGISTER;
}

static unsigned widest_vector_register(const struct decoded *one)
{
    unsigned bytes = 0;
    for (int i = 0; i < one->head.operand_count_visible; i++) {
        if (one->operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        const ZydisRegister name = one->operands[i].reg.value;
        const unsigned width = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name) / 8U;
        bytes = width >= 16 && width > bytes ? width : bytes;
    }
    return bytes;
}

static bool has_any(const char *name, const char *const *parts)
{
    while (*parts && !strstr(name, *parts))
        parts++;
    return *parts;
}

#define HAS_ANY(name, ...) has_any(name, (const char *const[]){__VA_ARGS__, NULL})

/* A floating-point instruction's name ends in s or p, for scalar or packed, and in its type. */
static void classify_vector(const struct decoded *one, unsigned bytes, struct instruction *to)
{
    const char *name = ZydisMnemonicGetString(one->head.mnemonic);
    const char *suffix = name + strlen(name) - 2;
    const bool is_float = !starts_with(name + (*name == 'v'), "p") && strchr("sp", suffix[0]) &&
                          strchr("sdh", suffix[1]);
    const bool is_scalar = (is_float && suffix[0] == 's' && !strstr(name, "broadcast")) ||
                           HAS_ANY(name, "ss2si", "sd2si");
    to->is_float = is_float;
    to->vector_bytes = is_scalar ? 0 : bytes;
    to->element_bytes = !is_float ? 0 : suffix[1] == 'd' ? 8 : suffix[1] == 's' ? 4 : 2;
    const bool is_fused = HAS_ANY(name, "fmadd", "fmsub", "fnmadd", "fnmsub");
    if (one->head.meta.category == ZYDIS_CATEGORY_DATAXFER)
        to->kind = KIND_MOVE;
    else if (is_float && HAS_ANY(name, "div", "sqrt") && !strstr(name, "rsqrt"))
        to->kind = KIND_FLOAT_DIVIDE;
    else if (is_fused || strstr(name, "mul"))
        to->kind = KIND_FLOAT_MULTIPLY;
    else if (is_float && HAS_ANY(name, "add", "sub", "min", "max"))
        to->kind = KIND_FLOAT_ADD;
    else
        to->kind = KIND_OTHER_VECTOR;
    if (is_float && to->kind != KIND_MOVE && to->kind != KIND_OTHER_VECTOR)
        to->flops = (is_fused ? 2 : 1) * (is_scalar ? 1 : bytes / to->element_bytes);
}

static enum instruction_kind general_kind(const ZydisDecodedInstruction *head)
{
    switch (head->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return KIND_BRANCH;
    case ZYDIS_CATEGORY_UNCOND_BR:
    case ZYDIS_CATEGORY_RET:
        return KIND_JUMP;
    case ZYDIS_CATEGORY_CALL:
        return KIND_CALL;
    case ZYDIS_CATEGORY_X87_ALU:
        return KIND_X87;
    case ZYDIS_CATEGORY_STRINGOP:
        return KIND_STRING;
    case ZYDIS_CATEGORY_DATAXFER:
        return KIND_MOVE;
    default: {
        const char *name = ZydisMnemonicGetString(head->mnemonic);
        return strstr(name, "div")   ? KIND_INTEGER_DIVIDE
               : strstr(name, "mul") ? KIND_INTEGER_MULTIPLY
                                     : KIND_INTEGER;
    }
    }
}

static void add_producer(struct instruction *to, int producer)
{
    if (producer >= 0 && to->producer_count < MOST_PRODUCERS)
        to->producers[to->producer_count++] = producer;
}

/* `writers` has, for each register, the place of the last instruction that wrote it. */
static void add_input(struct instruction *to, const int *writers, ZydisRegister name)
{
    const int number = number_of(name);
    if (number != NO_REGISTER && number != STACK_POINTER)
        add_producer(to, writers[number]);
}

static uint64_t value_of(const struct traced_step *step, const struct decoded *one,
                         ZydisRegister name)
{
    const int number = number_of(name);
    return name == ZYDIS_REGISTER_RIP                            ? step->address + one->head.length
           : number != NO_REGISTER && number < GENERAL_REGISTERS ? step->registers[number]
                                                                 : 0;
}

static void add_memory_operand(const struct traced_step *step, const struct decoded *one,
                               const ZydisDecodedOperand *operand, const int *writers,
                               struct instruction *to)
{
    add_input(to, writers, operand->mem.base);
    add_input(to, writers, operand->mem.index);
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ||
        one->head.meta.category == ZYDIS_CATEGORY_PREFETCH)
        return;
    to->address_producer_count = to->producer_count;
    to->loads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    to->stores = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    to->is_gather = operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB;
    to->memory = value_of(step, one, operand->mem.base) +
                 value_of(step, one, operand->mem.index) * operand->mem.scale +
                 (uint64_t)operand->mem.disp.value;
    to->memory_bytes = operand->size / 8U;
    to->is_on_stack = operand->mem.segment == ZYDIS_REGISTER_FS ||
                      to->memory + FRAME_BYTES - step->registers[STACK_POINTER] < 2 * FRAME_BYTES;
    if (to->memory_bytes < 16 && !to->is_gather && to->kind == KIND_MOVE)
        to->vector_bytes = 0;
    if (!to->element_bytes && to->memory_bytes <= 8)
        to->element_bytes = to->memory_bytes;
    if ((one->head.attributes & ZYDIS_ATTRIB_HAS_LOCK) || one->head.mnemonic == ZYDIS_MNEMONIC_XCHG)
        to->kind = KIND_ATOMIC;
}

/* As in xor eax, eax, whose result does not depend on the register. */
static bool is_zeroing(const struct decoded *one)
{
    const int count = one->head.operand_count_visible;
    const ZydisDecodedOperand *last = &one->operands[count ? count - 1 : 0];
    return count >= 2 && last->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           last[-1].type == ZYDIS_OPERAND_TYPE_REGISTER && last->reg.value == last[-1].reg.value &&
           HAS_ANY(ZydisMnemonicGetString(one->head.mnemonic), "xor", "psub");
}

static void add_operands(const struct traced_step *step, const struct decoded *one, int place,
                         int *writers, struct instruction *to)
{
    const ZydisDecodedOperand *operands = one->operands, *end = operands + one->head.operand_count;
    for (const ZydisDecodedOperand *operand = operands; operand < end; operand++)
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !to->memory_bytes)
            add_memory_operand(step, one, operand, writers, to);
    for (const ZydisDecodedOperand *operand = operands; operand < end; operand++)
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && !is_zeroing(one) &&
            (operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE)))
            add_input(to, writers, operand->reg.value);
    const ZydisAccessedFlags *flags = one->head.cpu_flags;
    if (flags && flags->tested)
        add_producer(to, writers[FLAGS]);
    for (const ZydisDecodedOperand *operand = operands; operand < end; operand++)
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) &&
            number_of(operand->reg.value) != NO_REGISTER)
            writers[number_of(operand->reg.value)] = place;
    if (flags && (flags->modified | flags->set_0))
        writers[FLAGS] = place;
}

/* Its last execution, and the store whose value it loads. */
static void link_to_earlier(struct instruction *all, int place)
{
    struct instruction *one = &all[place];
    one->previous = place - 1;
    while (one->previous >= 0 && all[one->previous].address != one->address)
        one->previous--;
    int store = one->loads && !one->is_gather ? place - 1 : -1;
    while (store >= 0 && !(all[store].stores && all[store].memory == one->memory))
        store--;
    add_producer(one, store);
}

void decode_trace(const struct trace *trace, struct instructions *decoded)
{
    int writers[REGISTER_COUNT];
    memset(writers, -1, sizeof writers);
    struct decoded one;
    /* The last step only shows where the one before it has led. */
    for (decoded->count = 0; (size_t)decoded->count + 1 < trace->count; decoded->count++) {
        const struct traced_step *step = &trace->steps[decoded->count];
        if (!decode(step->address, &one))
            return;
        struct instruction *to = &decoded->items[decoded->count];
        *to = (struct instruction){.address = step->address,
                                   .kind = general_kind(&one.head),
                                   .is_taken = step[1].address != step->address + one.head.length,
                                   .meets_denormal = step->meets_denormal};
        if (widest_vector_register(&one))
            classify_vector(&one, widest_vector_register(&one), to);
        if (one.head.mnemonic != ZYDIS_MNEMONIC_NOP)
            add_operands(step, &one, decoded->count, writers, to);
        link_to_earlier(decoded->items, decoded->count);
    }
}
#else
bool can_decode(void)
{
    return false;
}

char *instruction_text(uintptr_t address)
{
    (void)address;
    return copy_text("");
}

void decode_trace(const struct trace *trace, struct instructions *decoded)
{
    (void)trace;
    decoded->count = 0;
}
#endif
