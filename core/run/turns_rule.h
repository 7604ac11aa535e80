/* When the leading variants of a problem have been measured in turns often enough. */
#ifndef PERFLAB_RUN_TURNS_RULE_H
#define PERFLAB_RUN_TURNS_RULE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    MOST_TURNS = 6 /* the fewest that give a 95% interval of their median */
};

struct turn_times {
    double first; /* as the case was measured by itself */
    double turns[MOST_TURNS];
};

/* Whether each of `turns` turns has repeated how far the others are behind `times[0]`. */
bool turns_confirm(const struct turn_times *times, size_t count, int turns);

#endif
