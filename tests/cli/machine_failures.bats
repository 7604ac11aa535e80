# A failure of the machine is never a case's final result.
# shellcheck disable=SC2154,SC2016
load common
load kernel_files

RUN=(perflab run w.ini --out out --quick --no-ceilings --no-charts)

@test "a TMPDIR that cannot be used stops the run, and a resume does every case" {
    doubling </dev/null >w.ini
    TMPDIR=$PWD/absent run -1 "${RUN[@]}"
    contains "$output" "set TMPDIR"
    same "$(records length)" 0
    run -0 "${RUN[@]}" --resume
    all_ok 1
}

@test "a compiler that finds the disk full stops the run" {
    printf '#!/bin/sh\n[ "$1" != --version ] && [ -n "$FULL" ] || exec cc "$@"\n%s\n' \
        'echo "as: fatal error: cannot write: No space left on device"; exit 1' >full-cc
    chmod +x full-cc
    doubling <<<$'[variant cpu/a]\nfile = plain.c\ncompiler = ./full-cc\ncall = twice(n, x, y)' >w.ini
    FULL=1 run -1 "${RUN[@]}"
    contains "$output" "No space left on device"
    same "$(records 'map(.variant)')" '["cpu/plain"]'
    run -0 "${RUN[@]}" --resume
    all_ok 2
}

@test "a resume tries a killed worker's case again, but not one that crashed" {
    cat >k.c <<'END'
#include <signal.h>
#include <stdlib.h>
void f(int signal, int n, const float *x, float *y)
{
    if (getenv("DIES")) raise(signal);
    while (n--) y[n] = 2 * x[n];
}
END
    printf '[variant cpu/%s]\nfile = k.c\ncall = f(%d, n, x, y)\n' killed 9 aborts 6 | doubling >w.ini
    DIES=1 run -1 "${RUN[@]}"
    same "$(records 'map([.status, .retry])')" '[["ok",null],["crashed",true],["crashed",null]]'
    run -1 "${RUN[@]}" --resume
    same "$(records 'map("\(.variant) \(.status)") | sort')" '["cpu/aborts crashed","cpu/killed ok","cpu/plain ok"]'
}

@test "kill -9 leaves nothing in TMPDIR" {
    mkdir tmp
    printf '#!/bin/sh\ntouch started; exec sleep 60\n' >slow && chmod +x slow
    doubling </dev/null | sed 's,^reference = .*,reference-command = ./slow,' >w.ini
    TMPDIR=$PWD/tmp "${RUN[@]}" >/dev/null 2>&1 3>&- &
    local tries
    for ((tries = 0; tries < 600; tries++)); do [[ -e started ]] || sleep 0.05; done
    [[ -n $(find tmp -name x.npy) ]]
    kill -9 $!
    for ((tries = 0; tries < 200; tries++)); do [[ -z $(ls tmp) ]] || sleep 0.05; done
    same "$(ls tmp)" ""
}
