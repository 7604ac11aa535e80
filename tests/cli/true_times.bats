# The state that a call is timed in, the turns of the leaders, and work that is not what it claims.
# shellcheck disable=SC2154,SC2016
# bats file_tags=clock
load common
load kernel_files
load folders

needs_x86() {
    [[ $(uname -m) == x86_64 ]] || skip "the test reads x86 registers"
}

@test "each thread of a call has the denormal mode that its flags give a program" {
    needs_x86
    cat >mode.c <<'END'
#include <xmmintrin.h>
void f(int n, int flushes, const float *x, float *y)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) y[i] = !!(_mm_getcsr() & 0x8000) == flushes ? 2 * x[i] : 0;
}
END
    measure_doubling <<'END'
[variant cpu/fast]
file = mode.c
flags = -ffast-math
call = f(n, 1, x, y)
[variant cpu/usual]
file = mode.c
call = f(n, 0, x, y)
END
    all_sound 3
    same "$(records 'map(.warnings[] | select(. == "fp-mode"))')" "[]"
}

@test "a case does not inherit the reference's dirty vector registers" {
    needs_x86
    grep -qw xgetbv1 /proc/cpuinfo && grep -qw avx2 /proc/cpuinfo || skip "the processor cannot tell"
    cat >k.c <<'END'
void f(int is_reference, const float *x, float *y)
{
    static int calls;
    unsigned in_use, high;
    __asm__ volatile("xgetbv" : "=a"(in_use), "=d"(high) : "c"(1));
    y[0] = !is_reference && calls++ == 0 && (in_use & 4) ? 9 : 2 * x[0];
    if (is_reference) __asm__ volatile("vpcmpeqd %%ymm7, %%ymm7, %%ymm7" ::: "xmm7");
}
END
    measure <<'END'
[workload w]
buffer.x = f32[1]
buffer.y = f32[1] output
file = k.c
flags = -march=x86-64
threads-used = one
reference = cpu/dirty
[variant cpu/dirty]
call = f(1, x, y)
[variant cpu/clean]
call = f(0, x, y)
[experiment e]
plugin = w
variants = cpu/clean
END
    all_ok 1
}

@test "a guard page in a kernel's heap is not flushed" {
    echo '#include <stdlib.h>
          #include <sys/mman.h>
          void f(int n, const float *x, float *y) { static char *page;
          if (!page) { page = aligned_alloc(4096, 4096); *page = 1; mprotect(page, 4096, PROT_NONE); }
          while (n--) y[n] = 2 * x[n]; }' >k.c
    ! grep -q __asan_init "$PERFLAB_BUILD/perflab-worker" || skip "LeakSanitizer reads the page"
    measure_doubling <<<$'[variant cpu/a]\nfile = k.c\ncall = f(n, x, y)'
    all_ok 2
}

@test "a kernel may protect its memory between two samples" {
    echo '#include <sys/mman.h>
          void f(int n, const float *x, float *y) { static char *page; static int calls;
          if (!page) { page = mmap(0, 4096, PROT_WRITE | PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); *page = 1; }
          if (++calls == 4) mprotect(page, 4096, PROT_NONE);
          while (n--) y[n] = 2 * x[n]; }' >k.c
    measure_doubling <<<$'[variant cpu/a]\nfile = k.c\ncall = f(n, x, y)'
    all_ok 2
}

@test "a kernel may keep a large array on its stack" {
    echo 'void f(int n, const float *x, float *y) { volatile float row[4000000]; for (int i = 0; i < 4000000; i++) row[i] = x[i % n];
          while (n--) y[n] = 2 * row[n]; }' >k.c
    ulimit -S -s 8192
    [[ $(ulimit -H -s) == unlimited ]] || skip "the stack cannot grow"
    measure_doubling <<<$'[variant cpu/a]\nfile = k.c\ncall = f(n, x, y)'
    all_ok 2
}

# race CALL-OF-A CALL-OF-B: two variants that sleep, and so take a known time.
race() {
    cat >k.c <<'END'
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
void f(int us, int slows_all, int then_errs, const float *x, float *y)
{
    if (slows_all) close(creat(getenv("SLOW"), 0600));
    const int is_slow = !access(getenv("SLOW"), F_OK);
    usleep(is_slow ? 3 * us : us);
    for (int i = 0; i < 99; i++) y[i] = (is_slow && then_errs ? 3 : 2) * x[i];
}
END
    printf '%s\n' '[workload w]' 'buffer.x = f32[99]' 'buffer.y = f32[99] output' 'file = k.c' \
        'threads-used = one' 'reference = cpu/plain' '[variant cpu/plain]' 'call = f(0, 0, 0, x, y)' \
        '[variant cpu/a]' "call = f($1, x, y)" '[variant cpu/b]' "call = f($2, x, y)" \
        '[experiment e]' 'plugin = w' 'variants = cpu/a, cpu/b' >w.ini
    export SLOW=$PWD/slow
    measure <w.ini
}

@test "leaders whose gap came from the machine get the times of their turns" {
    race '4000, 0, 0' '4000, 1, 0'
    same "$(records 'map(.turn_seconds | length)')" '[6,6]'
    same "$(records '.[0] | .first_seconds.median < .seconds.ci_low and .seconds.median > 0.012')" true
    same "$(perflab export out --format json | jq -c '.cases | map(.interval) | unique')" '["between turns"]'
}

@test "a resumed run takes the turns that a kill has lost, and only those" {
    race '1000, 0, 0' '3000, 0, 0'
    local resume=(perflab run test.ini --out out --resume --quick --no-ceilings --no-charts "${WITHOUT_COUNTERS[@]}")
    cp out/cases.jsonl whole
    run -0 "${resume[@]}"
    cmp whole out/cases.jsonl
    jq -c 'del(.turn_seconds)' whole >out/cases.jsonl
    run -0 "${resume[@]}"
    same "$(records 'map(.turn_seconds | length > 0)')" '[true,true]'
}

@test "a leader that is wrong in its turn is wrong" {
    race '1000, 0, 1' '1000, 1, 0'
    same "$status" 1
    contains "$(outcome cpu/a)" "wrong: right at first, but when measured again: "
    same "$(records '.[0].seconds')" null
}

@test "the host's time is shown where it exceeds the device's, and may change the ranking" {
    folder out 'ok("gpu/plans"; 1; 65e-6) + {enqueue_seconds: 134e-6}, ok("gpu/lean"; 1; 80e-6) + {enqueue_seconds: 4e-6}'
    text=$(squeezed perflab show out)
    contains "$text" "65.0 us 1.0% 134 us"
    lacks "$text" "4.00 us"
    contains "$text" "Each call of gpu/plans takes 134 us on the host, so in a loop of calls gpu/lean is faster, at 80.0 us."
    same "$(cases 'map(.host_seconds)')" '[0.000134,4e-06]'
    rm -r out
    folder out 'ok("gpu/plans"; 1; 65e-6) + {enqueue_seconds: 134e-6}, ok("gpu/lean"; 1; 200e-6)'
    contains "$(squeezed perflab show out)" "so a loop of calls is no faster than that."
}

@test "a tuning that ties with another is not called best" {
    local tuned='| .set += ["block"] | .tuning.block'
    folder out "(ok(\"gpu/a\"; 1; 1) $tuned = 64), (ok(\"gpu/a\"; 1; 1.001) $tuned = 128), ok(\"gpu/b\"; 1; 2)"
    text=$(squeezed perflab show out)
    contains "$text" "It is about as fast as gpu/a (block=128)"
    lacks "$text" "is the fastest"
}

@test "more declared work with the same answer in the same time is suspect" {
    local same='+ {checksum: 5, bytes: 1000}'
    folder out "ok(\"cpu/a\"; 10; 1.1) $same, ok(\"cpu/a\"; 1; 1) $same, ok(\"cpu/a\"; 20; 19) $same,
        ok(\"cpu/a\"; 30; 1) + {checksum: 6, bytes: 1000}"
    same "$(cases 'map(select(.suspect) | [.params.n, .warnings])')" '[[10,["folded-work"]]]'
}

# with_ceilings <<<INI
with_ceilings() {
    cat >test.ini
    run -0 perflab run test.ini --out out --quick --no-charts
}

@test "integer work has a roof, whatever its width" {
    echo 'void f(int n, const unsigned char *x, unsigned char *y) { while (n--) y[n] = x[n] + 1; }' >k.c
    with_ceilings <<'END'
[workload w]
param.type = u32, u8
param.each = 1
buffer.x = type[4000] uniform(0, 200)
buffer.y = u8[4000] output
flops = 4000 * each
reference = cpu/a
[variant cpu/a]
file = k.c
threads-used = one
call = f(4000, u8(x), y)
[experiment e]
plugin = w
type = u32, u8
each = 1, 1G
END
    same "$(records 'map([.unit, (.warnings | index("far-above-roof") != null)])')" \
        '[["i32",false],["i32",true],["i8",false],["i8",true]]'
}

@test "a kernel that touches part of a buffer gets no bandwidth unless bytes is given" {
    echo 'void f(const float *table, const int *at, float *y) { for (int i = 0; i < 64; i++) y[i] = table[at ? at[i] : i]; }' >k.c
    local name keys=$'file = k.c\nthreads-used = one\nreference = cpu/a\nbuffer.table = f32[8M]\nbuffer.y = f32[64] output'
    {
        for name in gather given; do
            printf '[workload %s]\n%s\nbuffer.at = i32[64] uniform(0, 8M)\ncall = f(table, at, y)\n' $name "$keys"
        done
        printf 'bytes = 768\n[workload head]\n%s\ncall = f(table, null, y)\n' "$keys"
        for name in gather given head; do
            printf '[variant %s:cpu/a]\n[experiment %s]\nplugin = %s\n' $name $name $name
        done
    } >w.ini
    with_ceilings <w.ini
    same "$(records 'map([.bytes, (.warnings | index("unknown-bytes") != null), .suspect // false])')" \
        '[[0,true,false],[768,false,false],[0,true,false]]'
}
