# Plugins for the tests. They land in tests/plugins/.libs, unless their name holds a folder.
check_LTLIBRARIES += \
	tests/plugins/careless.la \
	tests/plugins/faulty.la \
	tests/plugins/hard_products.la \
	tests/plugins/limiters.la \
	tests/plugins/choosy.la \
	tests/plugins/opencl/careless.la \
	tests/plugins/opencl/faulty.la \
	tests/plugins/parallel.la \
	tests/plugins/pretend.la \
	tests/plugins/reach.la \
	tests/plugins/spin.la \
	tests/plugins/same/spin.la \
	tests/plugins/slower/spin.la \
	tests/plugins/summary.la \
	tests/plugins/tunable.la \
	tests/plugins/unruly.la
EXTRA_DIST += \
	tests/plugins/faulty.cu \
	tests/plugins/faulty_opencl.cl \
	tests/plugins/flawed.c \
	tests/plugins/limiters.cu \
	tests/plugins/limiters.ini \
	tests/plugins/roots.cu \
	tests/plugins/roots_opencl.cl \
	tests/plugins/segfault.h \
	tests/plugins/spin.cu \
	tests/plugins/tunable.cu
CLEANFILES += \
	tests/plugins/faulty_fatbin.c \
	tests/plugins/faulty_opencl_source.c \
	tests/plugins/limiters_fatbin.c \
	tests/plugins/roots_fatbin.c \
	tests/plugins/roots_opencl_source.c \
	tests/plugins/spin_fatbin.c \
	tests/plugins/tunable_source.c

tests_plugins_faulty_la_SOURCES = tests/plugins/backend.h tests/plugins/faulty.c tests/plugins/faulty.h
nodist_tests_plugins_faulty_la_SOURCES = tests/plugins/faulty_fatbin.c
tests_plugins_faulty_la_LDFLAGS = $(TEST_PLUGIN_LINK)
tests_plugins_faulty_la_LIBADD = $(CUDART_LIBS)

tests_plugins_careless_la_SOURCES = \
	tests/plugins/careless.c tests/plugins/roots.h tests/plugins/roots_problem.h
nodist_tests_plugins_careless_la_SOURCES = tests/plugins/roots_fatbin.c
tests_plugins_careless_la_LDFLAGS = $(TEST_PLUGIN_LINK)

# Two more builds, whose GPU variants are for OpenCL.
tests_plugins_opencl_careless_la_SOURCES = $(tests_plugins_careless_la_SOURCES)
nodist_tests_plugins_opencl_careless_la_SOURCES = tests/plugins/roots_opencl_source.c
tests_plugins_opencl_careless_la_LDFLAGS = $(TEST_PLUGIN_LINK)
tests_plugins_opencl_careless_la_CPPFLAGS = $(AM_CPPFLAGS) -DFOR_OPENCL
tests_plugins_opencl_faulty_la_SOURCES = $(tests_plugins_faulty_la_SOURCES)
nodist_tests_plugins_opencl_faulty_la_SOURCES = tests/plugins/faulty_opencl_source.c
tests_plugins_opencl_faulty_la_LDFLAGS = $(TEST_PLUGIN_LINK)
tests_plugins_opencl_faulty_la_CPPFLAGS = $(AM_CPPFLAGS) -DFOR_OPENCL

tests_plugins_parallel_la_SOURCES = tests/plugins/parallel.c
nodist_tests_plugins_parallel_la_SOURCES = tests/plugins/roots_fatbin.c
tests_plugins_parallel_la_LDFLAGS = $(TEST_PLUGIN_LINK)
tests_plugins_parallel_la_LIBADD = $(CUDART_LIBS)

tests_plugins_limiters_la_SOURCES = tests/plugins/limiters.c tests/plugins/limiters.h
nodist_tests_plugins_limiters_la_SOURCES = tests/plugins/limiters_fatbin.c
tests_plugins_limiters_la_LDFLAGS = $(TEST_PLUGIN_LINK)

tests_plugins_choosy_la_SOURCES = tests/plugins/choosy.c
tests_plugins_choosy_la_LDFLAGS = $(TEST_PLUGIN_LINK)

tests_plugins_pretend_la_SOURCES = tests/plugins/pretend.c
tests_plugins_pretend_la_LDFLAGS = $(TEST_PLUGIN_LINK)

tests_plugins_reach_la_SOURCES = tests/plugins/reach.c
tests_plugins_reach_la_LDFLAGS = $(TEST_PLUGIN_LINK)

tests_plugins_summary_la_SOURCES = tests/plugins/summary.c
tests_plugins_summary_la_LDFLAGS = $(TEST_PLUGIN_LINK)

tests_plugins_unruly_la_SOURCES = tests/plugins/unruly.c
tests_plugins_unruly_la_LDFLAGS = $(TEST_PLUGIN_LINK)

tests_plugins_hard_products_la_SOURCES = tests/plugins/hard_products.c plugins/gemm/naive.c \
	plugins/gemm/split.c plugins/gemm/split_route.c
nodist_tests_plugins_hard_products_la_SOURCES = plugins/gemm/split_source.c
tests_plugins_hard_products_la_LDFLAGS = $(TEST_PLUGIN_LINK)

tests_plugins_tunable_la_SOURCES = tests/plugins/tunable.c
nodist_tests_plugins_tunable_la_SOURCES = tests/plugins/tunable_source.c
tests_plugins_tunable_la_LDFLAGS = $(TEST_PLUGIN_LINK)

tests_plugins_spin_la_SOURCES = \
	tests/plugins/spin.c tests/plugins/spin.h tests/plugins/spin_problem.h
nodist_tests_plugins_spin_la_SOURCES = tests/plugins/spin_fatbin.c
tests_plugins_spin_la_LDFLAGS = $(TEST_PLUGIN_LINK)

# Two more builds of spin for `compare --live`: one unchanged, and one 20% slower.
tests_plugins_same_spin_la_SOURCES = $(tests_plugins_spin_la_SOURCES)
nodist_tests_plugins_same_spin_la_SOURCES = $(nodist_tests_plugins_spin_la_SOURCES)
tests_plugins_same_spin_la_LDFLAGS = $(TEST_PLUGIN_LINK)
tests_plugins_slower_spin_la_SOURCES = $(tests_plugins_spin_la_SOURCES)
nodist_tests_plugins_slower_spin_la_SOURCES = $(nodist_tests_plugins_spin_la_SOURCES)
tests_plugins_slower_spin_la_LDFLAGS = $(TEST_PLUGIN_LINK)
tests_plugins_slower_spin_la_CPPFLAGS = $(AM_CPPFLAGS) -DSLOWDOWN=1.2

# One plugin for each row of flawed.c's list, built without libtool, as an outsider would.
FLAWED_PLUGINS = $(patsubst %,tests/plugins/flawed/%.so, \
	sound honestly_sampled always_passes misses_first misses_last loose_tolerance no_verdict \
	even_sizes_only missing_library undefined_symbol no_descriptor newer_abi other_name \
	crashes_on_load exits_on_load no_verify no_run_gpu no_variants variant_without_device \
	variant_twice uses_unknown_param param_twice param_is_core_key param_without_type \
	default_out_of_range)
FLAW_no_descriptor = -Dperflab_plugin_descriptor=misspelt
FLAW_missing_library = -Wl,--no-as-needed tests/plugins/libabsent.so
CLEANFILES += $(FLAWED_PLUGINS) tests/plugins/libabsent.so
check_DATA = $(FLAWED_PLUGINS)
test-programs: $(FLAWED_PLUGINS)

tests/plugins/flawed/%.so: tests/plugins/flawed.c core/include/perflab/plugin.h
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(CC) -I$(srcdir)/core/include $(WARNING_CFLAGS) -fPIC -shared -DFLAW=$* \
	    -o $@ $< $(FLAW_$*)
tests/plugins/flawed/missing_library.so: tests/plugins/libabsent.so
tests/plugins/libabsent.so:
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CC) -shared -Wl,-soname,libabsent.so.7 -o $@ -x c /dev/null
