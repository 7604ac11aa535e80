# A run that is cut short loses at most the case in flight, and --resume finishes it.
# bats file_tags=clock
load common

WHOLE='[["before",100,"ok"],["before",200,"ok"],["held",300,"ok"],["after",400,"ok"],["after",500,"ok"]]'
RUN=(perflab run test.ini --out out --plugin-dir plugins --quick --no-ceilings --no-charts)

write_experiment() {
    mkdir plugins && cp "$TEST_PLUGINS/faulty.so" plugins
    cat >test.ini <<'END'
[experiment before]
plugin = faulty
variants = cpu/good
n = 100, 200

[experiment held]
plugin = faulty
variants = cpu/hold
n = 300

[experiment after]
plugin = faulty
variants = cpu/good
n = 400, 500
END
}

eventually() {
    local try
    for ((try = 0; try < 1200; try++)); do
        "$@" && return
        sleep 0.05
    done
    echo "never came true: $*" >&2
    return 1
}

# start COMMAND...: in a process group of its own, as a terminal would. Sets $supervisor.
start() {
    set -m
    env --default-signal=INT "$@" >stdout 2>stderr 3>&- &
    supervisor=$!
    set +m
}

# Starts a run, and waits until its third case is in flight. Sets $worker.
start_and_hold() {
    write_experiment
    : >hold
    FAULTY_HOLD=$PWD/hold start "${RUN[@]}"
    eventually test -s hold
    worker=$(<hold)
}

finish() {
    status=0
    wait "$supervisor" || status=$?
    supervisor=
}

teardown() {
    rm -f hold
    [[ -z ${supervisor:-} ]] || kill -9 "$supervisor" 2>/dev/null || :
}

is_gone() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

cases() {
    records 'map([.experiment, .params.n, .status])'
}

# The two finished cases are there, and --resume adds the rest without measuring them again.
resumes() {
    eventually is_gone "$worker"
    same "$(cases)" '[["before",100,"ok"],["before",200,"ok"]]'
    cp out/cases.jsonl finished
    run -0 perflab show out
    run -0 "${RUN[@]}" --resume
    same "$(cases)" "$WHOLE"
    head -n 2 out/cases.jsonl | cmp - finished
    same "$(records 'map(.host)') $(jq '.hosts | length' out/run.json)" "[0,0,1,1,1] 2"
}

# A folder as a power cut after two cases would leave it.
half_a_run() {
    write_experiment
    "${RUN[@]}"
    cp out/cases.jsonl whole
    head -n 2 whole >out/cases.jsonl
}

@test "Ctrl-C exits 130, and says how to go on" {
    start_and_hold
    kill -INT -- "-$supervisor"
    finish
    same "$status" 130
    contains "$(<stderr)" --resume
    is_gone "$worker"
    resumes
}

@test "Ctrl-C while a search compiles stores no trial, and a resume tries them all" {
    echo 'void f(int n, const float *x, float *y) { while (n--) y[n] = R * x[n] / R; }' >k.c
    cat >held-cc <<END
#!/bin/sh
while [ -e "$PWD/out/run.json" ] && [ -e "$PWD/hold" ]; do echo >"$PWD/held"; sleep 0.05; done
exec cc "\$@"
END
    chmod +x held-cc
    cat >test.ini <<'END'
[workload copy]
param.n = 1000
buffer.x = f32[n]
buffer.y = f32[n] output
reference = cpu/k
[variant cpu/k]
file = k.c
compiler = ./held-cc
call = f(n, x, y)
tunable.R = 1
defines = R
[experiment e]
plugin = copy
tune.R = 2, 4, 8
END
    local command=(perflab run test.ini --out out --no-ceilings --no-charts --set e.max-time=5ms)
    : >hold
    start "${command[@]}"
    eventually test -s held
    kill -INT -- "-$supervisor"
    finish
    same "$status $(records 'map(select(.status != "ok").message)')" "130 []"
    rm hold
    run -0 "${command[@]}" --resume
    same "$(records 'map(select(.phase == "search" and .status == "ok").tuning.r) | sort')" '[2,4,8]'
}

@test "SIGTERM does the same" {
    start_and_hold
    kill -TERM "$supervisor"
    finish
    same "$status" 130
    is_gone "$worker"
    resumes
}

@test "SIGTERM to every process, as a scheduler sends it, is no crash of the case" {
    start_and_hold
    kill -TERM "$worker" "$supervisor"
    finish
    resumes
}

@test "kill -9 of the supervisor takes the worker with it" {
    start_and_hold
    kill -9 "$supervisor"
    finish
    resumes
}

@test "kill -9 of the worker costs one case" {
    start_and_hold
    kill -9 "$worker"
    finish
    same "$status" 1
    same "$(cases)" "${WHOLE/300,\"ok\"/300,\"crashed\"}"
}

@test "two runs cannot share a folder" {
    start_and_hold
    run -2 "${RUN[@]}"
    run -2 "${RUN[@]}" --resume
    [[ $output =~ (another|in\ use) ]]
    rm hold
    finish
    same "$status $(cases)" "0 $WHOLE"
    same "$(jq '.hosts | length' out/run.json)" 1
}

@test "a torn last line is measured again" {
    half_a_run
    sed -n 3p whole | head -c 100 >>out/cases.jsonl
    run -0 perflab show out
    run -0 "${RUN[@]}" --resume
    same "$(cases)" "$WHOLE"
}

@test "a last line that lacks only its newline is neither lost nor doubled" {
    half_a_run
    truncate -s -1 out/cases.jsonl
    run -0 "${RUN[@]}" --resume
    same "$(cases)" "$WHOLE"
    same "$(wc -l <out/cases.jsonl)" 5
}

@test "resuming a finished run adds nothing" {
    half_a_run
    cp whole out/cases.jsonl
    run -0 "${RUN[@]}" --resume
    cmp whole out/cases.jsonl
}

@test "a resumed run still fails for a case that failed before" {
    half_a_run
    sed -i '1s/"status": *"ok"/"status":"wrong"/' out/cases.jsonl
    run -1 "${RUN[@]}" --resume
}

@test "--resume refuses a changed config by name, and touches nothing" {
    half_a_run
    cp -R out saved
    run -2 "${RUN[@]}" --resume --set after.n=600
    sed -i 's/n = 400, 500/n = 400, 600/' test.ini
    run -2 "${RUN[@]}" --resume
    contains "$output" test.ini
    diff -r saved out
}

@test "--resume refuses a changed plugin by name, and touches nothing" {
    half_a_run
    cp -R out saved
    echo >>plugins/faulty.so
    run -2 "${RUN[@]}" --resume
    contains "$output" faulty
    diff -r saved out
}

@test "a full disk stops the run, which resumes once there is room" {
    mkdir disk
    unshare -rm mount -t tmpfs none disk || skip "cannot mount a small disk"
    printf '[experiment a]\nplugin = faulty\nvariants = cpu/good\nn = 2..41\n' >test.ini
    local command=(perflab run test.ini --plugin-dir "$TEST_PLUGINS" --quick --no-ceilings
        --no-charts --out)
    # shellcheck disable=SC2016 # the inner shell expands them
    run -1 unshare -rm sh -c 'mount -t tmpfs -o size=20k none disk && "$@" disk/out
        status=$? && cp -R disk/out out && exit $status' sh "${command[@]}"
    contains "$output" "No space left"
    local kept
    kept=$(wc -l <out/cases.jsonl)
    ((kept > 0 && kept < 40))
    run -0 "${command[@]}" out --resume
    all_ok 40
    same "$(records 'map(.params.n) == [range(2; 42)]')" true
    same "$(records 'map(select(.host == 0)) | length')" "$kept"
}

@test "a plugin replaced during a run stops it, and one merely touched does not" {
    start_and_hold
    mv plugins/faulty.so original.so
    { cat original.so && echo; } >plugins/faulty.so
    rm hold
    finish
    same "$status" 1
    contains "$(<stderr)" "faulty.so has changed"
    mv original.so plugins/faulty.so
    resumes

    rm -r out plugins
    start_and_hold
    touch plugins/faulty.so
    rm hold
    finish
    same "$status $(cases)" "0 $WHOLE"
}

@test "with standard error closed, no message lands in the results" {
    write_experiment
    status=0
    "${RUN[@]}" --set before.variants=cpu/wrong >/dev/null 2>&- || status=$?
    same "$status $(records length)" "1 5"
}

@test "SIGTERM to a live comparison ends what its plugins started" {
    write_experiment
    : >hold
    FAULTY_HOLD=$PWD/hold perflab compare --live test.ini plugins plugins --only held 3>&- &
    supervisor=$!
    eventually test -s hold
    perl -e 'setpgrp(0, shift) or die $!; open(my $mark, ">", "joined"); sleep 100' "$(<hold)" 3>&- &
    local child=$!
    eventually test -e joined
    kill -TERM "$supervisor"
    finish
    eventually is_gone "$child"
}

@test "kill -9 also ends what the plugin has started" {
    cat >child.c <<'C'
#include <stdio.h>
#include <unistd.h>
void work(float *y)
{
    if (fork() == 0) {
        FILE *note = fopen(NOTE, "w");
        fprintf(note, "%d", getpid());
        fclose(note);
    }
    sleep(100);
}
C
    printf '%s\n' '[workload w]' 'buffer.y = f32[1] output' 'reference = cpu/c' '[variant cpu/c]' 'file = child.c' \
        'call = work(y)' '[experiment e]' 'plugin = w' >test.ini
    sed -i "s|NOTE|\"$PWD/child\"|" child.c
    perflab run test.ini --out out --no-ceilings 3>&- &
    supervisor=$!
    eventually test -s child
    kill -9 "$supervisor"
    eventually is_gone "$(<child)"
}

@test "a folder that cannot be made is refused with the real cause" {
    mkdir disk
    unshare -rm mount -t tmpfs none disk || skip "cannot mount a small disk"
    write_experiment
    for out in "" --out=a/b/c; do
        # shellcheck disable=SC2016 # the inner shell expands it
        run -2 unshare -rm sh -c 'mount -t tmpfs -o ro none disk && cd disk &&
            perflab run ../test.ini --plugin-dir ../plugins $1' sh "$out"
        contains "$output" "Read-only"
    done
}
