# Libraries that a plugin opens at run time: where they are found, and what happens without them.
# shellcheck disable=SC2030,SC2031 # each test has an environment of its own
load common

# library FOLDER VERSION: a libopt.so.1 that takes a third of a second to load.
library() {
    mkdir -p "$1"
    echo "#include <unistd.h>
          const char version[] = \"$2\";
          __attribute__((constructor)) static void start(void) { usleep(333000); }" |
        cc -shared -fPIC -Wl,-soname,libopt.so.1 -x c - -o "$1/libopt.so.1"
}

# make_plugin [SED SCRIPT]: the template's plugin, with a prepare that needs libopt.so.1.
make_plugin() {
    sed -e '/^PERFLAB_PLUGIN = /i #include <dlfcn.h>\
static perflab_status prepare(perflab_case *c) {\
    void *library = perflab_open_library(c, "libopt.so.1", RTLD_NOW);\
    if (!library) return perflab_decline(c, "%s", dlerror());\
    perflab_library(c, "opt", dlsym(library, "version"));\
    return PERFLAB_OK;\
}' -e 's/\.verify = verify,/& .prepare = prepare, .optional_libraries = "libabsent.so.7, libopt.so.1",/' \
        "$SOURCE/core/cli/template/my-kernel.c" | sed "${1:-}" |
        cc -shared -fPIC -I"$SOURCE/core/include" -x c - -o my-kernel.so -lm -ldl
    export PERFLAB_PLUGIN_PATH=$PWD
}

measure_plugin() {
    rm -rf out
    measure "$@" <<<$'[experiment e]\nplugin = my-kernel\nvariants = cpu/loop\nn = 1000'
}

@test "an absent or broken library skips the case, and says which it is" {
    make_plugin
    measure_plugin
    same "$status $(records '.[0].status')" "0 skipped"
    contains "$(records '.[0].message')" "libopt.so.1: cannot open shared object file"
    echo text >libopt.so.1
    PERFLAB_LIBRARY_PATH=$PWD measure_plugin
    contains "$(records '.[0].message')" "$PWD/libopt.so.1: file too short"
}

@test "LD_LIBRARY_PATH comes before the toolkit, and that before PERFLAB_LIBRARY_PATH" {
    make_plugin
    library loader 1 && library toolkit/lib64 2 && library listed 3
    export PERFLAB_LIBRARY_PATH=$PWD/absent:$PWD/listed
    CUDA_HOME=$PWD/toolkit LD_LIBRARY_PATH=$PWD/loader measure_plugin
    same "$(records '.[0].library')" "opt 1"
    CUDA_HOME=$PWD/toolkit measure_plugin
    same "$(records '.[0].library')" "opt 2"
    measure_plugin
    same "$(records '.[0].library')" "opt 3"
}

@test "a library that only prepare opens is on record in every case" {
    make_plugin 's/, libopt.so.1",/",/'
    library lib 1
    PERFLAB_LIBRARY_PATH=$PWD/lib measure_plugin --set 'e.n=1000, 2000, 3000'
    same "$(records 'map(.shared_libraries // {} | keys[0]) | unique')" "[\"$PWD/lib/libopt.so.1\"]"
}

@test "a listed library is loaded before the first call, recorded, and checked by a resume" {
    make_plugin
    library lib 1
    export PERFLAB_LIBRARY_PATH=$PWD/lib
    measure_plugin --set e.run-rounds=2
    same "$(records '.[0] | [.first_call_seconds < 0.333, (.shared_libraries | keys)]')" "[true,[\"$PWD/lib/libopt.so.1\"]]"
    sed -i 2d out/cases.jsonl
    library lib 2
    run -2 perflab run out/config.ini --out out --resume --no-ceilings
    contains "$output" "lib/libopt.so.1 has changed"
}

# Every variant that calls one of NVIDIA's libraries, on a GPU that those cannot use.
measure_cuda_libraries() {
    [[ $(grep -cE 'define HAVE_CU(BLAS|FFT|RAND) ' "$PERFLAB_BUILD/config.h") == 3 ]] || skip "built without CUDA"
    use_stand_in_gpu
    CUDA_VISIBLE_DEVICES='' measure --plugin-dir "$PERFLAB_BUILD/plugins/.libs" <<'INI'
[experiment a]
plugin = gemm
variants = gpu/cublas
n = 8
[experiment b]
plugin = fft
variants = gpu/cufft
n = 8
[experiment c]
plugin = batchmm
variants = gpu/cublas
count = 8
generate = no, yes
INI
}

@test "the toolkit's cuBLAS, cuFFT and cuRAND have every function that the plugins ask for" {
    measure_cuda_libraries
    same "$(records 'map(.message[:5])')" '["cuBLA","cuFFT","cuBLA","cuRAN"]'
    same "$(records 'map(.status) | unique')" '["error"]'
}

@test "a CUDA library that lacks a function skips its variants" {
    local file
    while read -r file; do
        cc -shared -x c /dev/null -o "$file"
    done < <(grep -haoE 'libcu(blas|fft|rand)\.so\.[0-9]+' "$PERFLAB_BUILD"/plugins/.libs/*.so | sort -u)
    LD_LIBRARY_PATH=$PWD measure_cuda_libraries
    same "$(records 'map(.status) | unique')" '["skipped"]'
    same "$(records 'map(.message | sub(".* is too old: it lacks "; ""))')" \
        '["cublasCreate_v2","cufftCreate","cublasCreate_v2","curandCreateGenerator"]'
}
