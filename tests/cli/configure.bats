# configure, as far as it goes in a few seconds.
load common
load folders

@test "configure leaves a folder called core alone, and does not complain of it" {
    mkdir core
    [[ ! -f $SOURCE/config.status ]] || skip "the source folder is configured"
    PKG_CONFIG=false run -1 "$SOURCE/configure"
    contains "$output" "checking for inih"
    lacks "$output" "rm: "
    [[ -d core ]]
}

@test "of a CUDA toolkit's targets, configure takes the one that nvcc compiles for" {
    command -v autoconf >/dev/null || skip "no autoconf"
    mkdir -p cuda/bin cuda/targets/{cross,native}-linux/include
    echo '#error it stands in' | tee cuda/targets/{cross,native}-linux/include/cuda_runtime_api.h
    cat >cuda/bin/nvcc <<END
#!/bin/sh
printf '#\$ %s\\n' _TARGET_DIR_= _TARGET_DIR_=targets/native-linux "TOP=$PWD/cuda" >&2
END
    chmod +x cuda/bin/nvcc
    printf '%s\n' 'AC_INIT([test], [1])' 'm4_define([AM_CONDITIONAL])' "m4_include([$SOURCE/m4/perflab_cuda.m4])" \
        AC_PROG_CC PERFLAB_CUDA >configure.ac
    autoconf
    run -1 ./configure --with-cuda="$PWD/cuda"
    contains "$output" "or later in $PWD/cuda/targets/native-linux)"
}
