# [variant] sections in CUDA. What needs no GPU is compiled for sm_90.
load common
load kernel_files
load python

need_cuda() {
    need nvcc
    grep -q 'define HAVE_NVRTC_H' "$PERFLAB_BUILD/config.h" || skip "built without NVRTC"
}

# Prints sections that each double x into y, in the ways that kernels come.
write_kernels() {
    cat >kernels.cu <<'END'
#include <cooperative_groups.h>
#define EACH for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
namespace ns {
__device__ float copy[5000];
static __global__ void over(int n, const float *x, float *y) { EACH y[i] = 2 * x[i]; }
static __global__ void over(int n, const double *x, double *y) { EACH y[i] = 0; }
template <class T> __global__ void deduced(size_t n, T a, const T *x, T *y) { EACH y[i] = a * x[i]; }
__global__ void from_symbol(int n, float *y) { EACH y[i] = 2 * copy[i]; }
}
extern "C" __global__ void wide(int n, const float4 *x, float4 *y)
{
    extern __shared__ float4 room[];
    EACH {
        float4 &v = room[4000 + threadIdx.x] = x[i];
        y[i] = {2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w};
    }
}
__global__ void adds(int n, const float *x, float *y) { EACH atomicAdd(&y[i], x[i]); }
__global__ void together(int n, const float *x, float *between, float *y)
{
    EACH between[n - 1 - i] = x[i];
    cooperative_groups::this_grid().sync();
    EACH y[i] = 2 * between[n - 1 - i];
}
__global__ void clustered(int n, const float *x, float *y)
{
#if __CUDA_ARCH__ >= 900
    EACH y[i] = cooperative_groups::this_cluster().num_blocks() * x[i];
#endif
}
END
    cat >host.cu <<'END'
#include <vector>
#include "kernels.cu"
void on_default(int n, const float *x, float *y) { ns::over<<<4, 256>>>(n, x, y); }
cudaError_t on_given(int n, const float *x, float *y, cudaStream_t stream)
{
    cudaMemsetAsync(y, 0, n * sizeof *y);
    for (int i = 0; i < 2; i++) adds<<<4, 256, 0, stream>>>(n, x, y);
    return cudaSuccess;
}
END
    local name file keys
    while IFS='|' read -r name file keys; do
        printf '[variant gpu/%s]\nfile = %s\n%b\n' "$name" "$file" "$keys"
    done <<'END'
overloaded|kernels.cu|call = ns::over<<<sm_count, 64>>>(n, x, y)
deduced|kernels.cu|call = ns::deduced<<<4, 256>>>(n, 2, x, y)
symbol|kernels.cu|symbol.ns::copy = x\ncall = ns::from_symbol<<<4, 256>>>(n, y)
wide|kernels.cu|call = wide<<<2, 128, 80000>>>(n / 4, x, y)
twice|kernels.cu|call.1 = zero(y)\ncall.2 = adds<<<4, 256>>>(n, x, y)\ncall.3 = adds<<<2, 64>>>(n, x, y)
cooperative|kernels.cu|scratch.s = f32[n]\ncall = together<<<8, 64>>>(n, x, s, y) cooperative
beside-host|host.cu|symbol.ns::copy = x\ncall = ns::from_symbol<<<4, 256>>>(n, y)
default-stream|host.cu|call = on_default(n, x, y)
given-stream|host.cu|call = on_given(n, x, y, stream)
END
}

@test "the examples of kernel files and the template compile for sm_90" {
    need_cuda
    perflab new fresh --kernel
    local file
    for file in "$SOURCE"/examples/kernels/{convolution,gemm,histogram,launcher,narrow-gemm,reduction,tensor-map}.ini fresh/fresh.ini; do
        run -0 perflab run "$file" --device gpu --dry-run --compile-for sm_90
        contains "$output" " 0 skipped, 0 did not compile"
    done
}

@test "the examples in the manual and the README compile" {
    need_cuda
    use_python json
    ln -s "$SOURCE/examples" .
    cp "$SOURCE"/tests/manual/README/* .
    awk '/^```/ { file = ""; first = NR + 1 } NR == first && /^(#|\/\/) [^ ]+$/ { file = (FILENAME ~ /README/ ? "readme-" : "") $2 }
        file { print >file }' \
        "$SOURCE/docs/kernel-files.md" "$SOURCE/README.md"
    local file count=0
    for file in *.ini; do
        grep -q '^file = .*\.cu$' "$file" || continue
        run -0 perflab run "$file" --dry-run --compile-for sm_90
        contains "$output" " 0 skipped, 0 did not compile"
        count=$((count + 1))
    done
    ((count >= 2))
}

@test "kernels and launchers of every shape compile, and a wrong call is found with no GPU" {
    need_cuda
    write_kernels | doubling >test.ini
    run -0 perflab run test.ini --device gpu --dry-run --compile-for sm_90
    contains "$output" "9 compiled, 0 skipped"
    local keys expected
    while IFS='|' read -r keys expected; do
        printf '[variant gpu/a]\nfile = kernels.cu\n%b\n' "$keys" | doubling >test.ini
        run -1 perflab run test.ini --device gpu --dry-run --compile-for sm_90
        contains "$output" "$expected"
    done <<'END'
call = adds<<<1, 1>>>(n, x)|adds takes 3 arguments, not 2; it is void adds(int, const float *, float *)
call = adds<<<1, 1>>>(n, i32(x), y)|argument 2, x, holds i32, but the function takes f32
call = ns::over<<<1, 1>>>(n, x)|no one function ns::over fits these arguments
call = adds<<<1, 1>>>(n, x, y)\ndefines = EACH=1|the source redefines EACH
call = add<<<1, 1>>>(n, x, y)|"add" is undefined
call = adds<<<1, 1>>>(n, x, y)\nsymbol.kopy = x|"kopy" is undefined
END
}

@test "[gpu] kernels and launchers of every shape are right, and timed on the device" {
    need_gpu
    need_cuda
    write_kernels | doubling >shapes.ini
    measure_compiled --device gpu <shapes.ini
    all_sound 9
    same "$(records 'map(.warnings - ["launch-bound", "few-samples", "noisy", "shared-gpu"]) | add')" "[]"
}

@test "[gpu] a cluster has the blocks that its launch names" {
    need_gpu
    (($(gpu_capability) >= 90)) || skip "no clusters"
    write_kernels >/dev/null
    measure_doubling --device gpu <<<$'[variant gpu/a]\nfile = kernels.cu\ncall = clustered<<<4, 64>>>(n, x, y) cluster(2)'
    all_sound 1
}

@test "[gpu] a launcher's failed launch is an error, and a GPU variant can be the reference" {
    need_gpu
    need_cuda
    echo '__global__ void k() {} void f() { k<<<1, 4096>>>(); }' >a.cu
    write_kernels >/dev/null
    doubling <<'END' | sed 's|^reference.*|reference = gpu/true|' >edited.ini
[variant gpu/true]
file = kernels.cu
call = ns::over<<<4, 64>>>(n, x, y)
[variant gpu/a]
file = a.cu
call = f()
END
    measure <edited.ini
    same "$(records 'map([.status, .reference])')" '[["ok",null],["ok",true],["error",null]]'
    contains "$(outcome gpu/a)" "f left a CUDA error: invalid"
}

@test "[gpu] the examples of kernel files are sound on the GPU" {
    need_gpu
    need_cuda
    need_numpy
    examples_are_sound gpu <<'END'
convolution tiles.n=267
gemm race.n=67
histogram sizes.n=100003
launcher sizes.rows=67
reduction sizes.n=100003
END
}

@test "a plugin has 16-bit types, zeroed outputs and a verdict for each output" {
    measure --device cpu <<<$'[experiment e]\nplugin = reach\nshort = f16, bf16'
    all_sound 2
    same "$(records 'map([.unit, (.outputs | keys), .outputs.count.tolerance])')" \
        '[["f32",["count","y"],0],["f32",["count","y"],0]]'
    rm -r out
    measure --device cpu <<<$'[experiment e]\nplugin = reach\nmiscount = 1'
    contains "$(outcome cpu/plain)" "wrong: its error of 1 exceeds the tolerance of 0"
}

@test "[gpu] a plugin launches a template with ordinary arguments and a symbol" {
    need_gpu
    measure --device gpu <<<$'[experiment e]\nplugin = reach\nshort = f16, bf16'
    all_sound 2
    same "$(records 'map(.unit)')" '["f16","bf16"]'
}
