# The wheel that PERFLAB_WHEEL names, in a new virtual environment. It needs a package index.
# shellcheck disable=SC2154 # bats sets $stderr
# bats file_tags=clock
load ../cli/common

setup_file() {
    export VENV="$BATS_FILE_TMPDIR/new env"
    python3 -m venv "$VENV"
    "$VENV/bin/pip" install --quiet --no-compile --requirement "$BATS_TEST_DIRNAME/requirements.txt" \
        "${PERFLAB_WHEEL:?must name the wheel}[notebook]"
}

setup() {
    PATH=$VENV/bin:${PATH//$PERFLAB_BUILD:/}
    export PERFLAB_CACHE=off IPYTHONDIR=$BATS_TEST_TMPDIR/ipython JUPYTER_RUNTIME_DIR=$BATS_TEST_TMPDIR/jupyter
    cd "$BATS_TEST_TMPDIR" || return
}

need_namespaces() {
    "$BATS_TEST_DIRNAME/without" /usr/bin/yes -- true || skip "files cannot be hidden without mount namespaces"
}

libraries_named() {
    /sbin/ldconfig -p | awk -v names="^lib($1)" '$1 ~ names { print $NF }'
}

# hidden [PATH]... -- COMMAND...: without the checkout, the build, the CUDA toolkit and the libraries
# that the build used. Jansson and libgomp stay, since a compiler needs them.
hidden() {
    local paths toolkit
    mapfile -t paths < <(libraries_named 'inih|hwloc|Zy|udev|dw|openblas|fftw3|mkl|xsmm|clblast|OpenCL')
    for toolkit in "$(sed -n 's/^CUDA_LIBDIR = \(..*\)/\1\/../p' "$PERFLAB_BUILD/Makefile")" "${CUDA_HOME:-}" /usr/local/cuda; do
        [[ ! -d $toolkit || $(realpath "$toolkit") == /usr ]] || paths+=("$toolkit")
    done
    env -u LD_LIBRARY_PATH CUDA_HOME="${OTHER_CUDA_HOME:-/nowhere}" "$BATS_TEST_DIRNAME/without" "$PERFLAB_BUILD" "$SOURCE" "${paths[@]}" "$@"
}

# bare COMMAND...: also without those two, a compiler or gnuplot.
bare() {
    local paths
    mapfile -t paths < <(libraries_named 'jansson|gomp' && type -P cc gcc gnuplot)
    hidden "${paths[@]}" -- "$@"
}

@test "auditwheel finds it to be what its name says, and it has no FFTW" {
    local platform=${PERFLAB_WHEEL##*-}
    contains "$platform" manylinux
    run -0 "${XDG_CACHE_HOME:-$HOME/.cache}/perflab/wheel-tools/bin/auditwheel" show "$PERFLAB_WHEEL"
    contains "${output//$'\n'/ }" "following platform tag: \"${platform%.whl}\""
    run -0 python -m zipfile --list "$PERFLAB_WHEEL"
    contains "$output" extra_metadata/libhwloc
    [[ ${output,,} != *fftw* ]]
}

@test "the build's own command does not start where the wheel is tried" {
    need_namespaces
    cp "$PERFLAB_BUILD/perflab" built
    run -127 bare ./built --version
    contains "$output" "cannot open shared object file"
}

@test "it runs the main job with nothing else installed, and says how to get gnuplot" {
    need_namespaces
    run -0 --separate-stderr bare perflab run "$VENV/share/perflab/configs/roofline.ini" --quick --out out
    same "$(records 'map(select(.variant == "cpu/simd").status) | unique')" '["ok"]'
    same "$(grep -c 'apt install gnuplot' <<<"$stderr")" 1
    [[ -s out/plots/roofline.gp && -s out/report.html ]]
}

@test "all five workloads load there, with OpenBLAS, and fft says how to get its library" {
    need_namespaces
    run -0 bare perflab run - --quick --no-ceilings --no-charts --device cpu --out out <<'INI'
[experiment a]
plugin = intensity-roofline
variants = cpu/simd
n = 1000
[experiment b]
plugin = gemm
variants = cpu/blas
n = 256
[experiment c]
plugin = batchmm
variants = cpu/simd
count = 100
[experiment d]
plugin = array-beam
variants = cpu/simd
[experiment e]
plugin = fft
variants = cpu/fftw
n = 64
INI
    same "$(records 'map(.status)')" '["ok","ok","ok","ok","skipped"]'
    contains "$(records '.[1].library')" "OpenBLAS 0.3"
    contains "$(records '.[1].shared_libraries | keys')" "$VENV/"
    contains "$(records '.[4].message')" "pip install mkl"
}

@test "it runs a C kernel file on its own threads, and Python from its environment" {
    need_namespaces
    hidden -- perflab new saxpy --kernel
    printf '[variant cpu/numpy]\narrays = numpy\nrun = out = 1.5 * x + y\n' >>saxpy/saxpy.ini
    PATH=${PATH#"$VENV/bin:"} hidden -- "$VENV/bin/perflab" run saxpy/saxpy.ini --quick --no-ceilings --device cpu \
        --set sizes.n=4Mi --set sizes.threads=all --out out
    all_ok 2
    same "$(records '.[0] | .threads_worked // 1')" "$(records '.[0].threads')"
    contains "$(records '.[1].library')" "$(python -c 'import numpy; print(numpy.__version__)')"
}

@test "the system's FFTW and OpenBLAS work beside the wheel's libraries, with one OpenMP runtime" {
    grep -q 'define HAVE_FFTW' "$PERFLAB_BUILD/config.h" && pkg-config --exists openblas || skip "they are not installed"
    echo '#include <cblas.h>
          void f(int n, const float *a, const float *b, float *c) {
              cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n); }' >mine.c
    LD_DEBUG=files LD_DEBUG_OUTPUT=loader TEST_PLUGINS=$PWD measure <<'INI'
[variant gemm:cpu/mine]
file = mine.c
libraries = openblas
call = f(n, a, b, c)
[experiment a]
plugin = gemm
variants = cpu/mine
n = 64
[experiment b]
plugin = fft
variants = cpu/fftw
n = 64
INI
    all_ok 2
    contains "$(records '.[0].shared_libraries | keys')" /libopenblas
    [[ $(records '.[0].shared_libraries') != *"$VENV"* ]]
    same "$(grep -l 'calling init: .*libfftw3f_omp' loader.* | xargs grep -ho 'calling init: .*libgomp.*' | sed 's|.*/lib/openmp/|own |' | sort -u)" \
        "own libgomp.so.1"
}

@test "with NVIDIA's wheels and no toolkit of their version, it compiles a CUDA kernel file and the workloads' kernels" {
    need_namespaces
    grep -q 'define HAVE_NVRTC_H' "$PERFLAB_BUILD/config.h" || skip "built without NVRTC"
    perflab new saxpy --kernel
    sed -i '1i #include <cuda_fp16.h>\n#include <cuda/std/limits>' saxpy/saxpy.cu
    printf '[experiment b]\nplugin = batchmm\nvariants = gpu/tuned\n' >>saxpy/saxpy.ini
    local compile=(hidden -- perflab run saxpy/saxpy.ini --dry-run --compile-for sm_90)
    run "${compile[@]}"
    [[ $output =~ libnvrtc\.so\.[0-9]+\ was\ not\ found ]]
    # The rest of the extra is large. This release is the oldest that it allows.
    pip install --quiet --no-compile --target nvidia-wheels 'cuda-toolkit[cccl,crt,cudart,nvrtc] == 13.0.2'
    mkdir -p older/{lib64,include} && echo '#error of another major version' >older/include/cuda_fp16.h
    PYTHONPATH=$PWD/nvidia-wheels OTHER_CUDA_HOME=$PWD/older run -0 "${compile[@]}"
    contains "$output" "compiled, 0 skipped, 0 did not compile"
}

@test "both notebooks run, and show verdicts, charts and tables" {
    need_namespaces
    local notebook
    for notebook in is-the-gpu-worth-it draw-your-roofline; do
        cp "$VENV/share/perflab/examples/notebooks/$notebook.ipynb" .
        hidden -- jupyter execute --inplace "$notebook.ipynb"
        jq -r '.cells[].outputs[]?.data["text/html"] // empty | add // ""' "$notebook.ipynb" >shown.html
        same "$(grep -c '<ul class="verdict">' shown.html)" 2
        (($(grep -c '<img alt' shown.html) >= 2))
        contains "$(<shown.html)" '<table border="1" class="dataframe">'
        [[ $(<shown.html) != *"<progress"* ]]
    done
}

@test "the magic and the data frame, in a notebook's kernel" {
    run -0 python "$BATS_TEST_DIRNAME/in_kernel.py"
}
