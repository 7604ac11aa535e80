#include "run/turns_rule.h"

#include <math.h>

/* A turn repeats a gap if it finds it to within this share. */
#define AGREEMENT (1.0 / 3)
/* Two processes of the same code often differ by a few percent, and one turn may repeat that by
 * chance. So a small gap must be repeated more often. */
#define LARGE_GAP 0.1
#define SMALL_GAP 0.01

enum {
    TURNS_FOR_SMALL_GAP = 3
};

bool turns_confirm(const struct turn_times *times, size_t count, int turns)
{
    for (size_t i = 1; i < count; i++) {
        const double gap = log(times[i].first / times[0].first);
        if (turns < 1 || !(gap > (turns < TURNS_FOR_SMALL_GAP ? LARGE_GAP : SMALL_GAP)))
            return false;
        for (int turn = 0; turn < turns; turn++)
            if (!(fabs(log(times[i].turns[turn] / times[0].turns[turn]) - gap) <= AGREEMENT * gap))
                return false;
    }
    return true;
}
