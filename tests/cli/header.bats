# The plugin header under other compilers, and the promise that old plugins keep working.
load common

FROZEN=$SOURCE/tests/data/abi-1

# compiles COMPILER LANGUAGE STANDARD...
compiles() {
    command -v "$1" || skip "no $1"
    local standard
    for standard in "${@:3}"; do
        "$1" -x "$2" -std="$standard" -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror \
            -I"$SOURCE/core/include" -fsyntax-only - <<'END'
#ifndef __cplusplus
#include <tgmath.h>
#endif
#include <perflab/plugin.h>
#include <perflab/plugin.h>
perflab_status use(perflab_case *c);
perflab_status use(perflab_case *c)
{
    perflab_log(c, "%d", 1);
    perflab_warn(c, "plain");
    PERFLAB_TRY(perflab_allocate(c));
    return c->gpu ? perflab_decline(c, "plain") : perflab_fail(c, "%s", "why");
}
END
    done
}

@test "the header compiles as C" {
    compiles cc c c99 c11 c17 c2x
}

@test "the header compiles as C++" {
    compiles c++ c++ c++11 c++17 c++20
}

@test "the header compiles with Clang" {
    compiles clang c c99 c17
    compiles clang c++ c++11 c++20
}

frozen_cases() {
    cc -I"$FROZEN" -O1 -fPIC -shared -o frozen.so "$FROZEN/frozen.c" -lm
    echo 3 >factor.txt
    measure --plugin-dir . --device "$1" <<'END'
[experiment a]
plugin = frozen
n = 1009
offset = 0.5
precision = f64
file = factor.txt
END
    all_ok 1
    same "$(records '.[0] | [.flops, .bytes, .items, .item_name, .unit, .executed_ops]')" \
        '[2018,16144,1009,"things","f64",4036]'
    same "$(records '.[0] | [.derived.factor, .coverage, .tolerance]')" '[3,"full",1e-12]'
    contains "$(records '.[0].warnings | tostring')" "frozen warning 1009"
    same "$(jq -r '.hosts[0].libraries.frozenlib' out/run.json)" 1.2.3
}

@test "a plugin built from the version 1 header runs, and every service answers it" {
    frozen_cases cpu
    echo nonsense >factor.txt
    run -2 perflab run test.ini --plugin-dir . --dry-run
    contains "$output" "line 1: no factor"
}

@test "[gpu] a plugin built from the version 1 header launches its kernel" {
    need_gpu
    frozen_cases gpu
}

# Prints C that prints the offset of each field, and the value of each constant, of version 1.
layout_printer() {
    echo '#include <perflab/plugin.h>'
    echo '#include <stdio.h>'
    echo 'int main(void) {'
    cc -E -P "$FROZEN/perflab/plugin.h" | tr '\n' ' ' | tr ';' '\n' | awk '
        function show(value) { print "printf(\"" value " %ld\\n\", (long)" value ");" }
        { for (rest = $0; match(rest, /PERFLAB_[A-Z0-9_]+ =/); rest = substr(rest, RSTART + RLENGTH))
              show(substr(rest, RSTART, RLENGTH - 2)) }
        /typedef struct perflab_[a-z]+ \{/ { type = $3; sub(/.*\{/, "") }
        /^ *\}/ { type = "" }
        type && match($0, /\(\*[a-z_]+\)/) { $0 = substr($0, RSTART + 2, RLENGTH - 3) }
        type { count = split($0, fields, ",")
               for (i = 1; i <= count; i++) {
                   sub(/\[.*/, "", fields[i]); sub(/.*[ *]/, "", fields[i])
                   show("offsetof(" type ", " fields[i] ")")
               } }'
    echo '}'
}

@test "every field and constant of version 1 is where it was" {
    layout_printer >layout.c
    cc -I"$FROZEN" layout.c -o frozen
    cc -I"$SOURCE/core/include" layout.c -o now
    diff <(./frozen) <(./now)
    contains "$(./now)" "offsetof(perflab_plugin, check_file)"
    contains "$(./now)" "PERFLAB_HOST_ONLY 64"
}
