#!/usr/bin/env bats
# That the CPU gets its best thread count and library.
# shellcheck disable=SC2154 # bats sets $stderr
# bats file_tags=clock
load common
load folders

need_two_cores() {
    CORES=$(perflab machine --json --no-ceilings | jq .cpu.cores)
    ((CORES > 1)) || skip "one core"
}

choosy() {
    printf '[experiment e]\nplugin = choosy\n'
    printf '%s\n' "$@"
}

@test "threads = best finds each problem's count, and labels it" {
    need_two_cores
    measure < <(choosy 'threads = best' "likes = 1, $CORES")
    all_ok 2
    same "$(records 'map([.threads, .threads_setting])')" "[[1,\"best\"],[$CORES,\"best\"]]"
    contains "$(squeezed perflab show out)" "cpu/loop (best: 1)"
}

@test "with all, a baseline that fewer threads would beat is warned of, and no other" {
    need_two_cores
    measure < <(choosy "likes = 1, $CORES")
    same "$(records 'map([.threads, any(.warnings[]; . == "fewer-threads")])')" \
        "[[$CORES,true],[$CORES,false]]"
    contains "$(squeezed perflab show out)" "1 CPU case is clearly faster on fewer threads"
}

@test "best passes over a library that is absent or wrong, and says so" {
    measure < <(choosy 'threads = 1' 'library = best')
    all_ok 1
    same "$(records '.[0] | [.tuning.library, .picked.library, .library]')" '["best","quick","quick 1.0"]'
    same "$(records '.[0].tried | map(.status)')" '["skipped","ok","wrong","ok"]'
    contains "$(records '.[0].warnings')" failed-rival
}

@test "later rounds keep the first one's pick, also after a resume" {
    choosy 'threads = best' 'library = best' 'run-rounds = 3' 'max-time = 20ms' >test.ini
    local command=(perflab run test.ini --out out --plugin-dir "$TEST_PLUGINS" --no-ceilings --no-charts)
    "${command[@]}"
    sed -i 3d out/cases.jsonl
    "${command[@]}" --resume
    same "$(records 'map([.threads, .picked.library]) | unique')" '[[1,"quick"]]'
    same "$(records 'map(.tried | length > 0)')" '[true,false,false]'
}

@test "a count and all get labels of their own" {
    need_two_cores
    measure < <(choosy "threads = $CORES, all")
    contains "$(squeezed perflab show out)" "cpu/loop ($CORES)"
    contains "$(squeezed perflab show out)" "cpu/loop (all: $CORES)"
}

@test "OpenBLAS and BLIS share a chart, each with its version" {
    printf '[experiment e]\nplugin = gemm\nvariants = cpu/blas\nn = 32, 67\nblas = openblas, blis\n' >test.ini
    printf '[plot both]\nkind = time\n' >>test.ini
    perflab run test.ini --out out --quick --no-ceilings
    [[ -n ${CI:-} || $(records .) != *"is not installed"* ]] || skip "one of them is not installed"
    all_ok 4
    same "$(records 'map(.library | capture("^(?<name>\\w+) [0-9]").name) | unique')" '["BLIS","OpenBLAS"]'
    contains "$(<out/plots/both.gp)" openblas
    contains "$(<out/plots/both.gp)" blis
}

@test "a library that is absent, or a file that is none, is skipped with the reason" {
    ! ldconfig -p | grep -q libmkl_rt || skip "MKL is installed"
    echo text >not.so
    LD_LIBRARY_PATH='' measure <<'INI'
[experiment a]
plugin = gemm
variants = cpu/blas
blas = mkl
n = 8
[experiment b]
plugin = fft
variants = cpu/fftw
fftw = mkl
n = 8
[experiment c]
plugin = gemm
variants = cpu/blas
blas_path = not.so
n = 8
INI
    same "$status" 0
    same "$(records 'map(.status) | unique')" '["skipped"]'
    contains "$(records '.[0].message')" "mkl is not installed"
    contains "$(records '.[1].message')" "or set fftw_path"
    contains "$(records '.[2].message')" "blas_path cannot be loaded"
}

@test "blas_path takes any BLAS, and each file's own code is what runs" {
    cat >mine.c <<'C'
void sgemm_(const char *ta, const char *tb, const int *m, const int *n, const int *k,
            const float *alpha, const float *a, const int *lda, const float *b, const int *ldb,
            const float *beta, float *c, const int *ldc)
{
    for (int j = 0; j < *n; j++)
        for (int i = 0; i < *m; i++) {
            double sum = 0;
            for (int p = 0; p < *k; p++)
                sum += (double)a[i + p * *lda] * b[p + j * *ldb];
            c[i + j * *ldc] = FACTOR * sum;
        }
}
C
    cc -shared -fPIC -DFACTOR=1 mine.c -o right.so
    cc -shared -fPIC -DFACTOR=2 mine.c -o wrong.so
    measure <<<$'[experiment e]\nplugin = gemm\nvariants = cpu/blas\nm, n, k = (5, 6, 7)\nblas_path = right.so, wrong.so'
    same "$(records 'map(.status)')" '["ok","wrong"]'
    same "$(records '.[0].library')" "BLAS right.so"
}
