#include "padding_plan.h"

#include <math.h>
#include <sys/param.h>

enum {
    BANKS_BYTES = 128,
    MOST_BANKS = 16, /* a bank is as wide as a complex number */
    SAMPLED_ACCESSES = 8
};

/* How a stage's threads go through shared memory: side by side for a run, and then past the other
 * elements of those butterflies. */
struct walk {
    unsigned run, radix;
};

static struct walk walk_of(const struct stage *stage, number run)
{
    return (struct walk){run, stage->permutes ? 1 : stage->radix};
}

/* The mean number of turns that the banks take for one access. */
static double bank_turns(number elements, unsigned banks, struct walk walk,
                         const struct stage *layout)
{
    const unsigned count = elements / walk.radix, period = layout->period;
    unsigned turns = 0, accesses = 0;
    for (unsigned start = 0; start < count && accesses < SAMPLED_ACCESSES; start += banks) {
        unsigned users[MOST_BANKS] = {0}, most = 0;
        for (unsigned b = start; b < MIN(count, start + banks); b++) {
            const unsigned index = b + b / walk.run * walk.run * (walk.radix - 1);
            const unsigned bank = (index + index / period * layout->padding) % banks;
            users[bank]++;
            most = MAX(most, users[bank]);
        }
        turns += most;
        accesses++;
    }
    return (double)turns / accesses;
}

/* The kernels need the elements of a butterfly to stay evenly spaced. */
static bool keeps_spacing(struct walk walk, number period)
{
    return walk.radix == 1 || walk.run % period == 0 ||
           period % ((number)walk.run * walk.radix) == 0;
}

/* For the writer's runs and then the reader's, it tries a gap of one run, and the gap that starts
 * each run in the bank where the last one ended. */
static void pad_exchange(number elements, unsigned banks, struct stage *stage,
                         const struct walk walks[2])
{
    struct stage tried = *stage;
    double least_cost =
        bank_turns(elements, banks, walks[0], stage) + bank_turns(elements, banks, walks[1], stage);
    for (int i = 0; i < 4 && least_cost > 2; i++) {
        const struct walk walk = walks[i / 2];
        tried.period = (number)walk.run * walk.radix;
        tried.padding = (i % 2 ? banks - walk.run * (walk.radix - 1) % banks : walk.run) % banks;
        if (!keeps_spacing(walks[0], tried.period) || !keeps_spacing(walks[1], tried.period) ||
            2 * tried.padding > tried.period)
            continue;
        const double cost = bank_turns(elements, banks, walks[0], &tried) +
                            bank_turns(elements, banks, walks[1], &tried) +
                            2 * (double)tried.padding / (double)tried.period;
        if (cost < least_cost) {
            least_cost = cost;
            *stage = tried;
        }
    }
}

void pad_exchanges(struct tile *tile, const struct budget *budget, bool shares_results)
{
    const number count = tile->stage_count, elements = tile->points * tile->lines;
    const bool ends_in_copy = count > 1 && tile->stages[count - 1].radix == 1;
    const number exchanges = shares_results && !ends_in_copy ? count : count - 1;
    for (number i = 0; i < count; i++) {
        tile->stages[i].period = elements;
        tile->stages[i].padding = 0;
    }
    tile->shared_bytes = 0;
    for (number i = 0; i < exchanges; i++) {
        struct stage *stage = &tile->stages[i];
        const struct walk writer = walk_of(stage, run_after(stage));
        if (tile->transposes && i + 1 == exchanges) {
            stage->period = tile->lines;
            stage->padding = tile->lines % 2 == 0;
        } else {
            const struct walk reader =
                i + 1 < count ? walk_of(stage + 1, run_before(stage + 1)) : writer;
            pad_exchange(elements, BANKS_BYTES / budget->complex_bytes, stage,
                         (struct walk[]){writer, reader});
        }
        const number bytes =
            (elements + elements / stage->period * stage->padding) * budget->complex_bytes;
        tile->shared_bytes = MAX(tile->shared_bytes, bytes);
    }
}
