# The example plugins, built by their own Makefile from the public header alone.
load common
unset MAKEFLAGS # those of `make check`

setup_file() {
    export EXAMPLES=$BATS_FILE_TMPDIR/examples
    cp -R "$SOURCE/examples" "$EXAMPLES" && chmod -R u+w "$EXAMPLES"
    build clean all CFLAGS='-O1 -Wall -Wextra -Werror'
}

build() {
    make -s -C "$EXAMPLES" PERFLAB_CFLAGS="-I'$SOURCE/core/include'" "$@"
}

need_wrapped() {
    command -v nvcc || skip "no nvcc"
    build wrapped.so NVCCFLAGS='--Werror all-warnings'
}

# multiply TEXT: runs spmv on a file that holds that text, with its escapes expanded.
multiply() {
    printf '%b' "$1" >a.mtx
    rm -rf out
    measure --plugin-dir "$EXAMPLES" --device cpu <<<$'[experiment a]\nplugin = spmv\nmatrix = a.mtx'
}

BANNER='%%MatrixMarket matrix coordinate'

@test "the stencil and the sparse product keep the contract" {
    run -0 perflab check stencil --plugin-dir "$EXAMPLES"
    run -0 perflab check spmv --plugin-dir "$EXAMPLES"
}

@test "the examples' experiment files are valid" {
    run -0 perflab run "$EXAMPLES/stencil/stencil.ini" --plugin-dir "$EXAMPLES" --dry-run
    run -0 perflab run "$EXAMPLES/spmv/spmv.ini" --plugin-dir "$EXAMPLES" --only file \
        --device cpu --quick --no-ceilings --no-charts --out out
    all_ok 1
    same "$(records '.[0] | [.derived.rows, .derived.nonzeros, .flops]')" '[9,33,66]'
}

@test "spmv reads each kind of coordinate file" {
    local text expected
    while IFS='|' read -r text expected; do
        multiply "$BANNER $text"
        same "$(records '.[0] | "\(.status) \(.derived.rows) \(.derived.nonzeros)"')" "$expected"
    done <<'END'
real general\n% note\n\n3 5 3\n3 5 -1e3\n1 1 .5\n1 1 2|ok 3 3
INTEGER Symmetric\r\n2 2 2\r\n1 1 4\r\n2 1 -1\r\n|ok 2 3
real skew-symmetric\n2 2 1\n2 1 3\n|ok 2 2
pattern general\n4 4 2\n 1\t2\n4 4\n|ok 4 2
END
}

@test "a malformed matrix stops the run with its line and cause" {
    local text expected
    while IFS='|' read -r text expected; do
        multiply "$BANNER $text"
        same "$status" 2
        contains "${stderr?}" "$expected"
        [[ ! -e out ]]
    done <<'END'
complex general\n|line 1: the field is 'complex'
real general\n2 2\n|line 2: expected ROWS COLUMNS ENTRIES
real general\n2 2 1\n3 1 1\n|line 3: the row is '3'
real general\n2 2 1\n1 0 1\n|line 3: the column is '0'
real general\n2 2 1\n1 1 0,5\n|line 3: the value is '0,5'
real general\n2 2 1\n1 1 nan\n|line 3: the value is 'nan'
real general\n2 2 2000000000\n1 1 1\n|ends after 1 of its 2000000000 entries
real general\n2 2 1\n1 1 1\n2 2 1\n|line 4: there are more than the 1
real symmetric\n2 3 1\n|line 2: a symmetric matrix must be square
real symmetric\n2 2 1\n1 2 1\n|line 3: a matrix with this symmetry
END
}

@test "a plugin built by nvcc loads, and runs its CPU variant" {
    need_wrapped
    measure --plugin-dir "$EXAMPLES" --device cpu --set sizes.n=1009 <"$EXAMPLES/wrapped/wrapped.ini"
    all_ok 1
}

@test "[gpu] the examples are right on the GPU" {
    need_gpu
    need_wrapped
    measure --plugin-dir "$EXAMPLES" --device gpu <<END
[experiment stencil]
plugin = stencil
nx, ny, nz = (1, 1, 1), (67, 9, 13), (128, 128, 128)

[experiment file]
plugin = spmv
matrix = $EXAMPLES/spmv/grid.mtx
lanes = 1, 32

[experiment band]
plugin = spmv
n = 100003

[experiment wrapped]
plugin = wrapped
n = 1, 1M
END
    all_ok 8
}
