#include "run/paired_rule.h"

enum {
    FEWEST_PAIRS = 10,
    MORE_PAIRS = 5,
    MOST_PAIRS = 60
};

static enum pairs_verdict judge(struct interval ratio, double threshold)
{
    if (ratio.low > 1 + threshold)
        return PAIRS_SLOWER;
    if (ratio.high < 1 / (1 + threshold))
        return PAIRS_FASTER;
    return ratio.high <= 1 + threshold ? PAIRS_WITHIN : PAIRS_INCONCLUSIVE;
}

bool pairs_take(pair_source source, void *context, double threshold, struct pairs *pairs)
{
    double olds[MOST_PAIRS];
    double news[MOST_PAIRS];
    double ratios[MOST_PAIRS];
    *pairs = (struct pairs){.verdict = PAIRS_INCONCLUSIVE};
    while (pairs->verdict == PAIRS_INCONCLUSIVE && pairs->count < MOST_PAIRS) {
        const size_t at = pairs->count++;
        if (!source(context, &olds[at], &news[at]))
            return false;
        ratios[at] = news[at] / olds[at];
        if (pairs->count < FEWEST_PAIRS || pairs->count % MORE_PAIRS != 0)
            continue;
        pairs->ratio = interval_of_independent(ratios, pairs->count);
        pairs->verdict = judge(pairs->ratio, threshold);
    }
    pairs->old_seconds = median_of(olds, pairs->count);
    pairs->new_seconds = median_of(news, pairs->count);
    return true;
}
