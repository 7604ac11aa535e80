# Complex, 8-bit floating and bool buffers.
# shellcheck disable=SC2154 # bats sets $stderr
load common
load kernel_files

# squares TYPE LINE...: complex squares in three languages, and with one part slightly off.
squares() {
    rm -rf out
    printf 'void square(int n, const %s _Complex *x, %s _Complex *y) { while (n--) y[n] = x[n] * x[n]; }\n' \
        "${1#*:}" "${1#*:}" >square.c
    measure < <(printf '%s\n' '[workload w]' "buffer.x = ${1%:*}[20, 15]" "buffer.y = ${1%:*}[20, 15] output" "${@:2}"
        cat <<'END'
[variant cpu/call]
file = square.c
call = square(300, x, y)
[variant cpu/cpp]
run = for (int i = 0; i < 300; i++) y[i] = std::pow(x[i], 2);
[variant cpu/fortran]
language = fortran
run = y(:, :) = x**2
[variant cpu/off]
run = for (int i = 0; i < 300; i++) y[i] = x[i] * x[i];
      y[7] += I * 0.003 * cabs(y[7]);
[experiment e]
plugin = w
END
    )
}

@test "complex buffers have each language's own type, and are compared by modulus" {
    need gfortran
    squares c128:double 'reference = cpu/call'
    same "$(records 'map([.status, .suspect, .unit])[:3] | unique')" '[["ok",null,"f64"]]'
    [[ $(outcome cpu/off) == wrong:*"y[7].imag is"* ]]
    squares c64:float 'reference = cpu/call' 'tolerance.y = rtol 0.0031'
    all_sound 4
    same "$(records '.[3].error * 1e5 | round')" 300
    same "$(records '.[0].bytes')" 4800
}

@test "complex, fp8 and bool buffers go to a reference command and back" {
    need_numpy
    cat >ref.py <<'END'
import sys
import numpy as np
z, e, b = (np.load(f"{sys.argv[1]}/{name}.npy") for name in "zeb")
assert (z.dtype, z.shape, e.dtype, b.dtype) == (np.complex64, (4, 9), np.float32, np.bool_)
assert 0 < b.sum() < b.size and z.imag.any()
np.save(f"{sys.argv[1]}/y.npy", np.asfortranarray(z.conj().astype(">c16")))
np.save(f"{sys.argv[1]}/f.npy", np.where(b, -e, e))
np.save(f"{sys.argv[1]}/c.npy", ~b)
END
    measure <<'END'
[workload w]
param.narrow = e4m3, e5m2
buffer.z = c64[4, 9]
buffer.e = narrow[36] uniform(-400, 400)
buffer.b = bool[36]
buffer.y = c64[4, 9] output
buffer.f = narrow[36] output
buffer.c = bool[36] output
reference-command = python3 ref.py
[variant cpu/right]
run = for (int i = 0; i < 36; i++) y[i] = conjf(z[i]), f[i] = e[i] ^ b[i] << 7, c[i] = !b[i];
[variant cpu/coarse]
run = for (int i = 0; i < 36; i++) y[i] = conjf(z[i]), f[i] = (e[i] ^ b[i] << 7) & ~3, c[i] = !b[i];
[experiment e]
plugin = w
narrow = e4m3, e5m2
END
    same "$(records 'map([.status, .suspect])')" '[["ok",null],["wrong",null],["ok",null],["wrong",null]]'
}

@test "a real file is no complex buffer's data" {
    need_numpy
    python3 -c 'import numpy; numpy.save("x.npy", numpy.ones(4))'
    measure <<<$'[workload w]\nbuffer.x = c64 file(x.npy)\nbuffer.y = f32[1] output\nverify = ;\n[variant cpu/a]\nrun = ;\n[experiment e]\nplugin = w'
    refused "it holds real numbers, but x is c64"
}

@test "a pointer to fp8 takes no f32 buffer" {
    grep -q 'define HAVE_NVRTC_H' "$PERFLAB_BUILD/config.h" || skip "built without NVRTC"
    printf '#include <cuda_fp8.h>\n__global__ void k(const __nv_fp8_e4m3 *x, float *y) { *y = float(*x); }\n' >k.cu
    doubling <<<$'[variant gpu/a]\nfile = k.cu\ncall = k<<<1, 1>>>(x, y)' >test.ini
    run ! perflab run test.ini --device gpu --dry-run --compile-for sm_90
    contains "$output" "holds f32, but the function takes e4m3"
}

@test "narrow inputs stay within their type when they are filled, and within their range in the checks" {
    measure <<'END'
[workload w]
buffer.wide = e4m3[4096] normal(0, 300)
buffer.small = e4m3[4096] uniform(0, 1)
buffer.y = u8[4096] output
reference = cpu/plain
run = for (int i = 0; i < 4096; i++) {
          if ((wide[i] & 0x7f) == 0x7f || small[i] > 0x38) abort();
          y[i] = wide[i] ^ small[i];
      }
[variant cpu/plain]
[experiment e]
plugin = w
END
    all_sound 1
    same "$(records '.[0].scrutiny')" full
}

@test "a bool whose fill could only be false is refused" {
    measure_doubling <<<$'[workload w]\nbuffer.mask = bool[9] uniform(0, 1)\nbuffer.y = f32[9] output\nreference = cpu/a\n[variant w:cpu/a]\nrun = ;'
    refused "all would be false"
}
