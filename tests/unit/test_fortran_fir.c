/* Signatures from flang's intermediate code, as flang 22 writes it. */
#include "unit.h"

#include "util/memory.h"
#include "worker/compile/fortran_procedures.h"

#include <stdlib.h>

static const char fir[] =
    "module attributes {fir.kindmap = \"\"} {\n"
    "  func.func @_QMworkPall(%arg0: i16 {fir.bindc_name = \"n\"}, %arg1: !fir.ref<f64>, "
    "%arg2: !fir.ref<!fir.array<?x3xf32>>, %arg3: !fir.box<!fir.array<?x?xcomplex<f32>>> "
    "{fir.bindc_name = \"x\", fir.contiguous}, %arg4: !fir.ref<!fir.logical<1>>) -> f64 {\n"
    "  }\n"
    "  func.func private @_QMworkFallPinner() attributes {fir.host_symbol = @_QMworkPall} {\n"
    "  }\n"
    "  func.func @_QPothers(%arg0: !fir.box<!fir.array<*:f32>>, %arg1: !fir.boxchar<1>, "
    "%arg2: !fir.ref<!fir.box<!fir.heap<!fir.array<?xf64>>>>, %arg3: !fir.boxproc<() -> ()>, "
    "%arg4: !fir.ref<!fir.type<_QMworkTt{a:f32}>>, %arg5: index) -> !fir.array<3xf32> {\n"
    "  }\n"
    "  func.func @InModule(%arg0: f32) attributes {fir.bindc_name = \"InModule\"} {\n"
    "    %1 = fir.declare %0 {uniq_name = \"_QMiso_c_bindingECc_int\"} : (!fir.ref<i32>)\n"
    "    %2 = fir.alloca f32 {uniq_name = \"_QMworkSinnerFboundEa\"}\n"
    "  }\n"
    "  func.func @Outside(%arg0: f32) attributes {fir.bindc_name = \"Outside\"} {\n"
    "    %0 = fir.alloca f32 {uniq_name = \"_QFrenamedEa\"}\n"
    "  }\n"
    "  func.func @bare() attributes {fir.bindc_name = \"bare\"} {\n"
    "  }\n"
    "  func.func @_QQmain() attributes {fir.bindc_name = \"P\"} {\n"
    "    %0 = fir.alloca f32 {uniq_name = \"_QFpEa\"}\n"
    "  }\n"
    "  func.func private @_FortranAProgramEndStatement()\n"
    "  func.func @main(%arg0: i32, %arg1: !llvm.ptr, %arg2: !llvm.ptr) -> i32 {\n"
    "  }\n"
    "}\n";

static struct arena arena;
static struct procedures all;

static void procedures_have_their_names_in_fortran(void **state)
{
    (void)state;
    static const char *const names[][3] = {{"all", "work", NULL},
                                           {"others", NULL, NULL},
                                           {"bound", "work", NULL},
                                           {"renamed", NULL, "Outside"},
                                           {"bare", NULL, "bare"}};
    assert_int_equal(all.count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_string_equal(all.items[i].name, names[i][0]);
        assert_true(text_equal(all.items[i].module, names[i][1]));
        assert_true(text_equal(all.items[i].binding, names[i][2]));
    }
}

static void each_argument_has_its_passing_and_its_type(void **state)
{
    (void)state;
    static const struct perflab_declared expected[] = {
        {PERFLAB_PASS_VALUE, PERFLAB_CLASS_INTEGER, .bytes = 2},
        {PERFLAB_PASS_REFERENCE, PERFLAB_CLASS_REAL, .bytes = 8},
        {PERFLAB_PASS_ARRAY, PERFLAB_CLASS_REAL, .rank = 2, .bytes = 4},
        {PERFLAB_PASS_SHAPED, PERFLAB_CLASS_COMPLEX, .rank = 2, .bytes = 8},
        {PERFLAB_PASS_REFERENCE, PERFLAB_CLASS_BOOL, .bytes = 1}};
    const struct perflab_signature *signature = &all.items[0].signature;
    assert_int_equal(signature->count, COUNT_OF(expected));
    assert_memory_equal(signature->parameters, expected, sizeof expected);
    assert_int_equal(signature->result.passing, PERFLAB_PASS_VALUE);
    assert_int_equal(declared_type(signature->result), PERFLAB_F64);
    assert_int_equal(all.items[2].signature.result.passing, PERFLAB_PASS_VOID);
}

static void what_a_call_cannot_give_is_marked(void **state)
{
    (void)state;
    const struct perflab_signature *signature = &all.items[1].signature;
    assert_int_equal(signature->count, 6);
    for (unsigned i = 0; i < signature->count; i++)
        assert_int_equal(signature->parameters[i].passing, PERFLAB_PASS_OTHER);
    assert_int_equal(signature->result.passing, PERFLAB_PASS_OTHER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(procedures_have_their_names_in_fortran),
        cmocka_unit_test(each_argument_has_its_passing_and_its_type),
        cmocka_unit_test(what_a_call_cannot_give_is_marked),
    };
    read_fir_procedures(fir, &arena, &all);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(all.items);
    arena_free(&arena);
    return failures;
}
