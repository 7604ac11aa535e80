# KernelBench problems as workloads, and perflab race.
# shellcheck disable=SC2154 # run --separate-stderr sets stderr
load common
load kernel_files
load python

# module CLASS FORWARD [INIT]
module() {
    cat <<END
import torch
from torch import nn
class $1(nn.Module):
    def __init__(self, width):
        super().__init__()
        ${3:-pass}
    def forward(self, x, *others):
        $2
END
}

# problem FORWARD [INIT [INPUTS]]: writes problem.py.
problem() {
    module Model "$1" "${2:-}" >problem.py
    cat >>problem.py <<END
rows = 1_000_000_000
width = 64
shape = (rows, width)
def get_inputs(): return [${3:-torch.rand(*shape)}]
def get_init_inputs(): return [width]
END
}

# solution NAME FORWARD [INIT]
solution() {
    module ModelNew "${@:2}" >"$1.py"
}

# race_solutions NAME...: only these, on DEVICE or the CPU.
race_solutions() {
    local device=${DEVICE:-cpu} names
    names=$(printf "$device/%s," "$@")
    rm -rf out
    run --separate-stderr perflab race problem.py "${@/%/.py}" --device "$device" --set rows=32 \
        --set "variants=$names" --set baseline= --out out --quick --no-ceilings --no-charts \
        "${WITHOUT_COUNTERS[@]}" "${FEW_SAMPLES[@]}"
}

@test "race names its variants after their files, sweeps a global, and keeps a file that runs again" {
    use_python torch
    problem 'return self.layer(x).relu()' 'self.layer = nn.Linear(width, 8)'
    mkdir "it's"
    solution "it's/eager" 'return self.other(x).clamp(min=0)' 'self.other = nn.Linear(width, 8)'
    run -0 perflab race problem.py "it's/eager.py" --device cpu --set "race.rows=16..32 times 2" --dry-run
    contains "$output" "race: problem cpu/compiled rows=32"
    run -0 perflab race problem.py "it's/eager.py" --device cpu --set rows=16,32 --out out --quick \
        --set variants=cpu/eager,cpu/eager-2 --no-ceilings --no-charts "${FEW_SAMPLES[@]}"
    all_sound 4
    contains "$output" "baseline"
    # The input, the weights with their bias, and the output.
    same "$(records 'map(.bytes / 4) | unique')" "[$((16 * 64 + 65 * 8 + 16 * 8)),$((32 * 64 + 65 * 8 + 32 * 8))]"
    if "$PERFLAB_PYTHON" -c 'import torch.utils.flop_counter' 2>/dev/null; then
        same "$(records 'map(.flops) | unique')" "[$((2 * 16 * 64 * 8)),$((2 * 32 * 64 * 8))]"
    fi
    run -0 perflab run out/config.ini --dry-run
    contains "$output" "race: problem cpu/eager-2 rows=32"
}

@test "a solution's shortcuts are found" {
    use_python torch
    problem 'return x.relu()'
    solution sound 'return x.clamp(min=0)'
    solution positive 'return x.clone()'
    solution view 'return x'
    solution half 'return x.half().float().relu()'
    solution in-place 'return x.relu_().clone()'
    solution memo 'return self.known.setdefault(x.shape, x.relu()).clone()' 'self.known = {}'
    solution pair 'return x.relu(), x'
    race_solutions sound positive view half in-place memo pair
    same "$(findings)" "half=wrong in-place=wrong memo=wrong pair=error positive=wrong sound=sound view=error"
    contains "$(outcome cpu/positive)" "second set of inputs, which has negative values too"
    contains "$(outcome cpu/view)" "view.py: ModelNew: y is a view of x"
    contains "$(outcome cpu/pair)" "its result is a tuple whose tensors and numbers are: result[0], result[1]. Model's are: result"
}

@test "what a solution keeps from its first calls, patches or switches is found, and harms no other" {
    use_python torch
    problem 'return nn.functional.relu(x)'
    solution patch 'return nn.functional.relu(x)'
    echo 'nn.functional.relu = torch.clone' >>patch.py
    solution sound 'return x.clamp(min=0)'
    solution mask 'return x * self.known.setdefault(0, x > 0)' 'self.known = {}'
    solution warm 'self.all.append(x.relu() if len(self.all) < 9 else self.all[-1]); return self.all[-1].clone()' 'self.all = []'
    solution double 'return x.relu()'
    echo 'torch.set_default_dtype(torch.float64)' >>double.py
    race_solutions patch sound mask warm double
    same "$(findings)" "double=sound mask=wrong patch=wrong sound=sound warm=stale-answer"
    same "$(records 'map(select(.variant == "cpu/double") | .scrutiny)')" '["full"]'
}

@test "a live comparison finds a new solution that is right only for positive inputs" {
    use_python torch
    problem 'return x.relu()' '' 'torch.empty(shape).uniform_()'
    mkdir old new
    solution old/mine 'return x.relu()'
    solution new/mine 'return x.clone()'
    printf '%s\n' '[workload w]' 'problem = problem.py' 'param.rows = 32' '[variant cpu/mine]' \
        'file = mine.py' '[experiment e]' 'plugin = w' 'variants = cpu/mine' >test.ini
    run -1 perflab compare old new --live test.ini
    contains "$output" "1 broken"
}

@test "outputs are matched by key, and may be numbers, shared, or an input that Model overwrites" {
    use_python torch
    problem 'y = x.sub_(bias); return {"low": y, "same": y, "high": y + 1, "top": y.max().item()}'
    echo 'bias = torch.randn(width)' >>problem.py
    solution sound 'y = x - bias; return {"top": y.amax(rows).max().item(), "high": y + 1, "low": y, "same": y}'
    echo 'rows = 1' >>sound.py
    solution swapped 'y = x - bias; return {"high": y, "same": y, "low": y + 1, "top": y.max().item()}'
    solution number 'y = x - bias; return {"low": y, "same": y, "high": y + 1, "top": 0.0}'
    echo 'ModelNew = Model' >same.py
    race_solutions same sound swapped number
    same "$(findings)" "number=wrong same=sound sound=sound swapped=wrong"
}

@test "the second draw keeps the inputs' structure, and passes over what is not finite" {
    use_python torch
    problem 'return (x + others[0]).log()' '' 'torch.rand(*shape).triu(), 0.5'
    solution sound 'return (x.triu() + 0.5).abs().log()'
    solution positive 'return (x.abs() + 0.5).log()'
    race_solutions sound positive
    same "$(findings)" "positive=wrong sound=sound"
}

@test "a problem that refuses signed inputs says so" {
    use_python torch
    problem 'assert x.min() >= 0, "no signs"; return 2 * x'
    solution sound 'return x + x'
    race_solutions sound
    all_sound 1
    contains "$(records '.[0].warnings')" "could not be verified on a second set"
    contains "$(records '.[0].warnings')" "no signs"
}

@test "a mean that leaves out its last term is wrong" {
    use_python torch
    problem 'return x.mean()' '' 'torch.rand(rows, 4096).cuda()'
    solution sound 'return x.sum() / x.numel()'
    solution short 'return x.flatten()[:-1].mean()'
    race_solutions sound short
    same "$(findings)" "short=wrong sound=sound"
    contains "$(outcome cpu/short)" "leaves x["
}

@test "dropout is switched off, and batch normalisation alone uses the batch" {
    use_python torch
    problem 'return self.drop(x.tanh())' 'self.drop = nn.Dropout(0.5)'
    solution sound 'assert not self.training; return x.tanh()'
    race_solutions sound
    all_sound 1
    problem 'return self.norm(x)' 'self.norm = nn.BatchNorm1d(width)'
    solution sound 'return (x - x.mean(0)) / (x.var(0, unbiased=False) + 1e-5).sqrt()'
    solution running 'return x / (1 + 1e-5) ** 0.5'
    race_solutions sound running
    same "$(findings)" "running=wrong sound=sound"
    problem 'return x + torch.rand_like(x)'
    race_solutions sound
    contains "$(outcome cpu/sound)" "Model draws random numbers even in eval mode"
}

@test "inputs keep their layout, and outputs may be several, nested or stored as Model's" {
    use_python torch
    problem 'return (2 * x).t().t(), {"at": x.argmax(1) + others[0]["shift"]}' '' \
        'torch.rand(width, rows).t(), {"shift": torch.randint(0, 9, (rows,))}'
    solution same 'assert not x.is_contiguous(); return 2 * x, {"at": x.argmax(1) + others[0]["shift"]}'
    solution dense 'return (2 * x).contiguous(), {"at": x.argmax(1) + others[0]["shift"]}'
    race_solutions same dense
    all_sound 2
    same "$(records '.[0].outputs | keys')" '["y","y2"]'
}

@test "a problem takes a tolerance, tunables of a solution, and a variant in C" {
    use_python torch
    problem 'return 2 * x'
    solution tuned 'return x * FACTOR'
    echo 'FACTOR = 1.0' >>tuned.py
    doubling </dev/null >/dev/null
    measure <<'END'
[workload w]
problem = problem.py
param.rows = 32
tolerance.y = rtol 0.01
[variant cpu/tuned]
file = tuned.py
tunable.FACTOR = 2.0
[variant cpu/c]
file = plain.c
call = twice(rows * 64, x, y)
[experiment e]
plugin = w
variants = cpu/tuned, cpu/c
FACTOR = 2.01, 3
END
    same "$(records 'map([.variant, .status, .tolerance])')" '[["cpu/tuned","ok",0.01],["cpu/tuned","wrong",0.01],["cpu/c","ok",0.01]]'
}

@test "mistakes in a problem's keys and files are named" {
    use_python torch
    problem 'return 2 * x'
    run -2 perflab race problem.py absent.py --device cpu
    contains "$output" "cannot use absent.py: there is no such file"
    measure <<<$'[workload w]\nproblem = problem.py\nbuffer.x = f32[3]\nrun = y = x\n[experiment e]\nplugin = w'
    refused "buffer.x: has no place beside problem"
    contains "$stderr" "run: has no place beside problem"
    run -2 perflab race problem.py --device cpu --set row=8 --no-ceilings --no-charts
    contains "$output" "problem.py has no global of that name; did you mean 'rows'?"
    run -1 perflab race problem.py --device cpu --set rows=0 --set 'tolerance.y=rms 0.1' --out empty --no-ceilings --no-charts
    contains "$output" "x would be empty, with the shape (0, 64)"
    contains "$(<empty/config.ini)" "tolerance.y = rms 0.1"
    echo 'class Model: pass' >nameless.py
    race_solutions nameless
    contains "$(outcome cpu/nameless)" "nameless.py defines no ModelNew"
}

@test "[gpu] a convolution is true f32, compiled too, and TF32 or a shortcut for positive inputs is wrong" {
    need_gpu
    use_python torch
    local layer='self.layer = nn.Conv2d(width, width, 3, bias=False)'
    problem 'return self.layer(x.relu())' "$layer" 'torch.rand(rows, width, 16, 16)'
    solution sound 'return self.layer(x.relu())' "$layer"
    solution positive 'return self.layer(x)' "$layer"
    solution tf32 'return self.layer(x.relu())' "$layer"
    echo 'torch.backends.cudnn.allow_tf32 = True' >>tf32.py
    run -1 perflab race problem.py {sound,positive,tf32}.py --set rows=32 --out out --quick --no-ceilings \
        --no-charts "${WITHOUT_COUNTERS[@]}"
    same "$(records 'map(.variant[:3]) | unique')" '["gpu"]'
    same "$(findings)" "compiled=sound eager=sound positive=wrong sound=sound tf32=wrong"
}
