/* The table of element types, held against the C compiler and the plugin header. */
#include "unit.h"

#include "protocol/elements.h"
#include "util/memory.h"

#include <float.h>

static void every_type_is_found_by_its_name_and_by_its_class(void **state)
{
    (void)state;
    for (unsigned type = 1; type <= LAST_TYPE; type++) {
        assert_int_equal(type_named(type_name(type)), type);
        assert_int_equal(type_of_class(element_type(type)->type_class, type_bytes(type)), type);
        assert_non_null(strstr(TYPE_NAMES, type_name(type)));
    }
    assert_int_equal(type_bytes(LAST_TYPE + 1), 0);
}

static void floating_types_have_the_precision_that_the_header_gives_them(void **state)
{
    (void)state;
    assert_true(type_epsilon(PERFLAB_F32) == FLT_EPSILON &&
                type_epsilon(PERFLAB_F64) == DBL_EPSILON);
    for (unsigned type = 1; type <= LAST_TYPE; type++) {
        uint64_t storage = 0;
        perflab_buffer one = {.host = &storage, .type = type};
        if (!is_floating(type) || part_type(type) != type)
            continue;
        perflab_set(&one, 0, 1);
        set_element_bits(&storage, type_bytes(type), 0,
                         element_bits(&storage, type_bytes(type), 0) + 1);
        assert_true(perflab_get(&one, 0) == 1 + type_epsilon(type));
        memset(&storage, element_type(type)->poison, sizeof storage);
        assert_true(isnan(perflab_get(&one, 0)));
    }
}

static void blocks_convert_as_single_elements_do(void **state)
{
    (void)state;
    const double values[] = {0, 1, 2, 96, 112};
    for (unsigned type = 1; type <= LAST_TYPE; type++) {
        if (part_type(type) != type || type == PERFLAB_BOOL)
            continue;
        uint64_t storage[COUNT_OF(values) + 1] = {0};
        double back[COUNT_OF(values)];
        perflab_buffer buffer = {.host = storage, .type = type};
        elements_from_doubles(&buffer, 1, COUNT_OF(values), values);
        elements_to_doubles(&buffer, 1, COUNT_OF(values), back);
        for (size_t i = 0; i < COUNT_OF(values); i++)
            assert_true(back[i] == values[i] && perflab_get(&buffer, i + 1) == values[i]);
    }
}

static void fp8_has_the_values_of_the_standard(void **state)
{
    (void)state;
    assert_true(perflab_widen(PERFLAB_E4M3, 0x7e) == 448 &&
                perflab_widen(PERFLAB_E4M3, 1) == 0x1p-9);
    assert_true(perflab_widen(PERFLAB_E5M2, 0x7b) == 57344 &&
                perflab_widen(PERFLAB_E5M2, 1) == 0x1p-16);
    assert_true(isinf(perflab_widen(PERFLAB_E5M2, 0x7c)) &&
                isnan(perflab_widen(PERFLAB_E4M3, 0x7f)));
    assert_true(type_holds(PERFLAB_E4M3, 464) && !type_holds(PERFLAB_E4M3, 465) &&
                !type_holds(PERFLAB_E4M3, INFINITY) && type_holds(PERFLAB_E5M2, INFINITY));
    for (perflab_type type = PERFLAB_E4M3; type <= PERFLAB_E5M2; type++) {
        for (uint16_t bits = 0; isfinite(perflab_widen(type, bits + 1)); bits++) {
            const double low = perflab_widen(type, bits), high = perflab_widen(type, bits + 1);
            assert_int_equal(perflab_narrow(type, low), bits);
            assert_int_equal(perflab_narrow(type, -high), 0x80 | (bits + 1));
            assert_int_equal(perflab_narrow(type, (low + high) / 2), bits + bits % 2);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_is_found_by_its_name_and_by_its_class),
        cmocka_unit_test(floating_types_have_the_precision_that_the_header_gives_them),
        cmocka_unit_test(fp8_has_the_values_of_the_standard),
        cmocka_unit_test(blocks_convert_as_single_elements_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
