/* Kernels for cold-state.ini. Each has a control in which the last call leaves nothing useful. */
#include <stdint.h>
#include <stdlib.h>

enum {
    ENTRIES = 1 << 16
};

void in_buffer(int n, const uint16_t *x, const uint32_t *table, uint32_t *y);
void in_static(int n, const uint16_t *x, uint32_t *y);
void in_heap(int n, const uint16_t *x, uint32_t *y);
void sort(int n, int shuffles, const uint32_t *x, uint32_t *y);

/* Each read waits for the one before, so every miss shows. */
void in_buffer(int n, const uint16_t *x, const uint32_t *table, uint32_t *y)
{
    uint32_t last = 0;
    for (int i = 0; i < n; i++) {
        last = table[(x[i] + last) % ENTRIES];
        y[i] = x[i] + last;
    }
}

static const uint32_t *filled(uint32_t *table)
{
    for (int i = 0; i < ENTRIES; i++)
        table[i] = 1;
    return table;
}

void in_static(int n, const uint16_t *x, uint32_t *y)
{
    static uint32_t table[ENTRIES];
    in_buffer(n, x, table[0] ? table : filled(table), y);
}

void in_heap(int n, const uint16_t *x, uint32_t *y)
{
    static const uint32_t *table;
    if (!table)
        table = filled(malloc(ENTRIES * sizeof *table));
    in_buffer(n, x, table, y);
}

static int by_value(const void *a, const void *b)
{
    return *(const uint32_t *)a < *(const uint32_t *)b ? -1 : 1;
}

static void sort_by_insertion(int n, uint32_t *y)
{
    for (int gap = n / 3; gap > 0; gap = gap == 2 ? 1 : gap / 3)
        for (int i = gap; i < n; i++)
            for (int j = i; j >= gap && by_value(&y[j], &y[j - gap]) < 0; j -= gap) {
                const uint32_t held = y[j];
                y[j] = y[j - gap];
                y[j - gap] = held;
            }
}

/* A Shell sort. `n` is a power of two, so any odd stride visits every element. */
void sort(int n, int shuffles, const uint32_t *x, uint32_t *y)
{
    static unsigned stride = 1;
    stride += shuffles ? 2 : 0;
    for (unsigned i = 0; i < (unsigned)n; i++)
        y[i] = x[i * stride % (unsigned)n];
    sort_by_insertion(n, y);
}
