# Loaded by every command-line test. Each test starts in an empty folder with a cache of its own.
# shellcheck shell=bash

# Bats has this from 1.7 on.
if declare -F bats_require_minimum_version >/dev/null; then
    bats_require_minimum_version 1.5.0
fi

SOURCE=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export SOURCE
export TEST_PLUGINS=$PERFLAB_BUILD/tests/plugins/.libs
export PATH=$PERFLAB_BUILD:$PATH
unset PERFLAB_PLUGIN_PATH DEVICE
# Counters and hot lines take a worker of their own, so only the tests that read them ask for them.
WITHOUT_COUNTERS=(--set run.measure-counters=no)

# Files without the tag "clock" run two at a time and read no times. So they take the fewest samples, and their idle
# threads leave the cores to the other file.
FEW_SAMPLES=()
if ! grep -q '^# bats file_tags=clock$' "$BATS_TEST_FILENAME"; then
    FEW_SAMPLES=(--set run.max-time=4ms)
    export OMP_WAIT_POLICY=passive OPENBLAS_THREAD_TIMEOUT=4
fi

setup() {
    export PERFLAB_CACHE=$BATS_TEST_TMPDIR/cache
    cd "$BATS_TEST_TMPDIR" || return
}

# Tests with "[gpu]" in their name start with this. PERFLAB_REQUIRE_GPU=1 turns the skip into a
# failure, for machines that are meant to have one.
need_gpu() {
    local answer=$BATS_RUN_TMPDIR/gpu
    [[ -e $answer ]] || perflab machine --json --no-ceilings | tee "$BATS_RUN_TMPDIR/machine.json" |
        jq -r '.gpu_problem // .cuda_problem // ""' >"$answer"
    FEW_SAMPLES=()
    unset OMP_WAIT_POLICY
    [[ -n $(<"$answer") ]] || return 0
    [[ -z ${PERFLAB_REQUIRE_GPU:-} ]] || return 1
    skip "no GPU: $(<"$answer")"
}

# Tests with "[opencl]" in their name start with this. They run on the device that --device opencl
# takes, which in CI is PoCL, and get the OpenCL builds of the test plugins.
use_opencl() {
    local answer=$BATS_RUN_TMPDIR/opencl
    export POCL_CACHE_DIR=${POCL_CACHE_DIR:-$BATS_RUN_TMPDIR/pocl-cache}
    [[ -e $answer ]] || perflab machine --no-ceilings --device opencl >/dev/null 2>"$answer" || true
    [[ $(<"$answer") != *"--device asks"* ]] || [[ -n ${PERFLAB_REQUIRE_OPENCL:-} ]] || skip "$(<"$answer")"
    export TEST_PLUGINS=$PERFLAB_BUILD/tests/plugins/opencl/.libs DEVICE=cpu,opencl
}

need_cpu_device_alone() {
    [[ $(perflab machine --json --no-ceilings | jq -c '[.gpu, .opencl_devices[].type]') == '[null,"CPU"]' ]] ||
        skip "there are other devices than one CPU"
}

gpu_capability() {
    jq .gpu.capability "$BATS_RUN_TMPDIR/machine.json"
}

# Compiles a file's kernels on all cores, instead of one by one as its cases come up.
compile_ahead() {
    perflab run "$@" --dry-run --compile-for "sm_$(gpu_capability)"
}

# As measure, for a file with many kernels to compile.
measure_compiled() {
    tee test.ini >compiled.ini
    compile_ahead test.ini "$@" || true
    measure "$@" <compiled.ini
}

# call_once [WRAPPER]... <<<INI: verifies one call of each case, and leaves the records in ./out.
call_once() {
    cat >test.ini
    mkdir -p out
    "$@" call-once test.ini >out/cases.jsonl
}

# sanitizer_finds_nothing COUNT <<<INI: in one call of each case, of which COUNT or more must run.
sanitizer_finds_nothing() {
    command -v compute-sanitizer >/dev/null || skip "no compute-sanitizer"
    cat >sanitized.ini
    compile_ahead sanitized.ini
    local tool
    for tool in memcheck racecheck; do
        PERFLAB_GPU_GUARDS=off call_once compute-sanitizer --tool $tool --target-processes all \
            --error-exitcode 9 --log-file $tool.log <sanitized.ini || { cat $tool.log && false; }
        contains "$(<$tool.log)" "SUMMARY: 0 "
        same "$(records 'map(select(.status != "ok" and .status != "skipped"))')" '[]'
        (($(records 'map(select(.status == "ok")) | length') >= $1))
    done
}

# After a case that only a large GPU holds. Any other reason to skip it fails the test.
skip_if_memory_is_short() {
    local why
    why=$(records 'map(select(.status == "skipped").message | select(test("^needs .* are free$")))[0]')
    [[ $why == null ]] || skip "$why"
}

# Tests that start Slurm, Chromium, LaTeX or CLBlast start with this, so that CI runs them only once.
uses_slow_tool() {
    [[ -z ${PERFLAB_SKIP_SLOW_TOOLS:-} ]] || skip "PERFLAB_SKIP_SLOW_TOOLS is set"
}

# measure [OPTION]... <<<INI: runs the experiments into ./out as briefly as can be, with neither
# ceilings nor charts. Sets $status, $output and $stderr.
measure() {
    local device=()
    [[ -z ${DEVICE:-} ]] || device=(--device "$DEVICE")
    cat >test.ini
    run --separate-stderr perflab run test.ini --out out --plugin-dir "$TEST_PLUGINS" \
        --quick --no-ceilings --no-charts "${device[@]}" "${WITHOUT_COUNTERS[@]}" "${FEW_SAMPLES[@]}" "$@"
}

# records FILTER [DIR]: applies a jq filter to the array of a folder's records.
records() {
    jq -c -r -s "$1" "${2:-out}/cases.jsonl"
}

same() {
    [[ $1 == "$2" ]] || {
        printf 'expected: %s\n     got: %s\n' "$2" "$1" >&2
        return 1
    }
}

contains() {
    [[ $1 == *"$2"* ]] || {
        printf 'expected to find: %s\n              in: %s\n' "$2" "$1" >&2
        return 1
    }
}

# all_ok COUNT: ./out holds exactly COUNT records, and every one is ok.
all_ok() {
    same "$(records 'map(select(.status != "ok") | {variant, params, tuning, status, message})')" "[]"
    same "$(records length)" "$1"
}

# From here on, source kernels really run, slowly, on the stand-in.
use_emulated_gpu() {
    [[ $(c++ --version) == *"Free Software"* ]] || skip "the emulator needs g++"
    use_stand_in_gpu
    export STAND_IN_EMULATE=$SOURCE/tests/stand_in/emulated_cuda.cuh
    export PERFLAB_PLUGIN_PATH=$PERFLAB_BUILD/plugins/.libs
}

# From here on, perflab has a worker whose GPU is tests/stand_in/gpu.c.
use_stand_in_gpu() {
    mkdir "$BATS_TEST_TMPDIR/stand-in"
    cp "$PERFLAB_BUILD"/{perflab,tests/stand_in/perflab-worker} "$BATS_TEST_TMPDIR/stand-in"
    ln -s "$SOURCE" "$BATS_TEST_TMPDIR/stand-in/share"
    export PATH=$BATS_TEST_TMPDIR/stand-in:$PATH STAND_IN_LOG=$BATS_TEST_TMPDIR/gpu.log
}
