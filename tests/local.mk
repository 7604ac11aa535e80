# A unit test NAME is built from NAME.c; a folder's local.mk adds it to UNIT_TESTS.
AM_DEFAULT_SOURCE_EXT = .c
LDADD = tests/librig.a libcore.a $(WORKER_LIBS) $(INIH_LIBS) $(CMOCKA_LIBS)
tests_librig_a_SOURCES = tests/unit/rig.c tests/unit/rig.h tests/unit/unit.h
check_LIBRARIES =
if HAVE_CMOCKA
check_LIBRARIES += tests/librig.a
check_PROGRAMS += $(UNIT_TESTS)
endif

check_PROGRAMS += tests/stand_in/perflab-worker
tests_stand_in_perflab_worker_SOURCES = core/worker/main.c \
	tests/stand_in/emulator.c tests/stand_in/emulator.h tests/stand_in/gpu.c tests/stand_in/launch.h
tests_stand_in_perflab_worker_LDADD = $(WORKER_LIBS)
tests_stand_in_perflab_worker_DEPENDENCIES = libworker.a libcommon.a

check_PROGRAMS += call-once
call_once_SOURCES = tests/call_once.c
call_once_LDADD = $(perflab_LDADD)

if HAVE_OPENCL_LAYERS
check_LTLIBRARIES += tests/stand_in/opencl_layer.la
tests_stand_in_opencl_layer_la_LDFLAGS = $(TEST_PLUGIN_LINK)
endif

EXTRA_DIST += tests/run tests/cli tests/data tests/manual tests/planted tests/wheel tests/stand_in/emulated_cuda.cuh

check-local: all $(check_PROGRAMS) $(check_LTLIBRARIES)
	PERFLAB_BUILD='$(abs_builddir)' $(srcdir)/tests/run $(UNIT_TESTS) $(srcdir)/tests/cli

# Builds what the tests need without running them, as for a machine with a GPU but no compiler.
.PHONY: test-programs
test-programs: all
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) $(check_LIBRARIES) $(check_PROGRAMS) $(check_LTLIBRARIES)
