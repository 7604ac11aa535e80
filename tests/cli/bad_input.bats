# Mistakes and extremes in [workload] and [variant] sections get a clear answer.
load common
load kernel_files
# Set by measure.
stderr=

@test "one mistake in a workload hides no other, and is not blamed again where its name is used" {
    doubling </dev/null >/dev/null
    measure <<'END'
[workload w]
param.n = 1000
param.m = 1, 2
let.half = n //
buffer.x = f32[n] unifrom(0, 1)
buffer.y = f32[m, half] output
buffer.z = f32[k] output
flops = 2 * nn
tolerance.y = roughly 1
tolerance.w = exact
reference = cpu/plain
[variant cpu/plain]
file = plian.c
call = twice(n, x, y)
[variant cpu/other]
file = plain.c
scratch.s = f32[n
call.1 = twice(half, s, yy)
call.2 = twice(n,
[experiment e]
plugin = w
END
    same "$status" 2
    same "$(grep -o 'test.ini:[0-9]*' <<<"$stderr" | cut -d: -f2 | xargs)" "3 4 5 7 8 9 10 13 17 18 19"
    contains "$stderr" "test.ini:7: buffer.z: unknown name 'k'"
    contains "$stderr" "test.ini:18: call.1: unknown name 'yy'"
}

@test "a buffer may be inout, as Fortran spells it" {
    echo 'void f(int n, float *y) { while (n--) y[n] *= 2; }' >a.c
    measure <<'END'
[workload w]
buffer.y = f32[100] inout uniform(0, 1)
reference = cpu/a
[variant cpu/a]
file = a.c
call = f(100, y)
[experiment e]
plugin = w
END
    all_sound 1
    same "$(records '.[0].bytes')" 800
}

@test "macros and words are taken up to their limits, and refused beyond" {
    plan() {
        printf '%s\n' '[variant cpu/a]' 'file = plain.c' 'call = twice(n, x, y)' "$2" | doubling >test.ini
        run "-$1" perflab run test.ini --dry-run
    }
    plan 0 "defines = $(seq -s, -f 'A%.0f=1' 1000)"
    plan 2 "defines = $(seq -s, -f 'A%.0f=1' 150000)"
    contains "$output" "defines: has 150000 macros, and the limit is 1000"
    plan 0 "tunable.p = $(seq -s, -f 'w%.0f' 10000)"
    plan 2 "tunable.p = $(seq -s, -f 'w%.0f' 200000)"
    contains "$output" "tunable.p: has more words than the limit of 10000"
    seq -f '[variant cpu/v%.0f]' 300 | doubling | sed '1r /dev/fd/4' 4<<<"flags = $(seq -s' ' -f '-DA%.0f' 10000)" >test.ini
    run -2 perflab run test.ini --dry-run
    contains "$output" "flags: repeated for 301 variants, it exceeds the limit of 16 MiB"
}

# with_spaced_folder SECTION: tries each way to spell -I for a folder with a blank in its name.
with_spaced_folder() {
    mkdir 'my own headers'
    echo '#define BY 2' >'my own headers/by.h'
    local flags
    for flags in '"-Imy own headers"' '-I my own headers -DX' '-Imy\ own\ headers'; do
        measure_doubling <<<"$1"$'\nflags = '"$flags"
        all_ok 2
    done
}

@test "a folder with blanks in its name is found, however it is quoted" {
    printf '#include <by.h>\nvoid f(int n, float *x, float *y) { while (n--) y[n] = BY * x[n]; }\n' >a.c
    with_spaced_folder $'[variant cpu/a]\nfile = a.c\ncall = f(n, x, y)'
}

@test "[opencl] a folder with blanks in its name is found, however it is quoted" {
    use_opencl
    printf '%s\n' '#include <by.h>' '__kernel void k(__global const float *x, __global float *y)' \
        '{ y[get_global_id(0)] = BY * x[get_global_id(0)]; }' >k.cl
    with_spaced_folder $'[variant gpu/a]\nfile = k.cl\ncall = k<<<n, 1>>>(x, y)'
}
