libworker_a_SOURCES += \
	core/worker/kernel_files/answers.c core/worker/kernel_files/answers.h \
	core/worker/kernel_files/build.c core/worker/kernel_files/build.h \
	core/worker/kernel_files/build_files.c core/worker/kernel_files/build_files.h \
	core/worker/kernel_files/c_glue.c \
	core/worker/kernel_files/case_scope.c core/worker/kernel_files/case_scope.h \
	core/worker/kernel_files/command.c core/worker/kernel_files/command.h \
	core/worker/kernel_files/comparison.c core/worker/kernel_files/comparison.h \
	core/worker/kernel_files/compilers.c core/worker/kernel_files/compilers.h \
	core/worker/kernel_files/cpp_glue.c \
	core/worker/kernel_files/debug_info.c core/worker/kernel_files/debug_info.h \
	core/worker/kernel_files/default_tolerance.c core/worker/kernel_files/default_tolerance.h \
	core/worker/kernel_files/dependencies.c core/worker/kernel_files/dependencies.h \
	core/worker/kernel_files/finished_builds.c core/worker/kernel_files/finished_builds.h \
	core/worker/kernel_files/float_mode.c core/worker/kernel_files/float_mode.h \
	core/worker/kernel_files/fortran_glue.c \
	core/worker/kernel_files/fortran_sources.c core/worker/kernel_files/fortran_sources.h \
	core/worker/kernel_files/glue.h \
	core/worker/kernel_files/guest.c core/worker/kernel_files/guest.h \
	core/worker/kernel_files/guest_library.c core/worker/kernel_files/guest_library.h \
	core/worker/kernel_files/kept_answers.c core/worker/kernel_files/kept_answers.h \
	core/worker/kernel_files/library.c \
	core/worker/kernel_files/object_cache.c core/worker/kernel_files/object_cache.h \
	core/worker/kernel_files/opencl_glue.c \
	core/worker/kernel_files/shared_libraries.c core/worker/kernel_files/shared_libraries.h \
	core/worker/kernel_files/signature.c core/worker/kernel_files/signature.h \
	core/worker/kernel_files/signature_table.h \
	core/worker/kernel_files/unit.c \
	core/worker/kernel_files/workbench.h \
	core/worker/kernel_files/workload.c core/worker/kernel_files/workload.h \
	core/worker/kernel_files/workshop.c core/worker/kernel_files/workshop.h
nodist_libworker_a_SOURCES += core/worker/kernel_files/prelude_source.c
EXTRA_DIST += core/worker/kernel_files/prelude.cu
CLEANFILES += core/worker/kernel_files/prelude_source.c

UNIT_TESTS += tests/unit/test_build
