libworker_a_SOURCES += \
	core/worker/compile/accepted_flags.c core/worker/compile/accepted_flags.h \
	core/worker/compile/activity.c core/worker/compile/activity.h \
	core/worker/compile/build.c core/worker/compile/build.h \
	core/worker/compile/build_context.c core/worker/compile/build_context.h \
	core/worker/compile/build_files.c core/worker/compile/build_files.h \
	core/worker/compile/c_glue.c \
	core/worker/compile/command.c core/worker/compile/command.h \
	core/worker/compile/compilers.c core/worker/compile/compilers.h \
	core/worker/compile/cpp_glue.c \
	core/worker/compile/debug_info.c core/worker/compile/debug_info.h \
	core/worker/compile/dependencies.c core/worker/compile/dependencies.h \
	core/worker/compile/finished_builds.c core/worker/compile/finished_builds.h \
	core/worker/compile/float_mode.c core/worker/compile/float_mode.h \
	core/worker/compile/fortran_fir.c \
	core/worker/compile/fortran_glue.c \
	core/worker/compile/fortran_procedures.c core/worker/compile/fortran_procedures.h \
	core/worker/compile/fortran_sources.c core/worker/compile/fortran_sources.h \
	core/worker/compile/fortran_statements.c \
	core/worker/compile/glue.h \
	core/worker/compile/library.c \
	core/worker/compile/linker.c core/worker/compile/linker.h \
	core/worker/compile/object_cache.c core/worker/compile/object_cache.h \
	core/worker/compile/opencl_glue.c \
	core/worker/compile/read_log.c core/worker/compile/read_log.h \
	core/worker/compile/signature.c core/worker/compile/signature.h \
	core/worker/compile/signature_table.h \
	core/worker/compile/statement_glue.c \
	core/worker/compile/unit.c
nodist_libworker_a_SOURCES += core/worker/compile/prelude_source.c
EXTRA_DIST += core/worker/compile/prelude.cu
CLEANFILES += core/worker/compile/prelude_source.c

UNIT_TESTS += tests/unit/test_build tests/unit/test_fortran_fir
