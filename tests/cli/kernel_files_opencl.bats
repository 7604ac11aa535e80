#!/usr/bin/env bats
# .cl files in [variant] sections.
# shellcheck disable=SC2154 # bats sets $stderr
load common
load kernel_files

# twice FILE FACTOR
twice() {
    echo "__kernel void twice(int n, __global const float *x, __global float *y)
{ const int i = get_global_id(0); if (i < n) y[i] = $2 * x[i]; }" >"$1"
}

# variant NAME FILE CALL [LINE]...
variant() {
    printf '%s\n' "[variant gpu/$1]" "file = $2" "call = $3" "${@:4}"
}

CALL='twice<<<ceildiv(n, 64), 64>>>(n, x, y)'

@test "what OpenCL lacks is refused before anything runs" {
    twice mine.cl 2
    local file call line why
    while IFS='|' read -r file call line why; do
        measure_doubling < <(variant mine "$file" "$call" "$line")
        same "$status" 2
        contains "$stderr" "$why"
    done <<END
mine.cl|twice(n, x, y)||a .cl file has only kernels
mine.cl|twice<f32><<<1, 1>>>(n, x, y)||OpenCL C has no templates
mine.cl|twice<<<1, 1, 64>>>(n, x, y)||give the __local pointer its number of bytes
mine.cl, plain.c|$CALL||no source in another language
plain.c, mine.cl|twice(n, x, y)||no source in another language
mine.cl|$CALL|compiler = nvcc|no compiler but the driver's
mine.cl|$CALL|libraries = m|no libraries
mine.cl|$CALL|symbol.weights = x|no symbol
END
}

@test "[opencl] arguments take the kernel's types, also behind typedefs and macros" {
    use_opencl
    mkdir 'my headers'
    echo 'typedef REAL real; typedef unsigned short small; typedef struct { float x; } boxed;' >'my headers/types.h'
    cat >typed.cl <<'END'
#include "types.h"
__kernel void typed(long n, real half_factor, small one, char minus, __constant boxed *x,
                    __global real *y, __global int *unused, __local real *tile)
{
    const long i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    const int own = get_local_id(1) * get_local_size(0) + get_local_id(0);
    tile[own] = i < n && !unused ? x[i].x : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n)
        y[i] = half_factor * (one - minus) * tile[own];
}
END
    measure_doubling < <(variant typed typed.cl 'typed<<<(2, ceildiv(n, 64)), (8, 4)>>>(n, 0.5, 1, -3, x, y, null, 128)' \
        'defines = REAL=f32' 'flags = -O3 -I"my headers" -cl-mad-enable')
    all_sound 2
    contains "$(jq -c '.hosts[0].inputs | keys' out/run.json)" "my headers/types.h"
}

@test "[opencl] a launch has the dimensions of its call, and a flag's macro may hold a blank" {
    use_opencl
    twice mine.cl '(WIDE)get_work_dim()'
    measure_doubling < <(variant mine mine.cl 'twice<<<(16, 1), 64>>>(n, x, y)' 'flags = -cl-mad-enable "-DWIDE=unsigned int"')
    all_sound 2
    run -0 perflab run test.ini --dry-run --compile-for sm_90
    contains "$output" "the OpenCL variants are left out"
}

@test "[opencl] two calls may launch one kernel" {
    use_opencl
    twice mine.cl 2
    measure_doubling <<END
[variant gpu/mine]
file = mine.cl
call.1 = twice<<<1, 1>>>(n, x, y)
call.2 = $CALL
END
    same "$(records 'map(select(.variant == "gpu/mine").status) | unique')" '["ok"]'
}

@test "[opencl] each mistake in a kernel or its call is named, and the next case is right" {
    use_opencl
    twice mine.cl 2
    twice broken.cl two
    twice wrong.cl 3
    sed 's/i < n/i <= n/' mine.cl >overrun.cl
    sed 's/float \*y/float *y, __local float *tile/' mine.cl >local.cl
    sed 's/float/real/g; 1i typedef int real;' mine.cl >integers.cl
    { echo 'float factor(void);' && sed 's/2 \*/factor() */' mine.cl; } >unlinked.cl
    measure_doubling < <(
        variant few mine.cl 'twice<<<1, 1>>>(x, y)'
        variant swapped mine.cl 'twice<<<1, 1>>>(x, n, y)'
        variant integers integers.cl "$CALL"
    )
    refused "twice takes 3 arguments, not 2; it is void twice(int, const float *, float *)"
    refused "argument 1, x, is a buffer, but the function takes a number"
    refused "argument 2, x, holds f32, but the function takes i32"
    measure_doubling < <(
        variant unlinked unlinked.cl "$CALL"
        variant broken broken.cl "$CALL"
        variant absent mine.cl 'thrice<<<1, 1>>>(n, x, y)'
        variant wide mine.cl 'twice<<<1, 65536>>>(n, x, y)'
        variant greedy local.cl 'twice<<<16, 64>>>(n, x, y, 2e9)'
        variant wrong wrong.cl "$CALL"
        variant overrun overrun.cl "$CALL"
        variant mine mine.cl "$CALL"
    )
    same "$status" 1
    [[ $(outcome gpu/broken) == "error: does not compile: "*"broken.cl:2"*two* ]]
    [[ $(outcome gpu/unlinked) == "error: "*factor* ]]
    contains "$(outcome gpu/absent)" "there is no kernel thrice; the source has twice"
    contains "$(outcome gpu/wide)" "error: launching twice in blocks of 65536"
    # NVIDIA's driver adds a byte of its own.
    [[ $(outcome gpu/greedy) == "error: twice exceeds the device: 200000000"[01]" bytes of local memory"* ]]
    contains "$(outcome gpu/wrong)" "wrong: "
    [[ $(outcome gpu/overrun) == "wrong: "*past* ]]
    same "$(outcome gpu/mine)" "ok: "
}

@test "[opencl] the cache serves an unchanged kernel, and never one whose header has changed" {
    use_opencl
    twice mine.cl FACTOR
    sed -i '1i #include "factor.h"' mine.cl
    echo '#define FACTOR 2' >factor.h
    measure_doubling < <(variant mine mine.cl "$CALL")
    local before
    before=$(stat -c '%n %i' cache/kernels/*.clbin)
    measure_doubling < <(variant mine mine.cl "$CALL")
    all_sound 2
    same "$(stat -c '%n %i' cache/kernels/*.clbin)" "$before"
    echo '#define FACTOR 3' >factor.h
    measure_doubling < <(variant mine mine.cl "$CALL")
    contains "$(outcome gpu/mine)" "wrong: "
}

@test "[opencl] a search passes over what is too large, wrong or broken" {
    use_opencl
    twice mine.cl '(FLAW == 1 ? 3 : 2)'
    printf '#if FLAW == 2\n#error not meant to compile\n#endif\n' >>mine.cl
    doubling < <(variant mine mine.cl 'twice<<<ceildiv(n, block), block>>>(n, x, y)' \
        'tunable.block = 64' 'tunable.flaw = 0' 'defines = FLAW=flaw') >search.ini
    printf '%s\n' 'variants = gpu/mine' 'tune.block = 32, 64, 65536' 'tune.flaw = 0..2' \
        'where = flaw == 0 or block == 64' >>search.ini
    measure <search.ini
    same "$(records 'map(select(.phase == "search")) | sort_by(.tuning.flaw, .tuning.block) | map(.status)')" \
        '["ok","ok","skipped","wrong","error"]'
    same "$(records 'last | [.phase, .status, .tuning.flaw]')" '["final","ok",0]'
}

@test "[opencl] a kernel joins a plugin's workload, is a reference, and updates data in place" {
    use_opencl
    cat >mine.cl <<'END'
__kernel void product(int m, int n, int k, __global const float *a, __global const float *b, __global float *c)
{
    const int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int i = 0; column < n && row < m && i < k; i++)
        sum += a[row * k + i] * b[i * n + column];
    if (column < n && row < m)
        c[row * n + column] = sum;
}

__kernel void bump(int n, __global const uchar *x, __global uchar *y, __global int *total)
{
    const int i = get_global_id(0);
    if (i < n)
        atomic_add(total, y[i] += x[i]);
}
END
    echo 'void bump(int n, const unsigned char *x, unsigned char *y, int *total)
        { for (int i = 0; i < n; i++) *total += y[i] += x[i]; }' >bump.c
    measure <<'END'
[variant gemm:gpu/mine]
file = mine.cl
call = product<<<(ceildiv(n, 8), ceildiv(m, 8)), (8, 8)>>>(m, n, k, a, b, c)

[workload bumps]
param.n = 1003
buffer.x = u8[n] uniform(0, 100)
buffer.y = u8[n] in-out uniform(0, 100)
buffer.total = i32[1] zeroed
reference = gpu/mine

[variant bumps:gpu/mine]
file = mine.cl
call = bump<<<ceildiv(n, 64), 64>>>(n, x, y, total)

[variant bumps:cpu/plain]
file = bump.c
call = bump(n, x, y, total)

[experiment products]
plugin = gemm
variants = gpu/mine
n = 37

[experiment bumps]
plugin = bumps
END
    all_sound 3
    [[ $(perflab machine --json --no-ceilings | jq -c '[.opencl_devices[].type]') == '["CPU"]' ]] || return 0
    perflab run test.ini --only bumps --device cpu --out alone --no-ceilings --no-charts
    contains "$(records '.[0].message' alone)" "the reference, gpu/mine, cannot run: OpenCL lists no GPU"
}

@test "[opencl] the example's two kernels are sound" {
    use_opencl
    run -0 perflab run "$SOURCE/examples/kernels/reduction.ini" --device opencl --set sizes.n=100003 \
        --out out --quick --no-ceilings --no-charts --strict
    same "$(records 'map({(.variant): .status}) | add')" '{"gpu/atomics":"skipped","gpu/opencl":"ok"}'
}

@test "[opencl] a live comparison tells a slower kernel" {
    use_opencl
    mkdir old new
    twice old/mine.cl 2
    sed 's/{ const/{ for (volatile int turn = 0; turn < 20000; turn++) mem_fence(CLK_LOCAL_MEM_FENCE); const/' old/mine.cl >new/mine.cl
    cd old
    doubling < <(variant mine mine.cl "$CALL") >live.ini
    echo 'variants = gpu/mine' >>live.ini
    cp plain.c ../new
    run -1 perflab compare --live live.ini . ../new --device opencl
    contains "$output" SLOWER
}
