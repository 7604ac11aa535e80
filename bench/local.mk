noinst_PROGRAMS = bench/plain_fft bench/plain_gemm bench/replay
bench_plain_fft_SOURCES = bench/plain_fft.c bench/plain_loop.h
bench_plain_fft_LDADD = $(FFTW_LIBS)
bench_plain_gemm_SOURCES = bench/plain_gemm.c bench/plain_loop.h
bench_plain_gemm_LDADD = $(BLAS_LIBS)
bench_replay_SOURCES = bench/replay.c
bench_replay_LDADD = $(CORE_LIBS)
bench_replay_DEPENDENCIES = libcore.a libcommon.a

EXTRA_DIST += \
	bench/README.md \
	bench/check-cost.sh \
	bench/cold-state.ini bench/cold_state.c \
	bench/lab.py \
	bench/peers.py \
	bench/recorded.py \
	bench/rows.py \
	bench/run.py \
	bench/sections/__init__.py \
	bench/sections/baselines.py bench/sections/batchmm.py \
	bench/sections/beam.py \
	bench/sections/ceilings.py \
	bench/sections/configs.py \
	bench/sections/counters.py \
	bench/sections/edits.py \
	bench/sections/fft.py bench/sections/fft_shapes.py \
	bench/sections/gemm.py \
	bench/sections/harness.py \
	bench/sections/hot_lines.py \
	bench/sections/intensity.py \
	bench/sections/kernel_files.py \
	bench/sections/live.py \
	bench/sections/opencl.py \
	bench/sections/python.py \
	bench/sections/strategy.py \
	bench/sections/tuner.py \
	bench/toil.c \
	bench/triton_product.py \
	bench/twin.c \
	bench/vkfft.ini
