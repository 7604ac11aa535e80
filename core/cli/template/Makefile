# Needs a C compiler and nothing else: perflab/plugin.h is a copy, and a plugin links nothing.
# Add -march=native to CFLAGS if you run where you build.
CFLAGS ?= -O3 -g -Wall

# perflab pins the threads of GCC's OpenMP. With another compiler the CPU variant is serial.
OPENMP := $(shell $(CC) -fopenmp -dM -E -x c /dev/null 2>&1 | \
	awk '/define _OPENMP/ { on = 1 } /define __clang__/ { off = 1 } END { if (on && !off) print "-fopenmp" }')

my-kernel.so: my-kernel.c perflab/plugin.h Makefile
	$(CC) -I. $(CPPFLAGS) $(CFLAGS) $(or $(OPENMP),-Wno-unknown-pragmas) -fPIC -shared \
	    -o $@ $< $(LDFLAGS) $(LDLIBS) -lm

.PHONY: clean
clean:
	rm -f my-kernel.so
