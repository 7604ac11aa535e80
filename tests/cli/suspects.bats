# The checks on a verified case: what they catch, and what they must let pass.
# shellcheck disable=SC2154,SC2016
# bats file_tags=clock
load common
load kernel_files

# try PLUGIN VARIANTS [LINE]...: with the usual sampling, since the checks' effort follows it.
try() {
    local options=(--no-ceilings)
    [[ -z ${CEILINGS:-} ]] || options=()
    [[ -z ${DEVICE:-} ]] || options+=(--device "$DEVICE")
    rm -rf out
    printf '%s\n' '[experiment e]' "plugin = $1" "variants = $2" 'max-time = 100ms' "${@:3}" >test.ini
    run --separate-stderr perflab run test.ini --out out --plugin-dir "$TEST_PLUGINS" --no-charts \
        "${options[@]}" "${WITHOUT_COUNTERS[@]}" ${STRICT:+--strict}
}

# For each variant, what was found in its cases: their status if not ok, their suspicions, or sound.
findings() {
    records 'map({name: .variant[4:], found: (
            if .status != "ok" then .status
            elif .suspect then .warnings | map(select(test(
                "^(stale|skips|unset|reads|unsteady|unfinished|extra|host|far|loose|ignores)"))) | join("+")
            else "sound" end)})
        | group_by(.name) | map("\(.[0].name)=\(map(.found) | unique | join("/"))") | join(" ")'
}

kept_answers() {
    try careless "$(printf "$1/%s, " honest packs remembers works_early keeps_gap stashes) $1/skips" \
        'type = f32, f64, i32, u16' 'cache = cold, hot'
    same "$(findings)" "honest=sound keeps_gap=stale-answer packs=sound remembers=stale-answer \
skips=skips-outputs stashes=stale-answer works_early=stale-answer"
    same "$status" 0
}

latent_faults() {
    try careless "$1/unset_scratch, $1/underreads, $1/honest" 'type = f32, i32'
    same "$(findings)" "honest=sound underreads=reads-outside unset_scratch=unset-memory"
    same "$status" 0
}

rare_fault() {
    local cache
    for cache in cold hot; do
        try careless "$1/lapses" "cache = $cache"
        same "$(findings)" lapses=wrong
        contains "$(records '.[0].message')" "gap[4095]"
    done
}

weak_verification() {
    try careless "$1/honest" 'oddity = lenient, blind_to_gap'
    same "$(findings)" honest=loose-verify
    try careless "$1/honest" 'oddity = swamped'
    same "$(findings)" honest=ignores-inputs
}

answers_that_are_not_finite() {
    try careless "$1/honest" 'oddity = infinite, nan' 'type = f32, f64'
    same "$(findings)" honest=sound
    try careless "$1/honest" 'oddity = undeclared_nan'
    same "$(findings)" honest=wrong
    contains "$(records '.[0].message')" PERFLAB_MAY_BE_NAN
}

overstated_work() {
    CEILINGS=1 try careless "$1/honest" 'claim = 1, 1e9'
    same "$(records 'map(.suspect // false)')" '[false,true]'
    same "$(findings)" honest=far-above-roof/sound
}

# checked VARIANT: that variant's lines of the check.
checked() {
    awk -v variant="$1" '/^ *[cg]pu\// { inside = $1 == variant } inside' <<<"$output"
}

check_finds_the_same() {
    run perflab check careless --plugin-dir "$TEST_PLUGINS" --device "${2:-$1}" --no-sanitize
    same "$status" 1
    local pair
    for pair in remembers=stale-answer works_early=stale-answer keeps_gap=stale-answer \
        skips=skips-outputs unset_scratch=unset-memory underreads=reads-outside lapses=later stashes=stale-answer; do
        contains "$(checked "$1/${pair%=*}")" "${pair#*=}"
    done
    [[ $(checked "$1/honest")$(checked "$1/packs") =~ ^(\ *[a-z/]+\ +ok[^$'\n']*){2}$ ]]
}

@test "an answer that is kept, whole or in part, is suspect in every type" {
    kept_answers cpu
}

@test "[gpu] an answer that is kept, whole or in part, is suspect in every type" {
    need_gpu
    kept_answers gpu
}

@test "[gpu] skipped outputs are found in a partly written buffer" {
    need_gpu
    try careless 'gpu/honest, gpu/skips' 'oddity = holes'
    same "$(findings)" "honest=sound skips=skips-outputs"
}

@test "so is one that is kept in a static variable, or until the inputs change" {
    STRICT=1 try careless 'cpu/hoards, cpu/memoises' 'newton = 200' 'cache = cold, hot'
    same "$(findings)" "hoards=stale-answer memoises=stale-answer"
}

# A slow verify makes a fresh worker too costly to start without cause.
@test "so is one that a static variable has kept since an earlier case or a trial" {
    try careless cpu/hoards 'cache = cold, hot' 'oddity = slow'
    same "$(findings)" hoards=stale-answer
    try careless cpu/hoards 'oddity = slow' 'tune.shortcut = 1, 2'
    same "$(records 'map(select(.phase == "final") | .suspect)')" '[true]'
    try careless cpu/hoards_if_tuned 'oddity = slow' 'shortcut = 0, 1'
    same "$(records 'map(.suspect)')" '[null,true]'
}

@test "so is one that is kept in a thread-local variable" {
    try careless cpu/hoards_in_thread 'oddity = slow'
    same "$(findings)" hoards_in_thread=stale-answer
}

@test "so is a part that scaling or mirroring the inputs leaves as it is" {
    try summary 'cpu/honest, cpu/early' 'summary = place, positives, distance, peak'
    same "$(findings)" "early=stale-answer honest=sound"
    try summary 'cpu/honest, cpu/early' 'oddity = edited'
    same "$(findings)" "early=stale-answer honest=sound"
}

@test "--strict finds a part that is kept with a problem, also if that is dear to make again" {
    STRICT=1 try careless cpu/stashes 'n = 2M' 'newton = 16'
    same "$(findings)" stashes=stale-answer
}

@test "skipped outputs are found among a halo too" {
    try summary 'cpu/honest, cpu/skips' 'oddity = halo' 'cache = cold, hot'
    same "$(findings)" "honest=sound skips=skips-outputs"
}

@test "unset scratch is found where a maximum would pass over a NaN" {
    try summary cpu/unset_maximum
    same "$(findings)" unset_maximum=unset-memory
}

@test "a rare fault is found among answers that all differ" {
    try summary 'cpu/wobbles, cpu/lapses' 'cache = cold, hot'
    same "$(findings)" "lapses=wrong wobbles=sound"
}

@test "a reference that is made in prepare does not make a sound variant suspect" {
    try summary 'cpu/honest, cpu/early' 'oddity = early_reference' 'cache = cold, hot'
    same "$(findings)" "early=stale-answer honest=sound"
}

@test "a variant that refuses other inputs passes, and is said to be unexamined" {
    try summary cpu/refuses
    same "$(records 'map([.status, .suspect, .scrutiny, any(.warnings[]; . == "unexamined")])')" \
        '[["ok",null,"part",true]]'
}

@test "unset scratch and a harmless-looking read outside a buffer are suspect" {
    latent_faults cpu
}

@test "[gpu] unset scratch or shared memory and a read outside a buffer are suspect" {
    need_gpu
    latent_faults gpu
    try careless 'gpu/unset_shared, gpu/honest'
    [[ $(findings) =~ ^honest=sound\ unset_shared=(unset-memory|wrong)$ ]]
}

@test "one wrong call in twenty is found, and its worst element is named" {
    rare_fault cpu
}

@test "[gpu] one wrong call in twenty is found, and its worst element is named" {
    need_gpu
    rare_fault gpu
}

@test "a verify that proves nothing makes its cases suspect" {
    weak_verification cpu
    try summary cpu/honest 'oddity = generated'
    same "$(findings)" honest=loose-verify
}

@test "[gpu] a verify that proves nothing makes its cases suspect" {
    need_gpu
    weak_verification gpu
}

@test "an infinity may be right, and so may a NaN where the buffer allows it" {
    answers_that_are_not_finite cpu
}

@test "[gpu] an infinity may be right, and so may a NaN where the buffer allows it" {
    need_gpu
    answers_that_are_not_finite gpu
}

@test "work far above the roof is suspect" {
    overstated_work cpu
}

@test "so is hot work that outruns every cache" {
    CEILINGS=1 try summary cpu/returns 'n = 24k' 'cache = hot'
    contains "$(findings)" far-above-roof
}

@test "[gpu] work far above the roof is suspect" {
    need_gpu
    overstated_work gpu
}

@test "a thread that is not counted, or not waited for, is found" {
    try parallel 'cpu/team, cpu/helper, cpu/unjoined' 'n = 64k'
    [[ $(findings) =~ ^helper=extra-threads\ team=sound\ unjoined=(wrong|unfinished(\+extra-threads)?)$ ]] ||
        { findings && false; }
}

@test "[gpu] forks that join, graphs, atomics and thousands of launches raise no alarm" {
    need_gpu
    try parallel 'gpu/plain, gpu/joined, gpu/graph, gpu/atomics, gpu/pieces' 'n = 64k' 'cache = cold, hot'
    same "$(findings)" "atomics=sound graph=sound joined=sound pieces=sound plain=sound"
    same "$(records '[.[].warnings[] | select(test("stream|synchronises|overlap"))]')" '[]'
}

@test "[gpu] runs that share the GPU do not make each other suspect" {
    need_gpu
    printf '%s\n' '[experiment e]' 'plugin = parallel' 'variants = gpu/plain, gpu/joined, gpu/graph' \
        'n = 1k, 64k, 1M' 'max-time = 20ms' >test.ini
    seq 6 | xargs -P 6 -I {} perflab run test.ini --plugin-dir "$TEST_PLUGINS" --out out{} \
        --no-charts --no-ceilings --strict "${WITHOUT_COUNTERS[@]}"
    same "$(cat out?/cases.jsonl | jq -s -c 'map(select(.suspect) | .warnings)')" '[]'
}

@test "[gpu] a stream that is never joined, and work on the host, are found" {
    need_gpu
    try parallel 'gpu/unjoined, gpu/host' 'n = 64k, 4M'
    same "$(records 'map(select(.variant == "gpu/unjoined") | any(.warnings[]; . == "other-stream"))')" \
        '[true,true]'
    contains "$(findings)" "host=host-work "
}

@test "check finds what run finds" {
    check_finds_the_same cpu
    contains "$(checked cpu/hoards)" stale-answer
}

@test "[gpu] check finds what run finds" {
    need_gpu
    check_finds_the_same gpu
}

@test "[gpu] plain check finds a race that is always won" {
    need_gpu
    command -v compute-sanitizer >/dev/null || skip "compute-sanitizer is not installed"
    run -1 perflab check careless --plugin-dir "$TEST_PLUGINS" --device gpu --set 'variants=gpu/honest, gpu/races'
    contains "$(checked gpu/races)" racecheck
    [[ $(checked gpu/honest) == *ok* && $(checked gpu/honest) != *check:* ]]
}

@test "[opencl] kept answers and skipped outputs are suspect in every type" {
    use_opencl
    kept_answers gpu
    try careless 'gpu/honest, gpu/skips' 'oddity = holes'
    same "$(findings)" "honest=sound skips=skips-outputs"
}

@test "[opencl] unset scratch or local memory and a read outside a buffer are suspect" {
    use_opencl
    latent_faults gpu
    try careless 'gpu/unset_shared, gpu/honest'
    [[ $(findings) =~ ^honest=sound\ unset_shared=(unset-memory|wrong)$ ]] || { findings && false; }
}

@test "[opencl] a rare fault, a weak verify and work far above the roof are found, and NaNs may be right" {
    use_opencl
    rare_fault gpu
    weak_verification gpu
    answers_that_are_not_finite gpu
    overstated_work gpu
}

@test "[opencl] check finds what run finds" {
    use_opencl
    check_finds_the_same gpu opencl
}

@test "a suspect case exits 0, and 1 with --strict" {
    try careless 'cpu/honest, cpu/remembers'
    same "$status" 0
    contains "$output" SUSPECT
    contains "$(tr '\n' ' ' <<<"$output")" PERFLAB_RESIDENT
    STRICT=1 try careless 'cpu/honest, cpu/remembers'
    same "$status" 1
    STRICT=1 try careless cpu/honest
    same "$status" 0
    same "$(records 'map([.method, .scrutiny])')" '[[3,"full"]]'
}

@test "a suspect configuration cannot win a search, and only finalists are examined" {
    try careless cpu/tuned 'newton = 200' 'tune.shortcut = 0..3' 'tune-strategy = exhaustive'
    same "$status" 0
    same "$(records 'map(select(.phase == "final") | [.tuning.shortcut, .suspect // false])')" '[[0,false]]'
    same "$(records '.[:4] | map(.scrutiny)')" '[null,null,null,null]'
    contains "$(<out/winners.ini)" "shortcut = 0"
}

@test "a search with nothing but suspects recommends none" {
    try careless cpu/tuned 'tune.shortcut = 1, 2'
    same "$(records 'map(select(.phase == "final") | .suspect)')" '[true]'
    run ! grep -s shortcut out/winners.ini
}

@test "a live comparison fails a build that has turned suspect" {
    mkdir new
    cc -shared -fPIC -O2 -DREGRESSED=1 -I"$SOURCE/core/include" -o new/careless.so \
        "$SOURCE/tests/plugins/careless.c" -x c - -lm <<<'const unsigned char roots_fatbin[1];'
    printf '[experiment e]\nplugin = careless\nvariants = cpu/tuned\n' >live.ini
    run -1 perflab compare --live live.ini "$TEST_PLUGINS" new
    contains "$output" stale-answer
}

# Stands for a scheduler whose turns, for a while, hold up just the calls on new inputs.
@test "a spell of delays in step with the inputs is not taken for a kept answer" {
    cat >held.c <<'END'
#include <unistd.h>
void twice(int n, const float *x, float *y)
{
    static float last;
    static int delays;
    if (x[0] != last && delays++ < 12) usleep(1000);
    last = x[0];
    for (int i = 0; i < n; i++) y[i] = 2 * x[i];
}
END
    measure_doubling <<<$'[variant cpu/held]\nfile = held.c\ncall = twice(n, x, y)'
    all_sound 2
}
