/* Finds the hot lines of a call: from samples, which tell where the time goes, and from
 * instrumented copies of its kernels, which tell what each line wastes. Either does without the
 * other. */
#include "worker/device/cuda/cuda_private.h"

#include "protocol/metrics.h"
#include "util/json.h"
#include "worker/device/cuda/cupti_sampling.h"
#include "worker/device/cuda/instrumented_call.h"

#include <math.h>

/* Instrumented kernels with this share of the time stand for the call. */
#define WHOLE_CALL 0.9
#define ROUGH_CLOCK_HZ 1.5e9

struct call_profile {
    struct kernel_tally tally;
    struct launched_kernels launched;
    /* One of each for each kernel of the tally. */
    struct kernel_profile *kernels;
    struct origin {
        const struct cubin *cubin;
        size_t launched; /* its place in that list, or else the list's length */
    } * origins;
    const char *problem;
    struct arena arena;
};

static void note_problem(struct call_profile *call, const char *problem)
{
    call->problem = call->problem ? call->problem : arena_copy(&call->arena, problem);
}

static struct origin origin_of(const struct launched_kernels *launched,
                               const struct kernel_facts *kernel)
{
    for (size_t i = 0; i < launched->count; i++)
        if (is_same_launch(&launched->items[i].facts, kernel))
            return (struct origin){launched->items[i].cubin, i};
    return (struct origin){launches_find_cubin(kernel->name), launched->count};
}

/* Gives whether any kernel has lines. */
static bool read_code(struct call_profile *call, double seconds)
{
    const struct kernel_list *list = &call->tally.list;
    call->kernels = arena_take(&call->arena, list->count + 1, sizeof *call->kernels);
    call->origins = arena_take(&call->arena, list->count + 1, sizeof *call->origins);
    bool any = false;
    for (size_t i = 0; i < list->count; i++) {
        struct kernel_profile *kernel = &call->kernels[i];
        *kernel =
            (struct kernel_profile){list->items[i].name, .share = list->items[i].seconds / seconds};
        if (!(kernel->share >= NOTABLE_KERNEL_SHARE))
            continue;
        const struct origin origin = call->origins[i] = origin_of(&call->launched, &list->items[i]);
        if (!origin.cubin ||
            !cubin_read_kernel(origin.cubin->image, kernel->name, &call->arena, &kernel->code))
            note_problem(call, "a kernel has no line tables, which -lineinfo gives");
        any |= kernel->code.count > 0;
    }
    return any;
}

/* Gives whether every kernel with lines has got samples. */
static bool sample(struct call_profile *call, const struct timed_work *work, double seconds)
{
    struct warp_samples samples = {0};
    bool fine = sampling_take(work, seconds * ROUGH_CLOCK_HZ, &samples);
    if (!fine)
        note_problem(call, device_error());
    for (size_t k = 0; fine && k < call->tally.list.count; k++) {
        struct kernel_profile *kernel = &call->kernels[k];
        for (size_t i = 0; i < samples.count; i++) {
            const struct sampled_instruction *one = &samples.items[i];
            if (one->index >= kernel->code.count || !text_equal(one->function, kernel->name) ||
                one->cubin_checksum != call->origins[k].cubin->checksum)
                continue;
            if (!kernel->samples)
                kernel->samples =
                    arena_take(&call->arena, kernel->code.count, sizeof *kernel->samples);
            for (enum warp_state state = 0; state < WARP_STATES; state++)
                kernel->samples[one->index][state] += one->counts[state];
        }
    }
    for (size_t k = 0; k < call->tally.list.count; k++)
        fine &= call->kernels[k].samples || !call->kernels[k].code.count;
    arena_free(&samples.arena);
    return fine;
}

static void put_findings(const struct executed_work *sum, double balance, json_t *holder)
{
    put_executed_work(sum, holder);
    if (isfinite(balance))
        put_metric(holder, METRIC_BALANCE, balance);
}

static void adopt_findings(struct call_profile *call, const struct instrumented_kernel *found,
                           size_t count, json_t *reply)
{
    const struct kernel_list *list = &call->tally.list;
    struct executed_work whole = {0};
    double covered = 0, all = 0, balance = NAN;
    for (size_t k = 0; k < list->count; k++) {
        struct kernel_profile *kernel = &call->kernels[k];
        const struct instrumented_kernel *own = found;
        while (own < found + count && own->code != &kernel->code)
            own++;
        all += kernel->share;
        if (own < found + count && own->problem)
            note_problem(call, own->problem);
        if (own == found + count || !own->work)
            continue;
        kernel->work = own->work;
        struct executed_work sum = {0};
        for (size_t i = 0; i < kernel->code.count; i++)
            add_executed_work(&sum, &own->work[i]);
        add_executed_work(&whole, &sum);
        covered += kernel->share;
        balance = list->items[k].launches == 1 ? own->balance : NAN;
        json_t *holder = json_object();
        put_findings(&sum, balance, holder);
        if (list->count > 1)
            kernel_take_metrics(&list->items[k], holder, &call->tally.names);
        json_decref(holder);
    }
    if (covered >= WHOLE_CALL * all)
        put_findings(&whole, list->count == 1 ? balance : NAN, reply);
}

static bool instrument(struct call_profile *call, const struct timed_work *work,
                       int multiprocessors, json_t *reply)
{
    struct instrumented_kernel *kernels = NULL;
    size_t count = 0;
    for (size_t i = 0; i < call->tally.list.count; i++) {
        if (call->kernels[i].code.count && call->origins[i].launched == call->launched.count)
            note_problem(call, "a kernel is launched in a graph");
        else if (call->kernels[i].code.count)
            *ARENA_APPEND(&call->arena, kernels, count) = (struct instrumented_kernel){
                .launched = call->origins[i].launched, .code = &call->kernels[i].code};
    }
    if (count && !run_instrumented(work, &call->launched, kernels, count, multiprocessors))
        return false;
    if (count)
        adopt_findings(call, kernels, count, reply);
    return true;
}

bool lines_take(const struct timed_work *work, bool may_sample, bool may_patch, int multiprocessors,
                json_t *reply)
{
    struct call_profile call = {0};
    launches_follow(&call.launched);
    bool fine = timeline_take(work, &call.tally);
    launches_follow(NULL);
    const double seconds = kernel_tally_seconds(&call.tally);
    if (fine && read_code(&call, seconds)) {
        const bool is_sampled = may_sample && sample(&call, work, seconds);
        if (may_patch || !is_sampled)
            fine = instrument(&call, work, multiprocessors, reply);
    }
    if (fine) {
        put_gpu_lines(call.kernels, call.tally.list.count, work->source, reply);
        kernel_tally_put(&call.tally, reply);
    }
    if (fine && call.problem)
        put_text(reply, "lines_problem", call.problem);
    kernel_tally_free(&call.tally);
    arena_free(&call.launched.arena);
    arena_free(&call.arena);
    return fine;
}
