# What else is going on, in the worker or beside it, stays out of a case's time or is warned of.
# shellcheck disable=SC2154,SC2016
# bats file_tags=clock
load common

# unruly VARIANTS [LINE]...
unruly() {
    rm -rf out
    printf '%s\n' '[experiment e]' 'plugin = unruly' "variants = $1" "${@:2}" >test.ini
    ${UNDER:-} perflab run test.ini --out out --plugin-dir "${PLUGINS:-$TEST_PLUGINS}" \
        --no-ceilings --no-charts >out.log 2>&1
}

warned() {
    records "map(any(.warnings[]; . == \"$1\"))"
}

first_processor() {
    taskset -cp $$ | sed 's/.*: //; s/[-,].*//'
}

@test "a forked child's replies are not taken for later cases'" {
    unruly 'cpu/forks, cpu/plain' 'microseconds = 100..400 step 100' 'max-time = 20ms'
    all_ok 8
    same "$(records 'all(.items == .params.microseconds)')" true
}

@test "a thread that one variant leaves running is gone before the next is timed" {
    unruly 'cpu/spinner, cpu/plain' 'microseconds = 100, 200' 'max-time = 20ms'
    same "$(records 'map(select(.variant == "cpu/plain") | [.status, .derived.spinners])')" \
        '[["ok",0],["ok",0]]'
}

@test "a floating-point mode that an exam has changed does not reach the next variant" {
    run -1 perflab check unruly --plugin-dir "$TEST_PLUGINS" --set 'variants=cpu/rounds_up, cpu/heap'
    [[ $output =~ cpu/rounds_up\ +FAILED && $output =~ cpu/heap\ +ok ]]
}

@test "memory that earlier problems leaked does not make a case skip" {
    (ulimit -v 900000 && ASAN_OPTIONS='' perflab --version) &>/dev/null ||
        skip "this build needs more address space"
    ulimit -v 900000
    UNDER="taskset -c $(first_processor)" unruly cpu/plain 'leak = 100M' 'microseconds = 1..12' 'max-time = 1ms'
    all_ok 12
}

@test "a sample in which the worker was suspended is dropped" {
    export UNRULY_STOPPED=$PWD/stopped
    : >stopped
    unruly cpu/stops 'max-time = 20ms' 3>&- &
    until [[ -s stopped && $(ps -o stat= -p "$(<stopped)") == T* ]]; do
        kill -0 $!
        sleep 0.05
    done
    local worker
    worker=$(<stopped)
    rm stopped
    sleep 2
    kill -CONT "$worker"
    wait $!
    same "$(records 'map([.status, .samples > 1, .seconds.mean * .samples < 2])')" '[["ok",true,true]]'
}

@test "what one variant frees does not change the next one's heap" {
    unruly 'cpu/heap, cpu/heap_again' 'microseconds = 1, 2' 'max-time = 1ms'
    same "$(records 'map(.derived.is_mapped)')" '[0,0,0,0]'
}

@test "every variant takes every place in the order of the rounds" {
    unruly 'cpu/plain, cpu/heap, cpu/heap_again' 'run-rounds = 6' 'max-time = 1ms'
    same "$(records 'group_by(.round) | map(map(.case)) | transpose | map(sort) | unique')" '[[0,0,1,1,2,2]]'
}

@test "the mean is stored, and uneven or drifting samples are warned of" {
    unruly 'cpu/lumpy, cpu/slowing' 'min-samples = 40'
    [[ $(warned shared-cpu) == '[false,false]' ]] || skip "the machine is busy"
    same "$(warned uneven) $(warned drift)" '[true,false] [false,true]'
    same "$(records '.[0].seconds | .mean > .median')" true
}

@test "another process on the same core is named as the cause" {
    taskset -c "$(first_processor)" sh -c 'while :; do :; done' 3>&- &
    UNDER="taskset -c $(first_processor)" unruly cpu/plain 'min-time = 300ms' || true
    kill $!
    same "$(warned shared-cpu)" '[true]'
}

@test "a call as short as reading the clock is warned of, unless it is batched" {
    # A staged call is never batched. Nor is a cold one, but its misses may hide the clock.
    measure <<'END'
[workload w]
buffer.x = f32[1]
buffer.y = f32[1] output
run = *y = 2 * *x;
reference = cpu/batched
[variant cpu/alone]
stage = ;
[variant cpu/batched]
[experiment e]
plugin = w
cache = hot
END
    same "$(warned timer-floor)" '[true,false]'
    same "$(records 'all(.timer_floor_seconds > 0)')" true
}

@test "min-time goes on sampling, also beyond max-time" {
    unruly cpu/plain 'min-time = 300ms' 'max-time = 10ms'
    same "$(records '.[0].sampling_seconds >= 0.3')" true
}

@test "variables that change a CUDA library's arithmetic do not reach it" {
    NVIDIA_TF32_OVERRIDE=0 CUBLAS_EMULATE_SINGLE_PRECISION=1 CUBLAS_EMULATE_DOUBLE_PRECISION=1 \
        PERFLAB_CACHE=off unruly cpu/environment 'max-time = 1ms'
    same "$(records '[.[0].warnings[] | select(contains("="))]')" '["CUDA_CACHE_DISABLE=1"]'
}

@test "a plugin built by Clang gets its threads and pins, and its compiler is recorded" {
    (($(perflab machine --json --no-ceilings | jq .cpu.threads_limit) > 1)) || skip "one processor"
    mkdir clang
    clang -O2 -fopenmp -fPIC -shared -D_GNU_SOURCE -I"$SOURCE/core/include" -o clang/unruly.so \
        "$SOURCE/tests/plugins/unruly.c" -lm 2>/dev/null || skip "no Clang with OpenMP"
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0:detect_leaks=0
    PLUGINS=clang unruly cpu/team 'threads = 1, 2' 'max-time = 1ms'
    same "$(records 'map(.derived | [.team, .processors, .unpinned])')" '[[1,1,0],[2,2,0]]'
    contains "$(jq -r '.hosts[0].libraries["unruly compiler"]' out/run.json)" clang
}

# A kernel whose answer comes from a header two includes away.
write_kernel() {
    mkdir -p kernels/parts
    printf '%s\n' '#include "parts/value.cuh"' 'struct job { long long wait; unsigned *out; };' \
        'extern "C" __global__ void answer(job j) { *j.out = VALUE; }' >kernels/answer.cuh
    echo "$1" >kernels/parts/value.cuh
}

@test "editing a file that a kernel includes compiles it again" {
    printf '[experiment e]\nplugin = unruly\nvariants = gpu/included\n' >test.ini
    compile() {
        write_kernel "$1"
        run perflab run test.ini --plugin-dir "$TEST_PLUGINS" --dry-run --compile-for sm_90
    }
    compile '#define VALUE 42'
    [[ $output != *"0 compiled, 1 skipped"* ]] || skip "no NVRTC"
    compile '#define VALUE 42'
    same "$status $(find cache/kernels -name '*.cubin' | wc -l)" "0 1"
    compile '#error edited'
    same "$status" 1
    contains "$output" edited
}

@test "[gpu] an edited kernel never gets the old one's time" {
    need_gpu
    write_kernel '#define VALUE 42'
    unruly gpu/included 'max-time = 10ms'
    write_kernel '#define VALUE 43'
    run -1 unruly gpu/included 'max-time = 10ms'
    same "$(records '.[0].status')" wrong
}
