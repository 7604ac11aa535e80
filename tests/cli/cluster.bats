#!/usr/bin/env bats
# Shards, merge, and what submit says to sbatch. slurm.bats has a real Slurm.
# shellcheck disable=SC2154 # bats sets $stderr

load common

BRIEFLY=(--plugin-dir "$TEST_PLUGINS" --no-ceilings --no-charts)

write_sweep() {
    cat >sweep.ini <<'EOF'
[experiment sweep]
plugin = spin
variants = cpu/spin
threads = 1
cache = hot
microseconds = 10..50 step 10
run-rounds = 2
max-time = 2ms
EOF
}

# run_shards COUNT [OPTION]...: into s1, s2, ...
run_shards() {
    local i
    [[ -e sweep.ini ]] || write_sweep
    for ((i = 1; i <= $1; i++)); do
        perflab run sweep.ini --shard "$i/$1" --out "s$i" "${BRIEFLY[@]}" "${@:2}" >/dev/null 2>&1 ||
            (($? == 1))
    done
}

edit_json() {
    jq "$2" "$1" >edited && mv edited "$1"
}

# refused MESSAGE SHARD...
refused() {
    run -2 --separate-stderr perflab merge --out out "${@:2}"
    contains "$stderr" "$1"
    [[ ! -e out ]]
}

# An sbatch that notes its arguments, and an squeue that lists ./queue.
mock_slurm() {
    mkdir bin && touch queue calls
    cat >bin/sbatch <<'EOF'
#!/bin/sh
(IFS='|' && echo "$*") >>calls
echo "10$(wc -l <calls)"
EOF
    printf '#!/bin/sh\ncat queue\n' >bin/squeue
    chmod +x bin/*
    PATH=$PWD/bin:$PATH
    write_sweep
}

@test "merged shards hold the cases of a whole run, in its order, each with its own host" {
    run_shards 3
    edit_json s2/run.json '.hosts[0].hostname = "other" | .hosts[0].ceilings = [{device: "cpu"}]'
    perflab run sweep.ini --out whole "${BRIEFLY[@]}"
    run -0 perflab merge --out out s3 s1 s2
    contains "$output" cpu/spin
    local cases='map([.case, .round, .variant, .params, .status])'
    same "$(records "$cases")" "$(records "$cases" whole)"
    same "$(jq -c 'del(.hosts)' out/run.json)" "$(jq -c 'del(.hosts)' whole/run.json)"
    cmp out/config.ini whole/config.ini
    same "$(records 'map(select(.host == 1) | .host = 0)')" "$(records . s2)"
    same "$(jq -c '.hosts[1]' out/run.json)" "$(jq -c '.hosts[0] + {shard: 2}' s2/run.json)"
}

@test "show, --resume and merge all pass over blank lines" {
    run_shards 2
    sed -i -e '1s/^/  \n\n\t\r\n/' -e '$d' s1/cases.jsonl
    printf '  ' >>s1/cases.jsonl
    run -0 perflab show s1
    run -0 perflab run sweep.ini --shard 1/2 --out s1 "${BRIEFLY[@]}" --resume
    run -0 perflab merge --out out s1 s2 --no-charts
    all_ok 10
}

@test "a whole last record without its newline is shown, but not merged" {
    run_shards 2
    truncate -s -1 s1/cases.jsonl
    same "$(perflab export s1 --format json | jq .missing_records)" 0
    refused "shard 1/2 is unfinished" s1 s2
}

@test "a resumed shard's records keep their hosts" {
    run_shards 2
    sed -i '$d' s1/cases.jsonl
    run_shards 2 --resume
    run -0 perflab merge --out out s1 s2 --no-charts
    same "$(records 'group_by(.host) | map([.[0].host, length])')" '[[0,5],[1,1],[2,4]]'
}

@test "shards with no cases merge too" {
    run_shards 2 --set sweep.microseconds=10
    run -0 perflab merge --out out s1 s2 --no-charts
    all_ok 2
}

@test "merged searches keep their trials, and their winners can be run" {
    printf '[experiment a]\nplugin = tunable\nvariants = cpu/tuned\nbest = 1..3\ntune.x = 1..3\n' >sweep.ini
    run_shards 2 --quick --set a.cache=hot
    run -0 perflab merge --out out s1 s2 --no-charts
    same "$(records length)" "$(cat s[12]/cases.jsonl | wc -l)"
    same "$(records 'map(select(.phase == "final") | .params.best)')" '[1,2,3]'
    run -0 --separate-stderr perflab run out/winners.ini --dry-run "${BRIEFLY[@]}"
    same "${#lines[@]}" 3
    rm -r out s2/winners.ini
    refused "s2 has no winners.ini" s1 s2
}

@test "merge names missing, doubled and unfinished shards together" {
    run_shards 4
    cp -r s1 copy
    truncate -s -5 s2/cases.jsonl
    refused "shard 3/4 is missing" s1 copy s2
    contains "$stderr" "shard 4/4 is missing"
    contains "$stderr" "shard 1/4 is given twice: as copy and as s1"
    contains "$stderr" "shard 2/4 is unfinished: s2 holds 1 of its 2 cases"
    refused "gone is not a results folder" s1 s3 s4 gone
}

@test "merge refuses shards of another config, division, plugin or input" {
    run_shards 2
    perflab run sweep.ini --shard 2/2 --out seeded --set run.seed=2 "${BRIEFLY[@]}"
    refused "seeded was run from another config than s1" s1 seeded
    perflab run sweep.ini --shard 2/3 --out third "${BRIEFLY[@]}"
    refused "third is one of 3 shards, but s1 is one of 2" s1 third
    edit_json s2/run.json '.hosts[0].plugins.spin.hash = "0"'
    refused "different versions of the plugin spin" s1 s2
    edit_json s1/run.json '.hosts[0].inputs = {"/a.mtx": "1"}'
    edit_json s2/run.json '.hosts[0].inputs = {"/a.mtx": "2"}'
    refused "different versions of the input file /a.mtx" s1 s2
    edit_json s2/run.json 'del(.shard)'
    refused "s2 is not a shard" s1 s2
}

@test "merge refuses damaged shards" {
    run_shards 2
    cp -r s2 twin && cp -r s2 edited.d && cp -r s2 torn
    sed -i '1s/"case":1/"case":0/' twin/cases.jsonl
    refused "case 0 appears twice" s1 twin
    echo 'seed = 2' >>edited.d/config.ini
    refused "config.ini has been changed" s1 edited.d
    sed -i '2s/}$//' torn/cases.jsonl
    refused "torn/cases.jsonl:2: this record is damaged" s1 torn
}

@test "merge overwrites no results, but finishes a merge that was cut short" {
    run_shards 1
    cp -r s1 before
    run -2 perflab merge --out s1 s1
    contains "$output" "already holds results"
    diff -r s1 before
    perflab merge --out out s1 --no-charts
    run -2 perflab merge --out out s1
    rm out/run.json
    run -0 perflab merge --out out s1 --no-charts
}

@test "merge exits 1 if a case failed, and warns of mixed machines" {
    printf '[experiment a]\nplugin = faulty\nvariants = cpu/wrong\nn = 2, 3\n' >sweep.ini
    run_shards 2
    edit_json s2/run.json '.hosts[0].cpu.name = "Other 9000"'
    run -1 --separate-stderr perflab merge --out out s1 s2 --no-charts
    contains "$stderr" "; Other 9000)"
    same "$(records 'map(.status)')" '["wrong","wrong"]'
}

@test "submit --dry-run prints the scripts and writes nothing" {
    write_sweep
    run -0 perflab submit sweep.ini --shards 4 --out out --dry-run "${BRIEFLY[@]}" -- -p 'a b'
    contains "$output" "-p 'a b' --output=$PWD/out/shards/%a.log --array=1-4 "
    contains "$output" "--dependency=afterany:"
    contains "$output" "--resume"
    [[ ! -e out ]]
}

@test "submit refuses bad input before it writes anything" {
    write_sweep
    local submit=("$PERFLAB_BUILD/perflab" submit sweep.ini --out out "${BRIEFLY[@]}")
    run -2 env PATH="$PWD" "${submit[@]}" --shards 2
    contains "$output" "sbatch is not on PATH"
    run -2 "${submit[@]}" --dry-run --shards 0
    contains "$output" "--shards takes a count"
    run -2 "${submit[@]}" --dry-run --shards 2 --set sweep.threads=0
    contains "$output" "out of range"
    run -2 "${submit[@]}" --dry-run --shards 2 -- --array=1-9
    contains "$output" "cannot be passed to sbatch"
    [[ ! -e out ]]
}

@test "the scripts treat paths as text, carry the options, and run from anywhere" {
    mock_slurm
    # shellcheck disable=SC2016 # nothing here may be expanded
    local out='it'\''s "$(touch planted)" `touch planted` 100%a'
    cp -r "$TEST_PLUGINS" 'my plugins'
    perflab submit sweep.ini --shards 2 --out "$out" --plugin-dir 'my plugins' --no-ceilings \
        --no-charts --quick --device cpu --set sweep.microseconds=1..3 -- --time=5
    contains "$(sed -n 1p calls)" "|--time=5|--output=$PWD/${out//%/%%}/shards/%a.log|--array=1-2|"
    contains "$(sed -n 2p calls)" "|--dependency=afterany:101|$PWD/$out/shards/merge.sh"
    rm sweep.ini
    mkdir elsewhere
    for task in 1 2; do
        (cd elsewhere && SLURM_ARRAY_TASK_ID=$task sh "../$out/shards/task.sh")
    done
    (cd elsewhere && sh "../$out/shards/merge.sh")
    same "$(records 'map(.params.microseconds)' "$out")" '[1,2,3]'
    same "$(find . -name planted)" ""
}

@test "submitting again takes only the unfinished shards of the same run" {
    mock_slurm
    local submit=(perflab submit sweep.ini --out out "${BRIEFLY[@]}")
    "${submit[@]}" --shards 4
    SLURM_ARRAY_TASK_ID=2 sh out/shards/task.sh
    echo 101,RUNNING >queue
    run -2 "${submit[@]}" --shards 4
    contains "$output" "job 101 is still working"
    : >queue
    run -2 "${submit[@]}" --shards 3
    contains "$output" "submit with --shards 4"
    run -2 "${submit[@]}" --shards 4 --quick
    contains "$output" "another config"
    "${submit[@]}" --shards 4
    contains "$(sed -n 3p calls)" "|--array=1,3-4|"
}

@test "submit says so when sbatch refuses, and can be tried again with another file" {
    mock_slurm
    mv bin/sbatch bin/good
    printf '#!/bin/sh\necho "invalid partition" >&2\nexit 1\n' >bin/sbatch
    chmod +x bin/sbatch
    run -2 perflab submit sweep.ini --shards 2 --out out "${BRIEFLY[@]}"
    contains "$output" "invalid partition"
    mv bin/good bin/sbatch
    run -0 perflab submit sweep.ini --shards 9 --out out --quick "${BRIEFLY[@]}"
    contains "$output" "only 5 of the 9 shards"
}

@test "shards use the GPU that CUDA_VISIBLE_DEVICES leaves them [gpu]" {
    need_gpu
    write_sweep
    local options=(--set sweep.variants=gpu/spin --device gpu --quick)
    CUDA_VISIBLE_DEVICES=-1 run -2 perflab run sweep.ini --shard 1/2 --out hidden "${BRIEFLY[@]}" \
        "${options[@]}"
    run_shards 2 "${options[@]}"
    perflab merge --out out s1 s2 --no-charts
    all_ok 5
    same "$(jq -c '.hosts | map([.shard, .gpu.index])' out/run.json)" '[[1,0],[2,0]]'
}

@test "a shard whose only winner failed in a later round is finished, and recommends nothing" {
    printf '[experiment t]\nplugin = tunable\nvariants = cpu/tuned\ntune.x = 2, 3\nrun-rounds = 2\nmax-time = 2ms\n' >sweep.ini
    run_shards 1
    sed -i '$s/"status": *"ok"/"status":"wrong"/' s1/cases.jsonl
    rm s1/winners.ini
    run_shards 1 --resume
    run -1 perflab merge --out whole --no-charts s1
    same "$(records 'map(select(.phase == "final").status)' whole)" '["ok","wrong"]'
    same "$(<whole/winners.ini)" ""
}
