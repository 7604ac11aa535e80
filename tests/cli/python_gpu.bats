# Python variants on a GPU.
load common
load kernel_files
load python

@test "[gpu] Triton and a CUDA graph are sound, and a side stream is timed whole" {
    need_gpu
    use_python triton torch
    cat >twice.py <<'END'
import torch, triton, triton.language as tl
@triton.autotune([triton.Config({"BLOCK": size}) for size in (128, 256)], key=["n"])
@triton.jit
def twice(x, y, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, 2 * tl.load(x + at, at < n), at < n)
END
    measure_doubling --device gpu --set e.n=4M <<'END'
[variant gpu/triton]
file = twice.py
run = twice[lambda chosen: (triton.cdiv(n, chosen["BLOCK"]),)](x, y, n)
[variant gpu/graph]
arrays = torch
setup = graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            kept = 2 * x
run = graph.replay(); y = kept
[variant gpu/side]
arrays = torch
setup = side = torch.cuda.Stream()
run = with torch.cuda.stream(side):
          y = 2 * x
      side.synchronize()
END
    all_sound 3
    same "$(records 'map(any(.warnings[]; . == "other-stream"))')" '[false,false,true]'
    same "$(records '.[0].enqueue_seconds > 0')" true
}

@test "[gpu] CuPy and JAX share the buffers, and JAX's own stream is timed on the device" {
    need_gpu
    use_python cupy jax
    {
        variants gpu cupy <<<'cupy: y = 2 * x'
        variants gpu jax <<<'jax: f = jax.jit(lambda x: 2 * x) :: y = f(x)'
    } >variants.ini
    measure_doubling --device gpu --set e.n=32M <variants.ini
    all_sound 2
    same "$(records 'map(any(.warnings[]; . == "other-stream"))')" '[false,false]'
    # No memory is this fast, but a call whose work escapes the events is.
    same "$(records 'map(.bytes / .seconds.median < 30e12)')" '[true,true]'
}

@test "[gpu] a search verifies each Triton configuration, and finds them compiled" {
    need_gpu
    use_python triton torch
    cat >twice.py <<'END'
import os, torch, triton, triton.language as tl
@triton.jit
def twice(x, y, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, (3 if BLOCK == 256 else 2) * tl.load(x + at, at < n), at < n)
def note(cache_hit, **_):
    with open("compiled", "a") as file: print(torch.cuda.is_initialized(), cache_hit, file=file)
triton.knobs.compilation.listener = note
END
    TRITON_CACHE_DIR=$PWD/triton measure_doubling --device gpu --set e.tune.block=64,128,256 <<'END'
[variant gpu/triton]
file = twice.py
tunable.block = 64
run = twice[(triton.cdiv(n, block),)](x, y, n, block)
END
    same "$(records 'map(select(.status != "ok") | [.tuning.block, .status]) | unique')" '[[256,"wrong"]]'
    # Only processes that had no GPU have compiled.
    same "$(sort -u compiled)" $'False False\nTrue True'
}

@test "[gpu] the slow line of a Triton kernel is named" {
    need_gpu
    use_python triton torch
    cat >twice.py <<'END'
import triton, triton.language as tl
@triton.jit
def twice(x, y, n):
    at = tl.arange(0, 1024) * (n // 1024) + tl.program_id(0)
    value = tl.load(x + at)
    tl.store(y + at, 2 * value)
END
    measure_doubling --device gpu --set e.n=16Mi --set run.measure-counters=auto <<'END'
[variant gpu/triton]
file = twice.py
run = twice[(n // 1024,)](x, y, n)
END
    same "$(records '.[0] | [.lines_estimated, (.lines[:2] | map([.file, .line, .lost.uncoalesced > 0.2]) | sort)]')" \
        '[null,[["twice.py",5,true],["twice.py",6,true]]]'
}
