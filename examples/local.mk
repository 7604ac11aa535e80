# Installed as source. The tests build them as a user would, with examples/Makefile.
EXAMPLES = \
	examples/Makefile \
	examples/kernels/argmax.ini \
	examples/kernels/cholesky.c \
	examples/kernels/cholesky.ini \
	examples/kernels/compilers.c \
	examples/kernels/compilers.ini \
	examples/kernels/convolution.c \
	examples/kernels/convolution.cu \
	examples/kernels/convolution.ini \
	examples/kernels/cub.ini \
	examples/kernels/eigen.ini \
	examples/kernels/fft.ini \
	examples/kernels/fortran.f90 \
	examples/kernels/fortran.ini \
	examples/kernels/gemm.cu \
	examples/kernels/gemm.ini \
	examples/kernels/histogram.cpp \
	examples/kernels/histogram.cu \
	examples/kernels/histogram.ini \
	examples/kernels/histogram.py \
	examples/kernels/launcher.c \
	examples/kernels/launcher.cu \
	examples/kernels/launcher.ini \
	examples/kernels/narrow-gemm.cu \
	examples/kernels/narrow-gemm.hpp \
	examples/kernels/narrow-gemm.ini \
	examples/kernels/reduction.c \
	examples/kernels/reduction.cl \
	examples/kernels/reduction.cu \
	examples/kernels/reduction.ini \
	examples/kernels/tensor-map.cu \
	examples/kernels/tensor-map.ini \
	examples/notebooks/draw-your-roofline.ipynb \
	examples/notebooks/is-the-gpu-worth-it.ipynb \
	examples/python/classics.ini \
	examples/python/loops.py \
	examples/python/numba_kernels.py \
	examples/python/softmax.cu \
	examples/python/softmax.ini \
	examples/python/softmax.py \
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

# It reads results that only the source tree has.
EXTRA_DIST += examples/paper/Makefile examples/paper/paper.ini examples/paper/paper.tex
