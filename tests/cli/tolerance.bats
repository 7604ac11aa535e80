# The default tolerance, and the other checks of a workload's answer.
# shellcheck disable=SC2154,SC2016
load common
load kernel_files
load mutations

# The mistakes that may pass, in any type. docs/checks.md says why.
HIDDEN='(sum|signed-sum|dot|norm|max)/(biased|coarse-inputs)|(exp|gelu|relu-gemm)/last-undone'

# mutate TYPE [FURTHER HIDDEN MISTAKES]
mutate() {
    need c++
    mutations "$1" 1 >mutations.ini
    measure <mutations.ini
    same "$(records 'map(.plugin) | unique | length')" 32
    same "$(sound_but_rejected)" ""
    same "$(mistakes_that_passed | tr ' ' '\n' | grep -vxE "$HIDDEN${2:+|$2}" | xargs)" ""
}

@test "in f64, every sound form of 32 kernels passes and their mistakes fail" {
    mutate f64
}

@test "in f32, every sound form of 32 kernels passes and their mistakes fail" {
    mutate f32 '(sgd|decay)/(biased|coarse-inputs)|scan/coarse-inputs|accumulate/biased'
}

@test "in bf16, every sound form of 32 kernels passes and their mistakes fail" {
    mutate bf16 "$(tr -d ' \n' <<<'(accumulate|average|decay|heat|residual|sgd)/biased|heat/own-mistake|
        (accumulate|decay|log-sum-exp|positive-gemm|scan)/coarse-inputs|
        (accumulate|convolution|variance)/coarse-sum|(layer-norm|logistic|residual|softmax)/last-undone|
        (log-sum-exp|rms-norm|softmax)/last-term-dropped')"
}

# try BUFFERS-AND-KEYS CALL...: a workload of k.c, whose reference is the first call. Variant N is
# cpu/vN.
try() {
    local keys=$1 call number=0
    shift
    rm -rf out
    {
        printf '[workload w]\nfile = k.c\nthreads-used = one\n%b\n' "$keys"
        [[ $keys == *reference* || $keys == *expect.* ]] || echo 'reference = cpu/v0'
        for call; do printf '[variant cpu/v%d]\ncall = %s\n' $((number++)) "$call"; done
        printf '[experiment e]\nplugin = w\n'
    } >w.ini
    measure <w.ini
}

statuses() {
    records 'map(if .suspect then .warnings | map(select(test("verify|inputs"))) | join("+") else .status end) | join(" ")'
}

@test "a wrong case names the element, the rule and the key" {
    echo 'void f(int n, float by, float odd, const float *x, float *y)
          { while (n--) y[n] = n == 7 && odd == 1 ? 9 : x[n] * x[n] * (1 + by * (odd && n % 2 ? -1 : 1)); }' >k.c
    try 'buffer.x = f32[9999] uniform(2, 3)\nbuffer.y = f32[9999] output' 'f(9999, 0, 0, x, y)' \
        'f(9999, 0, 1, x, y)' 'f(9999, 5e-5, 0, x, y)' 'f(9999, 5e-5, 2, x, y)'
    contains "$(outcome cpu/v1)" "y[7] is 9, not "
    contains "$(outcome cpu/v1)" "relative to each element's value. To set another rule, add 'tolerance.y = ...'"
    contains "$(outcome cpu/v2)" "a bias of +0.005% of the value"
    contains "$(outcome cpu/v3)" "the RMS error is more than rounding explains"
}

@test "an update is judged by its own size, and a tolerance that cannot see it is suspect" {
    echo 'void f(int n, const float *g, float *w) { while (n--) w[n] -= 1e-5f * g[n]; }' >k.c
    local buffers='buffer.g = f32[9999]\nbuffer.w = f32[9999] in-out'
    try "$buffers" 'f(9999, g, w)' 'f(5000, g, w)' 'f(0, g, w)'
    same "$(statuses)" "ok wrong wrong"
    contains "$(outcome cpu/v1)" "each element's update"
    try "$buffers\ntolerance.w = rms 1e-4" 'f(9999, g, w)' 'f(5000, g, w)'
    same "$(statuses)" "loose-verify loose-verify"
}

@test "a reduction that leaves out an end is wrong, unless the reference does too" {
    echo 'float f(int from, int to, const float *x) { double s = 0; while (from < to) s += x[from++]; return s; }
          float least(int to, const float *x) { float s = x[0]; while (to--) s = x[to] < s ? x[to] : s; return s; }' >k.c
    local buffers='buffer.x = f32[1M] uniform(1, 2)\nbuffer.s = f32[1] output'
    try "$buffers" 's = f(0, 1M, x)' 's = f(0, 999997, x)' 's = f(1, 1M, x)'
    same "$(statuses)" "ok wrong wrong"
    contains "$(outcome cpu/v1)" "leaves x[999999] out of s"
    contains "$(outcome cpu/v2)" "leaves x[0] out of s"
    try "$buffers" 's = f(1, 999999, x)' 's = f(1, 999999, x)'
    same "$(statuses)" "ok ok"
    try "$buffers" 's = least(1M, x)' 's = least(999999, x)'
    same "$(statuses)" "ok wrong"
}

@test "a maximum that looks at only some lanes is wrong, but a variant may count on its inputs' range" {
    echo 'float most(int lanes, const float *x) { float s = 0; for (int i = 0; i < 9999; i++) if (i % 8 < lanes || i == 9998 || x[i] > 0.99f && x[i] < 1) s = x[i] > s ? x[i] : s; return s; }
          float count(int form, const float *x) { int s = 0; for (int i = 0; i < 9999; i++) s += form ? (int)(2 * x[i]) & 1 : x[i] >= 0.5f; return s; }' >k.c
    local buffers='buffer.x = f32[9999] uniform(0, 1)\nbuffer.s = f32[1] output'
    try "$buffers" 's = most(8, x)' 's = most(4, x)'
    same "$(statuses)" "ok wrong"
    try "$buffers" 's = count(0, x)' 's = count(1, x)'
    same "$(statuses)" "ok ok"
}

@test "a sum that saturates its terms has not left them out" {
    echo 'float f(float most, int to, const float *x) { double s = 0; while (to--) s += x[to] < -most ? -most : x[to] > most ? most : x[to]; return s; }' >k.c
    try 'buffer.x = f32[1M] uniform(1, 2)\nbuffer.s = f32[1] output' 's = f(1e30, 1M, x)' 's = f(2, 1M, x)' 's = f(2, 999999, x)'
    same "$(statuses)" "ok ok wrong"
}

@test "an answer that only rearranges an input must be exact" {
    echo 'void f(float by, const float *x, float *y) { for (int i = 0; i < 999; i++) y[i] = x[998 - i] * (i == 5 ? by : 1); }' >k.c
    try 'buffer.x = f32[999]\nbuffer.y = f32[999] output' 'f(1, x, y)' 'f(1.000001, x, y)'
    contains "$(outcome cpu/v1)" "only rearranges an input"
}

@test "sound kernels pass whose output is near their input, or is the sum of many steps" {
    cat >k.c <<'END'
#include <math.h>
void near(int form, const float *x, float *y) { for (int i = 0; i < 9999; i++) y[i] = form ? 1 - 2 / (expf(2 * x[i]) + 1) : tanh(x[i]); }
void back(const float *x, float *y) { for (int i = 0; i < 9999; i++) y[i] = expf(logf(x[i])); }
void steps(int count, const float *v, float *x)
{
    for (int step = 0; step < count; step++)
        for (int i = 0; i < 9999; i++) x[i] += 0.05f / count * v[i];
}
END
    try 'buffer.x = f32[9999] normal(0, 0.1)\nbuffer.y = f32[9999] output' 'near(0, x, y)' 'near(1, x, y)'
    same "$(statuses)" "ok ok"
    try 'buffer.x = f32[9999] uniform(2, 9)\nbuffer.y = f32[9999] output' 'back(x, y)'
    same "$(statuses)" ok
    try 'buffer.v = f32[9999]\nbuffer.x = f32[9999] uniform(0, 100) in-out' 'steps(1, v, x)' 'steps(50, v, x)'
    same "$(statuses)" "ok ok"
}

@test "against a file, a transform may have rounding where nearly all its terms cancel" {
    need_numpy
    python3 -c 'import numpy as n; i = n.arange(512); x = n.cos(n.pi * 5 * i / 256).astype("f4")
n.save("x.npy", x); n.save("y.npy", n.fft.fft(x.astype("f8")).real)'
    echo '#include <math.h>
          void f(int count, const float *x, float *y) { for (int k = 0; k < 512; k++) { y[k] = 0;
          for (int i = 0; i < count; i++) y[k] += x[i] * cosf(M_PI * (i * k % 512) / 256); } }' >k.c
    try 'buffer.x = f32[512] file(x.npy)\nbuffer.y = f32[512] output\nexpect.y = y.npy' 'f(512, x, y)' 'f(511, x, y)'
    same "$(statuses)" "ok wrong"
}

@test "a reference command is asked for the sensitivity only when an answer needs it" {
    need_numpy
    cat >ref.py <<'END'
import sys, numpy
x = numpy.load(sys.argv[1] + "/x.npy").astype(float)
numpy.save(sys.argv[1] + "/y.npy", (x[1:] - x[:-1]) / 3)
open("runs", "a").write(".")
END
    echo 'void f(int form, const float *x, float *y) { for (int i = 0; i < 999; i++)
          y[i] = form == 0 ? (x[i + 1] - x[i]) / 3 : x[i + 1] / 3 - x[i] / (form == 1 ? 3 : 3.001f); }' >k.c
    local keys='buffer.x = f32[1000] uniform(1000, 1001)\nbuffer.y = f32[999] output\nreference-command = python3 ref.py'
    try "$keys" 'f(0, x, y)'
    same "$(statuses) $(<runs)" "ok ."
    rm runs
    try "$keys" 'f(1, x, y)' 'f(2, x, y)'
    same "$(statuses) $(<runs)" "ok wrong ......"
}

@test "a fault that strikes once is not forgiven when the case is tried again" {
    cat >k.c <<'END'
#include <fcntl.h>
void f(int errs, const float *x, float *y)
{
    for (int i = 0; i < 999; i++) y[i] = 2 * x[i];
    if (errs && open(getenv("ONCE"), O_CREAT | O_EXCL, 0600) >= 0) y[5] += 0.01f;
}
END
    sed -i '1i #include <stdlib.h>' k.c
    ONCE=$PWD/once try 'buffer.x = f32[999]\nbuffer.y = f32[999] output' 'f(0, x, y)' 'f(1, x, y)'
    same "$(statuses)" "ok wrong"
}

@test "rejected variants that agree with each other point to the reference" {
    echo 'void f(float by, const float *x, float *y) { for (int i = 0; i < 99; i++) y[i] = by * x[i]; }' >k.c
    try 'buffer.x = f32[99]\nbuffer.y = f32[99] output' 'f(2, x, y)' 'f(3, x, y)' 'f(4, x, y)' 'f(3.000001, x, y)'
    same "$(perflab export out --format json | jq -c '.cases | map(.message | capture("and (?<v>\\S+) agree").v // "-")')" \
        '["-","cpu/v3","-","cpu/v1"]'
}

@test "a variant may write what the reference gives as NaN, but not what it leaves alone" {
    echo 'void f(float first, float last, const float *x, float *y)
          { for (int i = 1; i < 99; i++) y[i] = 2 * x[i]; if (first) y[0] = first; y[99] = last ? last : __builtin_nanf(""); }' >k.c
    try 'buffer.x = f32[100]\nbuffer.y = f32[100] output partly-written may-be-nan' 'f(0, 0, x, y)' 'f(1, 0, x, y)'
    contains "$(outcome cpu/v1)" "wrong: wrote 1 to y[0], which the reference does not write"
    try 'buffer.x = f32[100]\nbuffer.y = f32[100] output partly-written' 'f(0, 0, x, y)' 'f(0, 5, x, y)'
    same "$(statuses)" "ok ok"
}

@test "every bit of a wide integer is random, and an integer's message speaks of ties" {
    echo 'void f(int skip, const unsigned long *x, unsigned char *y) { for (int i = 0; i < 999; i++) y[i] = __builtin_popcountl(x[i] >> skip); }' >k.c
    local fill
    for fill in 'u64[999] uniform(0, 2^64)' 'i64[999] uniform(-2^63, 2^63)' 'u64[999] normal(2^63, 2^59)'; do
        try "buffer.x = $fill\nbuffer.y = u8[999] output" 'f(0, u64(x), y)' 'f(1, u64(x), y)'
        same "$(statuses)" "ok wrong"
    done
    contains "$(outcome cpu/v1)" "ties"
}

@test "compare fails an edit that changes the reference's answer, but not one that changes its rounding" {
    local formula number=0
    for formula in 'x[i] / 3' 'x[i] * (1 / 3.f)' 'x[i] / 4'; do
        echo "void f(const float *x, float *y) { for (int i = 0; i < 999; i++) y[i] = $formula; }" >k.c
        try 'buffer.x = f32[999]\nbuffer.y = f32[999] output' 'f(x, y)'
        mv out "out$((number++))"
    done
    run -0 perflab compare out0 out1 --threshold 100000%
    run -1 perflab compare out0 out2 --threshold 100000%
    contains "$output" "the reference now gives a different answer"
}

@test "a kept answer is suspect wherever it stands in a sweep" {
    cat >k.c <<'END'
#include <stdlib.h>
#include <string.h>
void f(int n, int keeps, const float *x, float *y)
{
    static float *kept;
    if (keeps && kept) { memcpy(y, kept, 4 * n); return; }
    for (int i = 0; i < n; i++) y[i] = 2 * x[i];
    if (keeps) memcpy(kept = malloc(4 * n), y, 4 * n);
}
END
    measure <<'END'
[workload w]
param.n = 1
buffer.x = f32[n]
buffer.y = f32[n] output
file = k.c
reference = cpu/a
[variant cpu/a]
call = f(n, 0, x, y)
[variant cpu/b]
call = f(n, n == 2M, x, y)
[experiment e]
plugin = w
variants = cpu/b
n = 1M, 1100k, 1200k, 1300k, 2M, 2100k
END
    same "$(records 'map(select(.suspect).params.n)') $(records 'map(.scrutiny) | unique')" '[2000000] ["full"]'
}

@test "a kernel that hangs on other inputs is examined more mildly" {
    echo 'void f(const unsigned char *x, unsigned char *y)
          { static int sum; for (int i = 0; i < 99; i++) y[i] = x[i];
            for (volatile int ever = x[0] != FIRST; ever;) sum++; }
          unsigned char first(const unsigned char *x) { return x[0]; }' >k.c
    sed -i '1i #define FIRST 0' k.c
    try 'buffer.x = u8[99] uniform(0, 200)\nbuffer.y = u8[1] output' 'y = first(x)'
    sed -i "1s/0/$(records '.[0].fingerprints.reference[0][1] | fabs')/" k.c
    try 'buffer.x = u8[99] uniform(0, 200)\nbuffer.y = u8[99] output' 'f(x, y)'
    same "$(records 'map([.status, .scrutiny, (.warnings | index("unexamined") != null)])')" '[["ok","part",true]]'
}
