# After any edit the new code runs, and the results name the files that went into it.
# shellcheck disable=SC2016 # the scripts that are written here have their own variables
load common
load kernel_files
# Set by measure.
stderr=

# kernel FILE [LINE]...: after those lines, a function f that multiplies by BY.
kernel() {
    printf '%s\n' "${@:2}" \
        'void f(int n, const float *x, float *y) { while (n--) y[n] = BY * x[n]; }' >"$1"
}

# fortran_kernel FILE LINE: the same, with a line that declares BY.
fortran_kernel() {
    printf '%s\n' '! The inputs are in data/*.dat' 'subroutine f(n, x, y)' "$2" \
        '! and in */old/*' 'real :: x(n), y(n)' 'y = by * x' 'end' >"$1"
}

# factor OBJECT VALUE: an object with a function that returns the value.
factor() {
    echo "float factor(void) { return $2; }" | cc -fPIC -c -x c - -o "$1"
}

# script FILE LINE...
script() {
    printf '%s\n' '#!/bin/sh' "${@:2}" >"$1"
    chmod +x "$1"
}

# try KEY=VALUE...: runs cpu/a with those keys.
try() {
    measure_doubling --set run.variants=cpu/a < <(printf '%s\n' '[variant cpu/a]' 'call = f(n, x, y)' "$@")
}

is_right() {
    try "$@"
    same "$(outcome cpu/a)" "ok: "
    same "$status" 0
}

is_wrong() {
    try "$@"
    contains "$(outcome cpu/a)" "wrong: "
}

# The files of the last run, without the reference's.
inputs() {
    jq -r --arg here "$PWD/" '.hosts[0].inputs | keys | map(ltrimstr($here)) - ["plain.c"] | join(", ")' out/run.json
}

# An entry that is compiled again is replaced.
cache_entries() {
    stat -c '%n %i' cache/kernels/*
}

# Some systems put a script named nvcc on the PATH, and what a script compiles is never cached.
use_toolkits_nvcc() {
    need nvcc
    PATH=$(nvcc --dryrun -c -x cu /dev/null 2>&1 | sed -n 's/^#\$ _HERE_=//p'):$PATH
}

need_nvrtc() {
    grep -q 'define HAVE_NVRTC_H' "$PERFLAB_BUILD/config.h" || skip "built without NVRTC"
}

# compile_kernel STATUS KEY=VALUE...: compiles gpu/a with no GPU, and expects that exit status.
compile_kernel() {
    printf '%s\n' '[variant gpu/a]' 'file = k.cu' 'call = k<<<1, 1>>>(y)' "${@:2}" | doubling >test.ini
    run "-$1" perflab run test.ini --device gpu --dry-run --compile-for sm_90
}

@test "unchanged C and C++ are compiled once, also when their section moves" {
    kernel a.c '#include <math.h>' '#define BY 2'
    cp a.c a.cpp
    local file compiler before
    for compiler in cc clang; do
        command -v "$compiler" >/dev/null || continue
        for file in a.c a.cpp; do
            is_right "file = $file" "compiler = $compiler" 'flags = -g -MMD -MF a.d'
            before=$(cache_entries)
            is_right '' '' "file = $file" "compiler = $compiler" 'flags = -g -MMD -MF a.d'
            same "$(cache_entries)" "$before"
        done
    done
    (($(find cache/kernels -name '*.o' | wc -l) >= 5))
}

@test "a damaged object is compiled again" {
    kernel a.c '#define BY 2'
    is_right 'file = a.c'
    truncate -s 100 cache/kernels/*.o
    is_right 'file = a.c'
}

@test "an edited header is seen however it is found, and whatever rules for make are asked for" {
    mkdir 'my #$ (é)'
    local line flags
    while IFS='|' read -r line flags; do
        kernel a.c "$line"
        echo '#define BY 2' >'my #$ (é)/by.h'
        touch -d 2020-01-01 'my #$ (é)/by.h'
        is_right 'file = a.c' "flags = $flags"
        same "$(inputs)" 'a.c, my #$ (é)/by.h'
        sed -i s/2/3/ 'my #$ (é)/by.h'
        touch -d 2020-01-01 'my #$ (é)/by.h'
        is_wrong 'file = a.c' "flags = $flags"
    done <<'END'
#include <by.h>|-isystem "my #$ (é)" -MMD -MP -MF a.d
#include "by.h"|-iquote "my #$ (é)" -Wp,-MD,a.d
#include NAME|-DNAME=<by.h> -idirafter "my #$ (é)" -MD
|-include "my #$ (é)/by.h" -Wp,-MMD,a.d
END
}

@test "a header that appears, or a link that is turned to another, is seen" {
    mkdir mine vendor
    echo '#define BY 2' >vendor/by.h
    echo '#define BY 3' >three.h
    kernel a.c '#include <by.h>' '#if __has_include("more.h")' '#undef BY' '#define BY 3' '#endif'
    cp a.c a.cpp
    export C_INCLUDE_PATH=$PWD/mine:$PWD/vendor CPLUS_INCLUDE_PATH=$PWD/mine:$PWD/vendor
    is_right 'file = a.c'
    ln -s ../vendor/by.h mine/by.h
    is_right 'file = a.cpp'
    ln -sf ../three.h mine/by.h
    is_wrong 'file = a.c'
    is_wrong 'file = a.cpp'
    rm mine/by.h
    touch more.h
    is_wrong 'file = a.c'
}

@test "an old precompiled header is not used" {
    [[ $(cc --version) == *"Free Software"* ]] || skip "cc is not gcc"
    kernel a.c
    echo '#define BY 2' >by.h
    cc -O3 -march=native -fopenmp -fPIC -x c-header by.h
    echo '#define BY 3' >by.h
    is_wrong 'file = by.h, a.c'
    is_wrong 'file = a.c' 'flags = -include by.h'
}

@test "what inline assembly includes is seen" {
    mkdir data
    kernel a.c '#define FROM(file) ".inc" "lude \"" #file "\"\n"' \
        '__asm__(".pushsection .rodata\n.balign 4\nBY:\n" FROM(by.s) ".popsection");' \
        'extern const float BY __attribute__((visibility("hidden")));'
    echo '.incbin "by.bin"' >by.s
    printf '\0\0\0\x40' >data/by.bin
    is_right 'file = a.c' 'flags = -Wa,-Idata'
    same "$(inputs)" "a.c, by.s, data/by.bin"
    printf '\0\0\x40\x40' >data/by.bin
    is_wrong 'file = a.c' 'flags = -Wa,-Idata'
}

@test "a response file within a response file is seen, also where it changes no text" {
    kernel a.c '#define BY (sizeof(enum { ONE }) / 2)'
    echo '@"more flags"' >flags
    echo -O2 >'more flags'
    is_right 'file = a.c' 'flags = @flags'
    same "$(inputs)" "a.c, flags, more flags"
    echo -fshort-enums >'more flags'
    is_wrong 'file = a.c' 'flags = @flags'
}

@test "a wrapper runs in every run, and once for all of a run's workers" {
    kernel a.c '#define BY 2'
    script wrapper "echo \"\$*\" >>$PWD/log" 'exec cc "$@"'
    is_right 'file = a.c' 'compiler = ./wrapper'
    same "$(inputs)" "a.c, wrapper"
    local calls
    calls=$(wc -l <log)
    rm log
    rm -r out
    PERFLAB_CACHE=off run -0 perflab run test.ini --out out --no-ceilings --no-charts \
        --set run.run-rounds=3 --set run.min-time=1ms --set run.max-time=10ms
    all_ok 6
    same "$(wc -l <log)" "$calls"

    kernel a.c '#define BY (sizeof(enum { ONE }) / 2)'
    script wrapper 'case "$*" in *-###*) exec cc "$@" ;; esac' 'exec cc $MORE "$@"'
    is_right 'file = a.c' 'compiler = ./wrapper'
    is_right 'file = a.c' 'compiler = sh wrapper'
    export MORE=-fshort-enums
    is_wrong 'file = a.c' 'compiler = ./wrapper'
    is_wrong 'file = a.c' 'compiler = sh wrapper'
}

@test "profile data is never cached, and a report that a flag asks for is written every time" {
    [[ $(cc --version) == *"Free Software"* ]] || skip "cc is not gcc"
    kernel a.c '#define BY 2'
    is_right 'file = plain.c, a.c'
    local before
    before=$(cache_entries)
    is_right 'file = a.c' 'flags = -fprofile-use=profiles'
    same "$(cache_entries)" "$before"
    for _ in 1 2 3; do
        echo old | tee report.txt >link.map
        is_right 'file = a.c' 'flags = -fopt-info-vec-all=report.txt -Wl,-Map=link.map'
        contains "$(<report.txt)" a.c
        contains "$(<link.map)" perflab_call_0
        same "$(inputs)" a.c
    done
}

@test "archives, their members, objects and linker scripts are linked as they are now" {
    kernel a.c 'float factor(void);' '#define BY factor()'
    mkdir 'lib (copy)'
    local linker keys files
    remake() {
        rm -f 'lib (copy)'/*.a
        factor 'lib (copy)/f (1).o' "$1"
        ar rc 'lib (copy)/libwhole.a' 'lib (copy)/f (1).o'
        ar rcT 'lib (copy)/libthin.a' 'lib (copy)/f (1).o'
    }
    echo 'INPUT(-lwhole)' >script.ld
    for linker in bfd gold lld; do
        command -v "ld.$linker" >/dev/null || continue
        while IFS='|' read -r keys files; do
            remake 2
            is_right 'file = a.c' "flags = -fuse-ld=$linker -L\"lib (copy)\"" "libraries = $keys"
            same "$(inputs)" "a.c, $files"
            remake 3
            is_wrong 'file = a.c' "flags = -fuse-ld=$linker -L\"lib (copy)\"" "libraries = $keys"
        done <<'END'
whole|lib (copy)/libwhole.a
thin|lib (copy)/f (1).o, lib (copy)/libthin.a
"lib (copy)/f (1).o"|lib (copy)/f (1).o
./script.ld|lib (copy)/libwhole.a, script.ld
END
    done
}

@test "a library that hides another is linked" {
    kernel a.c 'float factor(void);' '#define BY factor()'
    mkdir first second
    export LIBRARY_PATH=$PWD/first:$PWD/second
    factor two.o 2
    factor three.o 3
    ar rc second/libfactor.a two.o
    is_right 'file = a.c' 'libraries = factor'
    ar rc first/libfactor.a three.o
    is_wrong 'file = a.c' 'libraries = factor'
    rm first/libfactor.a
    cc -shared three.o -o second/libfactor.so
    is_wrong 'file = a.c' 'libraries = factor'
}

@test "Fortran's includes and modules are seen, whatever its comments hold" {
    need gfortran
    mkdir 'my modules'
    module() {
        printf 'module m\nreal, parameter :: by = %s\nend\n' "$1" >m.f90
        gfortran -fsyntax-only m.f90 -J'my modules'
    }
    fortran_kernel uses.f90 'use m'
    module 2
    is_right 'file = uses.f90' 'flags = -I"my modules"'
    same "$(inputs)" "my modules/m.mod, uses.f90"
    module 3
    is_wrong 'file = uses.f90' 'flags = -I"my modules"'

    fortran_kernel includes.f90 'include "by.inc"'
    fortran_kernel marked.F90 '#include "by.inc"'
    sed -i /^!/d marked.F90
    sed '/^!/!s/^/      /' includes.f90 >fixed.f
    echo 'real, parameter :: by = 4' >'my modules/by.inc'
    local file
    for file in includes.f90 marked.F90 fixed.f; do
        echo '      real, parameter :: by = 2' >by.inc
        is_right "file = $file" 'flags = -I"my modules"'
        same "$(inputs)" "by.inc, $file"
        sed -i s/2/3/ by.inc
        is_wrong "file = $file"
    done
}

@test "a listed Fortran module comes from its source, in any order, and never from an old .mod" {
    need gfortran
    mkdir modules
    printf 'module low\nreal, parameter :: base = 3\nend\n' >low.f90
    printf 'module high\nuse low\nreal, parameter :: by = base\nend\n' >high.f90
    fortran_kernel uses.f90 'use high'
    gfortran -fsyntax-only low.f90 high.f90
    cp ./*.mod modules
    sed -i s/3/2/ low.f90
    local files before
    before=$(cksum ./*.mod modules/*)
    for files in 'uses.f90, high.f90, low.f90' 'high.f90, uses.f90, low.f90' 'low.f90, uses.f90, high.f90'; do
        is_right "file = $files" "flags = -J$PWD/modules"
        same "$(inputs)" "high.f90, low.f90, uses.f90"
    done
    same "$(cksum ./*.mod modules/*)" "$before"
}

@test "a header that is saved while it is being compiled is compiled again" {
    kernel a.c '#include "by.h"'
    echo '#define BY 2' >by.h
    script wrapper 'cc "$@" || exit' 'case "$*" in *-shared*) eval "$EDIT" ;; esac'
    EDIT='grep -q 3 by.h || sed -i s/2/3/ by.h' is_wrong 'file = a.c' 'compiler = ./wrapper'
    EDIT='echo >>by.h' try 'file = a.c' 'compiler = ./wrapper'
    same "$(outcome cpu/a)" "error: $PWD/by.h keeps changing while it is being compiled"
}

@test "a header that is edited in the middle of a run stops it" {
    kernel a.c '#include "by.h"'
    echo '#define BY 2' >by.h
    printf '#include <stdlib.h>\nvoid edit(void) { if (!system("%s")) abort(); }\n' \
        "sed -i s/2/2.0/ $PWD/by.h" >edit.c
    measure_doubling --set run.n=10,20 <<'END'
[variant cpu/a]
file = a.c
call = f(n, x, y)
[variant cpu/edit]
file = edit.c
call = edit()
END
    same "$status" 1
    contains "$stderr" "by.h has changed since the start"
    same "$(records 'map(select(.variant == "cpu/a")) | length')" 1
}

@test "nvcc's objects are cached, and an edit is seen in either of its passes" {
    use_toolkits_nvcc
    printf '%s\n' '#ifdef __CUDA_ARCH__' '#include "device.h"' '#else' '#include "host.h"' '#endif' \
        '__global__ void k(float *y) { *y = 0; }' >k.cu
    touch device.h host.h
    compile_kernel 0 'compiler = nvcc' 'flags = -MD -MF k.d'
    local before header
    before=$(cache_entries)
    same "$(wc -l <<<"$before")" 4 # k.cu and its mark, and two for the reference
    compile_kernel 0 'compiler = nvcc' 'flags = -MD -MF k.d'
    same "$(cache_entries)" "$before"
    for header in device.h host.h; do
        echo 'static_assert(false, "edited");' >"$header"
        compile_kernel 1 'compiler = nvcc' 'flags = -MD -MF k.d'
        contains "$output" edited
        : >"$header"
    done
    NVCC_APPEND_FLAGS='-Xptxas --no-such-option' compile_kernel 1 'compiler = nvcc' 'flags = -MD -MF k.d'
    contains "$output" no-such-option
}

@test "nvcc's objects are cached also where they need relocatable code" {
    use_toolkits_nvcc
    echo '__device__ float two(); __global__ void k(float *y) { *y = two(); }' >first.cu
    echo '__device__ float two() { return 2; }' >second.cu
    doubling >test.ini <<'END'
[variant gpu/a]
file = first.cu, second.cu
flags = -Xcompiler -MMD
call = k<<<1, 1>>>(y)
END
    run -0 perflab run test.ini --device gpu --dry-run --compile-for sm_90
    local before
    before=$(cache_entries)
    same "$(wc -l <<<"$before")" 10 # each .cu file with and without it, their marks, and two for the reference
    run -0 perflab run test.ini --device gpu --dry-run --compile-for sm_90
    same "$(cache_entries)" "$before"
}

@test "NVRTC's cache sees a header that is asked after, linked twice, or included by the toolkit" {
    need_nvrtc
    mkdir -p a b mine/cuda/std/detail
    echo '#include "last.h"' >a/first.h
    ln -s ../a/first.h b/first.h
    touch a/last.h b/last.h
    printf '%s\n' '#include <cuda/std/cstdint>' '#include "a/first.h"' '#include "b/first.h"' \
        '#if __has_include("more.h")' '#include "more.h"' '#endif' \
        '__global__ void k(float *y) { *y = 0; }' >k.cu
    compile_kernel 0 'compiler = nvrtc' 'flags = -Imine'
    local header
    for header in b/last.h more.h mine/cuda/std/detail/__config; do
        echo '#error edited' >"$header"
        compile_kernel 1 'compiler = nvrtc' 'flags = -Imine'
        contains "$output" edited
        rm "$header"
        touch b/last.h
    done
}

@test "[opencl] a header that a macro names is seen, and so are options from the environment" {
    use_opencl
    printf '%s\n' '#include NAME' '__kernel void k(__global const float *x, __global float *y)' \
        '{ y[get_global_id(0)] = BY * x[get_global_id(0)]; }' >k.cl
    local variant=$'[variant gpu/a]\nfile = k.cl\ncall = k<<<n, 1>>>(x, y)'
    sed -i '1i #define NAME "by.h"' k.cl
    echo '#define BY 2' >by.h
    measure_doubling <<<"$variant"
    all_ok 2
    same "$(inputs)" "by.h, k.cl"
    echo '#define BY 3' >by.h
    measure_doubling <<<"$variant"
    contains "$(outcome gpu/a)" "wrong: "

    [[ $(jq -r '.hosts[0].gpu.platform' out/run.json) == Portable* ]] || return 0
    sed -i 1,2d k.cl
    POCL_EXTRA_BUILD_FLAGS=-DBY=2 measure_doubling <<<"$variant"
    all_ok 2
    POCL_EXTRA_BUILD_FLAGS=-DBY=3 measure_doubling <<<"$variant"
    contains "$(outcome gpu/a)" "wrong: "
}

@test "variants are built side by side, and their reference only once" {
    (($(perflab machine --json --no-ceilings | jq .cpu.cores) > 1)) || skip "one core"
    kernel a.c '#define BY 2'
    # Each of the two compilers goes on only when the other has started.
    script meet 'case "$*" in *" -c "*)' 'touch "started-$1"' \
        'for _ in $(seq 600); do [ -e started-a ] && [ -e started-b ] && break; sleep 0.1; done' \
        '[ -e started-a ] && [ -e started-b ] || exit 1 ;; esac' 'shift' 'exec cc "$@"'
    script counting 'case "$*" in *" -fopenmp "*" -c "*) case "$*" in *" -w "*) ;; *) echo >>count ;; esac ;; esac' 'exec cc "$@"'
    doubling >both.ini <<END
compiler = ./counting
$(for name in a b; do printf '%s\n' "[variant cpu/$name]" 'file = a.c' 'call = f(n, x, y)' "compiler = ./meet $name"; done)
END
    measure --set run.variants=cpu/a,cpu/b <both.ini
    all_ok 2
    same "$(wc -l <count)" 1
}
