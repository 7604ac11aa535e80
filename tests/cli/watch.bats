#!/usr/bin/env bats
# run --watch: each save measures all that it concerns, and nothing else.
# shellcheck disable=SC2016,SC2154 # jq's variables; bats sets $stderr

load common
load kernel_files
load python

teardown() {
    [[ -z ${WATCHER:-} ]] || kill "$WATCHER" 2>/dev/null || true
}

# Waits until the watcher has finished one more run. ./out is then its newest folder.
next_run() {
    RUNS=$((RUNS + 1))
    local tries
    for ((tries = 0; $(grep -c 'watching for changes' log) < RUNS; tries++)); do
        if ((tries > 2400)) || ! kill -0 "$WATCHER"; then
            cat log >&2
            return 1
        fi
        sleep 0.05
    done
    ln -sfn "saves/$(find saves -mindepth 1 -maxdepth 1 2>/dev/null | wc -l)" out
}

# watch [OPTION]... <<<INI
watch() {
    cat >test.ini
    mkfifo keys
    : >log
    perflab run test.ini --watch --out saves --quick --no-charts "${WITHOUT_COUNTERS[@]}" "${FEW_SAMPLES[@]}" \
        "$@" <>keys >shown 2>log 3>&- &
    WATCHER=$! RUNS=0
    next_run
}

# save FILE SED_SCRIPT
save() {
    sed -i "$2" "$1"
    next_run
}

# measured [FIELD]: "VARIANT=STATUS" of the cases that the last run has measured itself.
measured() {
    records "map(select(.kept_from | not) | \"\(${1:-.variant[4:]})=\(.status)\") | unique | join(\" \")"
}

# A workload with the variants a and b. Only a includes by.h, from a folder of its own.
two_variants() {
    mkdir include
    echo '#define BY 2' >include/by.h
    printf '%s\n' '#include "include/by.h"' 'void f(int n, const float *x, float *y) { while (n--) y[n] = BY * x[n]; }' >a.c
    echo 'void g(int n, const float *x, float *y) { while (n--) y[n] = x[n] + x[n]; }' >b.c
    printf '%s\n' '[variant cpu/a]' 'file = a.c' 'call = f(n, x, y)' '[variant cpu/b]' 'file = b.c' 'call = g(n, x, y)' |
        doubling >doubling.ini
}

@test "a save measures only the variants that use the file, into a whole folder" {
    two_variants
    watch --set run.threads=1 <doubling.ini
    same "$(measured)" "a=ok b=ok plain=ok"
    save b.c 's/x\[n\] + x\[n\]/2 * x[n]/'
    same "$(measured)" "b=ok"
    same "$(records 'map([.variant, .kept_from]) | sort')" '[["cpu/a","1"],["cpu/b",null],["cpu/plain","1"]]'
    same "$(jq -c '.hosts | map([(.ceilings | length), (.inputs | keys | map(split("/")[-1]))])' out/run.json)" \
        '[[1,["a.c","b.c","by.h","plain.c"]]]'
    contains "$(<log)" "perflab: b.c changed"
    same "$(sed -n '/^Changes in the time of a call since: saves\/1/,/^Measured on/p' shown | grep -o 'cpu/[a-z]*')" cpu/b
    contains "$(perflab show out)" "kept (2 cases)"
    [[ $(perflab show out) != *Incomplete* ]]
    save include/by.h 's/2/3/'
    same "$(measured)" "a=wrong"
    same "$(records 'map(.kept_from) | sort')" '[null,"1","2"]'
    contains "$(<shown)" BROKEN
    kill "$WATCHER"
    local code=0
    wait "$WATCHER" || code=$?
    same "$code" 130
}

@test "a save of the reference judges every variant again, and Enter measures all" {
    two_variants
    watch --no-ceilings <doubling.ini
    save plain.c 's/2 \*/3 */'
    same "$(measured)" "a=wrong b=wrong plain=ok"
    contains "$(<shown)" "The reference now gives a different answer"
    save plain.c 's/3 \*/2 */'
    echo >keys
    next_run
    same "$(measured)" "a=ok b=ok plain=ok"
}

@test "an edit of the experiment file measures the cases that it changes" {
    two_variants
    watch --no-ceilings <doubling.ini
    save test.ini '$a n = 1000'
    save test.ini 's/^n = 1000/n = 500, 1000/'
    same "$(measured .params.n)" "500=ok"
    same "$(records 'sort_by(.case) | map([.case, .params.n])')" '[[0,500],[1,500],[2,500],[3,1000],[4,1000],[5,1000]]'
    save test.ini 's/^file = a.c/&\nflags = -O1/'
    same "$(measured)" "a=ok"
    save test.ini '1i # a comment'
    same "$(measured)" ""
    save test.ini '$a seed = 7'
    same "$(measured)" "a=ok b=ok plain=ok"
    save test.ini 's/call = twice(n/&\/2/'
    [[ $(records 'map(select(.kept_from)) | length') == 0 ]]
}

@test "mistakes do not end it, and a repair is set against the last time" {
    two_variants
    echo 'no C' >>include/by.h
    watch --no-ceilings <doubling.ini
    same "$(measured)" "a=error b=ok plain=ok"
    save include/by.h '$d'
    same "$(measured)" "a=ok"
    save b.c '1i #include "new.h"'
    same "$(measured)" "b=error"
    echo >new.h
    next_run
    same "$(measured)" "b=ok"
    contains "$(grep '^Changes' shown | tail -n 1)" "since: saves/2"
    save test.ini '$a no key'
    contains "$(<log)" "test.ini:"
    save test.ini '$d'
    all_ok 3
}

@test "a rebuilt plugin or library is measured again" {
    echo 'float factor(void) { return 2; }' | cc -shared -fPIC -x c - -o libby.so
    echo 'float factor(void); void f(int n, const float *x, float *y) { while (n--) y[n] = factor() * x[n]; }' >a.c
    printf '%s\n' '[variant cpu/a]' 'file = a.c' 'flags = -L.' 'libraries = by' 'call = f(n, x, y)' | doubling >doubling.ini
    mkdir plugins && cp "$PERFLAB_BUILD/plugins/.libs/batchmm.so" plugins
    printf '%s\n' '[experiment p]' 'plugin = batchmm' 'variants = cpu/naive' 'count = 8' >>doubling.ini
    watch --no-ceilings --plugin-dir plugins <doubling.ini
    echo 'float factor(void) { return 3; }' | cc -shared -fPIC -x c - -o new.so && mv new.so libby.so
    next_run
    same "$(measured)" "a=wrong"
    { cat plugins/batchmm.so && echo; } >new.so && mv new.so plugins/batchmm.so
    next_run
    same "$(measured)" "a=wrong naive=ok"
}

@test "a search is kept with its trials" {
    two_variants
    sed -i 's/^file = a.c/&\ntunable.pad = 1\ndefines = pad/; $a tune.pad = 1, 2, 3' doubling.ini
    watch --no-ceilings <doubling.ini
    save b.c '1i /* saved */'
    same "$(measured)" "b=ok"
    same "$(records 'map(select(.phase == "search")) | length')" 3
    cmp saves/{1,2}/winners.ini
    save test.ini 's/1, 2, 3/1, 2/'
    same "$(measured)" "a=ok"
}

@test "Python's modules count, and so do the sources that they name" {
    use_python numpy
    echo 'BY = 2' >helper.py
    echo '#define BY 2' >by.h
    echo 'def error(y, x): return abs(y - 2 * x).max()' >judge.py
    printf '%s\n' 'import helper' 'def f(x): return helper.BY * x' >a.py
    printf '%s\n' 'import pathlib' 'BY = int((pathlib.Path(__file__).parent / "by.h").read_text().split()[-1])' \
        'def f(x): return BY * x' >b.py
    watch --no-ceilings <<'END'
[workload doubling]
param.n = 1000
buffer.x = f32[n]
buffer.y = f32[n] output
language = python
verify = import judge; error = judge.error(y, x)
max-error = 1e-6
[variant cpu/a]
file = a.py
run = y = f(x)
[variant cpu/b]
file = b.py
run = y = f(x)
[experiment e]
plugin = doubling
END
    same "$(measured)" "a=ok b=ok"
    save helper.py 's/2/2.0/'
    same "$(measured)" "a=ok"
    save by.h 's/2/3/'
    same "$(measured)" "a=ok b=wrong"
    save judge.py 's/2 \*/3 */'
    same "$(measured)" "a=wrong b=ok"
}

@test "a new file that hides a used one is measured, and one that nothing uses is not" {
    two_variants
    sed -i 's|include/||' a.c
    sed -i 's/^file = a.c/&\nflags = -Iinclude/' doubling.ini
    watch --no-ceilings <doubling.ini
    echo 'int unused;' >include/other.c
    next_run
    same "$(measured)" ""
    echo '#define BY 3' >by.h
    next_run
    same "$(measured)" "a=wrong"
    rm by.h
    next_run
    same "$(measured)" "a=ok"
    echo '#define BY 3' >by.h
    next_run
    same "$(measured)" "a=wrong"
}

@test "the next save finds a header or a compiler that has changed out of sight" {
    mkdir bin early project
    cd project
    two_variants
    sed -i 's|include/||' a.c
    sed -i 's|^file = a.c|&\nflags = -I../early -Iinclude|; s|^file = b.c|&\ncompiler = ../bin/mine|' doubling.ini
    ln -s "$(command -v gcc)" ../bin/mine
    watch --no-ceilings <doubling.ini
    echo '#define BY 3' >../early/by.h
    save test.ini '$a # saved'
    same "$(measured)" "a=wrong"
    command -v clang || skip "no clang"
    ln -sf "$(command -v clang)" ../bin/mine
    save test.ini '$a # saved'
    same "$(measured)" "a=wrong b=ok"
}

@test "Enter imports Python's framework afresh" {
    use_python numpy
    mkdir site project
    "$PERFLAB_PYTHON" -c 'import numpy; print(numpy.__path__[0])' >found
    cp -rs "$(<found)"* site
    cp --remove-destination "$(<found)/__init__.py" site/numpy
    echo 'FACTOR = 2' >>site/numpy/__init__.py
    export PYTHONPATH=$PWD/site
    cd project
    printf '%s\n' '[variant cpu/a]' 'arrays = numpy' 'run = y = np.FACTOR * x' | doubling >doubling.ini
    watch --no-ceilings <doubling.ini
    same "$(measured)" "a=ok plain=ok"
    echo 'FACTOR = 3.0' >>../site/numpy/__init__.py
    echo >keys
    next_run
    same "$(measured)" "a=wrong plain=ok"
}

@test "a repair is seen in a file that no compiler has come to" {
    two_variants
    sed -i '1i #include <missing.h>' include/by.h
    sed -i 's/b\.c/later\/b.c/' doubling.ini
    watch --no-ceilings <doubling.ini
    mkdir later && cp b.c later
    next_run
    same "$(measured)" "a=error b=ok plain=ok"
    save include/by.h 1d
    same "$(measured)" "a=ok"
}

@test "a save ends a case that hangs" {
    two_variants
    watch --no-ceilings <doubling.ini
    cp b.c sound
    printf '%s\n' '#include <stdio.h>' 'void g(int n, const float *x, float *y) { fopen("hangs", "w"); for (volatile int i = 1; i;); }' >new
    mv new b.c
    timeout 120 sh -c 'until [ -e hangs ]; do sleep 0.05; done'
    mv sound b.c
    next_run
    contains "$(<log)" "that run is unfinished; its cases so far are in saves/2"
    same "$(measured)" "b=ok"
}

@test "a baseline's tuning is searched for, and variants of one name are told apart" {
    two_variants
    sed -i 's/^file = a.c/&\ntunable.pad = 1\ndefines = pad/; $a tune.pad = 1..30\ntune-budget = 2' doubling.ini
    cp b.c other.c
    printf '%s\n' '[workload other]' 'param.n = 8' 'buffer.x = f32[n]' 'buffer.y = f32[n] output' 'reference = cpu/b' \
        '[variant other:cpu/b]' 'file = other.c' 'run = g(n, x, y);' '[experiment o]' 'plugin = other' >>doubling.ini
    sed -i 's/variant cpu/variant doubling:cpu/' doubling.ini
    watch --no-ceilings <doubling.ini
    save test.ini 's/^tune-budget.*/&\nbaseline = cpu\/a pad=27/'
    same "$(measured)" "a=ok"
    same "$(records 'any(.tuning.pad == 27)')" true
    save b.c '1i /* saved */'
    same "$(measured .experiment)" "e=ok"
}

@test "a reference command's modules count" {
    need_numpy
    two_variants
    echo 'BY = 2' >helper.py
    printf '%s\n' 'import numpy, os, sys, helper' \
        'numpy.save(sys.argv[1] + "/y.npy", helper.BY * numpy.load(sys.argv[1] + "/x.npy"))' >ref.py
    sed -i 's/^reference = .*/reference-command = python3 -m ref/' doubling.ini
    unset PYTHONDONTWRITEBYTECODE
    watch --no-ceilings <doubling.ini
    same "$(measured)" "a=ok b=ok plain=ok"
    [[ ! -e __pycache__ ]]
    save helper.py 's/2/3/'
    same "$(measured)" "a=wrong b=wrong plain=wrong"
    save helper.py 's/3/2/'
    save b.c '$a // saved'
    same "$(measured)" "a=ok b=ok plain=ok"
}

# replaced_while_loading FILE LINE: the variant takes BY by that line, and then puts ./next in FILE's place.
replaced_while_loading() {
    printf '%s\n' 'import os' "$2" "if os.path.exists('next'): os.rename('next', '$1')" >a.py
    printf '%s\n' '[variant cpu/a]' 'file = a.py' 'run = y[:] = BY * x' | doubling >doubling.ini
    watch --no-ceilings <doubling.ini
    contains "$(measured)" "a=wrong"
}

@test "a module's save counts if it comes just after its import" {
    use_python numpy
    echo 'BY = 2' >helper.py
    echo 'BY = 3' >next
    replaced_while_loading helper.py 'from helper import BY'
}

@test "and so does an extension module's" {
    use_python numpy
    # The definition is a PyModuleDef, spelled out so that Python's headers are not needed.
    local by
    for by in 2 3; do
        cc -x c -shared -fPIC -o "$by.built" - <<<"void *PyModule_Create2(void *, int);
int PyModule_AddIntConstant(void *, const char *, long);
static long definition[16] = {1, [5] = (long)\"helper\", [7] = -1};
void *PyInit_helper(void)
{ void *m = PyModule_Create2(definition, 3); PyModule_AddIntConstant(m, \"BY\", $by); return m; }"
    done
    mv 2.built helper.so && mv 3.built next
    replaced_while_loading helper.so 'from helper import BY'
}

@test "a variant that writes a source of its own does not start run after run" {
    use_python numpy
    printf '%s\n' 'import pathlib, time' '(pathlib.Path(__file__).parent / "made.c").write_text(str(time.time()))' >a.py
    printf '%s\n' '[variant cpu/a]' 'file = a.py' 'run = y = 2 * x' | doubling >doubling.ini
    watch --no-ceilings <doubling.ini
    save a.py '$a # saved'
    contains "$(<log)" "made.c changed during this run too"
    same "$(ls saves)" $'1\n2\n3'
}

@test "--watch refuses what cannot be watched" {
    run -2 --separate-stderr perflab run missing.ini --watch
    contains "$stderr" "cannot watch missing.ini: No such file"
    run -2 --separate-stderr perflab run "$SOURCE/configs/roofline.ini" --watch --resume
    contains "$stderr" "--watch does not go with --resume"
}
