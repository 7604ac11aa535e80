# A variant runs with the libraries that it names, and its record says so.
# shellcheck disable=SC2154,SC2016
load common
load kernel_files

# library PATH FACTOR [OPTION]...: one whose soname is libk.so.1.
library() {
    mkdir -p "$(dirname "$1")"
    echo "void scale(long n, const float *x, float *y) { while (n--) y[n] = $2 * x[n]; }" |
        cc -O1 -shared -fPIC -Wl,-soname,libk.so.1 -x c - -o "$1" "${@:3}"
}

# scaling LIBRARY...: a file with a variant for each; the first is the reference.
scaling() {
    local library number=0
    echo 'void scale(long n, const float *x, float *y);' >k.h
    printf '%s\n' '[workload w]' 'param.n = 1000' 'buffer.x = f32[n]' 'buffer.y = f32[n] output' \
        'reference = cpu/v0' 'file = k.h' 'threads-used = one' 'call = scale(n, x, y)'
    for library; do printf '[variant cpu/v%d]\n%b\n' $((number++)) "$library"; done
    printf '[experiment e]\nplugin = w\n'
}

needs_deep_binding() {
    ! grep -q __asan_init "$PERFLAB_BUILD/perflab-worker" || skip "AddressSanitizer forbids RTLD_DEEPBIND"
}

@test "libraries with one soname are told apart by run and check" {
    library old/libk.so.1 2
    library new/libk.so.1 3
    library same/libk.so.1 2.0f -g
    scaling 'libraries = '{old,new,same}/libk.so.1 >w.ini
    echo 'n = 1k, 2k, 1M' >>w.ini
    measure <w.ini
    same "$(records 'group_by(.variant) | map(map(.status) | unique)')" '[["ok"],["wrong"],["ok"]]'
    same "$(records 'map(select(.variant == "cpu/v2").shared_libraries | keys[]) | unique[]')" "$(realpath same/libk.so.1)"
    run -1 perflab check w.ini
    [[ $output =~ cpu/v1\ +FAILED && $output =~ cpu/v2\ +ok ]]
}

@test "a copy of a library under another name is the one that runs" {
    library libk.so.1 2
    library libk-new.so 3
    scaling 'libraries = ./libk.so.1' 'libraries = ./libk-new.so' >w.ini
    measure <w.ini
    same "$(records 'map(.status)')" '["ok","wrong"]'
}

@test "a library that a library needs is told apart too" {
    local side factor=2
    for side in old new; do
        library $side/libk.so.1 $((factor++))
        echo 'void scale(long, const float *, float *); void outer(long n, const float *x, float *y) { scale(n, x, y); }' |
            cc -shared -fPIC -x c - -x none $side/libk.so.1 -Wl,-rpath,"$PWD/$side" -o "lib$side.so"
    done
    scaling 'libraries = ./lib'{old,new}.so | sed 's/= scale(/= outer(/' >w.ini
    sed -i s/scale/outer/ k.h
    measure <w.ini
    same "$(records 'map(.status)')" '["ok","wrong"]'
}

@test "a variant runs its own library, though the plugin has one of that soname" {
    needs_deep_binding
    library old/libk.so.1 1
    library new/libk.so.1 5
    cc -shared -fPIC -O1 -I"$SOURCE/core/include" "$SOURCE/core/cli/template/my-kernel.c" -o my-kernel.so \
        -Wl,--no-as-needed old/libk.so.1 -Wl,-rpath,"$PWD/old" -lm
    cat >k.c <<'END'
#include <stdio.h>
void scale(long, const float *, float *);
void say(void) { float x = 1, y; scale(1, &x, &y); fprintf(stderr, "factor %g\n", y); }
END
    measure --plugin-dir . <<'END'
[variant my-kernel:cpu/mine]
file = k.c
libraries = new/libk.so.1
call = say()
[experiment e]
plugin = my-kernel
variants = cpu/mine
END
    contains "$stderr" "factor 5"
    same "$(records '.[0].shared_libraries | keys[]')" "$(realpath new/libk.so.1)"
}

@test "a library's function wins over libm's, as in a program" {
    needs_deep_binding
    echo 'float expf(float x) { return 1 + x; }' | cc -shared -fPIC -x c - -o libfast.so
    scaling '' 'libraries = ./libfast.so' >w.ini
    echo 'float expf(float); static void scale(long n, const float *x, float *y) { while (n--) y[n] = expf(x[n]); }' >k.h
    measure <w.ini
    same "$(records 'map(.status)')" '["ok","wrong"]'
}

@test "a variant with libraries sees the environment, and one allocator serves it and libc" {
    needs_deep_binding
    cat >pool.c <<'END'
#include <stdlib.h>
static _Alignas(16) char pool[1 << 26];
static size_t used;
void *malloc(size_t bytes) { return pool + __atomic_fetch_add(&used, (bytes + 31) / 16 * 16, __ATOMIC_RELAXED); }
void *calloc(size_t count, size_t bytes) { return malloc(count * bytes); }
void free(void *block) {}
int is_pooled(const char *block) { return block >= pool && block < pool + sizeof pool; }
END
    cc -shared -fPIC -fno-builtin pool.c -o libpool.so
    library libk.so.1 2
    scaling 'libraries = ./libk.so.1\nfile = a.c' 'libraries = ./libpool.so\nfile = b.c' >w.ini
    echo 'extern char **environ; void scale(long, const float *, float *);
          void f(long n, const float *x, float *y) { if (environ) scale(n, x, y); }' >a.c
    echo '#include <string.h>
          int is_pooled(const char *);
          void f(long n, const float *x, float *y) { int by = 1 + is_pooled(strdup("a")); while (n--) y[n] = by * x[n]; }' >b.c
    sed -i 's/= scale(/= f(/' w.ini
    measure <w.ini
    all_ok 2
}

@test "a resume is refused if a plugin now finds another library" {
    library old/libk.so.1 2
    library new/libk.so.1 3
    cc -shared -fPIC -O1 -I"$SOURCE/core/include" "$SOURCE/core/cli/template/my-kernel.c" -o my-kernel.so \
        -Wl,--no-as-needed old/libk.so.1 -lm
    export PERFLAB_PLUGIN_PATH=$PWD
    LD_LIBRARY_PATH=$PWD/old measure <<<$'[experiment e]\nplugin = my-kernel\nn = 1000\nrun-rounds = 2'
    LD_LIBRARY_PATH=$PWD/old resume 0
    LD_LIBRARY_PATH=$PWD/new resume 2
    contains "$output" "a library of the plugin my-kernel has changed"
}

@test "compare --live runs each side's library" {
    library old/libk.so.1 2
    library new/libk.so.1 3
    scaling 'libraries = ./libk.so.1' >old/w.ini
    cp k.h old && cp k.h old/w.ini new
    run -1 perflab compare --live old/w.ini old new
    contains "$output" "BROKEN: was ok, now wrong"
}

# resume STATUS: after a run of w.ini that lost its last round.
resume() {
    sed -i '2,$d' out/cases.jsonl
    run "-$1" perflab run test.ini --out out --resume --quick --no-ceilings --no-charts \
        --plugin-dir "$TEST_PLUGINS" "${WITHOUT_COUNTERS[@]}" "${FEW_SAMPLES[@]}"
}

@test "a resume is refused if a library was rebuilt, or another is now found" {
    library lib/libk.so.1 2
    ln -s libk.so.1 lib/libk.so
    mkdir first
    { scaling 'flags = -Lfirst -Llib\nlibraries = k' && echo 'run-rounds = 2'; } >w.ini
    measure <w.ini
    resume 0
    library first/libk.so.1 2.0f -g
    resume 2
    contains "$output" "cannot resume: the build of w:cpu/v0"
    rm first/libk.so.1
    library lib/libk.so.1 2.0f -g
    resume 2
    contains "$output" "lib/libk.so.1 has changed"
}

@test "a resume is refused if the compiler has changed" {
    mkdir bin
    ln -s "$(command -v cc)" bin/mycc
    { scaling 'compiler = mycc' && echo 'run-rounds = 2'; } >w.ini
    echo 'static void scale(long n, const float *x, float *y) { while (n--) y[n] = 2 * x[n]; }' >k.h
    PATH=$PWD/bin:$PATH
    measure <w.ini
    resume 0
    rm bin/mycc
    printf '#!/bin/sh\n[ "$1" = --version ] && echo mycc 99 || exec cc "$@"\n' >bin/mycc && chmod +x bin/mycc
    resume 2
    contains "$output" "in its compiler"
}

@test "a dry run finds a reference that does not compile, though variants leaves it out" {
    library libk.so.1 2
    { scaling 'libraries = m' 'libraries = ./libk.so.1' && echo 'variants = cpu/v1'; } >w.ini
    run -1 perflab run w.ini --dry-run --compile-for sm_90
    contains "$output" "the reference, cpu/v0, failed"
}
