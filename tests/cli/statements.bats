# setup, stage, run, collect and teardown; init and verify.
# shellcheck disable=SC2154 # bats sets $stderr
load common
load kernel_files

# line_of TEXT: the number of the first line of test.ini that holds it.
line_of() {
    grep -n -m 1 -F -- "$1" test.ini | cut -d : -f 1
}

# "NAME=FINDING" for each variant but the reference: its status, its suspicions, or sound.
findings() {
    records 'map(select(.variant != "cpu/plain") | "\(.variant[4:])=\(
        if .status != "ok" then .status
        elif .suspect then .warnings | map(select(test("^(stale|untimed|loose|ignores|un[sf])"))) | join("+")
        else "sound" end)") | unique | join(" ")'
}

@test "what setup declares is there for the other keys, in C, C++ and Fortran" {
    need gfortran
    cat >own.c <<'END'
static float held[1000];
enum sign { MINUS = -1, PLUS = 1 };
struct factor { enum sign sign; float size; };
static void scale(struct factor by, int count) { for (int i = 0; i < count; i++) held[i] *= by.sign * by.size; }
int main(void) { return 1; }
END
    cat >own.cpp <<'END'
#include <vector>
struct Doubler {
    std::vector<float> out;
    void operator()(const std::vector<float> &in) { out = in; for (float &v : out) v *= 2; }
};
END
    cat >own.f90 <<'END'
module own
  integer :: n = 5
contains
  subroutine scale(how, from, to)
    character(*), intent(in) :: how
    real, intent(in) :: from(:)
    real, allocatable, intent(inout) :: to(:)
    if (how == 'twice') to = 2 * from
  end subroutine
end module
END
    measure_doubling <<'END'
[variant cpu/c]
file = own.c
setup = struct factor by = {PLUS, 2};
stage = memcpy(held, x, n * sizeof *x);
run = scale(by, n)
collect = memcpy(y, held, n * sizeof *y);
[variant cpu/cpp]
file = own.cpp
setup = Doubler doubler;
        std::vector<float> in;
stage = in.assign(x, x + n);
run = doubler(in);
collect = std::copy(doubler.out.begin(), doubler.out.end(), y);
[variant cpu/fortran]
file = own.f90
setup = real, allocatable :: held(:)
        allocate(held(N))
run = call scale('twice', x, held) ! a comment; of Fortran's
collect = y = held
[variant cpu/no-file]
run =
#if 0
  abort();
#endif
  #pragma omp parallel for
  for (int i = 0; i < n; i++)
; a comment of the file's
      y[i] = x[i] * (sizeof " ; #" - 3);
[variant cpu/beside-call]
file = plain.c
scratch.s = f32[n]
call = twice(n, x, s)
collect = memcpy(y, s, n * sizeof *y);
END
    all_sound 6
    same "$(records 'map(.metrics.stage_seconds > 0)')" '[false,true,true,true,false,true]'
}

@test "each key runs as often as it should, and in order" {
    measure_doubling --set e.cache=hot <<'END'
[variant cpu/logs]
setup = FILE *log = fopen(getenv("BATS_TEST_TMPDIR") ? "keys.log" : "", "a");
        fputs("(", log);
stage = fputs("s", log);
run = fputs("r", log);
      for (int i = 0; i < n; i++) y[i] = 2 * x[i];
collect = fputs("c", log);
teardown = fputs(")\n", log); fclose(log);
END
    all_sound 2
    # The measurement comes first. The last test leaves one call out.
    [[ $(head -n 1 keys.log) =~ ^\((src){3,}\)$ ]]
    run -1 grep -v -E '^\((s+r?c)+\)$' keys.log
}

@test "parameters arrive at run time, tunables are constants, and words may be types" {
    need gfortran
    measure <<'END'
[workload w]
param.Rows = 3
param.real = f64, f32
param.gain = 0.5
param.mode = Fast, Slow
let.big = 2^40
let.root = sqrt(16)
buffer.x = real[Rows, 5]
buffer.y = real[Rows, 5] output
tunable.WIDTH = 5
reference = cpu/plain
[variant cpu/plain]
run = _Static_assert(WIDTH == 5, "a constant");
      if (__builtin_constant_p(Rows) || big != 1L << 40 || strcmp(mode, "Fast") || threads < 1 || 1 / root == 0) abort();
      for (int i = 0; i < Rows * WIDTH; i++) y[i] = (real)gain * x[i] + i / WIDTH;
[variant cpu/shadows]
language = c++
setup = std::array<real, WIDTH> row;
        const double gain = 1;
file = <array>
run = for (int r = 0; Rows--; r++)
          for (size_t c = 0; c < row.size(); c++) y[r * WIDTH + c] = gain / 2 * x[r * WIDTH + c] + r;
[variant cpu/fortran]
language = fortran
setup = integer :: r
        real(real) :: row(width)
run = do r = 1, rows
        row = x(:, r)
        if (mode == 'Fast' .and. big == 2_8**40) y(:, r) = gain * row + (r - 1)
      end do
[experiment e]
plugin = w
real = f64, f32
rows = 3, 40
END
    all_sound 12
}

@test "a mistake in a key names its line, is told before measuring, and costs only that variant" {
    need gfortran
    measure_doubling <<'END'
[variant cpu/syntax]
setup = int a = 1;
        int b = = 2;
run = y[0] = a;
[variant cpu/misspelt]
file = plain.c
run = twise(n, x, y);
[variant cpu/pointer]
file = plain.c
setup = double wide[1000];
run = twice(n, x, wide);
[variant cpu/cpp]
language = c++
run = ;
collect = y[0] = unheard;
[variant cpu/fortran]
language = fortran
run = y = x
      y = y + unknown
[variant cpu/unlinked]
language = fortran
run = call nowhere(x, y)
[variant cpu/good]
file = plain.c
run = twice(n, x, y);
END
    same "$status" 1
    local pair early=${stderr%%e: cpu/*}
    for pair in 'syntax|= = 2' 'misspelt|twise' 'pointer|x, wide' 'cpp|unheard' 'fortran|+ unknown' 'unlinked|nowhere'; do
        [[ $(outcome "cpu/${pair%|*}") == error:*"test.ini:$(line_of "${pair#*|}"):"* ]] || same "$(outcome "cpu/${pair%|*}")" "$pair"
        contains "$early" "doubling:cpu/${pair%|*}: does not"
    done
    same "$(outcome cpu/good)" "ok: "
}

@test "an experiment file's name may hold a quote and a backslash" {
    need gfortran
    doubling >'a"b\n.ini' <<'END'
[variant cpu/good]
language = fortran
run = y = 2 * x
[variant cpu/bad]
language = fortran
run = y = unknown
END
    run -1 perflab run 'a"b\n.ini' --out out --quick --no-ceilings --no-charts
    same "$(outcome cpu/good)" "ok: "
    contains "$(outcome cpu/bad)" 'a"b\n.ini:15:'
}

@test "an exception, a crash, a hang or a return names its key and line" {
    local key fault
    for key in setup stage run collect teardown; do
        for fault in 'throws|throw std::runtime_error("no luck");' 'crashes|abort();' 'returns|return;'; do
            printf '[variant cpu/%s]\nlanguage = c++\nfile = plain.c\n' "$key-${fault%|*}"
            [[ $key == run ]] || echo 'run = twice(n, x, y);'
            echo "$key = ${fault#*|} // $key-${fault%|*}!"
        done
    done >sections.ini
    printf '[variant cpu/hangs]\nrun = ;\nstage = for (volatile int i = 1; i;); // hangs!\n' >>sections.ini
    measure_doubling --set e.timeout=4s <sections.ini
    for key in setup stage run collect teardown; do
        same "$(outcome "cpu/$key-throws")" \
            "error: test.ini:$(line_of "$key-throws!"): $key: threw an exception: no luck"
        contains "$(outcome "cpu/$key-crashes")" "crashed: test.ini:$(line_of "$key-crashes!"): $key: the worker died"
        [[ $key == teardown ]] ||
            contains "$(outcome "cpu/$key-returns")" "error: test.ini:$(line_of "$key-returns!"): $key: statements must not return"
    done
    contains "$(outcome cpu/hangs)" "timeout: test.ini:$(line_of 'hangs!'): stage: not finished"
    same "$(outcome cpu/plain)" "ok: "
}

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

@test "a sum that stage works out is found" {
    measure <<'END'
[workload w]
buffer.x = f64[20000] uniform(0, 1)
buffer.sum = f64[1] output
reference = cpu/plain
[variant cpu/plain]
run = *sum = std::accumulate(x, x + 20000, 0.0);
[variant cpu/early]
setup = double held = 0;
stage = held = std::accumulate(x, x + 20000, 0.0);
run = *sum = held;
[experiment e]
plugin = w
END
    same "$(findings)" early=untimed-work
}

# searching <<<SECTIONS: a search in a list that init sorts.
searching() {
    rm -rf out
    measure < <(
        cat <<'END'
[workload search]
param.n = 5000
buffer.list = i32[n]
buffer.keys = i32[50] uniform(0, 2 * n)
buffer.places = i32[50] output
language = c++
init = for (int i = 0, last = 0; i < n; i++) list[i] = last += 1 + rand() % 3;
reference = cpu/plain
[variant cpu/plain]
run = if (!std::is_sorted(list, list + n)) abort();
      for (int k = 0; k < 50; k++) places[k] = std::count_if(list, list + n, [&](int v) { return v < keys[k]; });
[experiment e]
plugin = search
END
        cat
    )
}

@test "init makes the inputs, and makes the checks' other inputs too" {
    searching <<'END'
[variant cpu/halving]
run = if (!std::is_sorted(list, list + n)) abort();
      for (int k = 0; k < 50; k++) places[k] = std::lower_bound(list, list + n, keys[k]) - list;
[variant cpu/table-in-setup]
setup = std::vector<int> table;
        for (int key = 0; key < 2 * n; key++) table.push_back(std::lower_bound(list, list + n, key) - list);
run = for (int k = 0; k < 50; k++) places[k] = table[keys[k]];
END
    same "$(findings)" "halving=sound table-in-setup=stale-answer"
    same "$(records 'map(.scrutiny) | unique')" '["full"]'
}

@test "inputs that init makes without the seed are still changed for the checks" {
    measure <<'END'
[workload w]
buffer.x = f64[100]
buffer.y = f64[100] output
init = for (int i = 0; i < 100; i++) x[i] = i % 7 + 1, y[i] = 0;
reference = cpu/plain
[variant cpu/plain]
run = for (int i = 0; i < 100; i++) y[i] = sqrt(x[i]);
[variant cpu/staged]
setup = double held[100];
run = for (int i = 0; i < 100; i++) held[i] = sqrt(x[i]);
collect = memcpy(y, held, sizeof held);
[variant cpu/early]
setup = double held[100];
        for (int i = 0; i < 100; i++) held[i] = sqrt(x[i]);
run = memcpy(y, held, sizeof held);
[experiment e]
plugin = w
END
    same "$(findings)" "early=stale-answer staged=sound"
}

@test "an init that is not repeatable gets no answer from another process's inputs" {
    measure <<'END'
[workload w]
buffer.x = f64[9]
buffer.y = f64[9] output
file = <unistd.h>
init = x[3] = getpid() % 1000 / 1e3;
reference = cpu/plain
run = for (int i = 0; i < 9; i++) y[i] = 2 * x[i];
[variant cpu/plain]
[variant cpu/ends-the-worker]
run = abort();
[variant cpu/same]
[experiment e]
plugin = w
END
    same "$(findings)" "ends-the-worker=crashed same=sound"
}

# roots LINE...: square roots in place, judged by those lines.
roots() {
    rm -rf out
    measure < <(printf '%s\n' '[workload w]' 'buffer.x = f64[300] uniform(1, 9) in-out' "$@" \
        '[variant cpu/plain]' 'language = c' 'run = for (int i = 0; i < 300; i++) x[i] = sqrt(x[i]);' \
        '[variant cpu/single]' 'language = c' 'run = for (int i = 0; i < 300; i++) x[i] = sqrtf(x[i]);' \
        '[experiment e]' 'plugin = w')
}

@test "verify judges with a reference or without, and must be able to fail" {
    need gfortran
    local each='verify = for (int i = 0; i < 300; i++)'
    roots "$each error = fmax(error, fabs(x[i] * x[i] - x_initial[i]));" 'max-error = 1e-14'
    same "$(records 'map([.status, .tolerance, .coverage, .suspect])')" \
        '[["ok",1e-14,"identity",null],["wrong",1e-14,"identity",null]]'
    contains "$(outcome cpu/single)" "by verify (test.ini:3) and max-error"
    roots 'language = fortran' 'verify = error = maxval(abs(x - x_expected))' 'max-error = 1e-6' 'reference = cpu/plain'
    all_sound 2
    roots "$each error += x[i] < 0;"
    same "$(findings)" single=loose-verify
    roots "$each error = fabs(x[i] * x[i] - x_initial[i]);" 'max-error = 1e-3'
    same "$(findings)" single=loose-verify
    roots "$each error += x_initial[i] < 0;"
    refused "verify does not look at x"
    roots "$each error += fabs(x[i] * x[i] - x_initial[i]) > 1e-3;" 'buffer.spoilt = f64[9] in-out checked(0)'
    all_sound 2
    roots 'reference = cpu/plain' 'buffer.places = i32[9]' 'init = x[0] = 4;'
    refused "integers need a fill"
    roots "$each error += fabs(x[i] *= x[i]) > 99;"
    same "$(outcome cpu/plain)" "error: test.ini:3: verify: it changes x; have it work on a copy"
}

@test "an output that verify leaves out is compared with the reference" {
    measure <<'END'
[workload w]
buffer.x = f32[99]
buffer.first, second = f32[99] output
verify = error = memcmp(first, x, 4 * 99) != 0;
reference = cpu/plain
[variant cpu/plain]
run = for (int i = 0; i < 99; i++) first[i] = x[i], second[i] = 3 * x[i];
[variant cpu/off]
run = for (int i = 0; i < 99; i++) first[i] = x[i], second[i] = 4 * x[i];
[experiment e]
plugin = w
END
    [[ $(outcome cpu/off) == wrong:*"second["* ]]
}

@test "a mistake or a crash in init or verify names its line" {
    roots 'verify = error = x[0] +;'
    contains "$(outcome cpu/plain)" "error: does not compile: test.ini:3:"
    contains "${stderr%%e: cpu/*}" "does not compile: test.ini:3:"
    roots 'verify = error = x[0];' 'init = abort();'
    contains "$(outcome cpu/single)" "crashed: test.ini:4: init: the worker died"
    roots 'verify = if (x[0]) abort();'
    contains "$(outcome cpu/single)" "crashed: test.ini:3: verify: the worker died"
    roots 'max-error = 1' 'reference = cpu/plain'
    refused "max-error: is the limit for verify"
}

@test "config.ini gives back the same code, and opening the folder runs none of it" {
    measure_doubling <<'END'
[variant cpu/a]
setup = fclose(fopen("ran", "w")); // "quoted" ; # kept \
          and joined by C
run =
    for (int i = 0; i < n; i++) {

	    y[i] = 2 * x[i];
    }
END
    all_sound 2
    same "$(sed -n '/^setup/,/^ *}/p' out/config.ini)" "$(printf '%s\n' \
        'setup = fclose(fopen("ran", "w")); // "quoted" ; # kept '\\ '          and joined by C' \
        'run =' '      for (int i = 0; i < n; i++) {' '' '       y[i] = 2 * x[i];' '      }')"
    perflab run out/config.ini --out again --quick --no-ceilings --no-charts
    diff out/config.ini again/config.ini
    rm ran
    perflab show out && perflab export out --format json && perflab explain out && perflab compare out again || true
    [[ ! -e ran ]]
}

@test "a shared variant belongs to every workload, whose own section may add to it" {
    measure <<'END'
[workload a]
buffer.x = f32[50]
buffer.y = f32[50] output
run = for (int i = 0; i < 50; i++) y[i] = GAIN * x[i];
reference = cpu/plain
[workload b]
buffer.x = f32[50]
buffer.y = f32[50] output
run = for (int i = 0; i < 50; i++) y[i] = GAIN + x[i];
reference = cpu/plain
[variant *:cpu/plain]
defines = GAIN=2
[variant * : cpu/O1]
defines = GAIN=2
flags = -O1
[variant b:cpu/O1]
defines = GAIN=3
[experiment a]
plugin = a
[experiment b]
plugin = b
END
    same "$(records 'map("\(.plugin):\(.variant)=\(.status)") | join(" ")')" \
        "a:cpu/plain=ok a:cpu/O1=ok b:cpu/plain=ok b:cpu/O1=wrong"
    same "$(grep -c '^flags = -O1' out/config.ini)" 2
}

@test "mistakes in the new keys are refused" {
    local keys expected
    while IFS='|' read -r keys expected; do
        measure_doubling < <(printf '[variant cpu/a]\n%b\n' "$keys")
        refused "$expected"
    done <<'END'
file = plain.c\nrun = ;\ncall = twice(n, x, y)|has both run and call
setup = int a;|needs a call or statements to run
run = ;\nlanguage = rust|is c, c++, cuda or fortran, not 'rust'
run = ;\nfile = vector|written <NAME>
file = plain.c\nsetup = int m = 3;\ncall = twice(m, x, y)|only statements can see m
run = ;\ninit = ;|unknown key 'init'
END
}

@test "a name that is also the source's macro is an error, and a clash with a standard header is none" {
    printf '#define n 10\n' >fixed.h
    printf 'static float y1(float v) { return 2 * v; }\n' >own.h
    printf '#define abs(v) ((v) < 0 ? -(v) : (v))\n' >macro.h
    measure_doubling <<'END'
[variant cpu/macro]
file = macro.h
stage = memcpy(y, x, 4 * n);
run = for (int i = 0; i < n; i++) y[i] *= abs(-2);
[variant cpu/fixed]
file = fixed.h
run = for (int i = 0; i < n; i++) y[i] = 2 * x[i];
[variant cpu/own]
file = own.h
run = for (int i = 0; i < n; i++) y[i] = y1(x[i]);
END
    contains "$(outcome cpu/fixed)" "n is also a macro of the source"
    same "$(outcome cpu/own), $(outcome cpu/macro)" "ok: , ok: "
}

@test "OpenMP is linked for a function with a very long name, and Fortran may choose its modules" {
    need gfortran
    local name
    name=$(printf 'long%.0s' {1..150})
    printf '__attribute__((noinline)) void %s(int n, float *x, float *y) {\n#pragma omp parallel for\nfor (int i = 0; i < n; i++) y[i] = 2 * x[i]; }\n' "$name" >long.c
    printf 'module %s\nreal :: gain = %s\nend module\n' a 2 b 3 >two.f90
    measure_doubling <<END
[variant cpu/long]
file = long.c
run = $name(n, x, y);
[variant cpu/chosen]
file = two.f90
setup = use a, only: gain
run = y = gain * x
END
    all_sound 3
}

@test "scratch starts every call from its fill, and expressions have log2, sqrt, inf and ?:" {
    measure <<'END'
[workload w]
param.n = 64
buffer.x = f32[sqrt(n) * log2(n)] uniform(-9, -1)
buffer.most = f32[n > 9 ? 1 : unheard ? 2 : 3] output
let.unheard = 0
reference = cpu/plain
[variant cpu/plain]
run = *most = *std::max_element(x, x + 48);
[variant cpu/scratch]
scratch.best = f32[1] constant(-inf)
run = for (int i = 0; i < 48; i++) *best = fmaxf(*best, x[i]);
      *most = *best;
      *best = 1;
[experiment e]
plugin = w
where = n < inf
END
    all_sound 2
}

@test "statements see a plugin's shapes and complex numbers" {
    need gfortran
    measure --device cpu <<'END'
[variant gemm:cpu/matmul]
language = fortran
run = c = matmul(b, a)
[variant fft:cpu/direct]
run = for (int f = 0; f < n; f++) {
          double complex sum = 0;
          for (int t = 0; t < n; t++) sum += input[t] * cexp(-2 * M_PI * I * f * t / n);
          output[f] = sum;
      }
[experiment gemm]
plugin = gemm
variants = cpu/matmul
m, n, k = (5, 7, 9)
[experiment fft]
plugin = fft
variants = cpu/direct
n, rank, batch = (12, 1, 1)
END
    all_sound 2
    contains "$(perflab list fft)" "f32[2048] input; statements see c64[1, 1024]"
    contains "$(perflab list array-beam)" "output; statements see f32[20, 150, 10, 61]"
}

@test "an input that setup overwrites is restored, on either device" {
    use_stand_in_gpu
    measure_doubling --set run.measure-counters=no <<'END'
[variant cpu/plans]
setup = memset(x, 0, 4 * n);
run = for (int i = 0; i < n; i++) y[i] = 2 * x[i];
[variant gpu/plans]
language = c
setup = memset(x, 0, 4 * n);
run = for (int i = 0; i < n; i++) y[i] = 2 * x[i];
[variant cpu/works]
setup = for (int i = 0; i < n; i++) x[i] *= 2;
run = memcpy(y, x, 4 * n);
END
    same "$(findings)" "plans=sound works=wrong"
    same "$(records 'map(select(.status == "ok").variant) | sort')" '["cpu/plain","cpu/plans","gpu/plans"]'
    contains "$(outcome cpu/works)" "Its setup writes to the input x"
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

@test "the examples with statements are sound on the CPU" {
    need gfortran
    [[ -e /usr/include/kissfft && -e /usr/include/eigen3 ]] || skip "no kissfft or no Eigen"
    examples_are_sound cpu <<'END'
argmax sizes.n=100003
cholesky sizes.n=67
cub sizes.n=1009
eigen sizes.n=67
fft sizes.n=240
END
}
