# perflab new, and the plugin guide's list of names. manual.bats runs the guide's commands.
load common
unset MAKEFLAGS # those of `make check`

@test "the guide names every service and constant in the header" {
    sed -nE -e 's/^static inline .*[ *](perflab_[a-z_]+)\(.*/\1/p' \
        -e 's/^#define (perflab_[a-z_]+)\(.*/\1/p' -e 's/^    (PERFLAB_[A-Z0-9_]+) = .*/\1/p' \
        "$SOURCE/core/include/perflab/plugin.h" | sort -u >declared
    grep -oiE 'perflab_[a-z0-9_]+' "$SOURCE/docs/plugins.md" | sort -u >told
    same "$(comm -23 declared told)" PERFLAB_ROLE_MASK
}

@test "a mistake in a new plugin is caught" {
    perflab new my-sum_2
    sed -i 's/out\[i\] = a \* x\[i\] + y\[i\]/out[i] = a * x[i] - y[i]/' my-sum_2/my-sum_2.c
    make -C my-sum_2 CFLAGS='-Wall -Wextra -Werror'
    measure --plugin-dir my-sum_2 --device cpu --set sizes.n=100 <my-sum_2/my-sum_2.ini
    same "$status $(records '.[].status')" "1 wrong"
}

@test "without GCC's OpenMP a new plugin says that it uses one thread" {
    command -v clang || skip "no clang"
    perflab new mine
    make -C mine CC=clang CFLAGS='-Wall -Werror'
    measure --plugin-dir mine --device cpu --set sizes.n=100 <mine/mine.ini
    same "$(records '.[] | [.status, .threads]')" '["ok",1]'
}

@test "new refuses a bad name or an existing folder, and writes nothing" {
    mkdir work && cd work
    local name
    for name in Upper 1st "two words" a/b .. 'a"b' "" "$(printf 'a%.0s' {1..41})"; do
        run -2 perflab new "$name"
        contains "$output" "cannot name a workload"
    done
    mkdir taken
    run -2 perflab new taken
    contains "$output" "exists already"
    same "$(find . -mindepth 1)" ./taken
}

@test "new leaves no half-written folder" {
    run -1 bash -c 'trap "" XFSZ; ulimit -f 8; exec perflab new mine'
    contains "$output" "cannot write mine/"
    [[ ! -e mine ]]
}

@test "[gpu] a new plugin is right on the GPU, with the tuning that it suggests" {
    need_gpu
    perflab new mine
    make -C mine
    run -0 perflab check mine --plugin-dir mine
    sed -i 's/^; tune/tune/' mine/mine.ini
    measure --plugin-dir mine --device gpu --set sizes.n=1009,1M <mine/mine.ini
    same "$(records 'map(select(.phase == "final") | .status)')" '["ok","ok"]'
}
