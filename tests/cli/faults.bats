# Whatever a plugin does, its case gets the right status and the run goes on.
# bats file_tags=clock
load common

# around DEVICE VARIANT [LINE]...: runs one variant of `faulty`, and then a good case.
around() {
    rm -rf out
    measure <<END
[experiment fault]
plugin = faulty
variants = $1/$2
$(printf '%s\n' "${@:3}")

[experiment after]
plugin = faulty
variants = $1/good
END
    same "$(records 'map(.experiment)')" '["fault","after"]'
    same "$(records '.[1] | [.status, .message]')" '["ok",""]'
}

# gives STATUS PATTERN: the first record, and the exit status that goes with it.
gives() {
    same "$(records '.[0].status')" "$1"
    records '.[0].message' | grep -iE "$2" || { records '.[0]' && false; }
    same "$(records '.[0] | has("seconds")')" false
    same "$status" "$([[ $1 == skipped ]] && echo 0 || echo 1)"
}

# Every way of being wrong, each followed by a good variant of the same problem.
wrong_answers() {
    local faults=(wrong skip skip_integer nan input underrun overrun scratch_underrun
        scratch_overrun first_call first_calls) fault
    measure <<<"[experiment a]
plugin = faulty
variants = $(printf "$1/%s, " "${faults[@]}") $1/good"
    same "$status" 1
    for fault in "${faults[@]}"; do
        same "$fault $(records ".[] | select(.variant == \"$1/$fault\") | .status")" "$fault wrong"
    done
    same "$(records 'map(select(.status == "ok" or has("seconds")) | .variant)')" "[\"$1/good\"]"
    message() {
        records ".[] | select(.variant | endswith(\"/$1\")) | .message"
    }
    contains "$(message skip)" 999
    contains "$(message skip_integer)" index
    contains "$(message nan)" NaN
    contains "$(message input)" input
    contains "$(message underrun)" before
    contains "$(message overrun)" past
    contains "$(message scratch_overrun)" scratch
}

warnings() {
    records '.[0].warnings | tostring'
}

@test "wrong answers, unwritten elements, stray writes and changed inputs are wrong" {
    wrong_answers cpu
}

@test "a crash names its signal" {
    around cpu crash
    gives crashed 'SEGV|segmentation'
}

@test "a plugin that exits with status 0 has still crashed" {
    around cpu exit
    gives crashed exit
}

@test "a hang is ended at the timeout" {
    around cpu hang 'timeout = 1s'
    gives timeout .
}

@test "a failed call is an error, in the plugin's words" {
    around cpu fail
    gives error 'failed in call 1'
}

@test "a variant that was not built is skipped with the reason" {
    around cpu unavailable
    gives skipped libimaginary
}

@test "setup, prepare and verify may fail or crash too" {
    local stage
    for stage in setup prepare verify; do
        around cpu good "stage = $stage" 'mishap = fail'
        gives error "failed in $stage"
        around cpu good "stage = $stage" 'mishap = crash'
        gives crashed 'SEGV|segmentation'
    done
}

@test "setup and prepare may decline, and setup is under the timeout" {
    around cpu good 'stage = setup' 'mishap = decline'
    gives skipped 'declined in setup'
    around cpu good 'stage = prepare' 'mishap = decline'
    gives skipped 'declined in prepare'
    around cpu good 'stage = setup' 'mishap = hang' 'timeout = 1s'
    gives timeout .
}

@test "a changed floating-point mode is a warning on that case alone" {
    local variant
    for variant in rounding flush; do
        around cpu "$variant"
        same "$(records 'map(.warnings | tostring | test("float|fp"))')" '[true,false]'
    done
}

@test "what a plugin prints reaches neither the records nor the results" {
    around cpu chatter
    all_ok 2
    [[ $output != *'"status"'* ]]
}

@test "[gpu] wrong answers, unwritten elements, stray writes and changed inputs are wrong" {
    need_gpu
    wrong_answers gpu
}

@test "[gpu] an illegal access is reported, and the next case is right" {
    need_gpu
    around gpu illegal
    gives crashed 'illegal memory access'
}

@test "[gpu] a failed launch is an error" {
    need_gpu
    around gpu bad_launch
    gives error '2048|invalid'
    around gpu no_kernel
    gives error misspelt
}

@test "[gpu] a kernel that outlasts the timeout is ended" {
    need_gpu
    around gpu hang 'timeout = 2s'
    gives timeout .
}

@test "[gpu] work on another stream never passes for a clean result" {
    need_gpu
    local variant
    for variant in other_stream default_stream; do
        around gpu "$variant"
        contains "$(records '.[0] | [.message, .warnings] | tostring')" stream
    done
}

@test "[gpu] a variant that synchronises is measured, with a warning" {
    need_gpu
    around gpu synchronise
    all_ok 2
    contains "$(warnings)" synchronis
}

@test "[gpu] a GPU that another process keeps busy gives a warning" {
    need_gpu
    printf '%s\n' '[run]' 'plugin = spin' 'variants = gpu/spin' '[experiment first]' 'max-time = 1ms' \
        '[experiment long]' 'microseconds = 1e6' 'max-time = 30s' 'min-samples = 30' >busy.ini
    perflab run busy.ini --out busy --plugin-dir "$TEST_PLUGINS" --no-ceilings --no-charts &>busy.log 3>&- &
    local busy=$!
    while [[ ! -s busy/cases.jsonl ]] && kill -0 "$busy"; do sleep 0.1; done
    measure <<<$'[experiment s]\nplugin = spin\nvariants = gpu/spin\nmicroseconds = 10..50 step 10'
    kill "$busy"
    wait "$busy" || true
    contains "$(records 'map(.warnings)')" shared-gpu
}

@test "[opencl] wrong answers, unwritten elements, stray writes and changed inputs are wrong" {
    use_opencl
    wrong_answers gpu
}

@test "[opencl] an illegal access, a failed launch and a hang each cost one case" {
    use_opencl
    # On a CPU device that access is a segmentation fault, and a sanitizer must let it be one.
    ulimit -c 0
    ASAN_OPTIONS=${ASAN_OPTIONS:-}:handle_segv=0 around gpu illegal
    gives crashed .
    around gpu bad_launch
    gives error 'blocks of 65536 x 1 x 1: CL_INVALID_WORK'
    around gpu no_kernel
    gives error 'no kernel misspelt'
    around gpu hang 'timeout = 2s'
    gives timeout .
}

@test "[opencl] a variant that waits for the device is warned of, and work on the host is suspect" {
    use_opencl
    around gpu synchronise
    all_ok 2
    contains "$(warnings)" synchronis
    around gpu host_work
    same "$(records 'map(any(.warnings[]; . == "host-work"))')" '[true,false]'
}

@test "a crash in teardown is reported as that, and not laid on the next case" {
    around cpu good 'stage = teardown' 'mishap = crash' 'n = 10'
    all_ok 2
    same "$status" 1
    contains "${stderr:?}" "fault: in the workload's teardown after cpu/good"
}

@test "a crash in the last teardown of a run is not lost" {
    measure <<<$'[experiment a]\nplugin = faulty\nvariants = cpu/good\nstage = teardown\nmishap = crash'
    same "$status" 1
    contains "$stderr" teardown
    contains "$(perflab show out)" "in the workload's teardown"
    run -1 perflab run test.ini --out out --plugin-dir "$TEST_PLUGINS" --quick --no-ceilings \
        --no-charts --resume "${WITHOUT_COUNTERS[@]}"
}

@test "a slow first call does not decide how the others are sampled" {
    measure <<<$'[experiment a]\nplugin = faulty\nvariants = cpu/slow_start\nn = 2\ncache = cold, hot'
    all_ok 2
    same "$(records 'map([.samples > 1, .calls_per_sample > 1])')" '[[true,false],[true,true]]'
}
