# Variants, references, init and verify in Python, on the CPU.
# shellcheck disable=SC2154 # bats sets $stderr
load common
load kernel_files
load python

@test "statements write into an output or assign to it, and see their files and the case's names" {
    use_python numpy
    mkdir -p package && touch package/__init__.py
    echo 'FACTOR = 2' >package/constants.py
    printf 'from .constants import FACTOR\ndef twice(x): return FACTOR * x\nif __name__ == "__main__": 1 / 0\n' >package/kernel.py
    measure_doubling --set e.cache=cold,hot <<'END'
[variant cpu/in-place]
arrays = numpy
run = np.multiply(x, 2, out=y)
[variant cpu/assigns]
file = package/kernel.py
run = y = twice(x)
[variant cpu/loop]
language = python
tunable.step = 4
tunable.way = up
let.factor = n / 500
setup = assert (n, step, way, factor, threads) == (1000, 4, "up", 2.0, 1) and type(factor) is float
threads-used = one
run = for i in range(0, n, step):
          y[i : i + step] = factor * x[i : i + step]
[variant cpu/lists]
language = python
stage = values = x.tolist()
run = doubled = [2 * value for value in values]
collect = y[:] = doubled
[variant cpu/rebinds]
arrays = numpy
setup = y = y.reshape(10, -1)
run = x = x.reshape(10, -1) * 2; y[...] = x
END
    all_sound 12
    same "$(records 'map(select(.metrics.collect_seconds).variant) | unique')" '["cpu/lists"]'
    contains "$(jq -r '.hosts[0].libraries["doubling:cpu/assigns environment"]' out/run.json)" ", numpy "
    contains "$(jq -c '.hosts[0].code | keys' out/run.json)" "$PWD/package/constants.py"
    [[ ! -e package/__pycache__ ]]
}

@test "Python runs on a plugin's buffers, in their shapes" {
    use_python numpy
    measure <<'END'
[variant gemm:cpu/numpy]
arrays = numpy
run = c = a @ b
[variant gemm:cpu/swapped]
arrays = numpy
run = c = (a @ b)[::-1].copy()
[experiment e]
plugin = gemm
variants = cpu/numpy, cpu/naive, cpu/swapped
m, n, k = (33, 20, 7)
precision = f32, f64
END
    same "$(findings)" "naive=sound numpy=sound swapped=wrong"
}

@test "the reference, init and verify can be Python, for a variant in C too" {
    use_python numpy
    measure <<'END'
[workload roots]
param.n = 500
buffer.x = f64[n]
buffer.y = f64[n] output
buffer.largest = i32[1] output
arrays = numpy
init = x = np.random.default_rng(seed).uniform(1, 2, n) ** 2
verify = error = x.max() - x[largest[0]] if 0 <= largest[0] < n else 1
reference = cpu/numpy
[variant cpu/numpy]
run = y = np.sqrt(x); largest = int(x.argmax())
[variant cpu/c]
language = c
run = *largest = 0; for (int i = 0; i < n; i++) y[i] = sqrt(x[i]), *largest = x[i] > x[*largest] ? i : *largest;
[variant cpu/smallest]
run = y = np.sqrt(x); largest = int(x.argmin())
[experiment e]
plugin = roots
END
    same "$(findings)" "c=sound numpy=sound smallest=wrong"
}

@test "an array of the wrong form is an error that says what is wrong with it" {
    use_python numpy
    {
        printf '%s\n' '[workload transpose]' 'buffer.x = f32[8, 8]' 'buffer.y = f32[8, 8] output' 'reference = cpu/plain'
        variants cpu numpy <<'END'
plain: y = x.T.copy()
shape: y = x.T.copy().ravel()
type: y = x.T.astype(float, order="C")
lazy: y = x.T
order: y = x.T + 0
input: y = x
subclass: y = x.T.copy().view(np.matrix)
list: y = x.T.tolist()
END
        printf '[experiment e]\nplugin = transpose\n'
    } >forms.ini
    measure <forms.ini
    contains "$(outcome cpu/plain)" "ok:"
    contains "$(outcome cpu/shape)" "error: test.ini:10: run: y has the shape (64,), not (8, 8)"
    contains "$(outcome cpu/type)" "y has the type float64, not float32"
    contains "$(outcome cpu/lazy)" "y is not stored as a dense row-major array"
    contains "$(outcome cpu/order)" "y is not stored as a dense row-major array"
    contains "$(outcome cpu/input)" "y is a view of x"
    contains "$(outcome cpu/subclass)" "y is a numpy.matrix, not a plain array"
    contains "$(outcome cpu/list)" "y is a builtins.list"
}

@test "kept answers, old memory, changed inputs and narrow types are found" {
    use_python numpy
    cat >memo.py <<'END'
known = {}
def whole(x):
    if x.shape not in known: known[x.shape] = 2 * x
    return known[x.shape].copy()
def half(x):
    y = whole(x)
    y[:500] = 2 * x[:500]
    return y
END
    variants cpu numpy >variants.ini <<'END'
memo: import memo :: y = memo.whole(x)
half-memo: import memo :: y = memo.half(x)
same-array: kept = 2 * x :: y = kept
empty: y = np.empty_like(x)
tail: y = np.empty_like(x); y[:-1] = 2 * x[:-1]
input: x *= 2; y[:] = x
half: y = (2 * x.astype("f2")).astype("f4")
END
    measure_doubling <variants.ini
    same "$(findings)" "empty=wrong half-memo=stale-answer half=wrong input=wrong memo=stale-answer same-array=wrong tail=wrong"
}

@test "a thread that is not joined is found, and a pool that is waited for is sound" {
    use_python numpy
    cat >pool.py <<'END'
import concurrent.futures, threading, time
pool = concurrent.futures.ThreadPoolExecutor(1)
def work(x, y):
    time.sleep(0.001)
    for _ in range(5):
        for i in range(len(x)): y[i] = 2 * x[i]
END
    variants cpu numpy >variants.ini <<'END'
waits: from pool import * :: pool.submit(work, x, y).result()
pool: from pool import * :: pool.submit(work, x, y)
thread: from pool import * :: threading.Thread(target=work, args=(x, y)).start()
END
    measure_doubling <variants.ini
    [[ $(findings) =~ ^pool=(wrong|[a-z+-]*unfinished[a-z+-]*)\ thread=(wrong|[a-z+-]*unfinished[a-z+-]*)\ waits=sound$ ]]
}

@test "a process that collect waits for is found" {
    use_python numpy
    cat >pool.py <<'END'
import concurrent.futures, multiprocessing, time
def work(x):
    while time.process_time() % 0.05 < 0.04: pass
    while time.process_time() % 0.05 > 0.01: pass
    return 2 * x
def start():
    return concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("fork"))
END
    measure_doubling <<'END'
[variant cpu/waits]
file = pool.py
setup = pool = start()
run = y = pool.submit(work, x).result()
[variant cpu/leaves]
file = pool.py
setup = pool = start()
run = future = pool.submit(work, x)
collect = y = future.result()
END
    same "$(records 'map(any(.warnings[]; . == "unfinished"))')" '[false,false,true]'
}

@test "each failure names its line, and costs one case" {
    use_python numpy
    printf 'def f(x):\n    raise ValueError("no good")\n' >raises.py
    printf '\nx = (\n' >broken.py
    {
        variants cpu numpy <<'END'
syntax: y = 2 * * x
name: y = x + xx
exits: raise SystemExit(3)
crash: import ctypes :: ctypes.string_at(0)
hang: while True: pass
module: import no_such_module :: y = 2 * x
sound: y = 2 * x
END
        printf '[variant cpu/%s]\nfile = %s.py\nrun = y = f(x)\n' raises{,} broken{,}
        printf '[variant cpu/interpreter]\narrays = numpy\npython = venv/bin/python\nrun = y = 2 * x\n'
    } >variants.ini
    measure_doubling --set run.timeout=5s <variants.ini
    contains "$(outcome cpu/syntax)" "error: test.ini:12: run: invalid syntax"
    contains "${stderr%%0/*}" "test.ini:12: run: invalid syntax"
    contains "$(outcome cpu/name)" "error: test.ini:15: run: NameError: name 'xx' is not defined; did you mean 'x'?"
    contains "$(outcome cpu/exits)" "error: test.ini:18: run: SystemExit: 3"
    contains "$(outcome cpu/crash)" "crashed: test.ini:22: run: the worker died of signal"
    contains "$(outcome cpu/hang)" "timeout: test.ini:25: run: not finished"
    [[ $(outcome cpu/module) == "skipped: test.ini:28: setup: "*" -m pip install no_such_module" ]]
    contains "$(outcome cpu/sound)" "ok:"
    contains "$(outcome cpu/raises)" "test.ini:35: run: $PWD/raises.py:2: f: ValueError: no good"
    contains "$(outcome cpu/broken)" "$PWD/broken.py:2: SyntaxError"
    contains "$(outcome cpu/interpreter)" "skipped: there is no interpreter venv/bin/python"
}

@test "keys that do not suit Python are refused" {
    touch a.py
    local pair
    for pair in 'file = a.py\ncall = f(x)|takes run = STATEMENTS' 'file = a.py, plain.c\nrun = f()|only .py files' \
        'arrays = numpy\nflags = -O2\nrun = f()|has no compiler, flags' 'arrays = cupy\nrun = f()|is on the CPU' \
        'arrays = pandas\nrun = f()|is numpy, torch, cupy or jax'; do
        measure_doubling < <(printf '[variant cpu/a]\n%b\n' "${pair%|*}")
        refused "${pair#*|}"
    done
}

@test "each variant keeps one process of its own, and no other sees what it has patched" {
    use_python numpy
    local note='import os; open("pids", "a").write(f"{os.getpid()}\n")'
    variants cpu numpy >variants.ini <<END
patches: $note; np.multiply = None :: y = 2 * x
uses: $note :: y = np.multiply(x, 2)
END
    measure_doubling --set e.n=100,200,300 <variants.ini
    all_sound 9
    same "$(sort -u pids | wc -l)" 2
}

@test "sampling waits until the calls have stopped getting new pages" {
    use_python numpy
    cat >grows.py <<'END'
import mmap, time
pages = []
def twice(x):
    if len(pages) < 8:
        pages.append(mmap.mmap(-1, 1 << 20))
        pages[-1].write(bytes(1 << 20))
        time.sleep(0.02)
    return 2 * x
END
    measure_doubling <<<$'[variant cpu/grows]\nfile = grows.py\nrun = y = twice(x)'
    all_sound 2
    same "$(records '.[1] | (.first_seconds // .seconds).median < 0.02')" true
}

@test "a reference never calls what a variant has patched" {
    use_python numpy
    measure <<'END'
[workload w]
param.n = 1000
buffer.x = f32[n]
buffer.y = f32[n] output
arrays = numpy
reference = cpu/plain
[variant cpu/plain]
run = y = np.abs(x)
[variant cpu/patches]
setup = if n < 2000: np.abs = np.negative
run = y = np.fabs(x)
[experiment e]
plugin = w
variants = cpu/patches
n = 1000, 2000
END
    all_sound 2
}

@test "a framework is imported once in a command, also after a crash, and no process outlives it" {
    use_python numpy
    variants cpu numpy >variants.ini <<'END'
first: y = 2 * x
crash: import ctypes :: ctypes.string_at(0)
last: y = 2 * x
END
    mkdir site
    cat >site/sitecustomize.py <<END
import os, sys
class Finder:
    def find_spec(self, name, *_):
        if name == "numpy":
            with open("$PWD/importers", "a") as file: print(os.getpid(), file=file)
sys.meta_path.insert(0, Finder())
END
    PYTHONPATH=$PWD/site measure_doubling <variants.ini
    same "$(findings)" "crash=crashed first=sound last=sound"
    same "$(sort -u importers | wc -l)" 1
    [[ ! -e /proc/$(head -1 importers) ]]
}

@test "a library gets the case's threads wherever it is installed" {
    use_python numpy
    mkdir "a b"
    echo 'int count; void openblas_set_num_threads(int n) { count = n; }' |
        cc -shared -fPIC -x c - -o "a b/libmy_openblas.so"
    variants cpu numpy >variants.ini <<END
mine: import ctypes; count = ctypes.c_int.in_dll(ctypes.CDLL("$PWD/a b/libmy_openblas.so"), "count") :: assert count.value == threads; y = 2 * x
END
    measure_doubling <variants.ini
    same "$(findings)" mine=sound
}

@test "Triton is compiled ahead with no GPU, and a configuration that does not compile is named" {
    use_python torch triton
    cat >twice.py <<'END'
import torch, triton, triton.language as tl
@triton.jit
def kernel(x, y, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, 2 * tl.load(x + at, at < n), at < n)
def twice(x, block):
    assert x.is_cuda
    y = torch.empty(len(x), device=x.device)
    kernel[(triton.cdiv(len(x), block),)](x, y, len(x), block)
    return y
END
    doubling >test.ini <<'END'
[variant gpu/triton]
file = twice.py
tunable.block = 64
run = y = twice(x, block)
END
    echo 'tune.block = 64, 100, 128' >>test.ini
    TRITON_CACHE_DIR=$PWD/triton run -1 perflab run test.ini --dry-run --compile-for sm_90
    contains "$output" 'Triton cannot compile `at = tl.program_id(0)'
    same "$(find triton -name kernel.cubin | wc -l)" 2
}

@test "a resumed run refuses an edit of a module that its file imports" {
    use_python numpy
    echo 'FACTOR = 2' >helper.py
    echo 'from helper import FACTOR' >kernel.py
    measure_doubling --set e.n=10,20 <<<$'[variant cpu/a]\nfile = kernel.py\nrun = y = FACTOR * x'
    all_ok 4
    sed -i '$d' out/cases.jsonl
    echo 'FACTOR = 1 + 1' >helper.py
    run ! perflab run test.ini --out out --resume --quick --no-ceilings --no-charts --set e.n=10,20 "${WITHOUT_COUNTERS[@]}" "${FEW_SAMPLES[@]}"
    contains "$output" helper.py
}

@test "a search verifies each configuration" {
    use_python numpy
    measure_doubling --set 'e.tune.by=1,2,3' <<<$'[variant cpu/a]\narrays = numpy\ntunable.by = 1\nrun = y = by * x'
    same "$(records 'map(select(.phase == "final" and .variant == "cpu/a") | [.status, .tuning.by])')" '[["ok",2]]'
}

@test "Numba is sound, though its first call compiles" {
    use_python numpy numba
    cat >squares.py <<'END'
import numba
@numba.njit(parallel=True)
def squares(y):
    for i in numba.prange(len(y)):
        y[i] = i * i
END
    measure <<'END'
[workload squares]
buffer.y = i64[5000] output
reference = cpu/plain
[variant cpu/plain]
arrays = numpy
run = y = np.arange(5000) ** 2
[variant cpu/numba]
file = squares.py
threads-used = one
run = squares(y); assert numba.get_num_threads() == 1
[experiment e]
plugin = squares
END
    all_sound 2
}

@test "Numba's cache does not hide an edit of a function that a cached one calls" {
    use_python numpy numba
    printf '%s\n' 'import numba' '@numba.njit' 'def by(): return 2' >helper.py
    printf '%s\n' 'import numba' 'from helper import by' '@numba.njit(cache=True)' 'def f(x, y):' \
        '    for i in range(len(x)): y[i] = by() * x[i]' >a.py
    printf '%s\n' '[variant cpu/a]' 'file = a.py' 'run = f(x, y)' >variants.ini
    measure_doubling --set e.variants=cpu/a <variants.ini
    same "$(outcome cpu/a)" "ok: "
    sed -i s/2/3/ helper.py
    measure_doubling --set e.variants=cpu/a <variants.ini
    contains "$(outcome cpu/a)" "wrong: "
}

@test "a .pyc file does not hide an edit of the same size and time" {
    use_python numpy
    echo 'BY = 2' >helper.py
    "$PERFLAB_PYTHON" -m py_compile helper.py
    echo 'BY = 3' >edited.py
    touch -r helper.py edited.py && mv edited.py helper.py
    echo 'from helper import BY' >a.py
    measure_doubling --set e.variants=cpu/a <<<$'[variant cpu/a]\nfile = a.py\nrun = y[:] = BY * x'
    contains "$(outcome cpu/a)" "wrong: "
}

@test "a module that is saved after its import, while others load, stops the run" {
    use_python numpy
    echo 'BY = 2' >helper.py
    printf '%s\n' 'from helper import BY' 'with open("helper.py", "w") as f: f.write("BY = 3")' >a.py
    measure_doubling --set e.variants=cpu/a --set e.n=100,200 \
        <<<$'[variant cpu/a]\nfile = a.py\nrun = y[:] = BY * x'
    same "$status" 1
    contains "$stderr" "helper.py has changed"
    same "$(records 'map(.params.n)')" '[100]'
}

@test "PyTorch shares the buffers, and a variant's switches are recorded and never reach the reference" {
    use_python numpy torch
    measure <<'END'
[workload doubling]
param.n = 1000
buffer.x = bf16[n]
buffer.y = bf16[n] output
arrays = torch
reference = cpu/reference
[variant cpu/reference]
run = assert torch.get_float32_matmul_precision() == "highest"; y = 2 * x
[variant cpu/switches]
setup = torch.set_float32_matmul_precision("high")
run = assert torch.get_num_threads() == threads; torch.add(x, x, out=y)
[variant cpu/lazy]
setup = class Lazy(torch.Tensor): pass
run = y = (2 * x).as_subclass(Lazy)
[experiment e]
plugin = doubling
variants = cpu/switches, cpu/lazy
n, threads = (1000, 1), (2000, all)
where = n == 1000 or variant == "cpu/switches"
END
    same "$(findings)" "lazy=error switches=sound"
    contains "$(records '.[0].library')" "float32_matmul_precision=high"
}

@test "JAX is waited for" {
    use_python numpy jax
    variants cpu jax >variants.ini <<'END'
jit: f = jax.jit(lambda x: 2 * x) :: y = f(x)
END
    measure_doubling <variants.ini
    all_sound 2
}

@test "new --python writes files that pass check and run" {
    use_python numpy
    run -0 perflab new scale --python
    same "$(cd scale && echo *)" "scale.ini scale.py"
    run -0 perflab check scale/scale.ini --device cpu
    run -0 perflab run scale/scale.ini --device cpu --set sizes.n=1009 --out out --quick --no-ceilings --no-charts
    all_sound 1
}

@test "the Python examples are sound on the CPU" {
    use_python numpy scipy
    run -0 perflab run "$SOURCE/examples/python/classics.ini" --device cpu --set fft.n=24 --set loops.n=20 \
        --set tiles.n=33 --set batchmm.count=101 --out out --quick --no-ceilings --no-charts --strict "${FEW_SAMPLES[@]}"
    all_sound 5
}

@test "a variant never runs the modules that its reference or verify has imported under the same name" {
    use_python numpy
    local side factor=2
    for side in right wrong; do
        mkdir -p $side/src/space
        tee $side/src/impl.py >$side/src/space/impl.py <<<"FACTOR = $factor"
        factor=3
        printf '%s\n' 'import sys' 'sys.path.insert(0, __file__.removesuffix("kernel.py") + "src")' \
            'import impl' 'from space import impl as inner' >$side/kernel.py
    done
    measure <<'END'
[workload w]
buffer.x = f32[100]
buffer.y, z = f32[100] output
file = right/kernel.py
verify = import impl; error = abs(z - impl.FACTOR * x).max()
reference = cpu/right
[variant cpu/right]
run = y = impl.FACTOR * x; z = 2 * x
[variant cpu/module]
file = wrong/kernel.py
run = y = impl.FACTOR * x; z = 2 * x
[variant cpu/package]
file = wrong/kernel.py
run = y = inner.FACTOR * x; z = 2 * x
[variant cpu/judged]
file = wrong/kernel.py
run = y = 2 * x; z = impl.FACTOR * x
[experiment e]
plugin = w
variants = cpu/module, cpu/package, cpu/judged
END
    same "$(findings)" "judged=wrong module=wrong package=wrong"
    contains "$(jq -c '.hosts[0].code | keys' out/run.json)" "$PWD/wrong/src/impl.py"
}

@test "a verify that asserts finds wrong and stale answers" {
    use_python numpy
    {
        printf '%s\n' '[workload w]' 'buffer.x = f64[100]' 'buffer.y = f64[100] output' 'arrays = numpy' \
            'verify = np.testing.assert_allclose(y, 2 * x)' '[experiment e]' 'plugin = w'
        variants cpu numpy <<<$'sound: y = 2 * x\nwrong: y = 3 * x\nstale: kept = 2 * x :: y[:] = kept'
    } >asserts.ini
    measure <asserts.ini
    same "$(findings)" "sound=sound stale=stale-answer wrong=wrong"
}

@test "a library that setup imports under one thread gets them all in a later case" {
    use_python numpy numba
    variants cpu numpy >variants.ini <<<'numba: import numba :: assert numba.get_num_threads() == threads; y = 2 * x'
    measure_doubling --set e.threads=1,all --set e.variants=cpu/numba <variants.ini
    same "$(findings)" numba=sound
}

@test "Numba's working threads are counted, though its first call compiles" {
    use_python numpy numba
    (($(nproc) >= 2)) || skip "one core"
    printf '%s\n' 'import numba, math' 'def f(x, y):' '    for i in numba.prange(len(x)):' \
        '        s = 0.0' '        for j in range(2000): s += math.sin(x[i] + j)' '        y[i] = 2 * x[i] + 1e-30 * s' \
        'serial, parallel = numba.njit(f), numba.njit(f, parallel=True)' >a.py
    printf '[variant cpu/%s]\nfile = a.py\nrun = %s(x, y)\n' serial serial parallel parallel >variants.ini
    measure_doubling --set e.variants=cpu/serial,cpu/parallel --set e.threads=2 <variants.ini
    same "$(records 'map([.status, .threads_worked])')" '[["ok",1],["ok",2]]'
}
