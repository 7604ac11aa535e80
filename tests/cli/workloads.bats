# [workload] sections: data, references and tolerances.
load common
load kernel_files
# Set by measure.
stderr=

# copying <<<KEYS: measures a variant that copies x to y, in a workload with these keys.
copying() {
    echo '#include <string.h>
          void copy(long bytes, const void *x, void *y) { memcpy(y, x, bytes); }' >copy.c
    rm -rf out
    measure "$@" <<END
[workload w]
$(cat)
[variant cpu/copy]
file = copy.c
call = copy(size, x, y)
[experiment e]
plugin = w
END
}

@test "arrays are read as NumPy writes them, whatever the version, byte order, layout and type" {
    need_numpy
    python3 - <<'END'
import numpy as np
a = np.arange(12).reshape(3, 4) / 4
np.save("want.npy", a.astype("f4"))
for name, array, version in [("v1", a.astype("<f4"), 1), ("v2", a.astype(">f4"), 2),
                             ("v3", np.asfortranarray(a), 3), ("half", a.astype(">f2"), 1)]:
    with open(name + ".npy", "wb") as file:
        np.lib.format.write_array(file, array, (version, 0))
END
    local name
    for name in v1 v2 v3 half; do
        copying <<END
let.size = 48
buffer.x = f32 file($name.npy)
buffer.y = f32[3, 4] output
expect.y = want.npy
tolerance.y = exact
END
        all_ok 1
    done
    copying <<<$'let.size = 48\nbuffer.x = f32 file(v1.npy) column-major\nbuffer.y = f32[3, 4] output\nexpect.y = want.npy'
    contains "$(outcome cpu/copy)" wrong
}

@test "an array that cannot be used is refused with the cause" {
    need_numpy
    python3 - <<'END'
import numpy as np
np.save("good.npy", np.ones(4))
np.save("pickle.npy", np.array([{}, 1, 2, 3], dtype=object))
np.save("complex.npy", np.ones(4, complex))
np.save("longer.npy", np.ones(5))
np.save("huge.npy", np.full(4, 1e300))
open("short.npy", "wb").write(open("good.npy", "rb").read()[:-1])
open("text.npy", "w").write("1 2 3 4\n" * 10)
END
    local name exit expected
    while read -r name exit expected; do
        copying <<<$'let.size = 16\nbuffer.x = f32[4] file('"$name"$'.npy)\nbuffer.y = f32[4] output\nexpect.y = good.npy'
        same "$status" "$exit"
        contains "$stderr" "$name.npy: "
        contains "$stderr" "$expected"
    done <<'END'
pickle 2 pickle
complex 2 complex numbers
longer 2 its shape is (5
short 2 short
text 2 not a
absent 2 No such file
huge 1 which f32 cannot hold
END
}

@test "a reference command gets the inputs once a problem, and may make some itself" {
    need_numpy
    cat >ref.py <<'END'
import json, sys
import numpy as np
folder = sys.argv[-1]
params = json.load(open(folder + "/params.json"))
open("log", "a").write(f"{sys.argv[1]} {params['Rows']}\n")
order = np.arange(params["Rows"])[::-1]
x = np.load(folder + "/x.npy")
assert x.dtype == np.float32 and x.shape == (params["Rows"], 2)
np.save(folder + "/order.npy", order)
np.save(folder + "/y.npy", x[order])
END
    cat >a.c <<'END'
void f(int n, const int *order, const unsigned *x, unsigned *y) { while (n--) y[n] = x[order[n]]; }
void crashes(void) { __builtin_trap(); }
END
    measure <<'END'
[workload gather]
param.Rows = 100
buffer.order = i32[rows] command
buffer.x = bf16[rows, 2] normal(0, 1)
buffer.y = bf16[rows, 2] output
tolerance.y = exact
reference-command = python3 ref.py "$HOME; x"
file = a.c
[variant cpu/crashes]
call = crashes()
[variant cpu/f]
call = f(rows, order, u32(x), u32(y))
[experiment e]
plugin = gather
rows = 100, 200
END
    same "$(records 'map(.status)')" '["crashed","ok","crashed","ok"]'
    same "$(<log)" $'$HOME; x 100\n$HOME; x 200'
    rm log
    run -0 perflab run test.ini --dry-run
    [[ ! -e log ]]
}

@test "a reference command that fails, hangs or answers amiss is named, with what it did" {
    need_numpy
    local code expected
    while IFS='|' read -r code expected; do
        printf 'import sys, time, numpy as np\nopen("log", "a").write("x")\n%s\n' "$code" >ref.py
        rm -f log
        copying --set run.timeout=3s --set run.cache=cold,hot \
            <<<$'let.size = 16\nbuffer.x = f32[4]\nbuffer.y = f32[4] output\nreference-command = python3 ref.py'
        same "$status" 1
        contains "$(outcome cpu/copy)" "the reference command 'python3 ref.py'"
        contains "$(outcome cpu/copy)" "$expected"
        same "$(<log)" x
    done <<'END'
import nunpy|No module named 'nunpy'
time.sleep(100)|not finished within the timeout of 3 s
pass|did not write y.npy
np.save(sys.argv[1] + "/y.npy", np.ones((2, 2)))|its shape is (2, 2), but that of y is (4
np.save(sys.argv[1] + "/y.npy", np.full(4, np.nan))|has a NaN at y[0]
END
    copying <<<$'let.size = 16\nbuffer.x = f32[4]\nbuffer.y = f32[4] output\nreference-command = ./absent'
    contains "$(outcome cpu/copy)" "cannot be started"
}

@test "a reference variant runs though it is not listed, and is held to every other check" {
    echo 'void half(int n, float *y) { for (int i = 0; i < n / 2; i++) y[i] = 1; }
          void crash(void) { __builtin_trap(); }' >half.c
    doubling <<<$'[variant cpu/a]\nfile = plain.c\ncall = twice(n, x, y)' >sound.ini
    measure --set run.variants=cpu/a <sound.ini
    same "$(records 'map([.variant, .status, .error])')" '[["cpu/a","ok",0]]'
    local edit expected
    while IFS='|' read -r edit expected; do
        rm -r out
        sed "0,/^file/s/^file.*/file = half.c, plain.c/; 0,/^call/s/^call.*/$edit/" sound.ini >edited.ini
        measure --set run.variants=cpu/a <edited.ini
        contains "$(outcome cpu/a)" "$expected"
    done <<'END'
call = half(n, y)|error: the reference, cpu/plain, failed: left y[500] unwritten
call = half(2 * n + 2, y)|wrote past the end of y
call = half(n, y)\nrequire = n % 7 == 0|skipped: the reference, cpu/plain, cannot run: this problem does not meet its require
call = crash()|while the reference, cpu/plain, ran
call = half(n, y)\ncompiler = no-such-cc|skipped: the reference, cpu/plain, cannot run
END
}

@test "each kind of tolerance draws its line where it says" {
    echo 'void f(int n, double by, double plus, const double *x, double *y) { while (n--) y[n] = x[n] * (1 + by) + plus; }' >a.c
    local tolerance near far
    while IFS='|' read -r tolerance near far; do
        rm -rf out
        measure <<END
[workload w]
buffer.x = f64[1000] uniform(9.99, 10.01)
buffer.y = f64[1000] output
reference = cpu/true
file = a.c
$tolerance
[variant cpu/true]
call = f(1000, 0, 0, x, y)
[variant cpu/near]
call = f(1000, $near, x, y)
[variant cpu/far]
call = f(1000, $far, x, y)
[experiment e]
plugin = w
END
        same "$tolerance $(records 'map(.status)')" "$tolerance"' ["ok","ok","wrong"]'
    done <<'END'
tolerance.y = exact|0, 0|3e-16, 0
tolerance.y = atol 1e-6|0, 0.99e-6|0, 1.01e-6
tolerance.y = rtol 1e-6|0.99e-6, 0|1.01e-6, 0
tolerance.y = atol 1e-5 rtol 1e-6|0, 1.99e-5|0, 2.01e-5
tolerance.y = rms 1e-6|0, 0.99e-5|0, 1.01e-5
|1.2e-11, 0|2.5e-11, 0
END
}

@test "holes, a checked count and in-out data are judged only where there is an answer" {
    cat >a.c <<'END'
void f(int spoil, const unsigned char *x, unsigned char *odd, float *first, float *both)
{
    for (int i = 1; i < 4000; i += 2) odd[i] = x[i] == 165 && spoil == 1 ? 0 : x[i];
    for (int i = 0; i < 10; i++) first[i] = x[i] + (spoil == 2 && i == 9);
    first[10] = spoil;
    for (int i = 0; i < 50; i++) both[i] += x[i] + (spoil == 3);
}
END
    measure <<'END'
[workload w]
buffer.x = u8[4000] uniform(160, 170)
buffer.odd = u8[4000] output partly-written
buffer.first = f32[100] output checked(10)
buffer.both = f32[50] in-out
reference = cpu/true
file = a.c
[variant cpu/true]
call = f(0, x, odd, first, both)
[variant cpu/other]
tunable.spoil = 4
call = f(spoil, x, odd, first, both)
[experiment e]
plugin = w
variants = cpu/other
spoil = 1..4
END
    same "$(records 'map([.status, .suspect // false, (.outputs | map_values(select(.error > 0)) | keys)])')" \
        '[["wrong",false,["odd"]],["wrong",false,["first"]],["wrong",false,["both"]],["ok",false,[]]]'
}

@test "a word that names a type stands for it in buffers, macros and templates" {
    echo 'template <class T> void f(int n, const T *x, REAL *y) { while (n--) y[n] = x[n]; }' >a.cpp
    measure <<'END'
[workload w]
param.real = f32, f64
buffer.x = real[100]
buffer.y = real[100] output
reference = cpu/a
[variant cpu/a]
file = a.cpp
defines = REAL=real
call = f<real>(100, \
x, y)
[experiment e]
plugin = w
real = f32, f64
END
    same "$(records 'map([.status, .unit, .bytes])')" '[["ok","f32",800],["ok","f64",1600]]'
}

@test "the examples of kernel files are sound on the CPU" {
    need gfortran
    need clang
    need_numpy
    examples_are_sound cpu <<'END'
compilers levels.n=1009
convolution tiles.n=67
fortran sizes.nx=67
histogram sizes.n=100003
launcher sizes.rows=67
reduction sizes.n=100003
END
}
