# What a run refuses, skips and leaves alone, as a script that calls it would see.
# bats file_tags=clock
load common

GOOD=$'[experiment a]\nplugin = faulty\nvariants = cpu/good\n'

plain_run() {
    perflab run test.ini --plugin-dir "$TEST_PLUGINS" --quick --no-ceilings --no-charts "$@"
}

@test "results go to standard output, and progress to standard error in plain lines" {
    measure <<<"$GOOD"
    same "$status" 0
    contains "$output" cpu/good
    [[ -n ${stderr?} && $stderr$output != *[$'\r\e']* ]]
}

@test "bad input exits 2 with file, line and cause, and makes no folder" {
    measure <<<"${GOOD}n = 1"$'\nmax-tiem = 1s'
    same "$status" 2
    contains "$stderr" test.ini:4
    contains "$stderr" test.ini:5
    contains "$stderr" max-time
    run -2 perflab run absent.ini
    contains "$output" absent.ini
    [[ ! -e out && ! -e results ]]
}

@test "bad options exit 2" {
    echo "$GOOD" >test.ini
    local options
    for options in '--device tpu' '--only b' '--set a.m=1' '--set n' '--shard 0/2' '--shard 3/2' \
        --quik '--out test.ini'; do
        # shellcheck disable=SC2086 # an option and its value
        run plain_run $options
        same "$options: $status" "$options: 2"
    done
    [[ ! -e results ]]
}

@test "--dry-run lists the cases and writes nothing" {
    measure --dry-run <<<"${GOOD}n = 123, 456"
    same "$status" 0
    contains "$output" 456
    [[ ! -e out ]]
}

@test "a folder that holds results is never overwritten" {
    measure <<<"$GOOD"
    cp -R out saved
    run -2 plain_run --out out
    contains "$output" --resume
    diff -r saved out
}

@test "a user's own config.ini in the output folder is never overwritten" {
    echo "$GOOD" >test.ini
    mkdir out && echo "; mine" >out/config.ini
    run -2 plain_run --out out
    same "$(<out/config.ini)" "; mine"
}

@test "runs that start in the same second get a folder each, and latest is the newest" {
    echo "$GOOD" >test.ini
    plain_run & first=$!
    plain_run
    wait "$first"
    plain_run --set a.n=77
    same "$(cat results/test-*/cases.jsonl | wc -l) $(compgen -G 'results/test-*' | wc -l)" "3 3"
    same "$(records '.[].params.n' results/latest)" 77
}

@test "the stored config.ini repeats the run from anywhere" {
    measure --set a.n=5,6 <<<"$GOOD"
    mkdir elsewhere && cd elsewhere
    cp ../out/config.ini test.ini
    plain_run --out out
    same "$(records 'map(.params.n)')" "[5,6]"
}

@test "a case over the memory budget is skipped, with the bytes needed and free" {
    measure <<<"${GOOD}n = 1000, 10M, 2000"$'\nmax-memory = 50M'
    same "$status $(records 'map(.status)')" '0 ["ok","skipped","ok"]'
    [[ $(records '.[1].message') =~ 120(\ MB|[0-9]{6}).*(50(\.0)?\ MB|50000000) ]]
}

@test "sizes beyond any machine, or beyond 64 bits of bytes, are skipped" {
    measure <<<"${GOOD}n = 1e13, 2^62, 1000"
    same "$status $(records 'map(.status)')" '0 ["skipped","skipped","ok"]'
    [[ $(records '.[0].message') =~ 120(\ TB|[0-9]{12}).*[0-9] ]]
}

@test "thread counts above the affinity mask are skipped, and all means the mask" {
    printf '[experiment a]\nplugin = intensity-roofline\nvariants = cpu/simd\nn = 10k\n' >test.ini
    local cpu
    cpu=$(awk -F '[-,\t]' '/^Cpus_allowed_list/ { print $NF }' /proc/self/status)
    run -0 taskset -c "$cpu" perflab run test.ini --set a.threads=1,2,all --out out --quick \
        --no-ceilings --no-charts
    same "$(records 'map([.threads_setting, .status]) | sort')" \
        '[["1","ok"],["2","skipped"],["all","ok"]]'
    same "$(records 'map(select(.status == "ok").threads)')" "[1,1]"
}

@test "with no GPU its cases are skipped for one reason, given once" {
    export CUDA_VISIBLE_DEVICES=-1
    measure <<<$'[experiment a]\nplugin = faulty\nvariants = cpu/good, gpu/good\nn = 2, 3, 4'
    same "$status" 0
    same "$(records 'map([.variant, .status]) | unique')" '[["cpu/good","ok"],["gpu/good","skipped"]]'
    local reason
    reason=$(records 'map(select(.status == "skipped").message) | unique | .[]')
    same "$(grep -cF "$reason" <<<"$output")" 1
    (($(grep -cF "$reason" <<<"$stderr") <= 1))
    run -2 plain_run --device gpu --out other
    [[ ! -e other ]]
}
