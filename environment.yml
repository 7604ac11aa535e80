# What perflab needs, without root. docs/installing.md has the steps, which add the two small
# libraries that are not listed here (inih and Random123), and says what a GPU needs.
name: perflab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - autoconf
  - automake
  - libtool
  - make
  - pkg-config
  - gcc=12  # the newest that every CUDA 12 accepts
  - gxx=12
  - jansson
  - libhwloc
  - libxml2-devel  # hwloc.pc asks for this and zlib
  - zlib
  - xxhash
  - elfutils
  - openblas
  - fftw
  - opencl-headers
  - gnuplot
  - bats-core
  - cmocka
  - jq
