/* The threads are not sampled at quite the same moments, so nothing here compares single samples of
 * two threads. The caller's samples cover all of a call's time. Of that, the serial part is what it
 * spends on code that no other thread runs, and the parallel part is the busiest thread's work. */
#include "worker/profile/blame.h"

#include "util/memory.h"
#include "util/text.h"
#include "worker/profile/interrupted_state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of its time, what a cheaper form of a function such as pow or exp saves. */
#define MATH_LOSS 0.92
/* A thread that has less than this share of the busiest one's work has only woken up. */
#define WORKING_SHARE 0.03
#define ONE_AT_A_TIME 1.1
/* An experiment that gains less than this share of the time proves nothing. */
#define LEAST_PROVEN_LOSS 0.2
/* No fix is taken to make code take no time at all. */
#define MOST_LOSS 0.98

enum {
    LOCK_FRAMES = 4 /* that may lie between a lock and its user */
};

/* A return address already belongs to what follows the call. */
static uintptr_t frame_address(const struct sample *sample, int frame)
{
    return sample->frames[frame] - (frame > 0);
}

static bool is_in(const struct blame *blame, uintptr_t address, const char *prefix)
{
    return starts_with(basename(place_at(blame->symbols, address)->library), prefix);
}

static bool is_in_openmp(const struct blame *blame, uintptr_t address)
{
    return is_in(blame, address, "libgomp") || is_in(blame, address, "libomp") ||
           is_in(blame, address, "libiomp");
}

static bool is_in_libc(const struct blame *blame, uintptr_t address)
{
    return is_in(blame, address, "libc.so") || is_in(blame, address, "libc-") ||
           is_in(blame, address, "libpthread");
}

static bool is_in_libm(const struct blame *blame, uintptr_t address)
{
    return is_in(blame, address, "libm.so") || is_in(blame, address, "libm-");
}

static bool is_in_worker(const struct blame *blame, uintptr_t address)
{
    return text_equal(place_at(blame->symbols, address)->library,
                      place_at(blame->symbols, (uintptr_t)blame_of)->library);
}

const struct code_place *users_place(const struct blame *blame, const struct sample *sample,
                                     uintptr_t address)
{
    for (int frame = 0; frame < sample->depth; frame++) {
        const uintptr_t at = frame ? frame_address(sample, frame) : address;
        if (is_in_worker(blame, at))
            break;
        if (place_at(blame->symbols, at)->file)
            return place_at(blame->symbols, at);
    }
    return place_at(blame->symbols, address);
}

/* Threads also compete for the counter of a dynamic schedule. */
static bool is_lock(const char *function)
{
    return strstr(function, "_lock") || strstr(function, "_unlock") ||
           strstr(function, "critical") || starts_with(function, "GOMP_atomic") ||
           strstr(function, "dynamic_next") || strstr(function, "dispatch_next");
}

/* A runtime's inner functions have no names, so the one that the user has called is looked up. */
static bool is_at_lock(const struct blame *blame, const struct sample *sample)
{
    for (int frame = 0; frame < sample->depth && frame < LOCK_FRAMES; frame++) {
        const uintptr_t at = frame_address(sample, frame);
        const bool is_in_runtime = is_in_libc(blame, at) || is_in_openmp(blame, at);
        const uintptr_t callee = is_in_runtime ? at : frame ? called_from(at + 1) : 0;
        if (callee && is_lock(function_at(blame->symbols, callee)))
            return true;
        if (!is_in_runtime)
            break;
    }
    return false;
}

static bool changes_pages(const char *function)
{
    return strstr(function, "mmap") || strstr(function, "munmap") || strstr(function, "mremap") ||
           strstr(function, "madvise") || strstr(function, "brk");
}

/* The traces of a piece of code take turns, so that each is heard. An interrupt is taken after the
 * instruction that the core was waiting for. */
static void find_loop(struct blame *blame, struct blamed_sample *one, size_t turn)
{
    for (size_t i = 0; i < blame->loops.count && !one->loop; i++) {
        struct loop *loop = &blame->loops.items[(turn + i) % blame->loops.count];
        for (int place = loop->code.count; --place > 0 && !one->loop;) {
            if (loop->code.items[place].address != one->sample->frames[0])
                continue;
            one->loop = loop;
            /* After a call or a return, the stack is no longer that of the last instruction. */
            const struct instruction *last = &loop->code.items[place - 1];
            one->address = last->kind == KIND_CALL || last->kind == KIND_JUMP
                               ? one->sample->frames[0]
                               : last->address;
        }
    }
}

static struct blamed_sample classify(struct blame *blame, const struct sample *sample)
{
    const uintptr_t at = sample->frames[0];
    struct blamed_sample one = {sample, at, .finding.cause = NO_CAUSE, .suspected.cause = NO_CAUSE};
    for (int frame = 0; frame < sample->depth; frame++)
        one.is_in_openmp |= is_in_openmp(blame, frame_address(sample, frame));
    const bool is_in_kernel = is_in_libc(blame, at) && is_at_system_call(at);
    one.ticks = is_in_kernel || sample->is_page_fault ? sample->ticks : 1;
    if (is_in_kernel ? changes_pages(function_at(blame->symbols, at)) : sample->is_page_fault)
        one.finding = (struct finding){CAUSE_PAGE_FAULTS, at, MOST_LOSS};
    else if (is_at_lock(blame, sample))
        *(blame->call.threads > 1 ? &one.suspected : &one.finding) = (struct finding){
            blame->call.threads > 1 ? CAUSE_CONTENTION : CAUSE_SLOW_INSTRUCTION, at, MOST_LOSS};
    else if (is_in_kernel || is_in_openmp(blame, at) || is_after_pause(at))
        one.is_waiting = true;
    else if (is_in_libm(blame, at))
        one.finding = (struct finding){CAUSE_SLOW_INSTRUCTION, at, MATH_LOSS};
    else
        find_loop(blame, &one, blame->count);
    return one;
}

/* Whether another thread works on the same line, or in the same library if that has no lines. */
static bool is_shared_code(const struct blame *blame, const struct blamed_sample *own)
{
    const struct code_place *place = users_place(blame, own->sample, own->address);
    const char *library = place_at(blame->symbols, own->address)->library;
    for (const struct blamed_sample *one = blame->samples; one < blame->samples + blame->count;
         one++) {
        if (one->sample->thread == own->sample->thread || one->is_waiting)
            continue;
        const struct code_place *other = place_at(blame->symbols, one->address);
        if (other->file ? other->line == place->line && text_equal(other->file, place->file)
                        : text_equal(other->library, library))
            return true;
    }
    return false;
}

/* Whether the user's code has an OpenMP construct that one thread runs for the team. */
static bool has_single_construct(const struct blame *blame)
{
    for (const struct blamed_sample *one = blame->samples; one < blame->samples + blame->count;
         one++)
        if (one->is_in_openmp && place_at(blame->symbols, one->address)->file)
            return library_mentions(blame->symbols, one->address, "GOMP_single_start") ||
                   library_mentions(blame->symbols, one->address, "__kmpc_single") ||
                   library_mentions(blame->symbols, one->address, "__kmpc_mas");
    return false;
}

struct thread_work {
    double ticks[MOST_SAMPLED_THREADS];
    double sum, most;
};

static void count_work(const struct blame *blame, struct thread_work *work)
{
    *work = (struct thread_work){0};
    for (const struct blamed_sample *one = blame->samples; one < blame->samples + blame->count;
         one++) {
        const double ticks = one->is_waiting || one->is_serial ? 0 : one->ticks;
        work->sum += ticks;
        work->most =
            fmax(work->most, work->ticks[one->sample->thread % MOST_SAMPLED_THREADS] += ticks);
    }
}

/* Elsewhere in a parallel region, code that only one thread runs is that thread's large share. */
static void find_serial_part(struct blame *blame, bool is_alone)
{
    /* Any thread may be the one, so several may be seen in that code. */
    const bool takes_turns = blame->busy_threads < ONE_AT_A_TIME;
    const bool has_single = has_single_construct(blame);
    for (struct blamed_sample *one = blame->samples; one < blame->samples + blame->count; one++) {
        const bool is_in_team = one->is_in_openmp && blame->call.threads > 1;
        if (is_in_team ? !has_single : one->sample->thread != 0)
            continue;
        one->is_serial =
            (is_alone && !is_in_team) ||
            (!one->is_waiting && ((is_in_team && takes_turns) || !is_shared_code(blame, one)));
    }
}

/* Gives each sample its share of the call's time. What is neither serial nor the busiest thread's
 * work goes to the places where the caller waits. */
static void weigh(struct blame *blame)
{
    struct blamed_sample *end = blame->samples + blame->count;
    struct thread_work work;
    count_work(blame, &work);
    double ticks = 0, serial = 0, waiting = 0;
    for (const struct blamed_sample *one = blame->samples; one < end; one++)
        ticks += one->sample->thread ? 0 : one->ticks;
    blame->busy_threads = work.sum / ticks;
    for (int thread = 0; thread < MOST_SAMPLED_THREADS; thread++)
        blame->working_threads += work.ticks[thread] > WORKING_SHARE * work.most;
    find_serial_part(blame, blame->working_threads <= 1 && work.ticks[0] == work.most);
    count_work(blame, &work);
    for (const struct blamed_sample *one = blame->samples; one < end; one++) {
        serial += one->is_serial ? one->ticks : 0;
        waiting += !one->sample->thread && one->is_waiting && !one->is_serial ? one->ticks : 0;
        blame->has_team |= one->is_in_openmp && !one->is_waiting && blame->call.threads > 1;
    }
    /* A library may choose to use fewer threads than it is given. */
    const double team =
        blame->has_team ? blame->call.threads : fmin(blame->call.threads, blame->working_threads);
    const double parallel = fmin(work.most, fmax(0, ticks - serial));
    const double rest = fmax(0, ticks - serial - parallel);

    blame->imbalance = work.most > 0 ? fmax(0, 1 - work.sum / team / work.most) : 0;
    for (struct blamed_sample *one = blame->samples; one < end; one++) {
        const double share = one->ticks / ticks;
        one->share = one->is_serial        ? share
                     : !one->is_waiting    ? share * parallel / work.sum
                     : one->sample->thread ? 0
                                           : share * rest / waiting;
        if (one->loop)
            one->loop->weight += share * blame->call.seconds;
    }
}

/* The rest of such a loop would be vectorised, if its calls went. */
static bool is_mostly_math(const struct blame *blame, const struct loop *loop)
{
    int count = 0;
    for (int i = 0; i < loop->patterns.site_count; i++)
        if (is_in_libm(blame, loop->patterns.sites[i].first->address))
            count += loop->patterns.sites[i].executions;
    return 2 * count > loop->code.count;
}

struct blame blame_of(const struct recording *recording, struct symbols *symbols,
                      const struct call_facts *call)
{
    struct blame blame = {.symbols = symbols,
                          .call = *call,
                          .loops = loops_of(recording),
                          .samples =
                              allocate_zeroed(recording->sample_count + 1, sizeof *blame.samples)};
    for (size_t i = 0; i < recording->sample_count; i++) {
        if (is_in_worker(&blame, recording->samples[i].frames[0]))
            continue;
        blame.samples[blame.count] = classify(&blame, &recording->samples[i]);
        blame.count++;
    }
    weigh(&blame);
    loops_judge(&blame.loops, call);
    for (struct loop *loop = blame.loops.items; loop < blame.loops.items + blame.loops.count;
         loop++)
        if (is_mostly_math(&blame, loop))
            loop->modelled = (struct finding){CAUSE_SLOW_INSTRUCTION, 0, MATH_LOSS};
    for (struct blamed_sample *one = blame.samples; one < blame.samples + blame.count; one++) {
        one->finding = one->loop ? one->loop->modelled : one->finding;
        one->suspected = one->loop ? one->loop->suspected : one->suspected;
    }
    return blame;
}

void blame_free(struct blame *blame)
{
    symbols_close(blame->symbols);
    free(blame->loops.items);
    free(blame->samples);
}

double suspected_share(const struct blame *blame, enum cause cause)
{
    double share = 0;
    for (size_t i = 0; i < blame->count; i++)
        share += blame->samples[i].suspected.cause == cause ? blame->samples[i].share : 0;
    return share;
}

/* What a suspicion has as lost, such as the cost of a lock that is free, comes on top. */
void confirm_suspicion(struct blame *blame, enum cause cause, double lost)
{
    const double share = suspected_share(blame, cause);
    const double proven = lost >= LEAST_PROVEN_LOSS ? fmin(lost / share, MOST_LOSS) : 0;
    for (struct blamed_sample *one = blame->samples; one < blame->samples + blame->count; one++) {
        if (one->suspected.cause != cause || !(proven > 0 || one->suspected.lost > 0))
            continue;
        one->finding = one->suspected;
        one->finding.lost = 1 - (1 - proven) * (1 - one->suspected.lost);
    }
}
