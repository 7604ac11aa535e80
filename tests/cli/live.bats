# bats file_tags=clock
load common

BUILDS=$PERFLAB_BUILD/tests/plugins

live() {
    printf '[experiment s]\nplugin = spin\nvariants = %s\nmicroseconds = 100\n' "$1" >live.ini
    run perflab compare --live live.ini "$BUILDS/.libs" "${@:2}"
}

gate_works_on() {
    live "$1" "$BUILDS/same/.libs"
    same "$status" 0
    contains "$output" "Passed: 1 "
    live "$1" "$BUILDS/slower/.libs"
    same "$status" 1
    contains "$output" "SLOWER"
}

@test "a live comparison passes an unchanged build and fails a slower one" {
    gate_works_on cpu/spin
}

@test "[gpu] a live comparison passes an unchanged build and fails a slower one" {
    need_gpu
    gate_works_on gpu/spin
}

@test "--threshold allows a slowdown" {
    live cpu/spin "$BUILDS/slower/.libs" --threshold 60%
    same "$status" 0
}

@test "a plugin that the new folder lacks is missing, not taken from the search path" {
    mkdir empty
    live cpu/spin empty --plugin-dir "$TEST_PLUGINS"
    same "$status" 1
    contains "$output" "1 missing"
    live cpu/spin empty --plugin-dir "$TEST_PLUGINS" --allow-missing
    same "$status" 1
    contains "$(tr -s ' \n' ' ' <<<"$output")" "No case could be timed in both versions"
}

@test "an old folder without the plugin is bad input" {
    mkdir empty
    printf '[experiment s]\nplugin = spin\n' >live.ini
    run -2 perflab compare --live live.ini empty "$TEST_PLUGINS" --plugin-dir "$TEST_PLUGINS"
    contains "$output" "empty has none of the source files or plugins"
}

@test "a case that fails in the old build is not compared" {
    printf '[experiment f]\nplugin = faulty\nvariants = cpu/crash, cpu/first_call\n' >live.ini
    run -1 perflab compare --live live.ini "$TEST_PLUGINS" "$TEST_PLUGINS"
    contains "$output" "old crashed"
    contains "$output" "old wrong"
    contains "$output" "2 not compared"
}

@test "builds whose defaults make different problems are not compared" {
    mkdir changed
    LC_ALL=C sed 's/\x00100\x00/\x00200\x00/' "$TEST_PLUGINS/spin.so" >changed/spin.so
    printf '[experiment s]\nplugin = spin\nvariants = cpu/spin\n' >live.ini
    run -1 perflab compare --live live.ini "$TEST_PLUGINS" changed
    contains "$output" "microseconds was 100 and is now 200"
    contains "$output" "1 missing"
}

@test "a build that dies after so many calls is never broken against itself" {
    printf '[experiment f]\nplugin = choosy\nlibrary = quick\nthreads = 1\ndies_at = 40..45\n' >live.ini
    run -1 perflab compare --live live.ini "$TEST_PLUGINS" "$TEST_PLUGINS" --threshold 500%
    contains "$output" "FAILED: 6 not compared."
}
