# setup, stage, run, collect and teardown.
# shellcheck disable=SC2154 # bats sets $stderr
load common
load kernel_files

# line_of TEXT: the number of the first line of test.ini that holds it.
line_of() {
    grep -n -m 1 -F -- "$1" test.ini | cut -d : -f 1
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

@test "C++ statements are compiled with no way out for an exception, which would slow their loops" {
    measure_doubling <<'END'
[variant cpu/a]
language = c++
run = static_assert(noexcept(perflab_statements(0, 0, 0, 0, 0)), "");
      try { throw 2; } catch (int two) { for (int i = 0; i < n; i++) y[i] = two * x[i]; }
[variant cpu/in-a-thread]
file = <thread>
run = std::thread([] { throw "from afar"; }).join();
END
    same "$(outcome cpu/a)" "ok: "
    same "$(outcome cpu/in-a-thread)" "error: test.ini:$(line_of afar): run: threw an exception: from afar"
}

@test "statements compile as C++98, and call says that it does not" {
    measure_doubling <<'END'
[variant cpu/statements]
language = c++
flags = -std=c++98 -pedantic-errors
tunable.BY = 2
run = char constant[BY];
      for (int i = 0; i < n; i++) y[i] = sizeof constant * x[i];
[variant cpu/call]
language = c++
flags = -std=c++98
file = plain.c
call = twice(n, x, y)
END
    same "$(outcome cpu/statements)" "ok: "
    contains "$(outcome cpu/call)" "call needs C++11 or later; use run"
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
run = ;\nlanguage = rust|is c, c++, cuda, fortran or python, not 'rust'
run = ;\nfile = vector|written <NAME>
file = plain.c\nsetup = int m = 3;\ncall = twice(m, x, y)|only statements can see m
file = plain.c\ncall = twice(RowMajor, x, y)|for an enum or another name of the source, use run
file = plain.c\ncall = twice('N', x, y)|for a character, use run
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
    contains "$(perflab list fft)" "f32[2048] input; in statements: c64[1, 1024]"
    contains "$(perflab list array-beam)" "output; in statements: f32[20, 150, 10, 61]"
    [[ $(perflab list intensity-roofline) != *"in statements:"* ]]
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
