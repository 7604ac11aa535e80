# The experiment file of the mutation test. The kernels and their forms are in mutations.cpp.
# shellcheck shell=bash

FORMS='["wide", "plain", "pairwise", "lanes", "coarse-inputs", "last-undone", "half-undone", "biased",
    "own-mistake", "last-term-dropped", "terms-dropped", "coarse-sum"]'

# NAME|outputs|terms|the last form that applies|a|b|y. "-" is a buffer that the kernel does not use.
kernel_table() {
    cat <<'END'
cube|20k|1|8|[n]|-|output
exp|20k|1|8|[n]|-|output
gelu|20k|1|8|[n] uniform(-6, 6)|-|output
versine|20k|1|8|[n] uniform(-2, 2)|-|output
logistic|20k|1|8|[n] uniform(-8, 8)|-|output
softplus|20k|1|8|[n] normal(0, 3)|-|output
hypot|20k|1|8|[n]|[n]|output
polynomial|20k|1|8|[n]|-|output
residual|20k|1|8|[n]|[n] uniform(-4, 4)|output
sum|1|200k|11|[k] uniform(0, 1)|-|output
signed-sum|1|200k|11|[k]|-|output
dot|1|100k|11|[k] uniform(0, 1)|[k] uniform(0, 1)|output
norm|1|50k|11|[k]|-|output
max|1|100k|8|[k] normal(0, 1)|-|output
variance|256|64|11|[n, k] normal(3, 1)|-|output
log-sum-exp|256|256|11|[n, k] normal(0, 2)|-|output
scan|200k|1|8|[n] uniform(0, 1)|-|output
signed-scan|200k|1|8|[n]|-|output
heat|20k|1|8|[n] uniform(250, 350)|-|output
difference|20k|1|8|[n] uniform(9, 11)|-|output
convolution|20k|9|11|[n]|[k]|output
gemv|128|4096|11|[n, k]|[k]|output
gemm|256|1024|11|[16, k]|[k, 16]|output
positive-gemm|1024|128|11|[32, k] uniform(0, 1)|[k, 32] uniform(0, 1)|output
relu-gemm|1024|256|11|[32, k]|[k, 32]|output
rms-norm|32768|4096|11|[n]|-|output
layer-norm|32768|64|11|[n] normal(1, 1)|-|output
softmax|32768|512|11|[n] normal(0, 3)|-|output
sgd|20k|1|8|[n]|-|in-out
decay|20k|1|8|-|-|in-out
average|20k|1|8|[n]|-|in-out
accumulate|1024|256|11|[32, k]|[k, 32]|uniform(1, 2) in-out
END
}

# mutations TYPE SEED
mutations() {
    local name n k last a b y number=0
    printf '[run]\nseed = %s\n' "$2"
    while IFS='|' read -r name n k last a b y; do
        cat <<END
[workload $name]
param.n = $n
param.k = $k
let.kernel = $number
buffer.a = $1${a/#-/[1] resident}
buffer.b = $1${b/#-/[1] resident}
buffer.y = $1[n] $y
reference = cpu/form
[variant $name:cpu/form]
file = $SOURCE/tests/cli/mutations.cpp
flags = -O1 -fno-openmp
defines = BITS=${1//[a-z]/}
tunable.form = 0
threads-used = one
call = compute(kernel, form, n, k, a, b, y)
[experiment $name]
plugin = $name
form = 1..$last
END
        number=$((number + 1))
    done < <(kernel_table)
}

# Each as "KERNEL/FORM": the sound forms that were not trusted, and the mistakes that were not wrong.
sound_but_rejected() {
    records "map(select(.tuning.form <= 3 and (.status != \"ok\" or .suspect)) |
        \"\(.plugin)/\(${FORMS}[.tuning.form])\") | join(\" \")"
}

mistakes_that_passed() {
    records "map(select(.tuning.form > 3 and .status != \"wrong\") |
        \"\(.plugin)/\(${FORMS}[.tuning.form])\") | join(\" \")"
}
