#!/usr/bin/env bats
# tests/data/format-1 and format-1-gpu are runs as release 0.1.0 wrote them, but for their paths
# and the machine's name. Every release must open them: never edit them, or make them again.
load common
load folders

FROZEN=$SOURCE/tests/data/format-1

@test "a format 1 folder gives the numbers that it always did" {
    same "$(cases 'map(.status) | group_by(.) | map([.[0], length])' "$FROZEN")" '[["crashed",1],["ok",9],["skipped",2]]'
    same "$(cases 'map(.speedup.median | values)' "$FROZEN")" \
        '[0.042017,1,0.00366,1,1,0.649999,0.164279,1,1.666847]'
    text=$(squeezed perflab show "$FROZEN")
    contains "$text" "256 cpu/blas (1) 464 us 12% 72.3 GFLOP/s 67% f32 baseline"
    contains "$text" "between 3 rounds"
    contains "$text" "workload array-beam, observation=line.txt, cache=cold"
    contains "$text" "544 Mterms/s"
    contains "$text" "x=3 idle=1 wins, of 6 tried; it ties with x=3 idle=0"
    lacks "$text" unfinished
}

@test "every command that reads results takes a format 1 folder" {
    for format in csv json gbench markdown latex; do
        contains "$(perflab export "$FROZEN" --format "$format")" cpu/blas
    done
    run -0 perflab compare "$FROZEN" "$FROZEN"
    contains "$output" "9 within the threshold"
    perflab plot "$FROZEN" --out charts
    [[ -n $(find charts -name '*.gp') ]]
    perflab report "$FROZEN" --out page
    contains "$(<page/report.html)" "Format 1"
}

@test "a format 1 folder from a GPU keeps its search and its transfers" {
    text=$(squeezed perflab show "$FROZEN-gpu")
    contains "$text" "NVIDIA H100"
    contains "$text" "tile_m=128 tile_n=256 tile_k=8 thread_m=8 thread_n=16 wins, of 48 tried among 312"
    contains "$text" "gpu/regtile 2.65 ms"
    contains "$text" "1.03x"
}

@test "the gallery's results open whole" {
    for folder in "$SOURCE"/plots/results/*/; do
        run -0 --separate-stderr perflab show "$folder"
        same "${stderr?}" ""
        lacks "$output" unfinished
    done
}
