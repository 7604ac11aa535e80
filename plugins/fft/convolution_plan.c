#include "convolution_plan.h"

#include <math.h>
#include <sys/param.h>

enum {
    LONGEST_RADER_LINE = 65535, /* its logarithms have 16 bits */
    /* Work is counted in instructions for each point. */
    STAGE_WORK = 6,
    PERMUTATION_WORK = 20,
    SPLIT_WORK = 150 /* what the passes of a line that fits no tile wait for memory */
};

static double butterfly_work(number length)
{
    double work = 0;
    for (number prime = 2; length > 1; prime++)
        for (; length % prime == 0; length /= prime)
            work += prime == 2 ? 3 : prime == 3 ? 6.7 : (double)prime + 5.5;
    return work;
}

/* Of one of a convolution's two transforms. */
static double work_for(const struct budget *budget, number length, double more)
{
    number radices[MAX_FACTORS];
    const int stages = choose_radices(budget, length, radices);
    if (stages == 0 || radices[0] > usual_largest_radix(budget))
        return INFINITY;
    const bool is_split = length * budget->complex_bytes > budget->shared_bytes * 3 / 4;
    return (double)length *
           (butterfly_work(length) + stages * STAGE_WORK + (is_split ? SPLIT_WORK : 0) + more);
}

/* Its length is the product of 2, 3 and 5 that takes the least work. */
struct convolution bluestein_for(const struct budget *budget, number n, number bins)
{
    const number least = n + bins - 1;
    struct convolution best = {.bins = bins};
    double least_work = INFINITY;
    for (number fives = 1; fives < 2 * least; fives *= 5)
        for (number odd = fives; odd < 2 * least; odd *= 3) {
            number length = odd;
            while (length < least)
                length *= 2;
            const double work = work_for(budget, length, 0);
            if (work < least_work) {
                least_work = work;
                best.length = length;
            }
        }
    return best;
}

/* The least number whose powers modulo n are all of 1 to n - 1. 0 unless n is an odd prime. */
static number generator_of(number n)
{
    if (!is_prime(n))
        return 0;
    for (number candidate = 2; candidate < n; candidate++) {
        number order = 1;
        for (number residue = candidate; residue != 1; residue = residue * candidate % n)
            order++;
        if (order == n - 1)
            return candidate;
    }
    return 0;
}

/* Stages count most, and then those with twiddles. After that, a thread should have about as many
 * points in each stage, and an odd innermost axis spreads best over the banks. */
static double cost_of_axes(const struct budget *budget, const number axes[3])
{
    number radices[3 * MAX_FACTORS], largest = 1;
    int stages = 0, twiddled = 0;
    for (int axis = 0; axis < 3 && axes[axis] > 1; axis++) {
        const int count = choose_radices(budget, axes[axis], radices + stages);
        stages += count;
        twiddled += count - 1;
    }
    for (int i = 0; i < stages; i++)
        largest = MAX(largest, radices[i]);
    number unused = 0;
    for (int i = 0; i < stages; i++)
        unused = MAX(unused, largest % MAX(radices[i], 1));
    return stages * 1000 + twiddled * 100 + (double)(largest + unused) + (axes[0] % 2 ? 0 : 0.5);
}

/* Tries each way to deal the length's prime powers out to three axes. */
static void choose_axes(const struct budget *budget, struct convolution *rader)
{
    number powers[MAX_FACTORS], choices = 1;
    int count = 0;
    for (number prime = 2, rest = rader->length; rest > 1; prime++)
        if (rest % prime == 0) {
            for (powers[count] = 1; rest % prime == 0; rest /= prime)
                powers[count] *= prime;
            count++;
            choices *= 3;
        }
    double least_cost = INFINITY;
    for (number choice = 0; choice < choices; choice++) {
        number axes[3] = {1, 1, 1}, digits = choice;
        for (int i = 0; i < count; i++, digits /= 3)
            axes[digits % 3] *= powers[i];
        const bool has_gap = axes[0] == 1 || (axes[1] == 1 && axes[2] > 1);
        const double cost = has_gap ? INFINITY : cost_of_axes(budget, axes);
        if (cost < least_cost) {
            least_cost = cost;
            for (int axis = 0; axis < 3; axis++)
                rader->axes[axis] = axes[axis] > 1 ? axes[axis] : 0;
        }
    }
}

struct convolution rader_for(const struct budget *budget, number n)
{
    if (n > LONGEST_RADER_LINE || work_for(budget, n - 1, PERMUTATION_WORK) >=
                                      work_for(budget, bluestein_for(budget, n, n).length, 0))
        return (struct convolution){0};
    struct convolution rader = {.length = n - 1, .bins = n, .generator = generator_of(n)};
    if (!rader.generator)
        return (struct convolution){0};
    choose_axes(budget, &rader);
    return rader;
}
