# bootstrap and its package installer, against stand-ins for apt-get, sudo and id.
load common

stand_in() {
    mkdir -p bin
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# bare_machine UID [MODULE]...: a machine with apt, on which pkg-config lacks those modules.
bare_machine() {
    stand_in id "echo $1"
    stand_in sudo 'exit 1'
    stand_in apt-get "echo \"\$*\" >>'$PWD/apt.log'"
    stand_in pkg-config "case ' ${*:2} ' in *\" \$2 \"*) exit 1 ;; esac"
    stand_in cc 'cat >/dev/null'
    export PATH=$PWD/bin:$PATH CC=cc
    unset PERFLAB_NO_INSTALL
}

@test "missing packages are named and installed, and no others" {
    bare_machine 0 inih hwloc
    run -0 "$SOURCE/packaging/install-packages" build
    contains "$output" "installing libinih-dev libhwloc-dev"
    [[ $(tail -n 1 apt.log) == *" install --no-install-recommends libinih-dev libhwloc-dev" ]]
}

@test "apt is left alone when nothing is missing" {
    bare_machine 0
    run -0 "$SOURCE/packaging/install-packages" build
    same "$output" ""
    [[ ! -e apt.log ]]
}

@test "a user who may use sudo installs through it" {
    bare_machine 1000 jansson
    stand_in sudo "[ \"\$1\" = -n ] || { touch '$PWD/sudo.used'; exec \"\$@\"; }"
    run -0 "$SOURCE/packaging/install-packages" build
    contains "$(<apt.log)" libjansson-dev
    [[ -e sudo.used ]]
}

@test "without root, bootstrap prints the list and builds nothing" {
    bare_machine 1000 jansson
    PERFLAB_BUILD=$PWD/build run -2 "$SOURCE/bootstrap" list
    contains "$output" "needs root"
    contains "$output" "apt-get install libjansson-dev"
    contains "$output" environment.yml
    [[ ! -e apt.log && ! -e build/Makefile ]]
}

@test "when apt fails, or may not be used, the list is printed" {
    bare_machine 0 jansson
    PERFLAB_NO_INSTALL=1 run -1 "$SOURCE/packaging/install-packages" build
    contains "$output" "apt-get install libjansson-dev"
    [[ ! -e apt.log ]]
    stand_in apt-get 'exit 100'
    run -1 "$SOURCE/packaging/install-packages" build
    contains "$output" "apt-get install libjansson-dev"
}

@test "a package that apt does not have, or cannot download, holds up no other" {
    bare_machine 0 inih openblas clblast fftw3f
    stand_in apt-get "case \" \$* \" in
        *' libclblast-dev '*) exit 100 ;;
        *' --simulate '*) ;;
        *\" \$UNREACHABLE \"*) exit 100 ;;
        *) echo \"\$*\" >>'$PWD/apt.log' ;;
    esac"
    UNREACHABLE=none run -1 "$SOURCE/packaging/install-packages" build optional
    contains "$(<apt.log)" "recommends libinih-dev"
    contains "$(<apt.log)" "recommends libopenblas-dev libfftw3-dev"
    same "${lines[-1]}" "    sudo apt-get install libclblast-dev"
    rm apt.log
    UNREACHABLE=libfftw3-dev run -1 "$SOURCE/packaging/install-packages" build optional
    contains "$(<apt.log)" "recommends libinih-dev"
    contains "${lines[-1]}" libfftw3-dev
}

@test "on arm64, a package for x86-64 is not missing" {
    bare_machine 0 libxsmm
    stand_in uname 'echo x86_64'
    contains "$("$SOURCE/packaging/install-packages" --missing optional)" libxsmm-dev
    stand_in uname 'echo aarch64'
    [[ $("$SOURCE/packaging/install-packages" --missing optional) != *libxsmm* ]]
}

@test "bootstrap goes on without optional packages, and hands over arguments and exit status" {
    bare_machine 1000 openblas
    stand_in make 'echo noise'
    mkdir -p checkout/packaging build
    cp "$SOURCE/bootstrap" checkout
    cp "$SOURCE"/packaging/{install-packages,debian-packages.txt} checkout/packaging
    stand_in configure 'echo "$*" >>configured; touch Makefile'
    stand_in perflab 'printf "[%s]" "$@"; exit 7'
    mv bin/configure checkout && mv bin/perflab build
    export PERFLAB_BUILD=$PWD/build PERFLAB_CONFIGURE=--without-cuda

    run -7 --separate-stderr checkout/bootstrap check "two words"
    same "$output" "[check][two words]"
    contains "${stderr?}" libopenblas-dev
    run -7 checkout/bootstrap list
    same "$(<build/configured)" --without-cuda
    PERFLAB_CONFIGURE=--without-fftw run -7 checkout/bootstrap list
    same "$(xargs <build/configured)" "--without-cuda --without-fftw"

    stand_in nvcc :
    mkdir -p toolkit/bin && mv bin/nvcc toolkit/bin
    CUDA_HOME=$PWD/toolkit PERFLAB_CONFIGURE=--without-fftw run -7 checkout/bootstrap list
    same "$(wc -l <build/configured)" 3

    stand_in make 'echo "no such compiler"; exit 1'
    run -2 checkout/bootstrap list
    contains "$output" "no such compiler"
}

@test "bootstrap explains itself" {
    run -2 "$SOURCE/bootstrap"
    contains "$output" "usage: ./bootstrap"
    run -2 "$SOURCE/bootstrap" install
    contains "$output" "needs one folder"
}
