#!/usr/bin/env bats
# The check that holds the core's folders to their order.

load common

setup() {
    [[ -x $SOURCE/.ci/layers ]] || skip "not a checkout"
    cd "$BATS_TEST_TMPDIR" || return
    mkdir -p core/{util,plan,results,present,cli,worker/device} build/core/{util,cli}
    touch core/{util,plan,results,present,cli,worker,worker/device}/own.h
}

# faults FILE LINE: what the check says once that line is all that the file holds.
faults() {
    echo "$2" >"core/$1"
    "$SOURCE/.ci/layers" core build 2>&1 || echo refused
    rm "core/$1"
}

@test "a folder may include those below it, however far, and no other" {
    same "$(faults present/a.c '#include "util/own.h"')" ""
    same "$(faults cli/a.c '#include "plan/own.h"')" ""
    same "$(faults worker/a.c '#include "worker/device/own.h"')" ""
    same "$(faults present/a.c '#include "plan/own.h"')" \
        $'present/a.c: includes plan/own.h, but present may not use plan\nrefused'
    contains "$(faults plan/a.h '#include <results/own.h>')" "plan may not use results"
    contains "$(faults util/a.c '#include "../cli/own.h"')" "util may not use cli"
    contains "$(faults cli/a.c '#include "worker/own.h"')" "cli may not use worker"
    contains "$(faults worker/device/a.c '#include "worker/own.h"')" "worker/device may not use worker"
}

@test "a new folder must be given a place" {
    mkdir core/extra
    contains "$(faults extra/a.c '#include "util/own.h"')" "extra/a.c: its folder has no place"
}

@test "a symbol counts even without its header" {
    echo 'int above(void) { return 0; }' >core/cli/above.c
    echo 'int above(void); int below(void) { return above(); }' >core/util/below.c
    cc -c core/cli/above.c -o build/core/cli/above.o
    cc -c core/util/below.c -o build/core/util/below.o
    run -1 "$SOURCE/.ci/layers" core build
    same "$output" "util/below.c: links to above in cli/above.c, but util may not use cli"
}

@test "stored JSON is read by name only at the bottom" {
    same "$(faults results/a.c 'get_text(host, "hostname");')" ""
    contains "$(faults present/a.c 'get_text(host, "hostname");')" "present/a.c:1: reads JSON by name"
}

# ring COUNT: that many files in util, each of which calls the next.
ring() {
    local i
    for ((i = 0; i < $1; i++)); do
        echo "int f$(((i + 1) % $1))(void); int f$i(void) { return f$(((i + 1) % $1))(); }" >"core/util/f$i.c"
        cc -c "core/util/f$i.c" -o "build/core/util/f$i.o"
    done
}

@test "four files may link in a cycle, and five may not" {
    ring 4
    run -0 "$SOURCE/.ci/layers" core build
    ring 5
    run -1 "$SOURCE/.ci/layers" core build
    contains "$output" "util: 5 files link in a cycle:"
    contains "$output" " util/f4.c"
}
