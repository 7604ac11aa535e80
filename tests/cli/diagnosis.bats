#!/usr/bin/env bats
# The limiter's rules, `explain` and the counted roofline, on invented records and on stored ones.
# shellcheck disable=SC2016,SC2154 # jq's variables; bats sets $stderr

load common
load folders
load charts

# On a GPU of 1 TB/s, 10 TFLOP/s and 100 multiprocessors, slow(NAME) takes 1 ms for 100 MB, and
# has a full grid of a modest kernel. counted(METRICS) gives it counters that accuse nothing.
WORDS='
    def slow($name): ok("gpu/" + $name; 1; 1e-3) + {bytes: 1e8, clock_hz: 1e9,
        kernels: [{name: "k(float*)", launches: 1, share: 1, grid: [8000, 1, 1], block: [256, 1, 1],
                   registers: 32, spill_bytes: 0, shared_bytes: 0, occupancy: 1,
                   occupancy_limit: "", waves: 10}],
        metrics: {launches: 1, registers: 32, spill_bytes: 0, occupancy: 1}};
    def counted($metrics): .metrics += {dram_bytes: 1e8, l2_requested_bytes: 1e8, global_bytes: 1e8,
        local_bytes: 0, counted_flops: 1e6, active_cycles: 1e6, atomic_cycles: 0,
        achieved_occupancy: 0.9, issue_use: 0.1, fma_use: 0.05, l1_use: 0.05, shared_use: 0,
        shared_atomic_use: 0, coalescing: 1, sectors_per_request: 4, atomic_requests: 0,
        active_lanes: 1, stall_memory: 0.1, stall_queue: 0} + $metrics;
    def kernel($facts): .kernels[0] += $facts;'

PLANTED='
    (slow("memory") | .bytes = 9e8 | counted({dram_bytes: 9e8})),
    (slow("arithmetic") | .executed_ops = 9e9 | counted({issue_use: 0.95, fma_use: 0.9})),
    (slow("extra-traffic") | .bytes = 3.7e8 | .metrics.launches = 2 | kernel({launches: 2})
        | counted({dram_bytes: 6.66e8, stall_memory: 0.9})),
    (slow("uncoalesced") | counted({dram_bytes: 6e8, coalescing: 0.125, sectors_per_request: 32})),
    (slow("bank-conflicts") | counted({l1_use: 0.95, shared_use: 0.94, bank_conflicts: 0.875})),
    (slow("spills") | kernel({registers: 255, spill_bytes: 408, occupancy: 0.125,
        occupancy_limit: "registers"}) | counted({dram_bytes: 4e8, local_bytes: 3e8,
        achieved_occupancy: 0.12, stall_memory: 0.6})),
    (slow("occupancy") | kernel({occupancy: 0.125, occupancy_limit: "shared memory"})
        | counted({achieved_occupancy: 0.12, stall_memory: 0.9})),
    (slow("small-grid") | kernel({grid: [2, 2, 1], waves: 0.005})
        | counted({active_cycles: 4e4, issue_use: 0.9})),
    (slow("divergence") | counted({active_lanes: 0.25, issue_use: 0.9})),
    (slow("atomics") | counted({atomic_cycles: 9e5, atomic_requests: 0.5, stall_queue: 0.8})),
    (slow("latency") | counted({stall_memory: 0.9})),
    (slow("launch") | .metrics.launches = 500 | kernel({launches: 500, grid: [16, 1, 1], waves: 0.02})
        | counted({active_cycles: 1e5}))'

diagnosed() {
    folder out "$WORDS $1"
    edit out/run.json '.hosts[0].gpu.multiprocessors = 100 | .hosts[0].ceilings[1] +=
        {launch_seconds: 3e-6, caches: [{level: "L2", bytes_per_s: 3e12}]}'
}

limiters() {
    cases 'map(.limiter) | join(" ")'
}

@test "each limiter is named from its counters" {
    diagnosed "$PLANTED"
    same "$(limiters)" "$(cases 'map(.variant[4:]) | join(" ")')"
    same "$(perflab export out --format json 2>&1 >/dev/null)" ""
}

@test "without counters only the roofs, a small grid and launches are named" {
    diagnosed "($PLANTED) | .metrics |= {launches, registers, spill_bytes, occupancy}"
    same "$(limiters)" "memory arithmetic unknown unknown unknown unknown unknown small-grid unknown unknown unknown launch"
    contains "$(squeezed perflab explain out --variant gpu/spills)" \
        "It has no counter data, so its bottleneck is unknown. Each thread has 255 registers and 408 B of local memory. Its occupancy is at most 13%, limited by registers. - A call takes 1.00 ms. Limiter: unknown. - It has no counters. To get them, run it with measure-counters = yes."
}

# tests/data/limiters is a run of tests/plugins/limiters.ini on an H100.
@test "a real GPU's planted limiters are named, none wrongly without counters, and no twin is accused" {
    local planted='map(select(.variant == "gpu/planted"))'
    local twins='map(select(.variant == "gpu/mended").limiter) | unique'
    cp -r "$SOURCE/tests/data/limiters" out
    chmod -R u+w out
    same "$(cases "$planted | map(select(.limiter == .params.limiter)) | length")" 12
    same "$(cases "$twins")" '["arithmetic","memory"]'
    edit out/cases.jsonl '.metrics |= {launches, registers, spill_bytes, occupancy}'
    same "$(cases "$planted"' | map(select(.limiter != "unknown") | [.params.limiter, .limiter] | unique) | add')" \
        '["memory","arithmetic","small-grid","launch"]'
    same "$(cases "$twins")" '["arithmetic","memory","unknown"]'
}

@test "without a counter for main memory, a limiter is named as before, or that counter is" {
    local folder
    for folder in limiters planted-gpu; do
        rm -rf out
        cp -r "$SOURCE/tests/data/$folder" out
        chmod -R u+w out
        cases 'map(.limiter)' >before
        edit out/cases.jsonl 'del(.metrics.dram_bytes, .kernels[]?.metrics.dram_bytes)'
        same "$(cases 'map(.limiter)' | jq -c -s '[.[0], .[1]] | transpose | map(select(.[0] != .[1]))
            - [["memory", "unknown"]]' before -)" '[["extra-traffic","unknown"]]'
        lacks "$(squeezed perflab explain out)" "bottleneck is unknown"
        contains "$(squeezed perflab explain out)" "this GPU has no counter for that (dram_bytes)"
    done
}

# Both folders are runs of tests/planted/gpu.ini on an H100, where a comment names each line's limiter.
@test "a real GPU's planted flaws get their limiters, lines and gains, also from instrumented code alone" {
    local folder unnamed
    while read -r folder unnamed; do
        folder=$SOURCE/tests/data/$folder
        same "$(cases 'map(select(.variant == "gpu/planted") | (.experiment | sub("second-"; "second ")) as $name
            | .limiter as $own | select(.lines[0].text | contains("/* \($own): \($name) */")
                or ($own == $name and contains("/* \($own) */")) | not) | [$name, $own])' "$folder")" "$unnamed"
        same "$(cases 'map(select(.variant == "gpu/fixed").limiter) - ["memory", "arithmetic", "unknown"]' "$folder")" "[]"
        same "$(cases 'group_by(.experiment) | map(sort_by(.variant) | select(.[1].estimated_gain and .[1].limiter != "host")
            | .[1].estimated_gain * .[0].seconds.median / .[1].seconds.median | . > 1 / 1.5 and . < 1.5)
            | [length >= 15, all]' "$folder")" '[true,true]'
    done <<'END'
planted-gpu []
planted-gpu-instrumented [["latency","unknown"]]
END
}

@test "each kernel of a call has its own diagnosis, and the costliest flaw is the call's" {
    local stored=$SOURCE/tests/data/planted-gpu
    same "$(cases 'map(select(.experiment == "second-kernel") | [.limiter, (.kernels | map(.limiter))])' "$stored")" \
        '[["uncoalesced",["uncoalesced","memory"]],["memory",["memory","memory"]]]'
    contains "$(squeezed perflab explain "$stored" --variant gpu/planted)" \
        "is limited by uncoalesced memory access. The bottleneck is the kernel transpose, which takes 88% of the time."
    # Blended, the figures of these two kernels would accuse neither.
    diagnosed 'slow("a") | .metrics.launches = 2 | counted({active_lanes: 0.7, issue_use: 0.9})
        | .metrics as $all | .kernels |= [.[0] + ({name: "sound", share: 0.6, active_lanes: 1}, {name: "split", share: 0.4, active_lanes: 0.25}
            | {name, share, seconds: (.share / 1000), metrics: ($all + {active_lanes, active_cycles: (.share * 1e6), dram_bytes: 1e6})})]
        | .lines = [{file: "k.cu", line: 1, function: "sound", share: 0.6}, {file: "k.cu", line: 2, function: "split", share: 0.4}]'
    same "$(cases '.[0] | [.limiter, (.estimated_gain * 100 | round), (.kernels | map([.limiter, .estimated_gain])), (.lines | map([.line, .cause]))]')" \
        '["divergence",143,[["arithmetic",null],["divergence",4]],[[2,"divergence"],[1,"unknown"]]]'
    contains "$(squeezed perflab explain out)" "Fixing this should make this kernel about 4 times faster."
    edit out/cases.jsonl '.kernels[].seconds *= 2'
    same "$(limiters)" arithmetic
}

@test "a kernel that takes little of a call's time does not stand for the call" {
    diagnosed '(1e-6, 4e-4) as $each | slow("\($each)") | .metrics.launches = 2 | counted({})
        | .metrics as $all | .kernels |= [.[0] + ({name: "a", share: 0.6}, {name: "b", share: 0.4})
            | .seconds = 2 * .share * $each | .metrics = $all + {active_cycles: (.seconds * 1e9), issue_use: 0.9, dram_bytes: 1e3}]
        | if $each > 1e-6 then .kernels[0].seconds = 6e-4 else . end'
    same "$(cases 'map([.limiter, .kernels[0].limiter])')" '[["unknown","launch"],["arithmetic","arithmetic"]]'
}

@test "small grids are accused without counters only if they run one after another" {
    diagnosed '(1e-3, 8e-3) as $all | slow("\($all)") | .metrics.launches = 8
        | kernel({launches: 8, grid: [8, 1, 1], seconds: $all})'
    same "$(limiters)" "small-grid unknown"
}

@test "a tiled product that keeps L2 busy is not accused, and one that issues too seldom is" {
    diagnosed '(0.55, 0.65) as $use | (slow("tensor_\($use)") | counted({l2_requested_bytes: 2.2e9, tensor_use: $use})),
        (slow("issue_\($use)") | counted({issue_use: ($use + 0.15), achieved_occupancy: 0.18}))'
    same "$(limiters)" "memory latency memory arithmetic"
}

# tests/data/classics has the cases of configs/classics.ini that its verdicts speak of, on an H100.
@test "each verdict of a real run of the classics names a cause" {
    local classics=$SOURCE/tests/data/classics text
    text=$(squeezed perflab show "$classics")
    lacks "$text" "bottleneck is unknown"
    lacks "$text" "no single bottleneck"
    lacks "$text" "no problem that"
    contains "$text" "cpu/blas is limited by poor scaling across threads. It reaches 24% of the CPU's measured f64 roof (960 GFLOP/s). On 1 thread it reaches 50%"
    same "$(cases 'map(select(.variant == "gpu/cublas" and .plugin == "gemm").limiter)' "$classics")" \
        '["latency","launch"]'
}

@test "idle time is not put down to occupancy or latency, nor to launches that cannot explain it" {
    diagnosed '(2, 100) as $launches | (0.125, 1) as $room
        | slow("\($launches)_\($room)") | .metrics.launches = $launches | kernel({launches: $launches, occupancy: $room})
        | counted({active_cycles: 7e5, issue_use: 0.8, achieved_occupancy: $room, stall_memory: 0.4})'
    same "$(limiters)" "unknown unknown launch launch"
    contains "$(squeezed perflab explain out --variant gpu/100_1)" \
        "The GPU is idle for 30% of the call, which makes 100 launches. The rest of the time, instruction issue is at 80% of its limit. Fuse the kernels, give each one more work, or launch them as a CUDA graph. Fixing this should make it about 1.4 times faster. It now reaches 10% of the GPU's measured memory roof (1.00 TB/s), so it cannot get more than 10 times faster."
}

@test "a diagnosis gives its evidence, what to change, and the likely gain" {
    diagnosed "$PLANTED"
    local told variant words
    while read -r variant words; do
        told=$(squeezed perflab explain out --variant "gpu/$variant")
        contains "$told" "$words"
        lacks "$told" "{"
    done <<'END'
extra-traffic Main memory moves 1.80x the declared bytes in 2 launches, and is at 67% of its limit. Fuse the passes, or keep reused data in registers or shared memory. Fixing this should make it about 1.8 times faster.
uncoalesced A warp's request touches 32 sectors on average, and uses only 13% of their bytes. Make neighbouring threads access neighbouring addresses. If nothing else limits it, fixing this should make it about 9 times faster.
bank-conflicts Shared memory is busy 94% of the time, and conflicts cause 88% of that. Pad or swizzle the shared array, so that a warp's lanes use different banks. Fixing this should make it about 8 times faster.
spills Each thread has 255 registers and 408 B of local memory. Local memory accounts for 75% of its traffic. Main memory moves 4.00x the declared bytes. Keep fewer values in each thread, and index its arrays only by constants. If nothing else limits it, fixing this should make it about 9 times faster.
occupancy It has 32 registers per thread and 256 threads per block. Its occupancy is at most 13%, limited by shared memory. Its warps spend 90% of their time waiting for memory.
small-grid The grid is 4 x 256 threads, and the GPU has 100 multiprocessors. Split the work into more blocks. If nothing else limits it, fixing this should make it about 9 times faster. It now reaches 10% of the GPU's measured memory roof (1.00 TB/s), so it cannot get more than 10 times faster.
divergence On average, only 25% of a warp's lanes are active. Arrange the work so that the lanes of a warp take the same path. Fixing this should make it about 4 times faster.
atomics The busiest atomic unit in L2 is in use 90% of the time.
latency No part of the GPU is above 10% of its limit. Its warps spend 90% of their time waiting for memory.
launch A call makes 500 launches of 2.00 us each, and an empty kernel takes 3.00 us.
END
}

@test "an estimate is rounded, and the roof's bound is rounded up" {
    diagnosed 'slow("a") | .bytes = 2.42e8 | counted({active_lanes: 0.334, issue_use: 0.9})'
    contains "$(squeezed perflab explain out)" \
        "about 3 times faster. It now reaches 24% of the GPU's measured memory roof (1.00 TB/s), so it cannot get more than 4.2 times faster."
}

@test "other shapes of a limiter are named too" {
    diagnosed '
        (slow("a") | counted({l1_use: 0.9, shared_use: 0.9, shared_atomic_use: 0.8, bank_conflicts: 0.9})),
        (slow("b") | counted({atomic_requests: 0.5, stall_memory: 0.9})),
        (slow("c") | counted({l2_requested_bytes: 2.4e9, stall_memory: 0.8})),
        (slow("d") | counted({global_bytes: 1e10, l1_use: 0.9, coalescing: 0.4, sectors_per_request: 2.5})),
        (slow("e") | kernel({grid: [100, 1, 1], block: [32, 1, 1], waves: 0.03, occupancy: 0.5})
            | counted({achieved_occupancy: 0.02, stall_memory: 0.9})),
        (slow("f") | counted({stall_barrier: 0.7})),
        (slow("g") | .warnings = ["launch-bound"])'
    same "$(limiters)" "atomics atomics extra-traffic extra-traffic small-grid latency launch"
}

@test "a flaw that costs nothing is not accused" {
    diagnosed '
        (slow("spills_a_little") | kernel({spill_bytes: 8}) | counted({local_bytes: 1e8,
            issue_use: 0.85, l1_use: 0.6, shared_use: 0.58})),
        (slow("few_warps_suffice") | kernel({occupancy: 0.125}) | counted({tensor_use: 0.7,
            achieved_occupancy: 0.12, stall_barrier: 0.6})),
        (slow("gathers_rarely") | counted({coalescing: 0.125, sectors_per_request: 32, issue_use: 0.9})),
        (slow("conflicts_rarely") | counted({bank_conflicts: 0.9, shared_use: 0.05, fma_use: 0.9})),
        (slow("lives_in_shared") | counted({l1_use: 0.9, shared_use: 0.88, bank_conflicts: 0.02})),
        (slow("idle_lanes_wait") | .bytes = 7e8 | counted({dram_bytes: 7e8, active_lanes: 0.4, issue_use: 0.45})),
        (slow("half_warps") | kernel({block: [16, 1, 1]}) | counted({active_lanes: 0.5, issue_use: 0.8})),
        (slow("side_by_side") | .metrics.launches = 16 | kernel({launches: 16, grid: [8, 1, 1]})),
        (slow("one_long_of_many") | .metrics.launches = 301 | kernel({share: 0.7})
            | .kernels += [.kernels[0] + {launches: 300, share: 0.3}])'
    same "$(limiters)" "arithmetic arithmetic arithmetic arithmetic memory memory arithmetic unknown unknown"
}

@test "what cannot be told is unknown" {
    diagnosed '
        (slow("halfway") | .bytes = 6e8), (slow("above") | .bytes = 2e9),
        (slow("cached") | .bytes = 9e8 | .warnings = ["cache-resident"]),
        (slow("overstated") | .executed_ops = 9e9 | .warnings = ["overstated-work"] | counted({})),
        (slow("suspect") | .bytes = 9e8 | .suspect = true), (slow("mixed") | counted({issue_use: 0.55})),
        ended("gpu/failed"; 1; "crashed"; ""), ok("cpu/a"; 1; 1)'
    same "$(cases 'map(.limiter) | unique')" '["unknown"]'
    contains "$(squeezed perflab explain out --variant gpu/mixed)" \
        "It has no single bottleneck. The busiest part of the GPU is instruction issue, at 55% of its limit."
    diagnosed "$PLANTED"
    edit out/run.json '.hosts[0].ceilings = []'
    same "$(cases 'map(select(.variant == "gpu/occupancy" or .variant == "gpu/latency").limiter)')" '["unknown","unknown"]'
    contains "$(squeezed perflab explain out)" "The run measured no ceilings"
}

@test "a verdict diagnoses the best, and a slower rival that has a fault" {
    diagnosed '(slow("library") | .bytes = 9e8),
        (slow("mine") | .bytes = 9e8 | .seconds = timed(4e-3) | counted({active_cycles: 4e6,
            active_lanes: 0.5, issue_use: 0.9}))'
    contains "$(squeezed perflab show out)" "gpu/library is limited by memory bandwidth. It reaches 90% of the GPU's measured memory roof (1.00 TB/s). - gpu/mine is limited by warp divergence."
    lacks "$(perflab show out)" dram_bytes
    contains "$(perflab export out | head -n 1)" metrics.dram_bytes
}

@test "explain prints kernels and counters, of the cases that are asked for" {
    diagnosed '(1, 10, 100) as $n | (slow("a") | .params.n = $n | .flops *= $n
        | if $n == 1 then counted({dram_bytes: 2.5e8}) else . end)'
    run -0 perflab explain out
    same "$(grep '^==' <<<"$output" | xargs)" "== e: gpu/a n=1 == e: gpu/a n=100"
    contains "$(tr -s ' \n' ' ' <<<"$output")" "1 100% 1 8000 256 32 0 0 100% 10.0 1: k(float*)"
    contains "$(tr -s ' ' <<<"$output")" "traffic Main memory traffic 250 MB 100 MB dram_bytes"
    same "$(perflab explain out --case n=1e1 --case cache=cold | grep '^==')" "== e: gpu/a n=10"
    same "$(perflab explain out --all | grep -c '^==')" 3
    run -2 perflab explain out --variant gpu/b
    contains "$output" "no such case"
    run -2 perflab explain out --case n
    contains "$output" "--case takes KEY=VALUE"
    run -0 perflab explain "$SOURCE/tests/data/format-1-gpu"
    contains "$output" "Its kernels were not recorded."
    folder cpu 'ended("cpu/a"; 1; "crashed"; "")'
    run -0 perflab explain cpu
    contains "$output" "nothing to explain"
}

@test "a kernel's name stays text, and a damaged list does no harm" {
    diagnosed '(slow("a") | kernel({name: "k<b>(\u001b[2J)</b>{x:%}]", occupancy_limit: "<i>{a]",
            occupancy: 0.1}) | counted({achieved_occupancy: 0.1})),
        (slow("b") | .kernels = [7, {grid: "x", block: [1e300, -1], share: "all"}, null]
            | counted({dram_bytes: "many", active_lanes: -1, coalescing: 1e308}))'
    without_gnuplot report out
    contains "$(<out/report.html)" "1: k&#60;b&#62;( [2J)&#60;/b&#62;{x:%}]"
    contains "$(<out/report.html)" "limited by &#60;i&#62;{a]."
    run -0 perflab explain out
    lacks "$output" $'\e'
    lacks "$output" nan
    same "$(cases '.[1].kernels | length')" 3
}

@test "the roofline shows a case where it was counted, beside where it is declared" {
    diagnosed '(slow("a") | .executed_ops = 1e9 | counted({dram_bytes: 4e8, counted_flops: 2e9})), slow("b")'
    script_of out kind=roofline
    same "$(series_labels)" "gpu/a|gpu/b"
    script_of out kind=roofline counted=yes
    same "$(series_labels)" "gpu/a|gpu/a, as counted|gpu/b"
    same "$(series_column gpu/a 1) $(series_column gpu/a 2)" "10 1000"
    same "$(series_column 'gpu/a, as counted' 1) $(series_column 'gpu/a, as counted' 2)" "5 2000"
    diagnosed 'slow("b")'
    script_of out kind=roofline counted=yes
    contains "$(words)" "No case has counters."
}

@test "a CPU case far from its roof is put down to scaling only if fewer threads get nearer theirs" {
    local alone expected roof="reaches 25% of the CPU's measured f32 roof (1.00 TFLOP/s)."
    for alone in "1e-2:is limited by poor scaling across threads. It $roof On 1 thread it reaches 80% of the roof for" \
        "2e-2:is partly limited by poor scaling across threads. It $roof On 1 thread it reaches 40% of the roof for" \
        "3e-2:$roof It has no profile, so its bottleneck is unknown (\`perflab explain\` says why)."; do
        expected=${alone#*:}
        folder out "(ok(\"cpu/blas\"; 1000; ${alone%%:*}) | on(1)), (ok(\"cpu/blas\"; 1000; 4e-3) | on(8))"
        edit out/run.json '.hosts[0].ceilings +=
            [{device: "cpu", threads: 1, bytes_per_s: 2e10, ops_per_s: {f32: 1.25e11}}]'
        contains "$(squeezed perflab show out)" "cpu/blas $expected"
    done
}

@test "on a real GPU the estimated gains are near those of the twins" {
    same "$(cases 'group_by(.params.limiter) | map(sort_by(.variant) | select(.[1].estimated_gain)
        | .[1].estimated_gain * .[0].seconds.median / .[1].seconds.median | . > 1 / 1.5 and . < 1.5)
        | [length, all]' "$SOURCE/tests/data/limiters")" '[10,true]'
}

@test "a partial wave, a long block, f64 in an f32 kernel, a lowered clock, the host and narrow loads are named" {
    local busy='counted({active_cycles: 5e5, issue_use: 0.9, fma_use: 0.9})'
    diagnosed '
        (slow("tail") | kernel({grid: [101, 1, 1], waves: 1.01}) | '"$busy"'),
        (slow("imbalance") | '"$busy"'),
        (slow("precision") | counted({issue_use: 0.3, f64_use: 0.3, sfu_use: 0.95})),
        (slow("power") | .warnings = ["throttled"] | counted({l1_use: 0.7, shared_use: 0.7})),
        (slow("host") | .enqueue_seconds = 3e-3),
        (slow("latency") | .bytes = 6.3e8 | counted({dram_bytes: 6.3e8, stall_memory: 0.9})),
        (slow("waits") | .warnings = ["synchronises"] | '"$busy"'),
        (slow("special") | counted({issue_use: 0.3, f64_use: 0, sfu_use: 0.95}))'
    edit out/run.json '.hosts[0].gpu.peak_clock_hz = 1.25e9'
    same "$(limiters)" "tail imbalance precision power host latency host arithmetic"
    same "$(cases 'map(.estimated_gain // 0 | . * 100 | round)')" '[199,199,633,125,300,135,200,0]'
    contains "$(squeezed perflab explain out --variant gpu/power)" "The GPU ran at 1.00 GHz instead of 1.25 GHz."
}

@test "a call that is little longer than a launch gains only that launch" {
    diagnosed 'slow("a") | .seconds = timed(8e-6) | .bytes = 1e5 | .warnings = ["launch-bound"]'
    same "$(cases '.[0] | [.limiter, .estimated_gain]')" '["launch",1.6]'
}

# On a CPU of 100 GB/s and 8 threads, sampled(NAME; LOST) takes 1 ms for 5 MB, and has two hot lines.
CPU_WORDS='
    def sampled($name; $lost): ok("cpu/" + $name; 1; 1e-3) + {bytes: 5e6,
        metrics: ({busy_threads: 8, working_threads: 8, vector_share: 0, streamed_bytes: 0, page_faults: 100, lost_imbalance: 0}
            + ($lost | with_entries(.key |= "lost_" + gsub("-"; "_")))),
        lines: [{file: "k.c", line: 3, share: 0.6, text: "innocent();", lost: {}},
                {file: "k.c", line: 7, share: 0.4, text: "guilty();", instruction: "nop", lost: $lost}]};'

@test "each limiter of a CPU is named from its figures, with its own line first" {
    folder out "$CPU_WORDS"'
        ("scalar", "strided", "dependency", "branches", "slow-instruction", "denormals", "page-faults",
         "contention", "imbalance", "serial") as $flaw | sampled($flaw; {($flaw): 0.375})'
    same "$(limiters)" "$(cases 'map(.variant[4:]) | join(" ")')"
    same "$(cases 'map(.limiter as $own | [.estimated_gain, (.lines | map([.line, .cause == $own]))]) | unique')" \
        '[[1.6,[[7,true],[3,false]]]]'
    contains "$(squeezed perflab explain out --variant cpu/branches)" \
        'cpu/branches is limited by mispredicted branches. It spends 40% of its time at k.c:7: `guilty();`.'
    same "$(perflab export out --format json 2>&1 >/dev/null)" ""
}

@test "near a roof, or when it costs little, a CPU's flaw is not accused" {
    folder out "$CPU_WORDS"'
        (sampled("at_roof"; {scalar: 0.9}) | .bytes = 9e7), (sampled("near_roof"; {scalar: 0.9}) | .bytes = 6.5e7),
        (sampled("streams"; {scalar: 0.9}) | .metrics.streamed_bytes = 9e7), sampled("slight"; {strided: 0.2}),
        (sampled("computes"; {}) | .executed_ops = 5e8 | .metrics.vector_share = 1),
        (sampled("alone"; {serial: 0.875}) | .metrics.working_threads = 1),
        (sampled("alone_of_8"; {serial: 0.875}) | .metrics.working_threads = 1 | on(8)),
        (sampled("suspect"; {scalar: 0.9}) | .suspect = true)'
    same "$(limiters)" "memory memory unknown unknown arithmetic unknown serial unknown"
    same "$(cases '[.[0].lines[].cause, .[-1].lines]')" '["memory","memory",null]'
}

@test "a verdict diagnoses the user's own variant first, and explain sets two side by side" {
    folder out "$CPU_WORDS"'(sampled("library"; {}) | .seconds = timed(5.5e-5) | .metrics.vector_share = 1),
        sampled("other"; {}), (sampled("mine"; {scalar: 0.9}) | .seconds = timed(2e-3))' \
        '[variant mm:cpu/mine]' 'file = k.c' 'call = k()'
    [[ $(squeezed perflab show out) == *"- cpu/mine is not vectorised"*"- cpu/library is limited by memory"* ]]
    lacks "$(perflab show out)" busy_threads
    local told
    told=$(squeezed perflab explain out --variant cpu/mine --variant cpu/library)
    contains "$told" "Limiter memory scalar First hot line k.c:3 k.c:7 Vector share of the instructions on data 100% 0"
    lacks "${told#*what differs}" "Threads at work"
}

@test "a line of source stays text everywhere, and damaged lines do no harm" {
    folder out "$CPU_WORDS"'
        (sampled("a"; {scalar: 0.9}) | .lines[1] += {file: "<i>.c", text: "if (a<b && c) x[%s] = \"\u001b[2J\"; // *_{y:%}_* \\end </table><script>"}),
        (sampled("b"; {}) | .lines = [7, {file: 3, line: -1, share: 1e300, lost: []}, null])'
    without_gnuplot report out
    contains "$(<out/report.html)" '&#60;/table&#62;&#60;script&#62;'
    lacks "$(<out/report.html)" '<i>.c'
    contains "$(cases '.[0].lines[0].text')" 'if (a<b && c) x[%s] = " [2J"; // *_{y:%}_* \end </table><script>'
    lacks "$(perflab export out --format markdown)" '</table><script>'
    lacks "$(perflab export out --format latex)" '\end </table>'
    run -0 perflab explain out
    lacks "$output" $'\e'
    lacks "$output" nan
    contains "$(tr -s ' \n' ' ' <<<"$output")" 'x[%s] = " [2J"; // *_{y:%}_*'
}

@test "a search's tunables keep their letter case in explain and in what matters" {
    folder out '((1, 2, 4) as $tile | (1, 2, 3) as $rows | ok("cpu/a"; 1; $tile)
            + {phase: "search", tuning: {$tile, $rows}}),
        ok("cpu/a"; 1; 1) + {phase: "final", tuning: {tile: 1, rows: 2}}' \
        '[variant mm:cpu/a]' 'tunable.TILE = 1' 'tunable.Rows = 1'
    contains "$(perflab explain out)" "TILE=1 Rows=2"
    contains "$(squeezed perflab show out)" "TILE 100%, each of the others under 5%"
}

@test "advice on a loop with no source line allows for a library" {
    folder out "$CPU_WORDS"' sampled("a"; {scalar: 0.9})'
    lacks "$(squeezed perflab explain out)" "in a library"
    folder bare "$CPU_WORDS"' sampled("a"; {scalar: 0.9}) | .lines[1] += {file: "libm.so", line: null, text: ""}'
    contains "$(squeezed perflab explain bare)" "If that code is in a library, try another function instead."
}
