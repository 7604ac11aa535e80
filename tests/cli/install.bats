# An installed tree, moved to a folder with a space in its name, used with no checkout in sight.
load common
unset MAKEFLAGS # those of `make check`

setup_file() {
    [[ -f $PERFLAB_BUILD/Makefile ]] || return 0
    export TREE="$BATS_FILE_TMPDIR/moved here"
    make -s -C "$PERFLAB_BUILD" install DESTDIR="$BATS_FILE_TMPDIR/stage"
    mv "$BATS_FILE_TMPDIR/stage$(sed -n 's/^prefix = //p' "$PERFLAB_BUILD/Makefile")" "$TREE"
}

installed() {
    [[ -n ${TREE:-} ]] || skip "the build folder has no Makefile"
    [[ -d $TREE/lib/perflab && -d $TREE/libexec ]] || skip "configured with folders of its own"
    PATH=$TREE/bin:$PATH
}

# Prints "COMMAND OPTION" for everything that --help offers.
offered() {
    local command
    for command in $(perflab --help | awk '/^  [a-z]/ { print $1 }'); do
        perflab "$command" --help | sed -n "/^options:/,\$s/^  \(--[^ ]*\).*/$command \1/p"
    done
}

# complete_line WORD...: what bash would offer for the last word.
complete_line() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _perflab "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || :
    printf '%s\n' "${COMPREPLY[@]}" | LC_ALL=C sort | xargs
}

@test "a moved tree runs a bundled config with its own plugins, and draws it" {
    installed
    run -0 perflab run "$TREE/share/perflab/configs/roofline.ini" --dry-run
    printf '[experiment a]\nplugin = intensity-roofline\nvariants = cpu/simd\nn = 10k\n' >a.ini
    run -0 perflab run a.ini --quick --no-ceilings --out out
    contains "$(jq -r '.hosts[0].plugins[].path' out/run.json)" "$TREE/"
    compgen -G 'out/plots/*.gp'
    [[ -s out/report.html ]]
}

@test "perflab new works from a moved tree, through a link to the command" {
    installed
    ln -s "$TREE/bin/perflab" link
    ./link new mine
    make -C mine
    run -0 ./link run mine/mine.ini --plugin-dir mine --device cpu --quick --no-ceilings \
        --no-charts --set sizes.n=1000 --out out
    all_ok 1
}

@test "perflab.pc leads to the moved header and plugins" {
    installed
    ln -s "$TREE" tree
    export PKG_CONFIG_PATH=$PWD/tree/lib/pkgconfig
    same "perflab $(pkg-config --modversion perflab)" "$(perflab --version)"
    [[ -f $(pkg-config --variable=plugindir perflab)/intensity-roofline.so ]]
    cp -R tree/share/perflab/examples .
    run -0 make -C examples stencil.so CFLAGS=-O0
    contains "$output" "-I$PWD/tree/"
}

@test "the installed examples build where they are, from the installed header" {
    installed
    run -0 make -C "$TREE/share/perflab/examples" CFLAGS=-O0
    run -0 perflab run "$TREE/share/perflab/examples/spmv/spmv.ini" --dry-run \
        --plugin-dir "$TREE/share/perflab/examples"
}

@test "nothing links FFTW or a library of CUDA's" {
    installed
    local file
    for file in "$TREE"/{bin/*,libexec/perflab/*,lib/perflab/*.so}; do
        readelf -d "$file" | grep NEEDED >needed
        run -1 grep -E 'fftw|libcu|libnv' needed
    done
}

@test "the man page has every option under its command" {
    installed
    local page=$TREE/share/man/man1/perflab.1 name option count=0
    while read -r name option; do
        [[ $option == --help ]] && option="perflab $name"
        contains "$(sed -n "/^\.SS \"perflab $name /,/^\.S[SH]/{s/\\\\-/-/g;p}" "$page")" "$option"
        count=$((count + 1))
    done < <(offered)
    ((count > 20))
    command -v groff || skip "no groff"
    run -0 groff -man -ww -z -Tutf8 "$page"
    same "$output" ""
}

@test "completion offers every command and option" {
    installed
    # shellcheck source=packaging/perflab.bash
    source "$TREE/share/bash-completion/completions/perflab"
    offered >all
    local command commands
    commands=$(complete_line perflab "")
    [[ " $commands " != *" perflab "* ]]
    for command in $(cut -d ' ' -f 1 all | uniq); do
        contains " $commands " " $command "
        same "$(complete_line perflab "$command" --)" \
            "$(sed -n "s/^$command //p" all | LC_ALL=C sort | xargs)"
    done
    contains "$(<all)" "run --resume"
}

@test "completion offers files, folders, choices and plugins where they fit" {
    installed
    # shellcheck source=packaging/perflab.bash
    source "$TREE/share/bash-completion/completions/perflab"
    mkdir a-folder && touch a.ini a.txt
    same "$(complete_line perflab run a)" "a-folder a.ini"
    same "$(complete_line perflab show a)" a-folder
    same "$(complete_line perflab run --out a)" a-folder
    same "$(complete_line perflab run --out = a)" a-folder
    same "$(complete_line perflab export out --format g)" gbench
    same "$(complete_line perflab list inten)" intensity-roofline
}
