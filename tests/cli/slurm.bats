#!/usr/bin/env bats
# submit on a real Slurm, which these tests start and stop.

load common
load slurm

setup_file() {
    OBSTACLE=$(slurm_obstacle)
    export OBSTACLE
    [[ -n $OBSTACLE ]] || start_slurm
}

teardown_file() {
    [[ -n $OBSTACLE ]] || stop_slurm
}

teardown() {
    [[ -z ${follower:-} ]] || kill "$follower" 2>/dev/null || true
}

# Each of four shards has two quick cases, and then one that lasts until ./hold is gone.
prepare() {
    [[ -z $OBSTACLE ]] || skip "no Slurm: $OBSTACLE"
    mkdir "Bob's \"runs\" 100%j" && cd "Bob's \"runs\" 100%j" || return
    export FAULTY_HOLD=$PWD/hold
    options=('my file.ini' --plugin-dir "$TEST_PLUGINS" --quick --no-ceilings --no-charts)
    cat >'my file.ini' <<'EOF'
[run]
cache = hot
measure-counters = no

[experiment quick]
plugin = spin
variants = cpu/spin
microseconds = 1..8

[experiment held]
plugin = faulty
variants = cpu/hold
n = 2..5
EOF
    perflab run "${options[@]}" --out whole >/dev/null
    touch hold
}

first_shard_is_held() {
    [[ $(wc -l 2>/dev/null <out/shards/1/cases.jsonl) == 2 ]]
}

first_shard_has_stopped() {
    grep -q interrupted out/shards/1.log
}

submit_and_follow() {
    # A user's own defaults must neither hide the jobs nor multiply the merge.
    SQUEUE_PARTITION=other SQUEUE_NAMES=other SBATCH_ARRAY_INX=1-3 \
        perflab submit "${options[@]}" --shards 4 --out out --wait -- --cpus-per-task=1 \
        >follower.log 2>&1 3>&- &
    follower=$!
    eventually 60 first_shard_is_held
    eventually 10 test -s out/shards/jobs
    array=$(head -n 1 out/shards/jobs)
}

follower_exits() {
    local status=0
    eventually 120 has_ended "$follower"
    wait "$follower" || status=$?
    follower=
    cat follower.log
    same "$status" "$1"
}

same_cases_as_whole_run() {
    local cases='map([.case, .experiment, .variant, .params, .threads_setting, .status])'
    same "$(records "$cases")" "$(records "$cases" whole)"
    all_ok 12
}

@test "four shards, one killed and requeued, merge to the cases of a whole run" {
    prepare
    same "$(slurm_addresses | grep -c -v '^127\.')" 0
    submit_and_follow
    cp out/shards/1/cases.jsonl before
    scontrol requeue "${array}_1"
    eventually 30 first_shard_has_stopped
    rm hold
    # Slurm restarts it once the old credential has expired. Forcing it sooner races with that.
    follower_exits 0
    same_cases_as_whole_run
    same "$(head -n 2 out/shards/1/cases.jsonl)" "$(<before)"
    same "$(jq -c '.hosts | map(.shard)' out/run.json)" '[1,1,2,3,4]'
    # Slurm's CPU mask is what `threads = all` means.
    same "$(jq -c '.hosts | map(.cpu.cores) | unique' out/run.json)" '[1]'
    same "$(records 'map(.threads) | unique')" '[1]'
}

@test "a cancelled run says what is left, and finishes when it is submitted again" {
    prepare
    submit_and_follow
    scancel "$array"
    follower_exits 1
    contains "$(<follower.log)" "shard 1/4 is unfinished"
    rm hold
    run -0 perflab submit "${options[@]}" --shards 4 --out out --wait
    contains "$output" cpu/spin
    same_cases_as_whole_run
}
