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
