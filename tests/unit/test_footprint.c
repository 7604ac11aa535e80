/* Which memory a cold call must find out of the caches. */
#include "unit.h"

#include "worker/device/cpu/footprint.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MAPPED_BYTES = 1 << 20
};

static bool holds(const struct spans *footprint, const void *address)
{
    struct spans resident = {0};
    footprint_resident(footprint, &resident);
    bool found = false;
    for (size_t i = 0; i < resident.count; i++)
        found |= (uintptr_t)address - (uintptr_t)resident.items[i].data < resident.items[i].bytes;
    free(resident.items);
    return found;
}

static void small_blocks_are_found_though_the_heap_has_holes(void **state)
{
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
    void *old[64];
    for (size_t i = 0; i < 64; i++)
        old[i] = malloc(2000);
    for (size_t i = 0; i < 64; i += 2)
        free(old[i]);
    struct spans footprint = {0};
    struct footprint_mark mark = footprint_begin();
    char *table = malloc(2000);
    table[0] = 1;
    footprint_end(&mark, &footprint);
    assert_true(holds(&footprint, table));
    for (size_t i = 1; i < 64; i += 2) {
        assert_false(holds(&footprint, old[i]));
        free(old[i]);
    }
    free(table);
    free(footprint.items);
}

static void a_mapping_is_found_until_it_is_removed_or_unmapped(void **state)
{
    (void)state;
    struct spans footprint = {0};
    struct footprint_mark mark = footprint_begin();
    char *table =
        mmap(NULL, MAPPED_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(table, 1, MAPPED_BYTES);
    footprint_end(&mark, &footprint);
    footprint_remove(&footprint, (struct span){table + 100, 100});
    assert_true(holds(&footprint, table + 99) && holds(&footprint, table + 200));
    assert_true(holds(&footprint, table + MAPPED_BYTES - 1));
    assert_false(holds(&footprint, table + 100));
    munmap(table + MAPPED_BYTES / 2, MAPPED_BYTES / 2);
    assert_true(holds(&footprint, table + 200) && !holds(&footprint, table + MAPPED_BYTES - 1));
    munmap(table, MAPPED_BYTES / 2);
    assert_false(holds(&footprint, table));
    free(footprint.items);
}

static void static_data_is_found_and_its_checksum_follows_it(void **state)
{
    (void)state;
    static const char constants[] = "a table";
    static volatile int variable = 1;
    struct spans all = {0}, writable = {0}, one = {&(struct span){(void *)&variable, 64}, 1};
    footprint_add_file(&all, "", false);
    footprint_add_file(&writable, "", true);
    assert_true(holds(&all, constants) && holds(&all, (void *)&variable));
    assert_true(!holds(&writable, constants) && holds(&writable, (void *)&variable));
    one.items->data = (char *)one.items->data - (uintptr_t)&variable % 64;
    const uint64_t before = footprint_checksum(&one);
    variable = 2;
    assert_true(footprint_checksum(&one) != before);
    free(all.items);
    free(writable.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_blocks_are_found_though_the_heap_has_holes),
        cmocka_unit_test(a_mapping_is_found_until_it_is_removed_or_unmapped),
        cmocka_unit_test(static_data_is_found_and_its_checksum_follows_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
