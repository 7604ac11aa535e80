# Installed as source. The tests build them as a user would, with examples/Makefile.
EXAMPLES = \
	examples/Makefile \
	examples/spmv/grid.mtx \
	examples/spmv/matrix_market.c examples/spmv/matrix_market.h \
	examples/spmv/spmv.c \
	examples/spmv/spmv.ini \
	examples/stencil/stencil.c \
	examples/stencil/stencil.ini \
	examples/wrapped/wrapped.cu \
	examples/wrapped/wrapped.ini
example_rootdir = $(pkgdatadir)
nobase_dist_example_root_DATA = $(EXAMPLES)
