# Statements in gpu/ variants.
# shellcheck disable=SC2154 # bats sets $stderr
load common
load kernel_files

write_statements() {
    cat >own.cu <<'END'
struct Job { int n; const float *x; float *y; };
__global__ void twice(Job job) { for (int i = threadIdx.x; i < job.n; i += blockDim.x) job.y[i] = 2 * job.x[i]; }
__global__ void plain(int n, const float *x, float *y) { for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = 2 * x[i]; }
END
    cat <<'END'
[variant gpu/struct]
file = own.cu
setup = cudaMemset(x, 0, 4 * n);
run = twice<<<1, 256, 0, stream>>>({n, x, y});
[variant gpu/own-memory]
file = own.cu
setup = float *held;
        cudaMalloc(&held, 4 * n);
stage = cudaMemcpy(held, x, 4 * n, cudaMemcpyDefault);
run = twice<<<1, 256>>>({n, held, held});
collect = cudaMemcpy(y, held, 4 * n, cudaMemcpyDefault);
teardown = cudaFree(held);
[variant gpu/beside-call]
file = own.cu
scratch.s = f32[n] constant(7)
call = plain<<<1, 256>>>(n, x, s)
collect = cudaMemcpy(y, s, 4 * n, cudaMemcpyDefault);
[variant gpu/in-stage]
file = own.cu
scratch.s = f32[n]
stage = twice<<<1, 256>>>({n, x, s});
run = cudaMemcpyAsync(y, s, 4 * n, cudaMemcpyDefault, stream);
[variant gpu/in-collect]
file = own.cu
run = cudaMemsetAsync(y, 0, 4 * n, stream);
collect = twice<<<1, 256>>>({n, x, y});
[variant gpu/bad-launch]
file = own.cu
run = twice<<<1, 4096>>>({n, x, y});
[variant gpu/illegal]
file = own.cu
run = twice<<<1, 256>>>({n, x, nullptr});
END
}

@test "a mistake in CUDA statements is found with no GPU" {
    need nvcc
    write_statements >/dev/null
    doubling <<<$'[variant gpu/a]\nfile = own.cu\nrun = twice<<<1, 256>>>({n, x, z});' >test.ini
    run ! perflab run test.ini --device gpu --dry-run --compile-for sm_90
    contains "$output" 'test.ini(12): error: identifier "z" is undefined'
}

@test "[gpu] statements launch kernels, keep their own memory, and hide no work" {
    need_gpu
    need nvcc
    write_statements | doubling >statements.ini
    measure_compiled --device gpu <statements.ini
    same "$(records 'map(.status + (.warnings - ["launch-bound", "few-samples", "noisy", "shared-gpu"] | map(" " + .) | add // ""))')" \
        '["ok","ok","ok","ok untimed-work","ok untimed-work","error","crashed"]'
    [[ $(outcome gpu/bad-launch) == *"test.ini:"*": run left a CUDA error: invalid"* ]]
    [[ $(outcome gpu/illegal) == *"test.ini:"*": run: "*"illegal memory access"* ]]
}

@test "[gpu] the examples with statements are sound on the GPU" {
    need_gpu
    need nvcc
    (($(gpu_capability) == 90)) || skip "not a Hopper GPU"
    local examples=$SOURCE/examples/kernels
    compile_ahead "$examples/cub.ini" --set sizes.n=100003 &
    examples_are_sound gpu <<<'tensor-map sizes.n=68'
    rm -r out
    perflab run "$examples/narrow-gemm.ini" --set fp8.n=512 --set int8.n=512 --out out --quick \
        --no-charts --strict "${WITHOUT_COUNTERS[@]}"
    same "$(records 'map([.status, .unit, .with_transfers_seconds])')" '[["ok","fp8",null],["ok","int8",null]]'
    jq -e '.hosts[0].ceilings[0].ops_per_s | [.fp8, .int8] | all(. > 0)' out/run.json
    wait $!
    examples_are_sound gpu <<<'cub sizes.n=100003'
}
