#!/usr/bin/env bats
# The methods paragraph: it is true of the records, short, and fit for a blind review.
# shellcheck disable=SC2016 # jq's variables
load common
load folders

USUAL='-O3 -march=native -fopenmp -fPIC -ffunction-sections -fdata-sections -fvisibility=hidden'

# methods [DIR]: the paragraph, without its LaTeX.
methods() {
    perflab export "${1:-out}" --format methods | sed -n 's/\\mbox{\([^ ]*\)}/\1/g; s/{}//g; s/\\_/_/g; 2p'
}

# compiled_by TEXT: the sentence on the compiler of a folder's only variant.
compiled_by() {
    folder out 'ok("cpu/a"; 1; 1)'
    edit out/run.json ".hosts[0].libraries = {\"mm:cpu/a compiler\": $(jq -R . <<<"$1")}"
    methods | sed 's/.*Code was compiled by \(.*\)\. Each result.*/\1/'
}

@test "the methods paragraph follows the records" {
    folder out 'rounds("cpu/a"; 1; [1, 1, 1]), rounds("gpu/b"; 1; [1, 1, 1]), ended("gpu/c"; 1; "wrong"; "")'
    edit out/run.json '.hosts[0].tag = "50%_done"'
    text=$(perflab export out --format methods)
    for words in "the CPU Big CPU (8 cores) and the GPU Big GPU" "on 8 pinned threads" "blas 1.0" 'tag 50\%\_done' \
        "median of 10 samples, each one call after a cache flush" "3 rounds" "between rounds" "pinned host memory" \
        "1 failed case is left out"; do
        contains "$text" "$words"
    done
    folder out 'ok("cpu/a"; 1; 1) | .cache = "hot" | .samples = 3 | del(.seconds.ci_low)'
    contains "$(methods)" "median of 3 samples of calls back to back, with warm caches"
    lacks "$(methods)" GPU
    lacks "$(methods)" confidence
}

@test "it claims only the verification that took place" {
    folder out 'ok("cpu/a"; 1; 1) | .reference = true'
    contains "$(methods)" "no result was verified"
    lacks "$(methods)" "Each result"
    folder out '(ok("cpu/a"; 1; 1) | .reference = true), ok("cpu/b"; 1; 1), (ok("cpu/c"; 1; 1) | .coverage = "sampled")'
    contains "$(methods)" "Each result but that of the reference, cpu/a, was verified before and after timing, in some cases on a sample"
    folder out 'ok("cpu/a"; 1; 1) | .coverage = "identity"'
    contains "$(methods)" "in all cases through a mathematical identity"
    edit out/run.json '.hosts[0].imported = "gbench"'
    contains "$(methods)" "perflab verified none"
    lacks "$(methods)" pinned
}

@test "it gives the threads that worked, and the warnings of every round" {
    folder out 'ok("cpu/a"; 1, 10; 1) | .threads_worked = 1 | .warnings = ["shared-cpu"]'
    contains "$(methods)" "ran on 1 pinned thread, of 8 offered."
    contains "$(methods)" "In every case, other work shared the cores."
    edit out/cases.jsonl 'if .params.n == 1 then .warnings += ["drift"] else . end'
    contains "$(methods)" "shared the cores; in 1 of 2 cases, the time drifted."
    folder out '(rounds("cpu/a"; 1; [1, 2, 3]) | if .round == 2 then .warnings = ["drift"] else . end),
        (ok("cpu/b"; 1; 1) | .first_seconds = .seconds | .samples = 6 | .threads_worked = 2)'
    for words in "In 1 of 2 cases, the time drifted." "2 to 8 pinned threads." "median of 10 samples" \
        "in 1 close case the median of six interleaved repeats" "between rounds or between repeats"; do
        contains "$(methods)" "$words"
    done
}

@test "flags are resolved, and neither they nor the compiler name a folder" {
    same "$(compiled_by "cc (Debian 12.2.0-14) 12.2.0; $USUAL -I/home/jo smith/inc -O2 -Wall -fno-openmp -march=x86-64-v3")" \
        "GCC 12.2.0 with -O2 -fno-openmp -march=x86-64-v3"
    same "$(compiled_by '/home/jo/bin/clang -m64: clang version 22.0.0git (https://example.org/jo/llvm 12ab); -O3 -isystem /home/jo -include /home/jo/a.h -DN=1 -DN=2 -DDATA="/home/jo/x" -fprofile-use=/home/jo/p -mllvm -polly; with m /home/jo b smith/libz.a')" \
        "clang 22.0.0git with -m64 -O3 -DN=2 -DDATA=... -fprofile-use=... -mllvm -polly libz.a"
    same "$(compiled_by 'nvcc: Cuda compilation tools, release 13.0, V13.0.88; -O3 -Xcompiler -fopenmp,-fPIC -Xptxas -O1 --use_fast_math')" \
        "nvcc 13.0 with -O3 -Xcompiler -fopenmp -Xptxas -O1 --use_fast_math"
    same "$(compiled_by 'icx: Intel(R) oneAPI DPC++/C++ Compiler 2025.3.0 (2025.3.0.1); -O2; gfortran: GNU Fortran (GCC) 15.1.0; -O2')" \
        "Intel oneAPI DPC++/C++ Compiler 2025.3.0 (cpu/a) and GNU Fortran 15.1.0 (cpu/a), both with -O2"
    same "$(compiled_by 'cc (GCC) 12.2.0; -O2 -I/home/x; jo smith -DA=1; /home/jo -DH=~jo -DP="/home/jo - smith/x" -DQ="two words" -DR="one" -iprefix /home/jo')" \
        'GCC 12.2.0 with -O2 -DA=1 -DH=... -DP=... -DQ=... -DR=\texttt{\char34}one\texttt{\char34}'
    same "$(compiled_by 'GCC: (Debian 12) 12.2.0; clang version 15.0.6')" "GCC 12.2.0 (cpu/a) and clang 15.0.6 (cpu/a)"
    edit out/run.json '.hosts[0] += {hostname: "jo-desk", system: "Linux 6.8.0-jo x86_64", libraries: {BLAS: "/home/jo b smith/lib/libb.so"}}'
    contains "$(methods)" "under Linux 6.8.0. The runs used BLAS libb.so."
    lacks "$(methods)" jo
}

@test "30 kernels under three compilers take a third of a column" {
    folder out 'range(30) as $k | ok("cpu/gcc", "cpu/clang", "cpu/fast"; 1; 1)
        | .experiment = "k\($k)" | .plugin = .experiment | .reference = (.variant == "cpu/gcc") | .warnings = ["shared-cpu"]'
    edit out/run.json '.hosts[0].libraries = ([range(30) as $k
        | (["gcc", "cc (GCC) 12.2.0", "-O2"], ["clang", "clang: clang version 15.0.6", "-O2"],
           ["fast", "cc (GCC) 15.1.0", "-Ofast"], ["unused", "icx 2025", ""]) as [$name, $compiler, $flag]
        | {"k\($k):cpu/\($name) compiler": "\($compiler); '"$USUAL"' -I/src/k\($k) \($flag) -DK=\($k)"}] | add)'
    contains "$(methods)" "compiled by GCC 12.2.0 with -O2 (cpu/gcc), clang 15.0.6 with -O2 (cpu/clang) and GCC 15.1.0 with -Ofast (cpu/fast), all with -march=native -fopenmp; further flags differ between workloads."
    uses_slow_tool
    command -v pdflatex >/dev/null || skip "LaTeX is not installed"
    perflab export out --format methods >methods.tex
    printf '%s\n' '\documentclass[twocolumn]{article}\begin{document}\setbox0\vbox{\input{methods}}' \
        '\ifdim\dimexpr3\ht0>\textheight\errmessage{too long}\fi\box0\end{document}' >paper.tex
    pdflatex -halt-on-error -interaction=batchmode paper.tex
    same "$(grep -i overfull paper.log)" ""
}

@test "folders of earlier releases get a paragraph too" {
    contains "$(methods "$SOURCE/tests/data/format-1")" "OpenBLAS 0.3.21 (Cooperlake kernels)"
    contains "$(methods "$SOURCE/tests/data/classics")" "compiled by GCC 12.2.0."
}
