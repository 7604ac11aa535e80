# [variant] sections in C, C++ and Fortran: how code is found, compiled and called.
load common
load kernel_files
# Set by measure.
stderr=

@test "a C callee may be static, stand beside a main, and take any scalars and arrays" {
    cat >a.c <<'END'
#include <stdbool.h>
#include <stdio.h>
typedef struct { float a, b; } pair;
typedef float real;
enum sign { PLUS = 1 };
extern void elsewhere(void);
static void f(unsigned char small, size_t n, double a, enum sign s, bool on, const real x[restrict],
              float (*y)[n], const pair *same, void *none)
{
    for (size_t i = 0; on && !none && small == 200 && same->a == x[0] && i < n; i++)
        y[0][i] = (float)a * s * x[i];
}
int main(void) { elsewhere(); return puts("main"); }
END
    measure_doubling <<'END'
[variant cpu/a]
file = a.c
call = f(200, n, 2, 1, true, x, y, x, null)
END
    all_sound 2
    same "$(records 'map([.reference, .error])')" '[[true,null],[null,0]]'
    run -0 perflab show out
    contains "$output" " reference"
}

@test "headers come first, other sources are linked, and a library's function needs only casts" {
    echo 'typedef float real;' >types.h
    echo 'real two(void); static void f(int n, real *x, real *y) { while (n--) y[n] = two() * x[n]; }' >a.c
    echo 'float two(void) { return 2; }' >b.c
    mkdir 'my libs'
    echo 'void scale(long n, double a, float *x, float *y) { while (n--) y[n] = a * x[n]; }' >s.c
    cc -shared -fPIC s.c -o 'my libs/libscale.so'
    measure_doubling <<'END'
[variant cpu/linked]
file = types.h, a.c, b.c
call = f(n, x, y)
[variant cpu/second]
file = b.c, plain.c
call = twice(n, x, y)
[variant cpu/library]
file = b.c
libraries = "my libs/libscale.so"
call = scale(i64(n), f64(2), x, y)
END
    all_ok 4
    measure_doubling <<'END'
[variant cpu/uncast]
file = b.c
flags = -L "my libs"
libraries = scale
call = scale(i64(n), 2, x, y)
END
    refused "argument 2, 2, needs a type, as in i32(2) or f64(2)"
}

@test "a C++ callee may be overloaded, a template, in a namespace, or have default arguments" {
    cat >a.cpp <<'END'
#include <algorithm>
#include <cstdint>
#define R broken
#define A0 broken
namespace ns {
void over(int n, const double *x, double *y) { std::fill_n(y, n, x[0]); }
void over(int n, const float *x, float *y) { while (n--) y[n] = 2 * x[n]; }
void over(int) {}
template <class T> void deduced(std::size_t n, T a, const T *x, T *y) { while (n--) y[n] = a * x[n]; }
template <class T, int By> static void given(const long &n, const T *x, T *y) noexcept
{
    for (long i = 0; i < n; i++) y[i] = By * x[i];
}
template <int By> struct Scale {
    static int run(int n, const float *x, float *y) { given<float, By>(n, x, y); return 0; }
};
}
extern "C" void spare(int n, const float *__restrict x, float *y, float a = 2)
{
    while (n--) y[n] = a * x[n];
}
END
    local sections='' call count=0
    for call in 'ns::over(n, x, y)' 'ns::deduced(n, 2, x, y)' 'ns::deduced<f32>(n, 2, x, y)' \
        'ns::given<f32, 4 // 2>(n, x, y)' 'ns::Scale<2>::run(n, x, y)' 'spare(n, x, y)'; do
        sections+="[variant cpu/v$((++count))]"$'\nfile = a.cpp\nflags = -std=c++11 -Wall -Werror\n'
        sections+="call = $call"$'\n'
    done
    measure_doubling <<<"$sections"
    all_sound 7
}

@test "Fortran gets scalars by reference or by value, and arrays of any shape" {
    need gfortran
    cat >uses.f90 <<'END'
module work
    use factors
contains
    subroutine shaped(x, y)
        real, intent(in) :: x(:)
        real, intent(out) :: y(:)
        y = two * x
    end subroutine
end module
subroutine outside(a, x, y)
    real(8), value :: a
    real :: x(:), y(:)
    y = real(a) * x
end subroutine
subroutine bound(n, x, y) bind(C, name='BoundName')
    integer(8), value :: n
    real :: x(n), y(n)
    y = 2 * x
end subroutine
program unused
end program
END
    printf 'module factors\nreal, parameter :: two = 2\nend module\n' >factors.f90
    cat >old.f <<'SOURCE'
C     It counts its own argument down.
      SUBROUTINE TWICE(N, X, Y)
      REAL X(*), Y(*)
   10 Y(N) = BY * X(N)
      N = N - 1
      IF (N .GT. 0) GOTO 10
      END
SOURCE
    measure_doubling <<'END'
[variant cpu/module]
file = uses.f90, factors.f90
call = Work::Shaped(x, y)
[variant cpu/outside]
file = uses.f90, factors.f90
call = outside(2, x, y)
[variant cpu/bound]
file = uses.f90, factors.f90
call = bound(n, x, y)
[variant cpu/old]
file = old.f
defines = BY=2
call = twice(n, x, y)
[variant cpu/misspelt]
file = uses.f90, factors.f90
call = work::shape(x, y)
END
    same "$(records 'map(.status)')" '["ok","ok","ok","ok","ok","error"]'
    contains "$(outcome cpu/misspelt)" "no procedure is called work::shape; there are"
    contains "$(outcome cpu/misspelt)" "work::shaped"
    same "$(find . -name '*.mod')" ""
    measure_doubling <<<$'[variant cpu/wider]\nfile = old.f\nflags = -fdefault-real-8\ncall = twice(n, x, y)'
    refused "holds f32, but the function takes f64"
}

@test "a value that a function returns is stored, in each language" {
    need gfortran
    echo 'long long f(int n, const int *x) { long long s = (1LL << 60) + 1; while (n--) s += x[n]; return s; }' >a.c
    cp a.c a.cpp
    printf 'integer(8) function f(n, x)\ninteger :: n, x(n)\nf = 2_8**60 + 1 + sum(x)\nend\n' >a.f90
    sed 's/ + 1;/;/' a.c >less.c
    measure <<'END'
[workload sum]
buffer.x = i32[100] uniform(0, 1000)
buffer.total = i64[1] output
reference = cpu/c
call = total = f(100, x)
[variant cpu/c]
file = a.c
[variant cpu/cpp]
file = a.cpp
[variant cpu/fortran]
file = a.f90
[variant cpu/less]
file = less.c
[experiment e]
plugin = sum
END
    same "$(records 'map([.status, .error])')" '[["ok",null],["ok",0],["ok",0],["wrong",1]]'
}

@test "a call that does not fit its callee is bad input that shows the signature" {
    echo 'struct s { int a; }; void by_value(struct s v) {} void none(void) {}
          void f(short n, const float *x, double *y) {}' >a.c
    cp a.c a.cpp
    local file call expected
    for file in a.c a.cpp; do
        while IFS='|' read -r call expected; do
            measure_doubling <<<$'[variant cpu/a]\nfile = '$file$'\ncall = '"$call"
            refused "test.ini:12"
            refused "$expected"
        done <<'END'
f(n, x)|f takes 3 arguments, not 2; it is void f(short, const float *, double *)
f(n, x, y)|argument 3, y, holds f32, but the function takes f64 (write f64(y) to pass
f(40000, x, f64(y))|argument 1, 40000, is 40000, which does not fit
f(1.5, x, f64(y))|is 1.5, which does not fit
f(x, x, f64(y))|argument 1, x, is a buffer, but the function takes a number
f(n, n, f64(y))|argument 2, n, is a number, but the function takes a buffer or null
by_value(1)|has a type that a call cannot give
y = none()|none returns no number to store in y
END
        measure_doubling <<<$'[variant cpu/a]\nfile = '$file$'\ncall = nome()'
        contains "$(outcome cpu/a)$stderr" "test.ini:12"
        contains "$(outcome cpu/a)$stderr" nome
    done
}

@test "code that does not compile or link has the compiler's words, and a missing compiler skips" {
    printf 'void f(void)\n{\n    int a = b;\n}\n' >broken.c
    echo 'void absent(void); void f(void) { absent(); }' >lacking.c
    printf '#undef SIZE\n#define SIZE 4\n#include "plain.c"\n' >fixed.c
    measure_doubling <<'END'
[variant cpu/broken]
file = broken.c
call = f()
[variant cpu/lacking]
file = lacking.c
call = f()
[variant cpu/fixed]
file = fixed.c
defines = SIZE=4
call = twice(n, x, y)
[variant cpu/icx]
file = plain.c
compiler = no-such-cc
call = twice(n, x, y)
[variant cpu/bad-option]
file = plain.c
flags = -Wl,--no-such-option
call = twice(n, x, y)
END
    contains "$(outcome cpu/bad-option)" "--no-such-option"
    contains "$(outcome cpu/broken)" "error: does not compile: $PWD/broken.c:3:"
    contains "$(outcome cpu/lacking)" "undefined reference to \`absent'"
    contains "$(outcome cpu/fixed)" "the source redefines SIZE"
    contains "$(outcome cpu/icx)" "skipped: the compiler no-such-cc was not found"
}

@test "flags that suit only a program do not stop the code from being loaded" {
    echo '#include <stdio.h>
          float twos[4] = {2, 2, 2, 2};
          void f(int n, const float *x, float *y) { if (!n) fputs("empty", stderr); while (n--) y[n] = twos[n & 3] * x[n]; }' >k.c
    local flag
    for flag in -static -fPIE -fno-pie -fno-PIC; do
        printf '%s\n' "[variant cpu/with$flag]" 'file = k.c' "flags = -O2 $flag" 'call = f(n, x, y)'
    done >variants.ini
    measure_doubling <variants.ini
    all_ok 5
}

@test "mistakes in the sections are bad input, with file, line and cause" {
    local lines expected
    while IFS='|' read -r lines expected; do
        measure_doubling <<<"$(printf '[variant cpu/a]\n%b' "$lines")"
        same "$status" 2
        contains "$stderr" "$expected"
        [[ ! -e out ]]
    done <<'END'
file = plain.c\ncall = twice(m, x, y)|test.ini:12: call: unknown name 'm'
file = plian.c\ncall = twice(n, x, y)|plian.c: No such file
file = plain.c\ncal = twice(n, x, y)|did you mean 'call'
file = plain.c|cpu/a needs a call
file = plain.c\ncall = twice<<<1, 1>>>(n, x, y)|only a gpu/ variant can
file = plain.c\ncall = twice(n, x, y)\nscratch.s = f32[n / 3]|must be whole
file = plain.c\ncall = twice(n, x, y)\nzeroed = x|x is an input
file = plain.c\ncall = twice(n, x, y)\ntunable.seed = 1|seed
file = plain.c\ncall = twice(n, x, y)\nrequire = threads > 1|the same on every machine
END
}

@test "a variant joins a plugin, whose buffers and check it gets" {
    cat >mm.c <<'END'
void mm(int m, int n, int k, const REAL *a, const REAL *b, REAL *c)
{
    for (int i = 0; i < m; i++)
        for (int l = 0; l < k; l++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * k + l] * b[l * n + j];
}
END
    local variant=$'file = mm.c\ndefines = REAL=precision\ncall = mm(m, n, k, a, b, c)'
    measure <<END
[variant gemm:cpu/adds]
$variant
zeroed = c
[variant gemm:cpu/forgets]
$variant
[experiment e]
plugin = gemm
variants = cpu/naive, cpu/adds, cpu/forgets
m, n, k = (33, 17, 65)
precision = f32, f64
END
    same "$(records 'map(.status)')" '["ok","ok","wrong","ok","ok","wrong"]'
    same "$(records '.[0].tolerance')" "$(records '.[1].tolerance')"
    run -0 perflab list gemm
    [[ $output =~ $'\n'\ \ c\ +f32\[[0-9]+\]\ output ]]
    sed -i 's/a, b, c)/a, b, cc)/' test.ini
    run -2 perflab run test.ini --dry-run
    contains "$output" "test.ini:4: call: unknown name 'cc'"
}

@test "a variant whose judge cannot be prepared is skipped" {
    echo 'void f(void) {}' >a.c
    CUDA_VISIBLE_DEVICES='' measure <<'END'
[variant gemm:cpu/a]
file = a.c
call = f()
judged-as = gpu/naive
[experiment e]
plugin = gemm
variants = cpu/a
n = 8
END
    contains "$(outcome cpu/a)" "skipped: it is verified like the plugin's gpu/naive"
}

@test "each case has its own static variables, and a kept answer is suspect" {
    cat >a.c <<'END'
void sized(int n, const float *x, float *y)
{
    static int first;
    first = first ? first : n;
    for (int i = 0; i < first; i++) y[i] = 2 * x[i];
}
void keeps(int n, const float *x, float *y)
{
    static float kept[4000];
    static int has;
    for (int i = 0; !has && i < n; i++) kept[i] = 2 * x[i];
    has = 1;
    for (int i = 0; i < n; i++) y[i] = kept[i];
}
END
    measure_doubling --set run.n=1000,2000 <<'END'
[variant cpu/sized]
file = a.c
call = sized(n, x, y)
[variant cpu/keeps]
file = a.c
call = keeps(n, x, y)
END
    all_ok 6
    same "$(records 'map(select(.suspect).variant)')" '["cpu/keeps","cpu/keeps"]'
}

@test "tunables are searched within require, through macros and scratch" {
    cat >a.c <<'END'
void f(int n, const float *x, float *room, float *y)
{
    _Static_assert(Step != 3, "ruled out");
    for (int i = 0; i < Step; i++) room[i] += 2;
    for (int i = 0; i < n; i++) y[i] = room[i % Step] * x[i];
}
END
    measure_doubling --set run.tune.step=1..4 <<'END'
[variant cpu/a]
file = a.c
tunable.Step = 1
defines = Step
require = step != 3
scratch.room = f32[STEP] zeroed
call = f(n, x, room, y)
END
    same "$status" 0
    same "$(records 'map(select(.phase == "search") | [.tuning.step, .status]) | sort')" \
        '[[1,"ok"],[2,"ok"],[4,"ok"]]'
    run -0 perflab run out/winners.ini --out again --quick --no-ceilings --no-charts
    run -0 perflab check test.ini --set run.tune.step=3,4
    contains "$output" "doubling passes the check: 2 cases passed"
}

@test "the label says how many threads worked, under either OpenMP runtime" {
    (($(perflab machine --json --no-ceilings | jq .cpu.threads_limit) > 1)) || skip "one processor"
    cat >a.c <<'END'
#include <omp.h>
void f(int threads, int n, const float *x, float *y)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) y[i] = omp_get_num_threads() == threads ? 2 * x[i] : 0;
}
END
    # LLVM's runtime leaks.
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0
    local compiler
    for compiler in cc clang; do
        "$compiler" -fopenmp -shared -fPIC a.c -o probe.so 2>/dev/null || continue
        measure_doubling --set run.n=1M --set run.threads=1,2 \
            <<<$'[variant cpu/a]\nfile = a.c\ncall = f(threads, n, x, y)\ncompiler = '$compiler
        all_sound 4
        same "$(records 'map(select(.threads == 2).threads_worked)')" '[1,2]'
        contains "$output" "cpu/plain (1 of 2)"
        run -0 perflab export out --format json
        contains "$output" '"threads_worked": 1'
    done
}

@test "a chart's legend says how many threads worked" {
    (($(perflab machine --json --no-ceilings | jq .cpu.threads_limit) > 1)) || skip "one processor"
    measure_doubling --set run.n=1M,2M --set run.threads=2 </dev/null
    run -0 perflab plot out
    contains "$(cat out/plots/*.gp)" "cpu/plain, 1 of 2 threads"
}

@test "an edited header is compiled again, and stops a resume" {
    echo '#define BY 2' >by.h
    printf '#include "by.h"\nvoid f(int n, float *x, float *y) { while (n--) y[n] = BY * x[n]; }\n' >a.c
    printf '#!/bin/sh\necho "$*" >>%s/log\nexec cc "$@"\n' "$PWD" >logged && chmod +x logged
    local variant=$'[variant cpu/a]\nfile = a.c\ncompiler = ./logged\nflags = -O1\ncall = f(n, x, y)'
    sleep 0.1
    measure_doubling <<<"$variant"
    all_ok 2
    contains "$(jq -r '.hosts[0].libraries["doubling:cpu/a compiler"]' out/run.json)" " -O1"
    rm log
    measure_doubling <<<"$variant"
    contains "$(<log)" " -c "
    echo '#define BY 3' >by.h
    run -2 perflab run test.ini --out out --resume --quick --no-ceilings --no-charts "${WITHOUT_COUNTERS[@]}" "${FEW_SAMPLES[@]}"
    contains "$output" by.h
    measure_doubling <<<"$variant"
    contains "$(outcome cpu/a)" wrong
}

@test "the cache sees a new header that hides another, a file of flags, and an edited compiler" {
    mkdir elsewhere
    printf '#include "by.h"\nvoid f(int n, float *x, float *y) { while (n--) y[n] = BY * A * B * x[n]; }\n' >a.c
    local edit
    for edit in "echo '#define BY 3' >by.h" 'echo -DA=2 >flags' 'sed -i s/B=1/B=2/ wrapper'; do
        rm -f by.h
        echo '#define BY 2' >elsewhere/by.h
        echo -DA=1 >flags
        printf '#!/bin/sh\nexec cc -DB=1 "$@"\n' >wrapper && chmod +x wrapper
        sleep 0.1
        measure_doubling <<<$'[variant cpu/a]\nfile = a.c\ncompiler = ./wrapper\nflags = -Ielsewhere @flags\ncall = f(n, x, y)'
        all_ok 2
        eval "$edit"
        run -1 perflab check test.ini
        contains "$output" "wrong: its error"
    done
}

@test "an integer of 64 bits arrives whole or not at all, and a result must fit its buffer" {
    cat >a.c <<'END'
void f(unsigned long long u, long long s, int n, float *x, float *y)
{
    while (n--) y[n] = u == 18446744073709551615ULL && s == M && s == -6364136223846793005 ? 2 * x[n] : 0;
}
long big(void) { return 5000000000; }
END
    local call expected
    while IFS='|' read -r call expected; do
        measure_doubling <<<$'[variant cpu/a]\nfile = a.c\ndefines = M=-6364136223846793005\nscratch.s = i32[1]\ncall = '"$call"
        if [[ $call == f* && $expected != ok: ]]; then refused "$expected"; else contains "$(outcome cpu/a)" "$expected"; fi
    done <<'END'
f(18446744073709551615, i64(-6364136223846793005), n, x, y)|ok:
f(18446744073709551616, 1, n, x, y)|does not fit
f(1, 2^60 + 1, n, x, y)|where expressions are rounded
s = big()|big returned a number that does not fit s, which holds i32
END
}

@test "a redefinition is found though it is undone, and a tunable that changes nothing is warned of" {
    need gfortran
    printf '#define U 4\n#include "plain.c"\n#undef U\n' >undone.c
    printf '#ifndef U\n#define U 4\n#endif\n#include "plain.c"\n#undef U\n' >tidy.c
    printf '#undef U\n#define U 4\nsubroutine twice\nend\n' >quiet.f90
    measure_doubling <<'END'
[variant cpu/undone]
file = undone.c
defines = U=2
call = twice(n, x, y)
[variant cpu/quiet]
file = quiet.f90
defines = U=2
call = twice()
[variant cpu/tidy]
file = tidy.c
defines = U=2, T=float, W='word'
tunable.BX = 4
call = twice(n, x, y)
END
    contains "$(outcome cpu/undone)" "the source redefines U"
    contains "$(outcome cpu/quiet)" "the source redefines U"
    contains "$(records '.[3] | [.status, .warnings[]]')" '["ok","the tunable BX changes nothing'
}

@test "callees that are harder to find are called" {
    need gfortran
    cat >a.f90 <<'END'
module m
    private
    public :: generic, spare, large
    interface generic
        module procedure double, single
    end interface
contains
    subroutine double(x, y)
        real(8) :: x(:), y(:)
        y = 0 * x
    end subroutine
    subroutine single(x, y)
        real :: x(:), y(:)
        y = 2 * x
    end subroutine
    subroutine spare(x, y, z)
        real :: x(:), y(:)
        real, optional :: z
        if (.not. present(z)) y = 2 * x
    end subroutine
    subroutine large(x, y)
        real :: x(:), y(:)
        real, volatile :: room(4000000)
        room(:size(x)) = x
        y = 2 * room(:size(x))
    end subroutine
end module
END
    echo 'inline void f(int n, float *x, float *y) { while (n--) y[n] = 2 * x[n]; }' >inline.c
    cat >a.cpp <<'END'
template <class T> void mixed(unsigned long n, int by, const T *x, T *y) { while (n--) y[n] = T(by) * x[n]; }
template <class T> void spare(long n, const T *x, T *y, T by = 2) { while (n--) y[n] = by * x[n]; }
END
    local keys count=0
    while read -r keys; do
        printf '[variant cpu/v%d]\n%b\n' $((++count)) "$keys"
    done >sections.ini <<'END'
file = a.f90\ncall = m::generic(x, y)
file = a.f90\ncall = m::spare(x, y)
file = a.f90\ncall = m::large(x, y)
file = inline.c\nflags = -O0 -Wall -Wextra -Wpedantic -Werror\ncall = f(n, x, y)
file = plain.c\ncompiler = c++\ncall = twice(n, x, y)
file = a.cpp\nflags = -Wall -Wextra -Wpedantic -Wold-style-cast -Werror\ncall = mixed(n, 2, x, y)
file = a.cpp\ncall = spare(n, x, y)
END
    measure_doubling <sections.ini
    all_ok 8
    measure_doubling <<<$'[variant cpu/a]\nfile = a.f90\ncall = m::large(x)'
    refused "m::large takes 2 arguments, not 1"
}

@test "a results folder opens without its sources, and nothing is compiled or run" {
    printf '#!/bin/sh\ntouch %s/ran\nexec cc "$@"\n' "$PWD" >logged && chmod +x logged
    measure_doubling --shard 1/1 <<<$'[variant cpu/a]\nfile = plain.c\ncompiler = ./logged\ncall = twice(n, x, y)'
    all_ok 2
    rm ran plain.c
    run -0 perflab show out
    run -0 perflab plot out
    run -0 perflab report out
    run -0 perflab export out --format json
    same "$(jq -c '.cases | map([.reference, .outputs.y.error])' <<<"$output")" '[[true,null],[null,0]]'
    run -0 perflab merge out --out merged
    run -0 perflab compare out merged
    [[ ! -e ran ]]
}

@test "compare --live takes sources from each build, but the reference from OLD" {
    mkdir old new
    doubling <<<$'[variant cpu/a]\nfile = a.c\ncall = twice(n, x, y)' >old/test.ini
    cp plain.c old/a.c
    mv plain.c old
    cp old/* new
    sed -i 's/2 \*/3 */' new/*.c
    run -1 perflab compare --live new/test.ini old new
    same "$(grep -c 'BROKEN: was ok, now wrong' <<<"$output")" 2
}

@test "new --kernel writes files that pass check and run" {
    run -0 perflab new scale --kernel
    same "$(cd scale && echo *)" "scale.c scale.cu scale.ini"
    run -0 perflab check scale/scale.ini
    run -0 perflab run scale/scale.ini --out out --quick --no-ceilings --no-charts --set sizes.n=1009
    same "$(outcome cpu/plain)" "ok: "
}

@test "a worker leaves no files behind" {
    mkdir tmp
    echo 'void f(void) { __builtin_trap(); }' >a.c
    TMPDIR=$PWD/tmp measure_doubling <<<$'[variant cpu/a]\nfile = a.c\ncall = f()'
    contains "$(outcome cpu/a)" crashed
    same "$(ls -A tmp)" ""
}

@test "a name with the wrong prefix is reported with that prefix" {
    echo 'void k(long n) {}' >k.c
    measure <<'INI'
[variant gemm:cpu/mine]
file = k.c
call = k(derived.n)
[experiment e]
plugin = gemm
variants = cpu/mine
INI
    same "$status" 2
    contains "$stderr" "unknown name 'derived.n'"
}
