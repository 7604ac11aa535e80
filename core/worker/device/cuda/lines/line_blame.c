#include "worker/device/cuda/lines/line_blame.h"

#include "protocol/hot_lines.h"
#include "util/memory.h"
#include "worker/device/cuda/lines/sass.h"
#include "worker/device/cuda/lines/user_source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One that is only out of line with its sectors touches 5 for 4. */
#define UNCOALESCED 1.5

/* Cycles of a multiprocessor, by which the time is shared out where there are no samples. */
#define INSTRUCTION_CYCLES 0.25
#define F64_CYCLES 0.5
#define CONVERSION_CYCLES 2.0
#define SECTOR_CYCLES 0.5
#define ATOMIC_CYCLES 8.0

enum resource {
    UNITS,
    MEMORY,
    SHARED,
    OTHER_WARPS,
    RESOURCES
};

struct blamed_instruction {
    double time[RESOURCES];
    double lost[CAUSE_COUNT]; /* besides that time */
    double latency;           /* of its time */
};

static enum resource resource_of(const struct gpu_instruction *instruction)
{
    const enum sass_kind kind = sass_kind_of(instruction);
    return kind == SASS_GLOBAL || kind == SASS_LOCAL ? MEMORY
           : kind == SASS_SHARED                     ? SHARED
                                                     : UNITS;
}

/* A wait is sampled where the value is used. It counts for the instructions that have set those
 * scoreboards since the last such wait, perhaps in the previous round of a loop. */
static void blame_producers(const struct kernel_code *code, size_t user, enum resource awaited,
                            double time, struct blamed_instruction *blamed)
{
    const bool of_memory = awaited == MEMORY;
    unsigned open = sass_waits_for(&code->instructions[user]), set = 0;
    size_t *producers = NULL, count = 0;
    for (size_t back = 1; open && time > 0 && back < code->count; back++) {
        const size_t at = (user + code->count - back) % code->count;
        const struct gpu_instruction *one = &code->instructions[at];
        if ((sass_sets(one) & open) && (resource_of(one) == MEMORY) == of_memory)
            *APPEND(producers, count) = at;
        set |= sass_sets(one);
        open &= ~(sass_waits_for(one) & set);
    }
    if (!count)
        blamed[user].time[awaited] += time;
    for (size_t i = 0; i < count; i++) {
        blamed[producers[i]].time[awaited] += time / (double)count;
        blamed[producers[i]].latency += time / (double)count;
    }
    free(producers);
}

static size_t last_access(const struct kernel_code *code, size_t from)
{
    for (size_t at = from + 1; at-- > 0;)
        if (resource_of(&code->instructions[at]) == MEMORY)
            return at;
    return from;
}

/* Shared memory, conversions and special functions have one queue, so all wait for the busiest. */
static enum resource busiest_in_queue(const struct kernel_profile *kernel)
{
    struct executed_work sum = {0};
    for (size_t i = 0; kernel->work && i < kernel->code.count; i++)
        add_executed_work(&sum, &kernel->work[i]);
    return sum.traffic.shared_cycles >
                   fmax(CONVERSION_CYCLES * sum.conversions, sum.traffic.cache_lines)
               ? SHARED
               : UNITS;
}

static void take_samples(const struct kernel_profile *kernel, struct blamed_instruction *blamed)
{
    const struct kernel_code *code = &kernel->code;
    const enum resource queued = busiest_in_queue(kernel);
    double issuing = 0, behind = 0;
    for (size_t i = 0; i < code->count; i++) {
        issuing += kernel->samples[i][STATE_ISSUING];
        behind += kernel->samples[i][STATE_BEHIND_OTHERS];
    }
    for (size_t i = 0; i < code->count; i++) {
        const double *samples = kernel->samples[i];
        blamed[i].time[UNITS] +=
            samples[STATE_ISSUING] * (1 + behind / fmax(issuing, 1)) + samples[STATE_AWAITS_UNIT];
        blamed[i].time[queued == SHARED ? SHARED : resource_of(&code->instructions[i])] +=
            samples[STATE_AWAITS_SHARED_QUEUE];
        blamed[i ? i - 1 : 0].time[OTHER_WARPS] += samples[STATE_AWAITS_WARPS];
        if (samples[STATE_AWAITS_MEMORY_QUEUE] > 0)
            blamed[last_access(code, i)].time[MEMORY] += samples[STATE_AWAITS_MEMORY_QUEUE];
        blame_producers(code, i, MEMORY, samples[STATE_AWAITS_MEMORY], blamed);
        blame_producers(code, i, queued, samples[STATE_AWAITS_SHARED], blamed);
    }
}

static double load_on(enum resource resource, const struct executed_work *work)
{
    const struct traffic *traffic = &work->traffic;
    if (resource == MEMORY)
        return SECTOR_CYCLES * (traffic->sectors + traffic->local_sectors) +
               ATOMIC_CYCLES * traffic->atomic_requests;
    if (resource == SHARED)
        return traffic->shared_cycles;
    return fmax(INSTRUCTION_CYCLES * work->instructions,
                F64_CYCLES * work->f64_instructions + CONVERSION_CYCLES * work->conversions);
}

static double waste_of(enum resource resource, enum cause cause, const struct traffic *traffic)
{
    if (resource == SHARED)
        return cause == CAUSE_BANK_CONFLICTS
                   ? traffic->shared_cycles - traffic->fewest_shared_cycles
               : cause == CAUSE_ATOMICS ? traffic->shared_atomic_cycles
                                        : 0;
    if (cause == CAUSE_UNCOALESCED && traffic->sectors > UNCOALESCED * traffic->fewest_sectors)
        return SECTOR_CYCLES * (traffic->sectors - traffic->fewest_sectors);
    return cause == CAUSE_SPILLS    ? SECTOR_CYCLES * traffic->local_sectors
           : cause == CAUSE_ATOMICS ? ATOMIC_CYCLES * traffic->atomic_requests
                                    : 0;
}

/* Every access waits behind the wasteful ones, so those get their share of all the waiting. */
static void blame_waste(const struct kernel_profile *kernel, enum resource resource,
                        struct blamed_instruction *blamed)
{
    double time = 0, load = 0, wasted = 0;
    for (size_t i = 0; i < kernel->code.count; i++) {
        time += blamed[i].time[resource];
        load += load_on(resource, &kernel->work[i]);
    }
    for (size_t i = 0; load > 0 && i < kernel->code.count; i++) {
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
            const double share = waste_of(resource, cause, &kernel->work[i].traffic) / load;
            blamed[i].lost[cause] += time * share;
            wasted += share;
        }
    }
    for (size_t i = 0; i < kernel->code.count; i++)
        blamed[i].time[resource] *= 1 - wasted;
}

static void blame_arithmetic(const struct kernel_profile *kernel, struct blamed_instruction *blamed)
{
    for (size_t i = 0; i < kernel->code.count; i++) {
        const struct executed_work *work = &kernel->work[i];
        const double idle = work->idle > 0 ? work->idle / work->instructions : 0;
        blamed[work->branch].lost[CAUSE_DIVERGENCE] += idle * blamed[i].time[UNITS];
        blamed[i].time[UNITS] *= 1 - idle;
        if (work->f64_instructions + work->conversions > 0) {
            blamed[i].lost[CAUSE_PRECISION] = blamed[i].time[UNITS];
            blamed[i].time[UNITS] = 0;
        }
    }
}

static double time_of(const struct blamed_instruction *one)
{
    double time = 0;
    for (enum resource resource = 0; resource < RESOURCES; resource++)
        time += one->time[resource];
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        time += one->lost[cause];
    return time;
}

static void add_blame(struct blamed_instruction *sum, const struct blamed_instruction *more,
                      double times)
{
    for (enum resource resource = 0; resource < RESOURCES; resource++)
        sum->time[resource] += times * more->time[resource];
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        sum->lost[cause] += times * more->lost[cause];
}

/* How often an instruction calls a subroutine of the compiler's, whose names are reserved ones. */
static double calls_at(const struct kernel_profile *kernel, size_t i)
{
    const struct gpu_instruction *one = &kernel->code.instructions[i];
    const struct ptx_instruction *origin = kernel->work ? kernel->work[i].origin : NULL;
    if (sass_kind_of(one) != SASS_CALL || !one->place ||
        (origin && ptx_has(origin, "call") && !strstr(origin->operands, "__")))
        return 0;
    return kernel->samples ? kernel->samples[i][STATE_ISSUING]
           : kernel->work  ? kernel->work[i].instructions
                           : 0;
}

/* Those subroutines have no lines, so their time goes to their calls. */
static void blame_callers(const struct kernel_profile *kernel, struct blamed_instruction *blamed)
{
    struct blamed_instruction lineless = {0};
    double calls = 0;
    for (size_t i = 0; i < kernel->code.count; i++) {
        add_blame(&lineless, &blamed[i], !kernel->code.instructions[i].place);
        calls += calls_at(kernel, i);
    }
    for (size_t i = 0; calls > 0 && i < kernel->code.count; i++) {
        if (kernel->code.instructions[i].place)
            add_blame(&blamed[i], &lineless, calls_at(kernel, i) / calls);
        else
            blamed[i] = (struct blamed_instruction){0};
    }
}

struct line_total {
    struct hot_line line;
    double culprit_loss; /* of the instruction that the line names */
};

struct totals {
    struct user_source source;
    struct line_total **lines;
    size_t count;
    struct map by_place;
    struct arena arena;
};

static struct line_total *line_of(struct totals *totals, const char *kernel,
                                  const struct source_place *place)
{
    struct hot_line line = {.file = "GPU code", .function = kernel, .text = "", .instruction = ""};
    find_users_line(&totals->source, place, &line);
    char *key = format_text("%s\n%d\n%s", line.file, line.line, kernel);
    struct line_total *total = map_get(&totals->by_place, key);
    if (!total) {
        total = arena_take(&totals->arena, 1, sizeof *total);
        total->line = line;
        *APPEND(totals->lines, totals->count) = total;
        map_put(&totals->by_place, key, total);
    }
    free(key);
    return total;
}

static void add_to_line(struct totals *totals, const struct kernel_profile *kernel, size_t i,
                        const struct blamed_instruction *one, double scale)
{
    struct line_total *total = line_of(totals, kernel->name, kernel->code.instructions[i].place);
    total->line.share += scale * time_of(one);
    total->line.lost[CAUSE_LATENCY] +=
        scale * fmin(one->latency, one->time[MEMORY] + one->time[SHARED]);
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        total->line.lost[cause] += scale * one->lost[cause];
    const double lost = scale * (one->lost[CAUSE_UNCOALESCED] + one->lost[CAUSE_BANK_CONFLICTS] +
                                 one->lost[CAUSE_ATOMICS] + one->lost[CAUSE_PRECISION]);
    const struct ptx_instruction *origin = kernel->work ? kernel->work[i].origin : NULL;
    if (origin && lost > total->culprit_loss) {
        total->culprit_loss = lost;
        total->line.instruction = origin->opcode;
    }
}

static void add_kernel(struct totals *totals, const struct kernel_profile *kernel)
{
    const size_t count = kernel->code.count;
    struct blamed_instruction *blamed = allocate_zeroed(count + 1, sizeof *blamed);
    if (kernel->samples)
        take_samples(kernel, blamed);
    for (size_t i = 0; !kernel->samples && kernel->work && i < count; i++)
        for (enum resource resource = 0; resource < OTHER_WARPS; resource++)
            blamed[i].time[resource] = load_on(resource, &kernel->work[i]);
    if (kernel->work) {
        blame_waste(kernel, MEMORY, blamed);
        blame_waste(kernel, SHARED, blamed);
        blame_arithmetic(kernel, blamed);
    }
    blame_callers(kernel, blamed);
    double time = 0;
    for (size_t i = 0; i < count; i++)
        time += time_of(&blamed[i]);
    for (size_t i = 0; i < count; i++)
        if (time_of(&blamed[i]) > 0)
            add_to_line(totals, kernel, i, &blamed[i], kernel->share / time);
    if (!(time > 0))
        line_of(totals, kernel->name, NULL)->line.share += kernel->share;
    free(blamed);
}

void put_gpu_lines(const struct kernel_profile *kernels, size_t count, const char *source,
                   json_t *reply)
{
    struct totals totals = {.source.given = source};
    for (size_t i = 0; i < count; i++)
        add_kernel(&totals, &kernels[i]);
    struct hot_lines lines = {arena_take(&totals.arena, totals.count + 1, sizeof *lines.items),
                              .count = totals.count};
    for (size_t i = 0; i < totals.count; i++)
        lines.items[i] = totals.lines[i]->line;
    for (size_t i = 0; i < count; i++)
        lines.are_estimated |= kernels[i].work && !kernels[i].samples;
    hot_lines_keep_hottest(&lines);
    hot_lines_put(&lines, reply);
    user_source_free(&totals.source);
    free((void *)totals.lines);
    map_free(&totals.by_place);
    arena_free(&totals.arena);
}
