#!/usr/bin/env bats
# shellcheck disable=SC2154 # run --separate-stderr sets $stderr

load common

DATA=$SOURCE/tests/data/array-beam
CPU="cpu/naive, cpu/simd"
GPU="gpu/reduce, gpu/direct, gpu/tuned, gpu/table"

# grids FILE GRIDS PITCH ORIGIN FREQUENCY...: an observation with its gains in closed form.
grids() {
    LC_ALL=C awk -v grids="$2" -v pitch="$3" -v origin="$4" -v freqs="${*:5}" \
        -f "$DATA/grids.awk" >"$1"
}

# corners FILE WIDTH HEIGHT TILT
corners() {
    LC_ALL=C awk -v width="$2" -v height="$3" -v tilt="$4" -f "$DATA/corners.awk" >"$1"
}

# Seven files, whose stations need a table of 2 to 8 planes.
hard_tables() {
    local height
    for height in 0 0.005 0.02 0.06 0.12 0.2 0.3; do
        corners "corners-$height.txt" 6.5 "$height" 0.1
    done
    echo "observation = $(echo corners-*.txt | sed 's/ /, /g')"
}

use_emulated_table() {
    grep -q 'define HAVE_CUDA' "$PERFLAB_BUILD/config.h" || skip "perflab was built without CUDA"
    use_emulated_gpu
    export STAND_IN_SOURCE="#include \"$SOURCE/plugins/array-beam/table.cuh\""
}

# experiment VARIANTS LINE...: a section that samples as little as it can.
experiment() {
    printf '%s\n' "[experiment beam]" "plugin = array-beam" "max-time = 1ms" "variants = $1" "${@:2}"
}

# Eight files: 1 to 1536 elements, grating lobes, fine, coarse, falling and uneven channels, an
# origin at the centre of the Earth, and a station so large that a plain f32 sum would drift.
known_gains() {
    local sizes="1x1 2x1 1x16 48x32"
    grids fine.txt "$sizes" 1.25 0 "$(seq -s ' ' 240000000 195312 242929680)"
    grids coarse.txt "$sizes" 1.25 0 "$(seq -s ' ' 250000000 -9000000 115000000)"
    grids uneven.txt "$sizes" 1.25 0 1.1e8 1.2e8 1.31e8 2.5e8
    grids nearly-even.txt "$sizes" 1.25 0 2e8 2.001e8 2.00201e8 2.003e8
    grids far.txt "$sizes" 1.25 5e6 1.5e8 1.6e8 1.7e8
    grids dense.txt 150x150 0.2 0 1.5e8 1.501e8 1.502e8
    cp "$DATA/line.txt" "$DATA/realistic.txt" .
    echo "observation = $(echo ./*.txt | sed 's/ /, /g')"
}

# line.txt has a station that climbs too steeply for a table.
table_gives_known_gains() {
    measure < <(experiment gpu/table "$(known_gains)")
    same "$(records 'map(select(.status != "ok") | [(.params.observation | sub(".*/"; "")), .status])')" \
        '[["line.txt","skipped"]]'
    same "$(records length)" 8
    rm -r out
}

AWKWARD=("stations, times, sources, elements = (1, 1, 1, 1), (2, 3, 7, 7), (3, 2, 67, 449), (1, 1, 17, 1536)"
    "channels, spacing = (1, even), (3, even), (6, even), (7, even), (10, even), (11, even), (14, even), (31, even), (5, uneven)"
    "sky = all")

# refused SED_SCRIPT MESSAGE: line.txt, edited so, stops the run before anything is measured.
refused() {
    sed "$1" "$DATA/line.txt" >bad.txt
    measure < <(experiment cpu/simd "observation = bad.txt")
    same "$status" 2
    contains "$stderr" "bad.txt"
    contains "$stderr" "$2"
    [[ ! -e out/cases.jsonl ]]
}

@test "array-beam: CPU variants give the known gains at every SIMD level" {
    local files level
    files=$(known_gains)
    measure < <(experiment cpu/naive "$files")
    all_ok 8
    same "$(records 'map([.coverage, .tolerance]) | unique')" '[["full",2e-05]]'
    for level in portable avx2 avx512; do
        rm -r out
        PERFLAB_SIMD=$level measure < <(experiment cpu/simd "$files")
        all_ok 8
        same "$(records 'map([.coverage, .tolerance]) | unique')" '[["full",0.0001]]'
    done
}

@test "array-beam: CPU variants verify at awkward sizes" {
    measure < <(experiment "$CPU" "${AWKWARD[@]}")
    all_ok 72
    for level in portable avx2; do
        rm -r out
        PERFLAB_SIMD=$level measure < <(experiment cpu/simd "${AWKWARD[@]}")
        all_ok 36
    done
}

@test "array-beam: terms count only the sources above the horizon" {
    measure < <(experiment cpu/simd "observation = $DATA/realistic.txt")
    # 9 of its 12 times and sources are up, at 3 channels and 368 + 752 + 95 elements.
    same "$(records '.[0] | [.items, .item_name, .flops, .derived.sources, .derived.elements]')" \
        "[$((9 * 3 * 1215)),\"terms\",0,6,405]"
}

@test "array-beam: a size set beside a file is said to have no effect" {
    measure < <(experiment cpu/simd "observation = $DATA/line.txt" "sources = 150, 7")
    same "$(records 'map(.warnings | tostring | contains("sources has no effect"))')" "[false,true]"
}

@test "array-beam: uneven channels declare the work of the direct path" {
    measure < <(experiment cpu/simd "stations = 3" "times = 2" "sources = 5" "spacing = even, uneven")
    same "$(records 'map([.items, .unit, .executed_ops / .items])')" \
        '[[150000,"f32",11],[150000,"f32",28]]'
}

@test "array-beam: a wrong gain in a file is laid at the file's door" {
    sed 's/^1.0 1.0 1.0$/1.0 0.9995 1.0/' "$DATA/line.txt" >off.txt
    measure < <(experiment "$CPU" "observation = off.txt")
    same "$status" 1
    same "$(records 'map(.status)')" '["wrong","wrong"]'
    contains "$(records '.[0].warnings')" "gain 5 of the file is itself 0.0005 from the definition"
}

@test "array-beam: phases too large for f32 skip a case and say so" {
    grids wide.txt 2x1 4000 0 2.5e8
    grids vast.txt 2x1 1e8 0 2.5e8
    measure < <(experiment "$CPU" "observation = wide.txt, vast.txt")
    same "$status" 0
    same "$(records 'map(.status) | unique')" '["skipped"]'
    contains "$(records '.[0].message')" "radians, too large for f32"
    contains "$(records '.[3].message')" "far more than f32 can resolve"
}

@test "array-beam: a file may have CRLF, a BOM, any layout, and neither angles nor gains" {
    sed '1s/^/\xef\xbb\xbf/; s/$/\r/' "$DATA/realistic.txt" >windows.txt
    tr '\n' '\t' <"$DATA/realistic.txt" >one-line.txt
    sed '/^2457769/s/ .*//; /^gains/,/^end/cend' "$DATA/realistic.txt" >bare.txt
    measure < <(experiment cpu/naive "observation = windows.txt, one-line.txt, bare.txt")
    all_ok 3
}

@test "array-beam: a malformed file gets its line and cause" {
    refused 'd' "line 1: expected 'arraybeam', but the file ends"
    refused '1s/1/2/' "line 1: expected format version 1, found '2'"
    refused '2s/3/0/' "line 2: the number of stations must be a whole number from 1 to 1e12, not 0"
    refused '2s/4$/1e12/' "line 9: channel 5 of 1000000000000: expected a frequency, found 'times'"
    refused '2s/24/23/' "line 35: expected 'stations' after source 23, found '2.75587"
    refused '3s/0.9075711965560913/52/' "line 3: a declination must be in radians"
    refused '5s/.*/1,2e8/' "line 5: channel 1 of 4: expected a frequency, found '1,2e8'"
    refused '6s/.*/nan/' "line 6: channel 2 of 4: expected a frequency, found 'nan'"
    refused '10s/2457769.546875/57769.046875/' "line 10: time 1 of 1: a Julian date must be"
    refused '10s/ .*/ 132.5/' "line 10: time 1 of 1: the sidereal angle of this date is 2.313326818"
    refused '38s/16$/1.5/' "line 38: station 2 of 3: a number of elements must be a whole number"
    refused '41s/^/\x00/' "line 41: byte 0x00 is not ASCII text"
    refused "42s/^/$(printf '1%.0s' {1..90})/" "line 42: a token is longer than 80 characters"
    refused '50q' "line 50: element 11 of 48: expected an x offset, but the file ends"
    refused '90d' "line 185: gain 286 of 288: expected a gain, found 'end'"
    refused '186a7' "line 187: expected nothing after 'end', found '7'"
}

@test "array-beam: a problem beyond any memory is skipped" {
    measure < <(experiment cpu/simd "stations = 1e12" "times = 1e12" "elements = 1e12")
    same "$(records '.[0].status')" skipped
}

@test "array-beam: gpu/table is right on an emulated GPU, with any number of planes" {
    use_emulated_table
    measure < <(experiment gpu/table "$(hard_tables)")
    all_ok 7
    same "$(records 'map(.kernels[].name | select(startswith("tabulate")) | .[-1:]) | sort | add')" 2345678
    same "$(records 'map(select(.suspect or .error > 5e-5)) | length')" 0
}

@test "array-beam: gpu/table gives the known gains on an emulated GPU, and takes awkward sizes" {
    uses_slow_tool
    use_emulated_table
    table_gives_known_gains
    measure < <(experiment gpu/table "sky = all" "spacing = uneven" \
        "stations, times, sources, elements, channels = (1, 1, 1, 1, 1), (9, 3, 11, 7, 2), (2, 33, 2, 49, 3)")
    all_ok 3
}

@test "array-beam: gpu/table's sums do not drift where every term is the same" {
    use_emulated_table
    grids point.txt 150x150 0 0 1.5e8
    measure < <(experiment gpu/table "observation = point.txt")
    all_ok 1
}

@test "array-beam: gpu/table says where no table will do" {
    use_emulated_table
    corners steep.txt 6.5 0.5 0.1
    corners wide.txt 2000 0 0.1
    measure < <(experiment gpu/table "observation = steep.txt, wide.txt")
    same "$(records 'map(.status) | unique')" '["skipped"]'
    contains "$(records '.[0].message')" "too far from flat"
    contains "$(records '.[1].message')" "more than 2 GiB"
    rm -r out
    measure < <(experiment gpu/table "stations = 1" "times = 1" "sources = 1" "elements = 1048577")
    contains "$(records '.[0].message')" "more than 2^20 elements"
}

@test "array-beam: GPU variants give the known gains [gpu]" {
    need_gpu
    table_gives_known_gains
    measure < <(experiment "${GPU%, gpu/table}" "$(known_gains)")
    all_ok 24
}

@test "array-beam: GPU variants verify at awkward sizes [gpu]" {
    need_gpu
    measure < <(experiment "$GPU" "${AWKWARD[@]}")
    all_ok 144
}

@test "array-beam: gpu/direct takes any block, and gpu/tuned any team [gpu]" {
    need_gpu
    measure < <(experiment "gpu/direct" "times = 3" "sources = 41" "channels = 3" "sky = all" \
        "block = 1, 33, 1024" "shared = 0, 1")
    all_ok 6
    rm -r out
    measure < <(experiment "gpu/tuned" "times = 7" "sources = 11..2816 times 2" "channels = 1, 9" \
        "elements = 701" "sky = all")
    all_ok 18
}

@test "array-beam: gpu/table is right with any number of planes [gpu]" {
    need_gpu
    measure < <(experiment gpu/table "$(hard_tables)")
    all_ok 7
}

@test "array-beam: gpu/tuned takes the table for many sources, unless the stations are small [gpu]" {
    need_gpu
    measure < <(experiment gpu/tuned "channels = 1" "sources, elements = (150, 500), (10000, 500), (10000, 8)")
    all_ok 3
    same "$(records 'map(.kernels | any(.name == "look_up"))')" '[false,true,false]'
    same "$(records 'map(select(.suspect)) | length')" 0
}

@test "array-beam: more than 2^31 outputs [gpu]" {
    need_gpu
    call_once < <(experiment "$GPU" "stations = 3" "times = 101" "sources = 443003" "channels = 16" \
        "elements = 2" "cache = hot" "transfer-memory = none")
    skip_if_memory_is_short
    all_ok 4
}

@test "array-beam: compute-sanitizer finds nothing [gpu]" {
    need_gpu
    sanitizer_finds_nothing 10 < <(experiment "$GPU" "stations = 2" "times = 1" "sources = 37" "elements = 601" \
        "sky = all" "channels = 1, 9" "shared = 0, 1")
}

@test "array-beam: gpu/tuned declares 13 special functions for 10 uneven terms [gpu]" {
    need_gpu
    measure < <(experiment gpu/tuned "stations = 1" "times = 2" "sources = 5" "spacing = uneven")
    same "$(records 'map([.status, .items, .unit, .executed_ops])')" '[["ok",50000,"sfu",65000]]'
}
