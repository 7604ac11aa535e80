# One non-recursive build. Each folder lists its own files in a local.mk.
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include config.h -I$(srcdir)/core -I$(srcdir)/core/include \
	$(JANSSON_CFLAGS) $(INIH_CFLAGS) $(HWLOC_CFLAGS) $(CUDA_CPPFLAGS) \
	-idirafter $(srcdir)/core/worker/device/c_stand_ins \
	$(BLAS_CFLAGS) $(FFTW_CFLAGS) $(LIBXSMM_CFLAGS) $(CMOCKA_CFLAGS)
# Without -fPIC the worker would hold its own copy of libc's variables, such as environ, and a
# library that is opened with RTLD_DEEPBIND would see the unset originals.
AM_CFLAGS = -std=c11 -fPIC -ffp-contract=fast -fvisibility=hidden $(OPENMP_CFLAGS) $(WARNING_CFLAGS)
AM_LIBTOOLFLAGS = --silent
ARFLAGS = cr

plugindir = $(pkglibdir)
configsdir = $(pkgdatadir)/configs
PLUGIN_LINK = -module -avoid-version -shared -Wl,--exclude-libs,ALL
# libtool builds a shared object only for something that has a place to be installed.
TEST_PLUGIN_LINK = $(PLUGIN_LINK) -rpath /nowhere

# libcore.a is the command's, and libworker.a the worker's, which alone touches plugins and GPUs.
# Both programs link libcommon.a, and neither links the other's archive.
noinst_LIBRARIES = libcommon.a libcore.a libworker.a
libcommon_a_SOURCES =
libcore_a_SOURCES =
nodist_libcore_a_SOURCES =
libworker_a_SOURCES =
nodist_libworker_a_SOURCES =
CORE_LIBS = libcore.a libcommon.a $(JANSSON_LIBS) $(INIH_LIBS)
WORKER_LIBS = libworker.a libcommon.a $(JANSSON_LIBS) $(HWLOC_LIBS) $(ZYDIS_LIBS) $(CUDART_LIBS)

bin_PROGRAMS = perflab
perflab_SOURCES = core/cli/main.c
perflab_LDADD = $(CORE_LIBS)
perflab_DEPENDENCIES = libcore.a libcommon.a
# Loading the OpenMP runtime can narrow the affinity mask that workers inherit.
perflab_LDFLAGS = -Wl,--as-needed

pkglibexec_PROGRAMS = perflab-worker
perflab_worker_SOURCES = core/worker/main.c
perflab_worker_LDADD = $(WORKER_LIBS)
perflab_worker_DEPENDENCIES = libworker.a libcommon.a

# The same worker, for a Python interpreter to load. It is built as a program, since libtool would
# not put these archives into a module.
pkglibexec_PROGRAMS += perflab-worker.so
perflab_worker_so_SOURCES = core/worker/main.c
perflab_worker_so_LDFLAGS = -Wc,-shared -Wl,--exclude-libs,ALL
perflab_worker_so_LDADD = $(WORKER_LIBS)
perflab_worker_so_DEPENDENCIES = libworker.a libcommon.a

pkginclude_HEADERS = core/include/perflab/plugin.h

plugin_LTLIBRARIES =
dist_configs_DATA =
check_PROGRAMS =
check_LTLIBRARIES =
EXTRA_PROGRAMS =
BUILT_SOURCES =
UNIT_TESTS =
EXTRA_DIST = LICENSE build-aux/embed.sh
CLEANFILES = share
# configure's own clean-up trips over the folder named core.
DISTCLEANFILES = confdefs.h

# Kernels as data. NAME.cu gives NAME_fatbin.c (nvcc) or NAME_source.c (text for NVRTC), which
# define NAME_fatbin[] and NAME_source[]. Without CUDA a fatbin is empty. NAME.cl gives the second.
EMBED = $(SHELL) $(srcdir)/build-aux/embed.sh
KERNEL_INCLUDES = $(wildcard $(srcdir)/$(*D)/*.h $(srcdir)/$(*D)/*.cuh $(srcdir)/plugins/common/*.cuh) \
	$(srcdir)/build-aux/embed.sh
.SECONDEXPANSION:
%_fatbin.c: %.cu $$(KERNEL_INCLUDES)
	@$(MKDIR_P) $(@D)
if HAVE_CUDA
	$(AM_V_GEN)$(NVCC) $(NVCCFLAGS) $(CUDA_GENCODE) -std=c++17 -lineinfo --fatbin -o $@.bin $<
else
	$(AM_V_GEN): >$@.bin
endif
	@$(EMBED) binary $(*F)_fatbin $@.bin >$@.tmp && mv $@.tmp $@ && rm $@.bin
%_source.c: %.cu $$(KERNEL_INCLUDES)
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(EMBED) source $(*F)_source $< >$@.tmp && mv $@.tmp $@
%_source.c: %.cl $$(KERNEL_INCLUDES)
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(EMBED) source $(*F)_source $< >$@.tmp && mv $@.tmp $@

# The build tree finds styles and templates through this link, as an installed tree does
# through share/perflab.
all-local:
	@test -L share || $(LN_S) $(srcdir) share

include core/util/local.mk
include core/protocol/local.mk
include core/ini/local.mk
include core/spec/local.mk
include core/plan/local.mk
include core/results/local.mk
include core/supervisor/local.mk
include core/tuner/local.mk
include core/run/local.mk
include core/query/local.mk
include core/present/local.mk
include core/chart/layout/local.mk
include core/chart/gnuplot/local.mk
include core/chart/kinds/local.mk
include core/chart/local.mk
include core/compare/local.mk
include core/report/local.mk
include core/table/local.mk
include core/cluster/local.mk
include core/cli/local.mk
include core/worker/device/local.mk
include core/worker/ceilings/local.mk
include core/worker/local.mk
include plugins/common/local.mk
include plugins/intensity-roofline/local.mk
include plugins/fft/local.mk
include plugins/gemm/local.mk
include plugins/batchmm/local.mk
include plugins/array-beam/local.mk
include python/local.mk
include plots/local.mk
include bench/local.mk
include docs/local.mk
include examples/local.mk
include packaging/local.mk
include tests/local.mk
include tests/plugins/local.mk
