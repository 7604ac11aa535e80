load common

@test "no command prints the overview and exits 2" {
    run -2 perflab
    contains "$output" "usage: perflab COMMAND"
}

@test "--version names the release" {
    run -0 perflab --version
    [[ $output =~ ^perflab\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "a mistyped command or option gets the nearest name" {
    run -2 perflab rnu
    contains "$output" "did you mean 'run'"
    run -2 perflab run x.ini --quik
    contains "$output" "did you mean --quick"
}

@test "options are checked before the file is read" {
    local shard
    for shard in 0/2 3/2 1 1/ a/b 1/2x; do
        run -2 perflab run absent.ini --shard "$shard"
        contains "$output" "--shard takes I/N"
    done
    run -2 perflab run absent.ini --device gpu:x
    contains "$output" "--device takes"
    run -2 perflab run absent.ini --out
    contains "$output" "--out needs a value"
    run -2 perflab run absent.ini --out a --out b
    contains "$output" "given twice"
}

@test "machine measures ceilings and says why there is no GPU" {
    CUDA_VISIBLE_DEVICES='' run -0 perflab machine
    [[ $output =~ f32\ +[0-9.]+\ [MGT]FLOP/s ]]
    [[ $output =~ GPU:\ none\ usable:\ [a-zA-Z] ]]
}

@test "a full standard output is an error" {
    run -1 bash -c 'perflab list >/dev/full'
    contains "$output" "cannot write to standard output"
}

@test "run - reads standard input, with paths from the current folder" {
    perflab new mine --kernel
    cd mine
    run -0 perflab run - --quick --no-ceilings --no-charts --device cpu --set sizes.n=100 <mine.ini
    same "$(records 'map(.status)' results/stdin-*)" '["ok"]'
    run -2 perflab run - <<<$'[experiment e]\nplugin = gem'
    contains "$output" "stdin:2"
    run -2 perflab run - < <(printf '[run]\0[experiment e]')
    contains "$output" "not UTF-8 text"
    run -2 perflab run - --watch <mine.ini
    contains "$output" "--watch needs a file"
}

@test "help, list, machine and check fit 80 columns" {
    local command
    {
        perflab --help
        for command in $(perflab --help | awk '/^  [a-z]/ { print $1 }'); do
            perflab "$command" --help
        done
        perflab list
        perflab list gemm
        CUDA_VISIBLE_DEVICES='' perflab machine --no-ceilings
        perflab check careless --plugin-dir "$TEST_PLUGINS" --set variants=cpu/remembers
    } >printed
    contains "$(<printed)" stale-answer
    # A path cannot be broken.
    same "$(grep -v '/roofline.ini$' printed | awk 'length > 80')" ""
}

@test "messages about a file's workload keep its letter case, and do not call it a plugin" {
    cat >test.ini <<'INI'
[workload Copy]
param.N = 8
buffer.X = f32[N]
buffer.Y = f32[N] output
reference = cpu/Whole
[variant cpu/Whole]
tunable.Block = 1
run = for (int i = 0; i < N; i += Block) memcpy(Y + i, X + i, Block * sizeof *X);
[variant cpu/Short]
run = memcpy(Y, X, (N - 1) * sizeof *X);
[experiment Sizes]
plugin = Copy
N = 16
tune.Block = 1, 2
INI
    run -0 perflab run test.ini --dry-run
    contains "$output" "Sizes: Copy cpu/Whole N=16 (searching 2 configurations of Block)"
    run -1 perflab check test.ini
    contains "$output" "case: cpu/Short N=16"
    contains "$output" "Copy fails the check: 1 case passed, 0 suspect, 1 failed, 0 skipped."
    [[ $output != *plugin* ]]
    run -2 perflab run test.ini --set Sizes.plugin=Cpy
    contains "$output" "unknown workload 'Cpy'; did you mean 'Copy'?"
    run -2 perflab run test.ini --set Sizes.Blok=2
    contains "$output" "did you mean 'Block'?"
}
