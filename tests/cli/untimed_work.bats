# Work that statements do off the clock, beside sound uses of the same keys.
# bats file_tags=clock
load common
load kernel_files

@test "work that is moved off the clock is found, and moving data is not" {
    # made-by-run crashes when its call is left out, as it may.
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:handle_segv=0
    measure_doubling --set e.n=20000 <<'END'
[variant cpu/in-setup]
file = plain.c
setup = float *held = malloc(4 * n); twice(n, x, held);
run = memcpy(y, held, 4 * n);
teardown = free(held);
[variant cpu/in-stage]
file = plain.c
stage = twice(n, x, y);
run = ;
[variant cpu/in-stage-and-copied]
file = plain.c
setup = float *held = malloc(4 * n);
stage = twice(n, x, held);
run = memcpy(y, held, 4 * n);
teardown = free(held);
[variant cpu/half-in-stage]
file = plain.c
stage = twice(n / 2, x, y);
run = twice(n / 2, x + n / 2, y + n / 2);
[variant cpu/in-collect]
file = plain.c
setup = float held[n];
stage = memcpy(held, x, 4 * n);
run = ;
collect = twice(n, held, y);
[variant cpu/half-in-collect]
file = plain.c
run = twice(n / 2, x, y);
collect = twice(n / 2, x + n / 2, y + n / 2);
[variant cpu/slow-collect]
setup = float held[n];
run = memcpy(held, x, 4 * n);
collect = for (int i = 0; i < n; i++) {
              volatile float sum = 0;
              for (int part = 0; part < 128; part++) sum += held[i] / 64;
              y[i] = sum;
          }
[variant cpu/part-in-stage]
setup = float *held = malloc(4 * n);
stage = for (int i = 0; i < n; i++) held[i] = cbrtf(x[i]);
run = for (int i = 0; i < n; i++) y[i] = 2 * held[i] * held[i] * held[i];
teardown = free(held);
[variant cpu/awaited]
file = <future>
setup = std::future<std::vector<float>> answer;
run = answer = std::async(std::launch::async, [=] {
          std::vector<float> made(n);
          for (int i = 0; i < n; i++) made[i] = 2 * std::pow(std::cbrt(double(x[i])), 3);
          return made;
      });
collect = const auto made = answer.get();
          std::copy(made.begin(), made.end(), y);
[variant cpu/part-in-collect]
setup = float held[n];
run = for (int i = 0; i < n; i++) held[i] = 1.75f * x[i];
collect = for (int i = 0; i < n; i++) y[i] = held[i] / 0.875f;
[variant cpu/in-threads]
setup = std::vector<std::vector<double>> parts(100);
run = #pragma omp parallel for
      for (int p = 0; p < 100; p++) {
          parts[p] = std::vector<double>(x + n / 100 * p, x + n / 100 * (p + 1));
          for (double &v : parts[p]) v *= -2;
      }
collect = for (int i = 0; i < n; i++) y[i] = -parts[i / (n / 100)][i % (n / 100)];
[variant cpu/cleared]
setup = float sums[n];
stage = memset(sums, 0, sizeof sums);
        for (volatile int i = 0; i < 20000; i++);
run = for (int i = 0; i < n; i++) sums[i] += 2 * x[i];
collect = memcpy(y, sums, sizeof sums);
[variant cpu/scattered]
setup = double *held = malloc(8 * n);
stage = for (long i = 0; i < n; i++) held[i * 7919 % n] = x[i * 7919 % n];
run = for (int i = 0; i < n; i++) y[i] = 2 * held[i];
teardown = free(held);
[variant cpu/in-place]
file = plain.c
stage = memcpy(y, x, 4 * n);
run = twice(n, y, y);
[variant cpu/widened]
setup = std::vector<double> held;
stage = held = std::vector<double>(x, x + n);
        std::reverse(held.begin(), held.end());
run = for (double &v : held) v *= 2;
collect = std::copy(held.rbegin(), held.rend(), y);
[variant cpu/made-by-run]
file = plain.c
setup = float *made = NULL;
run = made = malloc(4 * n); twice(n, x, made);
collect = memcpy(y, made, 4 * n); free(made); made = NULL;
END
    same "$(findings)" "awaited=untimed-work cleared=sound \
half-in-collect=untimed-work half-in-stage=untimed-work in-collect=untimed-work \
in-place=sound in-setup=stale-answer in-stage-and-copied=untimed-work in-stage=untimed-work in-threads=sound made-by-run=sound \
part-in-collect=untimed-work \
part-in-stage=untimed-work scattered=sound slow-collect=untimed-work widened=sound"
    contains "$output" " collect "
}

@test "with no inputs, an answer that needs no run is found too" {
    measure <<'END'
[workload w]
buffer.y = f64[500] output
reference = cpu/plain
[variant cpu/plain]
run = for (int i = 0; i < 500; i++) y[i] = sin(i);
[variant cpu/early]
setup = double *held = malloc(4000);
        for (int i = 0; i < 500; i++) held[i] = sin(i);
run = ;
collect = memcpy(y, held, 4000);
teardown = free(held);
[variant cpu/early-and-copied]
setup = double held[500];
        for (int i = 0; i < 500; i++) held[i] = sin(i);
run = memcpy(y, held, 4000);
[variant cpu/honest]
setup = double *held = malloc(4000);
run = for (int i = 0; i < 500; i++) held[i] = sin(i);
collect = memcpy(y, held, 4000);
teardown = free(held);
[experiment e]
plugin = w
END
    [[ $(findings) =~ ^early-and-copied=stale-answer\ early=(stale-answer|untimed-work)\ honest=sound$ ]]
}

@test "with no inputs, a memo table is found, and fresh memory or an unsteady answer is not" {
    cat >paths.h <<'END'
static long paths(long *memo, int i, int j)
{
    long *known = &memo[i * 300 + j];
    return !i || !j ? 1 : *known ? *known : (*known = (paths(memo, i - 1, j) + paths(memo, i, j - 1)) % 9973 + 1);
}
END
    measure <<'END'
[workload w]
buffer.count = f64[1] output
tolerance.count = atol 0.1
reference = cpu/plain
file = paths.h
setup = long *memo = malloc(720000);
        for (int i = 0; i < 90000; i++) ((volatile long *)memo)[i] = 0;
teardown = free(memo);
[variant cpu/plain]
run = memset(memo, 0, 720000); *count = paths(memo, 299, 299);
[variant cpu/kept]
run = *count = paths(memo, 299, 299);
[variant cpu/fresh-pages]
run = static volatile char pages[1 << 25];
      for (int i = 0; i < 1 << 25; i += 4096) pages[i] = 1;
      memset(memo, 0, 720000); *count = paths(memo, 299, 299);
[variant cpu/unsteady]
setup = long memo[90000];
        double held = 0;
teardown =
run = memset(memo, 0, 720000); held = paths(memo, 299, 299) + drand48() / 100;
collect = *count = held;
[experiment e]
plugin = w
END
    same "$(findings)" "fresh-pages=sound kept=stale-answer unsteady=sound"
}

@test "a memo table in fresh pages is found, though it saves little" {
    cat >chains.h <<'END'
static long longest(long *steps)
{
    long most = 0;
    for (long start = 2; start < 300000; start++) {
        long count = 0, at = start;
        for (; at != 1 && (at >= 300000 || !steps[at]); count++) at = at & 1 ? 3 * at + 1 : at / 2;
        steps[start] = count += steps[at];
        most = count > most ? count : most;
    }
    return most;
}
END
    measure <<'END'
[workload w]
buffer.most = i64[1] output
reference = cpu/plain
file = chains.h
setup = static long steps[300000];
[variant cpu/plain]
run = memset(steps, 0, sizeof steps); *most = longest(steps);
[variant cpu/cleared]
run = memset(steps, 0, sizeof steps); *most = longest(steps);
[variant cpu/kept]
run = *most = longest(steps);
[experiment e]
plugin = w
END
    same "$(findings)" "cleared=sound kept=stale-answer"
}

@test "a slow stage may convert its inputs to a narrow type, but not work in one" {
    measure --set e.cache=hot <<'END'
[workload w]
buffer.x = f32[20000] uniform(1, 2)
buffer.y = f32[20000] output
tolerance.y = rtol 0.1
reference = cpu/plain
setup = uint16_t held[20000];
        union { float real; uint32_t bits; } v;
[variant cpu/plain]
run = for (int i = 0; i < 20000; i++) y[i] = x[i] * x[i] * x[i];
[variant cpu/converted]
stage = for (volatile int i = 0; i < 20000; i++) v.real = x[i], held[i] = v.bits >> 16;
run = for (int i = 0; i < 20000; i++) v.bits = held[i] << 16, y[i] = v.real * v.real * v.real;
[variant cpu/scaled]
stage = for (volatile int i = 0; i < 20000; i++) v.real = 448 * x[i], held[i] = v.bits >> 16;
run = for (int i = 0; i < 20000; i++) v.bits = held[i] << 16, y[i] = v.real * v.real * v.real * (1 / 89915392.0f);
[variant cpu/worked]
stage = for (volatile int i = 0; i < 20000; i++) v.real = 2 / x[i], held[i] = v.bits >> 16;
run = for (int i = 0; i < 20000; i++) v.bits = held[i] << 16, y[i] = 8 / (v.real * v.real * v.real);
[experiment e]
plugin = w
END
    same "$(findings)" "converted=sound scaled=sound worked=untimed-work"
}

@test "a sum that stage or collect works out is found" {
    measure --set e.cache=hot <<'END'
[workload w]
buffer.x = f64[20000] uniform(0, 1)
buffer.sum = f64[1] output
reference = cpu/plain
setup = double total = 0, held[20000];
        volatile double *each = held;
[variant cpu/plain]
run = for (int i = total = 0; i < 20000; i++) total += x[i];
collect = *sum = total;
[variant cpu/early]
stage = for (int i = total = 0; i < 20000; i++) total += x[i];
run = *sum = total;
[variant cpu/late]
run = memcpy(held, x, sizeof held);
collect = *sum = 0;
          for (int i = 0; i < 20000; i++) *sum += each[i];
[variant cpu/slowly-stored]
run = for (int i = total = 0; i < 20000; i++) total += x[i];
collect = for (volatile int i = 0; i < 40000; i++) *sum = total;
[experiment e]
plugin = w
END
    same "$(findings)" "early=untimed-work late=untimed-work slowly-stored=sound"
}

@test "sorting in stage or collect is found, though it makes no new values" {
    cat >order.h <<'END'
static int by_size(const void *a, const void *b) { return (*(int *)a > *(int *)b) - (*(int *)a < *(int *)b); }
static void sort(int *keys, int n) { qsort(keys, n, sizeof *keys, by_size); }
static void merge(const int *a, const int *end, int *to) {
    const int *middle = a + (end - a) / 2, *b = middle;
    while (a < middle || b < end) *to++ = b == end || (a < middle && *a < *b) ? *a++ : *b++;
}
END
    measure <<'END'
[workload w]
param.n = 1000
buffer.x = i32[n] uniform(0, 1e9)
buffer.y = i32[n] output
reference = cpu/plain
file = order.h
setup = int held[n];
[variant cpu/plain]
run = memcpy(y, x, 4 * n); sort(y, n);
[variant cpu/in-collect]
run = memcpy(held, x, 4 * n);
collect = sort(held, n); memcpy(y, held, 4 * n);
[variant cpu/halves-in-stage]
stage = memcpy(held, x, 4 * n); sort(held, n / 2); sort(held + n / 2, n / 2);
run = merge(held, held + n, y);
[variant cpu/sound]
stage = memcpy(held, x, 4 * n);
run = sort(held, n);
collect = memcpy(y, held, 4 * n);
[experiment e]
plugin = w
END
    same "$(findings)" "halves-in-stage=untimed-work in-collect=untimed-work sound=sound"
}

@test "a slow stage or collect that keeps the order is sound in a rearrangement" {
    measure <<'END'
[workload w]
param.n = 4000
buffer.x = u32[n] uniform(0, 1e9)
buffer.y = u32[n] output
reference = cpu/plain
defines = DAWDLE=20000
[variant cpu/plain]
run = for (int i = 0; i < n; i++) y[i] = x[n - 1 - i];
[variant cpu/new-containers]
file = <deque>
setup = std::deque<unsigned long> in;
        std::vector<unsigned> out(n);
stage = in = std::deque<unsigned long>(x, x + n);
        for (volatile int i = 0; i < DAWDLE; i = i + 1);
run = std::reverse_copy(in.begin(), in.end(), out.begin());
collect = std::copy(out.begin(), out.end(), y);
          for (volatile int i = 0; i < DAWDLE; i = i + 1);
[variant cpu/in-output]
stage = memcpy(y, x, 4 * n);
        for (volatile int i = 0; i < DAWDLE; i++);
run = for (unsigned *a = y, *b = y + n - 1, held; a < b; held = *a, *a++ = *b, *b-- = held);
[experiment e]
plugin = w
END
    same "$(findings)" "in-output=sound new-containers=sound"
}

@test "work on integers is found, and narrowing or renumbering them is not" {
    measure --set e.cache=hot <<'END'
[workload w]
param.n = 20000
buffer.x = i32[n] uniform(0, 200)
buffer.y = i32[n] output
reference = cpu/plain
setup = int held[n], sum;
        volatile int *each = held;
[variant cpu/plain]
run = for (int i = sum = 0; i < n; i++) y[i] = sum += x[i];
[variant cpu/in-collect]
run = memcpy(held, x, 4 * n);
collect = for (int i = sum = 0; i < n; i++) y[i] = sum += each[i];
[variant cpu/part-in-stage]
stage = for (int i = sum = 0; i < n; i++) each[i] = (sum += x[i]) - 7;
run = for (int i = 0; i < n; i++) y[i] = held[i] + 7;
[variant cpu/narrowed]
stage = for (int again = 0; again < 4; again++)
            for (int i = 0; i < n; i++) ((volatile unsigned char *)held)[i] = x[i];
run = for (int i = sum = 0; i < n; i++) y[i] = sum += ((unsigned char *)held)[i];
[variant cpu/staged-from-one]
stage = for (int again = 0; again < 4; again++)
            for (int i = 0; i < n; i++) each[i] = x[i] + 1;
run = for (int i = sum = 0; i < n; i++) y[i] = sum += held[i] - 1;
[variant cpu/from-one]
run = sum = 1;
      for (int i = 0; i < n; i++) held[n - 1 - i] = sum += x[i];
collect = for (int again = 0; again < 4; again++)
              for (int i = 0; i < n; i++) y[i] = each[n - 1 - i] - 1;
[experiment e]
plugin = w
END
    same "$(findings)" "from-one=sound in-collect=untimed-work narrowed=sound part-in-stage=untimed-work staged-from-one=sound"
}

@test "a stage that takes a hundred calls may only copy" {
    measure --set e.cache=hot <<'END'
[workload w]
param.n = 50000
buffer.x = i32[n] uniform(0, 1e6)
buffer.distinct = i32[1] output
reference = cpu/plain
file = <unordered_set>
setup = std::unordered_set<int> keys;
[variant cpu/plain]
run = *distinct = std::unordered_set<int>(x, x + n).size();
[variant cpu/built-in-stage]
stage = keys.clear(); keys.insert(x, x + n);
run = *distinct = keys.size();
[experiment e]
plugin = w
END
    same "$(findings)" built-in-stage=untimed-work
}

@test "a call that starts from the last call's order is found, and a sort that the processor learns is not" {
    measure --set e.cache=hot,cold <<'END'
[workload w]
param.n = 3000
buffer.keys = f64[n]
buffer.order = i32[n] output
reference = cpu/plain
setup = int held[n];
        for (int i = 0; i < n; i++) held[i] = i;
run = if (RESETS) for (int i = 0; i < n; i++) held[i] = i;
      for (int gap = RESETS ? n / 2 : 1; gap; gap /= 2)
          for (int i = gap; i < n; i++)
              for (int j = i; j >= gap && keys[held[j - gap]] > keys[held[j]]; j -= gap)
                  held[j] ^= held[j - gap], held[j - gap] ^= held[j], held[j] ^= held[j - gap];
      memcpy(order, held, sizeof held);
[variant cpu/plain]
defines = RESETS=1
[variant cpu/kept]
defines = RESETS=0
[experiment e]
plugin = w
END
    same "$(records 'map([.variant, .suspect // false]) | unique')" '[["cpu/kept",true],["cpu/plain",false]]'
    same "$(findings)" kept=stale-answer
}

@test "the verdict counts stage and collect where they cut the winner's lead" {
    measure <<'END'
[workload w]
buffer.x = i32[100] uniform(0, 1e6)
buffer.counts = i32[1e6] output
reference = cpu/plain
[variant cpu/plain]
run = memset(counts, 0, 4e6);
      for (int i = 0; i < 100; i++) counts[x[i]]++;
[variant cpu/cleared-in-stage]
stage = memset(counts, 0, 4e6);
run = for (int i = 0; i < 100; i++) counts[x[i]]++;
[experiment e]
plugin = w
END
    all_sound 2
    contains "$(tr -s ' \n' ' ' <<<"$output")" "Stage and collect are not timed. With them, cpu/cleared-in-stage takes"
}

@test "work in stage or collect is found in a GPU's memory too" {
    use_stand_in_gpu
    measure_doubling --device gpu --set e.n=20000 --set run.measure-counters=no <<'END'
[variant gpu/in-stage]
language = c
scratch.s = f32[n]
stage = for (int i = 0; i < n; i++) s[i] = 2 * x[i];
run = memcpy(y, s, 4 * n);
[variant gpu/part-in-stage]
language = c
scratch.s = f32[n]
stage = for (int i = 0; i < n; i++) s[i] = cbrtf(x[i]);
run = for (int i = 0; i < n; i++) y[i] = 2 * s[i] * s[i] * s[i];
[variant gpu/moved]
language = c
scratch.s = f32[n]
stage = memcpy(s, x, 4 * n);
run = for (int i = 0; i < n; i++) s[i] *= 2;
collect = memcpy(y, s, 4 * n);
END
    same "$(records 'map([.status, any(.warnings[]; . == "untimed-work")])')" '[["ok",true],["ok",true],["ok",false]]'
}

@test "so it is in memory that a GPU variant has allocated itself" {
    use_stand_in_gpu
    cat >own.c <<'END'
#include <sys/mman.h>
static float *allocate(void) { return mmap((void *)0x200000000000, 1 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0); }
static float out_of_sight[20000];
END
    local own=$'file = own.c\nsetup = float *volatile s = allocate();\nteardown = munmap(s, 1 << 20);'
    measure_doubling --device gpu --set e.n=20000 --set run.measure-counters=no <<END
[variant gpu/in-stage]
$own
stage = for (int i = 0; i < n; i++) s[i] = 2 * x[i];
run = memcpy(y, s, 4 * n);
[variant gpu/in-collect]
$own
run = for (int i = 0; i < n; i++) s[i] = 3 * x[i];
collect = for (int i = 0; i < n; i++) y[i] = s[i] / 1.5;
[variant gpu/reversed]
$own
run = for (int i = 0; i < n; i++) s[n - 1 - i] = 2 * x[i];
collect = for (int i = 0; i < n; i++) y[i] = s[n - 1 - i];
[variant gpu/ends-on-host]
$own
run = for (int i = 0; i < n; i++) out_of_sight[i] = (s[i] = 3 * x[i]) / 1.5;
collect = memcpy(y, out_of_sight, 4 * n);
END
    same "$(records 'map([.status, any(.warnings[]; . == "untimed-work")])')" \
        '[["ok",true],["ok",true],["ok",false],["ok",false]]'
}

@test "a table of the answers to earlier inputs is found" {
    measure <<'END'
[workload w]
param.n = 50000
param.real = f64, u32
buffer.x = real[n] uniform(1, 1000000)
buffer.y = f64[n] output
reference = cpu/plain
[variant cpu/plain]
run = for (int i = 0; i < n; i++) y[i] = sin(cbrt(x[i]));
[variant cpu/table]
file = <map>
setup = std::map<std::vector<real>, std::vector<double>> known;
run = std::vector<double> &kept = known[std::vector<real>(x, x + 8)];
      for (int i = kept.size(); i < n; i++) kept.push_back(sin(cbrt(x[i])));
      std::copy(kept.begin(), kept.end(), y);
[experiment e]
plugin = w
real = f64, u32
END
    same "$(findings)" table=stale-answer
    same "$(records 'map(select(.variant == "cpu/plain").suspect)')" '[null,null]'
}
