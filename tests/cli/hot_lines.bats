# Finding the hot lines and the limiter of CPU cases, on real kernels. No test needs the ceilings.
# shellcheck disable=SC2016,SC2154 # jq's variables; bats sets $stderr
# bats file_tags=clock
load common
load folders
load kernel_files
load python

PLANTED=$SOURCE/tests/planted
BRIEF=(--no-ceilings --no-charts --set run.max-time=20ms)

# sampled FILE [OPTION]...: runs it into ./out. A busy machine makes perflab refuse to diagnose.
sampled() {
    for _ in 1 2 3 4 5; do
        rm -rf out
        perflab run "$@" --out out "${BRIEF[@]}" --set run.measure-counters=yes >stdout
        records 'map(.lines_problem)' | grep -qE 'other programs|different speed' || return 0
    done
    skip "the machine is too busy"
}

need_traces() {
    if [[ $(uname -m) != x86_64 ]] || ! grep -q 'define HAVE_ZYDIS' "$PERFLAB_BUILD/config.h"; then
        skip "built without Zydis"
    fi
}

need_two_cores() {
    (($(perflab machine --json --no-ceilings | jq .cpu.cores) > 1)) || skip "one core"
}

# is_named EXPERIMENT LIMITER [COMMENT]: of tests/planted, on the line that has the comment.
is_named() {
    local line
    line=$(grep -nF "/* ${3:-$2} */" "$PLANTED/cpu.c" | cut -d : -f 1)
    sampled "$PLANTED/cpu.ini" --only "$1"
    same "$(cases '.[0] | [.limiter, .lines[0].cause, .lines[0].file, .lines[0].line]')" \
        "[\"$2\",\"$2\",\"cpu.c\",$line]"
}

twin_is_not_accused_of() {
    [[ $(cases '.[1].limiter') != "$1" ]]
}

first_line() {
    cases "map(select(.variant == \"cpu/$1\"))[0].lines[0] | ${2:-\"\(.file):\(.line)\"}"
}

# A workload on which a call takes long enough to be sampled. Its variants are on standard input.
slow_doubling() {
    doubling >test.ini
    printf '%s\n' 'n = 100000' 'threads = 1' 'cache = hot' >>test.ini
}

@test "a scalar loop, a stride, a chain, a branch and a division are named by line" {
    need_traces
    is_named scalar scalar
    twin_is_not_accused_of scalar
    is_named product strided "strided: product"
    twin_is_not_accused_of strided
    same "$(cases '.[0].metrics.stride_bytes % (384 * 4)')" 0
    is_named dependency dependency
    is_named branches branches
    twin_is_not_accused_of branches
    is_named division slow-instruction "slow-instruction: division"
    twin_is_not_accused_of slow-instruction
    contains "$(cases '.[0].lines[0].instruction')" div
}

@test "time in the math library and in page faults goes to the user's line" {
    is_named power slow-instruction "slow-instruction: power"
    twin_is_not_accused_of slow-instruction
    [[ $(uname -m) == x86_64 ]] || return 0
    is_named page-faults page-faults
    twin_is_not_accused_of page-faults
}

@test "denormal numbers are named where they cost time" {
    need_traces
    sampled "$PLANTED/cpu.ini" --only denormals
    twin_is_not_accused_of denormals
    [[ $(cases '.[0].seconds.median > 1.6 * .[1].seconds.median') == true ]] || skip "they cost little here"
    same "$(cases '.[0].limiter')" denormals
}

@test "locks, uneven work and a serial part are named by line" {
    need_two_cores
    is_named locks contention "contention: locks"
    is_named imbalance imbalance
    is_named serial serial
    twin_is_not_accused_of serial
}

@test "false sharing is named where it costs time" {
    need_traces
    need_two_cores
    sampled "$PLANTED/cpu.ini" --only false-sharing
    twin_is_not_accused_of contention
    [[ $(cases '.[0].seconds.median > 2 * .[1].seconds.median') == true ]] || skip "it costs little here"
    same "$(cases '.[0].limiter')" contention
}

@test "a histogram, a filter, a short stride and a single construct get no false diagnosis" {
    need_traces
    need_two_cores
    cat >kinds.c <<'END'
static void finish(int n, const float *x, float *y) { for (int i = 0; i < n; i++) y[i] = 2 * x[i]; }
void histogram(int n, const float *x, float *y)
{
    int counts[256] = {0};
    for (int round = 0; round < 40; round++)
        for (int i = 0; i < n; i++) counts[((const unsigned char *)x)[4 * i]]++;
    __asm__ volatile("" : : "r"(counts) : "memory");
    finish(n, x, y);
}
void filter(int n, const float *x, float *y)
{
    for (int i = 0, kept = 0; i < n; i++)
        if (x[i] > 0) y[kept++] = x[i];
    finish(n, x, y);
}
void single(int n, const float *x, float *y)
{
#pragma omp parallel
#pragma omp single
    for (int round = 0; round < 100; round++) { finish(n, x, y); __asm__ volatile("" ::: "memory"); }
}
void columns(int n, const float *x, float *y)
{
    for (int round = 0; round < 100; round++)
        for (int column = 0; column < 40; column++)
            for (int i = column; i < n; i += 40) { y[i] = 2 * x[i]; __asm__ volatile(""); }
}
END
    local name
    for name in histogram filter single columns; do
        printf '[variant cpu/%s]\nfile = kinds.c\ncall = %s(n, x, y)\n' $name $name
    done | doubling >test.ini
    sampled test.ini --set e.n=200000 --set e.variants=cpu/histogram,cpu/filter,cpu/single
    [[ $(cases '.[0].limiter') != scalar ]]
    same "$(cases '.[1] | [.limiter, .metrics.lost_branches < 0.95]')" '["branches",true]'
    same "$(cases '.[2].limiter')" serial
    sampled test.ini --set e.n=1600 --set e.cache=hot --set e.variants=cpu/columns
    same "$(cases '.[0].metrics.lost_strided')" 0
}

@test "threads that each call starts anew are sampled too" {
    cat >spawns.cpp <<'END'
#include <thread>
static void work(int n, const float *x, float *y) {
    for (int i = 0; i < 400 * n; i++) y[i % 64] = 2 * x[i % 64], ({ asm volatile("" ::: "memory"); });
    for (int i = 0; i < n; i++) y[i] = 2 * x[i];
}
void twice(int n, const float *x, float *y) { std::thread(work, n, x, y).join(); }
END
    slow_doubling <<<$'[variant cpu/spawns]\nfile = spawns.cpp\ncall = twice(n, x, y)'
    sampled test.ini
    same "$(first_line spawns)" spawns.cpp:3
}

@test "lines are found in a header, under a template of the system's, in Fortran and in statements" {
    mkdir -p project/src
    cd project || return
    printf '\ninline void twice(int n, const float *x, float *y) {\n%s\n}\n' \
        '    std::transform(x, x + n, y, y, std::multiplies<float>());' >src/twice.hpp
    printf '#include <algorithm>\n#include <functional>\n#include "twice.hpp"\n' >src/twice.cpp
    printf '%s\n' 'subroutine twice(n, x, y)' 'real :: x(n), y(n)' 'y = 2 * x' 'end' >src/twice.f90
    {
        printf '%s\n' '[variant cpu/header]' 'file = src/twice.cpp' 'stage = std::fill(y, y + n, 2.f);' 'run = twice(n, x, y);'
        printf '%s\n' '[variant cpu/statements]' 'file = plain.c' 'run = int i;' '    for (i = 0; i < n; i++) y[i] = 2 * x[i];'
        ! command -v gfortran >/dev/null || printf '%s\n' '[variant cpu/fortran]' 'file = src/twice.f90' 'call = twice(n, x, y)'
    } | slow_doubling
    cd "$BATS_TEST_TMPDIR" || return
    sampled project/test.ini
    same "$(first_line header)" src/twice.hpp:3
    same "$(first_line statements)" test.ini:17
    same "$(first_line statements .text)" 'for (i = 0; i < n; i++) y[i] = 2 * x[i];'
    ! command -v gfortran >/dev/null || same "$(first_line fortran)" src/twice.f90:3
    lacks "$(records 'map(.lines)')" "$PWD"
    # The cache must not bring the old lines back.
    sed -i '1i # moved' project/test.ini
    sampled project/test.ini
    same "$(first_line statements)" test.ini:18
}

@test "clang's line tables are read" {
    command -v clang >/dev/null || skip "no clang"
    slow_doubling <<<$'[variant cpu/clang]\nfile = plain.c\ncompiler = clang\ncall = twice(n, x, y)'
    sampled test.ini
    same "$(first_line clang)" plain.c:1
}

@test "a library without line tables gets its function's name" {
    slow_doubling <<'END'
[variant cpu/library]
file = twice.h
libraries = ./libtwice.so
run = twice(n, x, y);
[variant cpu/bare]
file = plain.c
flags = -g0 -fno-inline
call = twice(n, x, y)
END
    echo 'void twice(int n, const float *x, float *y);' >twice.h
    cc -O2 -s -fPIC -shared -o libtwice.so plain.c
    sampled test.ini
    same "$(first_line library '[.file, .line, .function]')" '["test.ini",13,"twice"]'
    same "$(first_line bare '[.line, .function]')" '[null,"twice"]'
}

@test "a plugin gets its lines, and their text only while the source is the one that was built" {
    perflab new mine >/dev/null
    make -s -C mine
    printf '%s\n' '[experiment e]' 'plugin = mine' 'threads = 1' 'cache = hot' >mine/test.ini
    sampled mine/test.ini --plugin-dir mine
    same "$(cases '.[0].lines[0].file')" mine.c
    contains "$(sed -n "$(cases '.[0].lines[0].line')p" mine/mine.c)" "$(cases '.[0].lines[0].text | select(. != "")')"
    [[ -n $(cases '.[0].lines[0].text') ]]
    touch -d '1 minute' mine/mine.c
    sampled mine/test.ini --plugin-dir mine
    same "$(cases '.[0].lines[0] | [.file, .text]')" '["mine.c",""]'
}

@test "a Python variant gets the library that its time goes to" {
    use_python numpy
    slow_doubling <<<$'[variant cpu/numpy]\narrays = numpy\nrun = np.multiply(x, 2, out=y)'
    sampled test.ini
    contains "$(first_line numpy .file)" _multiarray_umath
}

@test "by default the user's variants are sampled, on the largest problem whose calls are short" {
    cat >waits.c <<'END'
#include <unistd.h>
void twice(int n, const float *x, float *y)
{
    usleep(n > 2000 ? 310000 : 100);
    for (int i = 0; i < n; i++) y[i] = 2 * x[i];
}
END
    doubling <<<$'[variant cpu/waits]\nfile = waits.c\ncall = twice(n, x, y)' >test.ini
    printf '%s\n' 'variants = cpu/waits' 'n = 1000, 2000, 3000' 'threads = 1' >>test.ini
    perflab run test.ini --out out --quick --no-ceilings --no-charts
    same "$(records 'map(has("lines") or has("lines_problem"))')" '[false,true,false]'
    perflab run test.ini --out none --quick --no-ceilings --no-charts --set e.n=1000 --set e.measure-counters=no
    same "$(records 'map(has("lines") or has("lines_problem"))' none)" '[false]'
}

@test "a variant that crashes only when it is sampled keeps its time and status" {
    cat >shy.c <<'END'
#include <signal.h>
#include <stdlib.h>
void twice(int n, const float *x, float *y)
{
    struct sigaction action;
    sigaction(SIGTRAP, NULL, &action);
    if (action.sa_flags & SA_SIGINFO) abort();
    for (int i = 0; i < n; i++) y[i] = 2 * x[i];
}
END
    slow_doubling <<<$'[variant cpu/shy]\nfile = shy.c\ncall = twice(n, x, y)'
    sampled test.ini --strict
    all_sound 2
    contains "$(squeezed perflab explain out --variant cpu/shy)" "It has no hot lines: the worker died of signal 6"
}

@test "profile runs a CPU case under perf, which sees its calls by name and none of the checks" {
    perf record --quiet -o trial.data true 2>/dev/null || skip "perf cannot record here"
    slow_doubling <<<$'[variant cpu/named]\nfile = plain.c\nflags = -fno-inline\ncall = twice(n, x, y)'
    HOME=$PWD run -0 perflab profile test.ini --variant cpu/named -- -o calls.data
    local shares
    shares=$(HOME=$PWD perf report -i calls.data --stdio --quiet --sort symbol 2>/dev/null)
    contains "$(head -1 <<<"$shares")" twice
    lacks "$shares" "[.] verify"
}
