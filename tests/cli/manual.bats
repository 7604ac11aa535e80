#!/usr/bin/env bats
# Runs or parses every example in the manual. manual.py has the rules for writing one.
load common
load python

follow() {
    python3 "$BATS_TEST_DIRNAME/manual.py" "$1"
}

@test "every page has a test here" {
    cd "$SOURCE"
    same "$(sed -n 's/^    .*follow \([^ ]*\.md\)$/\1/p' "$BATS_TEST_FILENAME" | sort)" "$(printf '%s\n' README.md docs/*.md docs/*/*.md | sort)"
}

@test "the examples of README.md" {
    use_python numpy
    follow README.md
}

@test "the examples of docs/tutorial.md" {
    follow docs/tutorial.md
    same "$(records 'map(.lines[0]? // empty | "\(.file):\(.line)") - ["plain.c:8"]' first)" '[]'
    run -1 perflab compare before after
    contains "$output" SLOWER
}

@test "the examples of docs/glossary.md" {
    follow docs/glossary.md
}

@test "the examples of docs/architecture.md" {
    follow docs/architecture.md
}

@test "the examples of docs/ceilings.md" {
    follow docs/ceilings.md
}

@test "the examples of docs/charts.md" {
    follow docs/charts.md
}

@test "the examples of docs/checks.md" {
    follow docs/checks.md
}

@test "the examples of docs/classics.md" {
    follow docs/classics.md
}

@test "the examples of docs/clusters.md" {
    follow docs/clusters.md
}

@test "the examples of docs/commands.md" {
    follow docs/commands.md
}

@test "the examples of docs/comparing.md" {
    follow docs/comparing.md
}

@test "the examples of docs/compiling.md" {
    follow docs/compiling.md
}

@test "the examples of docs/diagnosis.md" {
    follow docs/diagnosis.md
}

@test "the examples of docs/experiments.md" {
    follow docs/experiments.md
}

@test "the examples of docs/installing.md" {
    follow docs/installing.md
}

@test "the examples of docs/kernel-files.md" {
    follow docs/kernel-files.md
}

@test "the examples of docs/kernelbench.md" {
    follow docs/kernelbench.md
}

@test "the examples of docs/measuring.md" {
    follow docs/measuring.md
}

@test "the examples of docs/notebooks.md" {
    PYTHONPATH=$SOURCE/python PYTHONDONTWRITEBYTECODE=1 follow docs/notebooks.md
    sed -n '/^%%perflab/,/^```/{//!p}' "$SOURCE/docs/notebooks.md" | perflab run - --dry-run
}

@test "the examples of docs/opencl.md" {
    follow docs/opencl.md
}

@test "the examples of docs/papers.md" {
    follow docs/papers.md
}

@test "the examples of docs/performance.md" {
    follow docs/performance.md
}

@test "the examples of docs/plugins.md" {
    follow docs/plugins.md
    same "$(records 'map(select(.variant == "cpu/loop") | .status)' results/latest)" '["ok","ok"]'
}

@test "the examples of docs/python.md" {
    use_python numpy
    follow docs/python.md
    same "$(records 'map(.status)' results/latest)" '["ok","ok"]'
}

@test "the examples of docs/reading-results.md" {
    follow docs/reading-results.md
}

@test "the examples of docs/results.md" {
    follow docs/results.md
}

@test "the examples of docs/statements.md" {
    follow docs/statements.md
}

@test "the examples of docs/tuning.md" {
    follow docs/tuning.md
}

@test "the examples of docs/workloads/array-beam.md" {
    follow docs/workloads/array-beam.md
}

@test "the examples of docs/workloads/batchmm.md" {
    follow docs/workloads/batchmm.md
}

@test "the examples of docs/workloads/fft.md" {
    follow docs/workloads/fft.md
}

@test "the examples of docs/workloads/gemm.md" {
    follow docs/workloads/gemm.md
}

@test "the examples of docs/workloads/intensity-roofline.md" {
    follow docs/workloads/intensity-roofline.md
}
