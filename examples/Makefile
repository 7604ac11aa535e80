# `make` needs only a C compiler; `make wrapped.so` needs nvcc. Then, for example:
#
#     perflab run stencil/stencil.ini --plugin-dir .
#
# The header is looked for around this folder, in a checkout or an installed tree. A copy of the
# folder asks pkg-config, or takes PERFLAB_CFLAGS=-IDIR.
AROUND = $(wildcard ../core/include/perflab/plugin.h ../../../include/perflab/plugin.h)
PERFLAB_CFLAGS ?= $(or $(AROUND:%/perflab/plugin.h=-I%),$(shell pkg-config --cflags perflab))
CFLAGS ?= -O3 -g -Wall
NVCC ?= nvcc
NVCCFLAGS ?= -O3 -lineinfo

.PHONY: all clean
all: stencil.so spmv.so

stencil.so: stencil/stencil.c
spmv.so: spmv/spmv.c spmv/matrix_market.c spmv/matrix_market.h
stencil.so spmv.so:
	$(CC) $(PERFLAB_CFLAGS) $(CFLAGS) -fopenmp -fPIC -shared -o $@ $(filter %.c,$^) -lm

wrapped.so: wrapped/wrapped.cu
	$(NVCC) $(PERFLAB_CFLAGS) $(NVCCFLAGS) -Xcompiler -fPIC -shared -o $@ $<

clean:
	rm -f stencil.so spmv.so wrapped.so
