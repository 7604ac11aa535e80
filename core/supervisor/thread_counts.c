#include "supervisor/thread_counts.h"

#include <math.h>

static int more_threads(int threads, int most)
{
    while (fewer_threads(most) > threads)
        most = fewer_threads(most);
    return most;
}

/* Both ways from `start`, for as long as that does not clearly lose; then the two ends, since the
 * first extra thread may cost more than the later ones. */
void try_thread_counts(int start, int most, double (*time)(void *context, int threads),
                       void *context)
{
    double least = time(context, start);
    for (int upwards = 0; upwards < 2; upwards++) {
        const int end = upwards ? most : 1;
        int threads = start;
        for (double seconds = 0; threads != end && seconds <= CLEARLY_SLOWER * least;) {
            threads = upwards ? more_threads(threads, most) : fewer_threads(threads);
            seconds = time(context, threads);
            least = fmin(least, seconds);
        }
        if (upwards || least < SHORT_CALL_SECONDS)
            least = fmin(least, time(context, end));
    }
}
