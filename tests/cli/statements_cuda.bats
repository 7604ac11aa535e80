# Statements in gpu/ variants.
# shellcheck disable=SC2154 # bats sets $stderr
load common
load kernel_files

write_statements() {
    cat >own.cu <<'END'
struct Job { int n; const float *x; float *y; };
__global__ void twice(Job job) { for (int i = threadIdx.x; i < job.n; i += blockDim.x) job.y[i] = 2 * job.x[i]; }
__global__ void plain(int n, const float *x, float *y) { for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = 2 * x[i]; }
__global__ void scale(int n, float by, const float *x, float *y) { for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = by * x[i]; }
__global__ void to_surface(int n, const float *x, cudaSurfaceObject_t y) { for (int i = threadIdx.x; i < n; i += blockDim.x) surf1Dwrite(2 * x[i], y, 4 * i); }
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
[variant gpu/in-array]
file = own.cu
setup = cudaResourceDesc kept = {cudaResourceTypeArray};
        cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
        cudaMallocArray(&kept.res.array.array, &format, n, 0, cudaArraySurfaceLoadStore);
        cudaSurfaceObject_t surface;
        cudaCreateSurfaceObject(&surface, &kept);
run = to_surface<<<1, 256>>>(n, x, surface);
collect = cudaMemcpy2DFromArray(y, 4 * n, kept.res.array.array, 0, 0, 4 * n, 1, cudaMemcpyDefault);
[variant gpu/own-in-stage]
file = own.cu
setup = float *held;
        cudaMalloc(&held, 4 * n);
stage = twice<<<1, 256>>>({n, x, held});
run = cudaMemcpyAsync(y, held, 4 * n, cudaMemcpyDefault, stream);
[variant gpu/finished-in-collect]
file = own.cu
setup = float *held;
        cudaMallocAsync(&held, 4 * n, 0);
run = scale<<<1, 256>>>(n, 3, x, held);
collect = scale<<<1, 256>>>(n, 2.f / 3, held, y);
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
        '["ok","ok","ok","ok","ok untimed-work","ok untimed-work","ok untimed-work","ok untimed-work","error","crashed"]'
    [[ $(outcome gpu/bad-launch) == *"test.ini:"*": run left a CUDA error: invalid"* ]]
    [[ $(outcome gpu/illegal) == *"test.ini:"*": run: "*"illegal memory access"* ]]
}

@test "[gpu] the examples with statements are sound on the GPU" {
    need_gpu
    need nvcc
    (($(gpu_capability) == 90)) || skip "not a Hopper GPU"
    local examples=$SOURCE/examples/kernels
    compile_ahead "$examples/cub.ini" --set sizes.n=100003 &
    local cub=$!
    compile_ahead "$examples/narrow-gemm.ini" --set fp8.n=512 --set int8.n=512 &
    examples_are_sound gpu <<<'tensor-map sizes.n=68'
    rm -r out
    wait $!
    perflab run "$examples/narrow-gemm.ini" --set fp8.n=512 --set int8.n=512 --out out --quick \
        --no-charts --strict "${WITHOUT_COUNTERS[@]}"
    same "$(records 'map([.status, .unit, .with_transfers_seconds])')" '[["ok","fp8",null],["ok","int8",null]]'
    jq -e '.hosts[0].ceilings[0].ops_per_s | [.fp8, .int8] | all(. > 0)' out/run.json
    wait $cub
    examples_are_sound gpu <<<'cub sizes.n=100003'
}

@test "[gpu] short work on another stream is found, where no capture and no output shows it" {
    need_gpu
    need nvcc
    cat >slow.cu <<'END'
__global__ void copy(int n, const float *x, float *y) { for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = x[i]; }
__global__ void twice(int n, const float *x, float *y)
{
    for (long start = clock64(); clock64() - start < 60000;) {}
    for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = 2 * x[i];
}
END
    local shared='file = slow.cu
scratch.s = f32[n]
setup = cudaStream_t side; cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
        cudaEvent_t begun, done; cudaEventCreate(&begun); cudaEventCreate(&done);'
    local fork='cudaEventRecord(begun, stream); cudaStreamWaitEvent(side, begun);'
    local join='cudaEventRecord(done, side); cudaStreamWaitEvent(stream, done);'
    doubling >streams.ini <<END
[variant gpu/sound]
$shared
run = $fork twice<<<1, 256, 0, side>>>(n, x, y); $join
[variant gpu/waits-first]
$shared
run = cudaStreamSynchronize(stream); twice<<<1, 256, 0, side>>>(n, x, y);
[variant gpu/joins-in-collect]
$shared
run = twice<<<1, 256, 0, side>>>(n, x, s);
collect = cudaStreamSynchronize(side); copy<<<1, 256>>>(n, s, y);
[variant gpu/joins-last-call]
$shared
run = $fork twice<<<1, 256, 0, side>>>(n, x, y); cudaStreamWaitEvent(stream, done); cudaEventRecord(done, side);
[variant gpu/never-forks]
$shared
run = twice<<<1, 256, 0, side>>>(n, x, s); $join copy<<<1, 256, 0, stream>>>(n, s, y);
[variant gpu/waits-for-side]
$shared
run = twice<<<1, 256, 0, side>>>(n, x, s); cudaStreamSynchronize(side); copy<<<1, 256, 0, stream>>>(n, s, y);
[variant gpu/polls-side]
$shared
run = twice<<<1, 256, 0, side>>>(n, x, s); while (cudaStreamQuery(side) == cudaErrorNotReady) {} (void)stream;
collect = copy<<<1, 256>>>(n, s, y);
END
    measure_compiled --device gpu <streams.ini
    all_ok 7
    same "$(records 'map(any(.warnings[]; . == "other-stream"))')" '[false,true,true,true,true,true,true]'
}
