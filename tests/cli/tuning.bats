# bats file_tags=clock
load common

# The test plugin takes microseconds * (1 + |x - best| / 2 + |y - 2| / 2).
WINNER='map(select(.phase == "final") | [.status, .tuning.x, .tuning.y, .tuning.flaw])'

# search LINE...: measures an experiment on that plugin, by default on the CPU.
search() {
    rm -rf out
    measure < <(printf '%s\n' '[experiment t]' 'plugin = tunable' "variants = ${VARIANT:-cpu/tuned}" "$@")
}

search_with_flaws() {
    search 'tune.x = 2..4' 'tune.y = 1, 2' 'tune.flaw = 0..4' 'where = flaw == 0 or (x == 2 and y == 1)'
    same "$status" 1
    same "$(records "$WINNER")" '[["ok",3,2,0]]'
    same "$(records 'map(select(.tuning.flaw > 0)) | sort_by(.tuning.flaw) | map(.status)')" "$1"
    same "$(records 'map(select(.status != "ok" and .message == "")) | length')" 0
    same "$(records 'map(select(.phase == "search")) | length')" 10
}

@test "flawed configurations are recorded, and the fastest wrong one cannot win" {
    search_with_flaws '["error","skipped","wrong","crashed"]'
}

@test "[gpu] flawed kernels are recorded, and the search goes on" {
    need_gpu
    VARIANT=gpu/tuned search_with_flaws '["error","skipped","wrong","crashed"]'
    same "$(find cache/kernels -name '*.cubin' | wc -l)" 9
    same "$(records 'last.warm_start')" true
}

@test "each problem has its own winner, and winners.ini runs them" {
    search 'best = 1, 4' 'tune.x = 1..4' 'y = 2' 'timeout = 77s'
    same "$(records "$WINNER")" '[["ok",1,2,0],["ok",4,2,0]]'
    contains "$(<out/winners.ini)" "timeout = 77s"
    mv out first
    measure <first/winners.ini
    all_ok 2
    same "$(records 'map([.params.best, .tuning.x, .tuning.y, .phase])')" '[[1,1,2,null],[4,4,2,null]]'
}

@test "configurations that cannot be told apart are a tie" {
    search 'tune.y = 1, 2' 'tune.idle = 0, 1'
    same "$(records 'last | [.tuning] + .search.ties | map([.y, .idle]) | sort')" '[[2,0],[2,1]]'
    contains "$output" "ties with"
}

@test "a budget bounds the search, and the seed fixes a random one" {
    local tried=() seed
    for seed in 5 5 6; do
        search 'microseconds = 5' 'tune.x = 1..30' 'tune.y = 1..30' 'tune-strategy = random' \
            'tune-budget = 6' "seed = $seed"
        same "$(records 'last.search | [.strategy, .space, .tried]')" '["random",900,6]'
        tried+=("$(records 'map(select(.phase == "search") | .tuning)')")
    done
    same "${tried[0]}" "${tried[1]}"
    [[ ${tried[0]} != "${tried[2]}" ]]
}

@test "a space too large to list is searched within its budget and its where" {
    search 'microseconds = 1' 'tune.x = 1..200' 'tune.y = 1..200' 'tune.idle = 1..200' \
        'where = x < y' 'tune-budget = 20'
    same "$status" 0
    same "$(records 'last.search | [.space, .tried]')" '[null,20]'
    same "$(records 'map(select(.tuning.x >= .tuning.y)) | length')" 0
}

@test "only the default strategy drops a clear loser early" {
    search 'microseconds = 100' 'tune.x = 1, 50'
    same "$(records 'map(select(.tuning.x == 50))[0].samples')" 2
    search 'microseconds = 100' 'tune.x = 1, 50' 'tune-strategy = exhaustive'
    same "$(records 'map(select(.tuning.x == 50))[0].samples > 2')" true
}

@test "a configuration that a baseline names is tried whatever the budget" {
    search 'baseline = cpu/tuned x=9' 'tune.x = 1..100' 'tune-budget = 2'
    same "$(records 'map(select(.phase == "search" and .tuning.x == 9)) | length')" 1
}

@test "so is one that a baseline names without its variant" {
    search 'baseline = x=9' 'tune.x = 1..100' 'tune-budget = 2'
    same "$(records 'map(select(.phase == "search" and .tuning.x == 9)) | length')" 1
}

@test "a search resumed between rounds keeps its winner and its summary" {
    printf '[experiment t]\nplugin = tunable\nvariants = cpu/tuned\ntune.x = 1, 3\n' >test.ini
    local command=(perflab run test.ini --out out --plugin-dir "$TEST_PLUGINS" --no-ceilings --no-charts
        --set t.run-rounds=2 --set t.max-time=20ms)
    run -0 "${command[@]}"
    sed -i '$d' out/cases.jsonl
    rm out/winners.ini
    run -0 "${command[@]}" --resume
    same "$(records '.[2:] | map([.round, .host, .tuning.x, .search.tried])')" '[[0,0,3,2],[1,1,3,2]]'
    contains "$(<out/winners.ini)" "x = 3"
}

@test "a resumed search tries only what is left" {
    search 'tune.x = 1..4' 'tune.y = 1, 2' 'tune-strategy = exhaustive'
    sed -i '6,$d' out/cases.jsonl
    measure --resume <<<"$(<test.ini)"
    same "$status" 0
    same "$(records 'map(.host)')" '[0,0,0,0,0,1,1,1,1]'
    same "$(records 'map(select(.phase == "search") | .tuning) | unique | length')" 8
    same "$(records "$WINNER")" '[["ok",3,2,0]]'
}

@test "later rounds measure the winner again without searching" {
    printf '[experiment t]\nplugin = tunable\nvariants = cpu/tuned\ntune.x = 2, 3\n' >test.ini
    run -0 perflab run test.ini --out out --plugin-dir "$TEST_PLUGINS" --no-ceilings --no-charts \
        --set t.run-rounds=3 --set t.max-time=20ms
    same "$(records '.[2:] | map([.phase, .round, .tuning.x])')" \
        '[["final",0,3],["final",1,3],["final",2,3]]'
}

@test "a search in which nothing works is a failed case" {
    search 'flaw = 3' 'tune.x = 1, 2'
    same "$status" 1
    same "$(records 'last | [.phase, .status]')" '["final","wrong"]'
    [[ ! -e out/winners.ini ]]
}

@test "without a sensor, energy is null, says why, and the search goes by time" {
    search 'tune.x = 2, 3' 'tune-objective = energy'
    same "$(records 'last | [.tuning.x, .joules, .search.objective]')" '[3,null,"time"]'
    contains "$(records 'last.warnings')" "no-energy"
    contains "$(records 'last.message')" "only a GPU"
}

@test "[gpu] energy comes at a plausible power, and can be the objective" {
    need_gpu
    nvidia-smi --query-gpu=power.draw --format=csv,noheader | grep -q '^[0-9]' ||
        skip "the driver gives no power for this GPU"
    VARIANT=gpu/tuned search 'tune.x = 3, 9' 'tune-objective = energy'
    same "$(records 'last | [.tuning.x, .search.objective]')" '[3,"energy"]'
    same "$(records 'map(.joules / .seconds.median | . > 5 and . < 1500) | all')" true
    same "$(records 'last | .work_per_joule * .joules / .items | . * 1000 | round')" 1000
}

@test "--compile-for compiles every configuration with no GPU, and mends a damaged cache" {
    printf '[experiment t]\nplugin = tunable\ntune.x = 1, 2\ntune.flaw = 0, 1\n' >test.ini
    run perflab run test.ini --plugin-dir "$TEST_PLUGINS" --dry-run --compile-for sm_90
    [[ $output != *"0 compiled, 4 skipped"* ]] || skip "no NVRTC"
    same "$status" 1
    contains "$output" "2 compiled, 0 skipped, 2 did not compile"
    contains "$output" "not meant to compile"

    local kernel before
    kernel=$(find cache/kernels -name '*.cubin' | head -n 1)
    before=$(cksum <"$kernel")
    truncate -s 100 "$kernel"
    run perflab run test.ini --plugin-dir "$TEST_PLUGINS" --dry-run --compile-for sm_90
    same "$(cksum <"$kernel")" "$before"
}

@test "a winner that fails its full measurement gives way to the next best" {
    search 'y = 2' 'best = 1' 'tune.x = 1, 90' 'tune.flaw = 0, 5' 'where = (x == 1) == (flaw == 5)'
    same "$status" 1
    same "$(records "$WINNER")" '[["ok",90,2,0]]'
    same "$(records 'map(select(.tuning.flaw == 5) | .status)')" '["ok","wrong"]'
    contains "$(<out/winners.ini)" "x = 90"
}

@test "a time budget also ends a search in which nothing works" {
    search 'flaw = 3' 'tune.x = 1..500' 'tune-budget = 1ms'
    same "$(records 'map(select(.phase == "search")) | length')" 12
}

@test "a baseline's configuration is tried in a space too large to list" {
    search 'microseconds = 1' 'tune.x = 1..200' 'tune.y = 1..200' 'tune.idle = 1..200' \
        'baseline = cpu/tuned x=77 y=9' 'where = idle > 100' 'tune-budget = 2'
    same "$(records 'map(select(.phase == "search" and .tuning.x == 77 and .tuning.y == 9)) | length')" 1
}
