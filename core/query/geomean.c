#include "query/geomean.h"

struct geomeans geomeans_of(const struct geomean_term *terms, size_t count, size_t problem_count,
                            struct arena *arena)
{
    struct geomeans all = {
        arena_take(arena, count ? terms[count - 1].series + 1 : 0, sizeof *all.means),
        arena_take(arena, problem_count, sizeof *all.is_shared), 0};
    size_t *present = arena_take(arena, problem_count, sizeof *present), series_count = 0;
    for (size_t i = 0; i < count; i++) {
        series_count += i == 0 || terms[i].series != terms[i - 1].series;
        present[terms[i].problem] += terms[i].value.median > 0;
        all.means[terms[i].series] = (struct interval){1, 1, 1};
    }
    for (size_t i = 0; i < problem_count; i++) {
        all.is_shared[i] = series_count && present[i] == series_count;
        all.shared_count += all.is_shared[i];
    }
    for (size_t i = 0; i < count; i++)
        if (all.is_shared[terms[i].problem])
            geomean_include(&all.means[terms[i].series], terms[i].value, all.shared_count);
    return all;
}
