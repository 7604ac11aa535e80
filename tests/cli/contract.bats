# perflab check: what it tells a plugin's author.
load common

check() {
    run perflab check "$1" --plugin-dir "$PERFLAB_BUILD/tests/plugins/flawed" \
        --plugin-dir "$TEST_PLUGINS" "${@:2}"
}

@test "a sound plugin passes, at its own awkward sizes, and leaves no results" {
    mkdir work && cd work
    check sound
    same "$status" 0
    same "$(ls)" ""
}

@test "a verify that admits to sampling may miss one element" {
    check honestly_sampled
    same "$status" 0
}

@test "a verify that passes a corrupted output is caught" {
    local plugin
    for plugin in always_passes misses_first misses_last loose_tolerance; do
        check "$plugin"
        same "$plugin $status" "$plugin 1"
        contains "$output" verify
    done
}

@test "a verify that gives no verdict is caught" {
    check no_verdict
    same "$status" 1
    contains "$output" verify
}

@test "a variant that fails at odd sizes is caught, with the size" {
    check even_sizes_only
    same "$status" 1
    [[ $output =~ n\ ?=\ ?7 ]]
}

@test "a plugin that does not load, or is not there, is bad input" {
    check newer_abi
    same "$status" 2
    contains "$output" 99
    check suond
    same "$status" 2
    contains "$output" sound
}
