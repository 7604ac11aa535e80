# Shared by the tests of Python variants.
# shellcheck shell=bash

# use_python MODULE...: takes the first interpreter that has them all. CI must have those that
# PERFLAB_REQUIRE_MODULES lists.
use_python() {
    local python found asan
    for python in ${PERFLAB_PYTHON:-python3 /usr/bin/python3}; do
        "$python" -c 'import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))' "$@" &&
            found=$("$python" -c 'import sys; print(sys.executable)') && break
    done 2>/dev/null
    [[ -n ${found:-} || " ${PERFLAB_REQUIRE_MODULES:-} " != *" ${*: -1} "* ]] || return 1
    [[ -n ${found:-} ]] || skip "no Python with $*"
    export PERFLAB_PYTHON=$found
    asan=$(ldd "$PERFLAB_BUILD/perflab-worker" | awk '/libasan/ { print $3 }')
    [[ -n $asan ]] || return 0
    [[ $* == numpy || $* == json ]] || skip "$* cannot run under AddressSanitizer"
    # Its runtime must be loaded first. The interpreter never frees all that it has, and some tests crash it.
    # shellcheck disable=SC2016 # the script expands them
    printf '#!/bin/sh\nLD_PRELOAD=%s ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0:handle_segv=0 exec %s "$@"\n' "$asan" "$found" >sanitized-python
    chmod +x sanitized-python
    PERFLAB_PYTHON=$PWD/sanitized-python
}

# variants DEVICE ARRAYS <<<"NAME: STATEMENT" or "NAME: SETUP :: STATEMENT" on each line
variants() {
    local name code
    while read -r name code; do
        printf '[variant %s/%s]\narrays = %s\n' "$1" "${name%:}" "$2"
        [[ $code != *" :: "* ]] || printf 'setup = %s\n' "${code% :: *}"
        printf 'run = %s\n' "${code#* :: }"
    done
}
