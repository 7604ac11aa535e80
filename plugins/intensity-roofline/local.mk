plugin_LTLIBRARIES += plugins/intensity-roofline.la
plugins_intensity_roofline_la_SOURCES = \
	plugins/intensity-roofline/chain.h \
	plugins/intensity-roofline/cpu.c plugins/intensity-roofline/cpu.h \
	plugins/intensity-roofline/opencl.c plugins/intensity-roofline/opencl.h \
	plugins/intensity-roofline/plugin.c \
	plugins/intensity-roofline/reference.c plugins/intensity-roofline/reference.h
nodist_plugins_intensity_roofline_la_SOURCES = \
	plugins/intensity-roofline/kernels_fatbin.c \
	plugins/intensity-roofline/opencl_source.c
plugins_intensity_roofline_la_LDFLAGS = $(PLUGIN_LINK)
EXTRA_DIST += plugins/intensity-roofline/kernels.cu plugins/intensity-roofline/opencl.cl
CLEANFILES += $(nodist_plugins_intensity_roofline_la_SOURCES)

dist_configs_DATA += configs/roofline.ini

UNIT_TESTS += tests/unit/test_intensity
