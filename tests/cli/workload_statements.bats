# A workload's init and verify.
# shellcheck disable=SC2154 # bats sets $stderr
load common
load kernel_files

# searching <<<SECTIONS: a search in a list that init sorts.
searching() {
    rm -rf out
    measure < <(
        cat <<'END'
[workload search]
param.n = 5000
buffer.list = i32[n]
buffer.keys = i32[50] uniform(0, 2 * n)
buffer.places = i32[50] output
language = c++
init = for (int i = 0, last = 0; i < n; i++) list[i] = last += 1 + rand() % 3;
reference = cpu/plain
[variant cpu/plain]
run = if (!std::is_sorted(list, list + n)) abort();
      for (int k = 0; k < 50; k++) places[k] = std::count_if(list, list + n, [&](int v) { return v < keys[k]; });
[experiment e]
plugin = search
END
        cat
    )
}

@test "init makes the inputs, and makes the checks' other inputs too" {
    searching <<'END'
[variant cpu/halving]
run = if (!std::is_sorted(list, list + n)) abort();
      for (int k = 0; k < 50; k++) places[k] = std::lower_bound(list, list + n, keys[k]) - list;
[variant cpu/table-in-setup]
setup = std::vector<int> table;
        for (int key = 0; key < 2 * n; key++) table.push_back(std::lower_bound(list, list + n, key) - list);
run = for (int k = 0; k < 50; k++) places[k] = table[keys[k]];
END
    same "$(findings)" "halving=sound table-in-setup=stale-answer"
    same "$(records 'map(.scrutiny) | unique')" '["full"]'
}

@test "a sorted list that is the same for every seed is still changed for the checks" {
    measure <<'END'
[workload w]
buffer.list = i32[1000]
buffer.keys = i32[50] uniform(0, 3000)
buffer.places = i32[50] output
init = for (int i = 0; i < 1000; i++) list[i] = 3 * i + 5;
reference = cpu/plain
run = for (int i = 1; i < 1000; i++) if (list[i] < list[i - 1] || list[0] != 5 || list[999] != 3002) abort();
      for (int k = 0; k < 50; k++) for (places[k] = 0; list[places[k]] < keys[k]; places[k]++) if (places[k] == 999) break;
[variant cpu/plain]
[variant cpu/table-in-setup]
setup = int table[3000];
        for (int key = 0, at = 0; key < 3000; table[key++] = at) while (at < 999 && list[at] < key) at++;
run = for (int k = 0; k < 50; k++) places[k] = table[keys[k]];
[experiment e]
plugin = w
END
    same "$(findings)" table-in-setup=stale-answer
    same "$(records 'map([.scrutiny, .suspect])[0]')" '["full",null]'
}

@test "Fortran's random_number follows the seed" {
    need gfortran
    local seed answers=()
    for seed in 1 1 2; do
        rm -rf out
        measure --set "run.seed=$seed" <<'END'
[workload w]
buffer.x = f64[9]
buffer.y = f64[9] output
language = fortran
init = call random_number(x)
reference = cpu/plain
[variant cpu/plain]
language = c
run = for (int i = 0; i < 9; i++) y[i] = 2 * x[i];
[experiment e]
plugin = w
END
        all_sound 1
        answers+=("$(records '.[0].fingerprints')")
    done
    same "${answers[1]}" "${answers[0]}"
    [[ ${answers[2]} != "${answers[0]}" ]]
}

@test "inputs that init makes without the seed are still changed for the checks" {
    measure <<'END'
[workload w]
buffer.x = f64[100]
buffer.y = f64[100] output
init = for (int i = 0; i < 100; i++) x[i] = i % 7 + 1, y[i] = 0;
reference = cpu/plain
[variant cpu/plain]
run = for (int i = 0; i < 100; i++) y[i] = sqrt(x[i]);
[variant cpu/staged]
setup = double held[100];
run = for (int i = 0; i < 100; i++) held[i] = sqrt(x[i]);
collect = memcpy(y, held, sizeof held);
[variant cpu/early]
setup = double held[100];
        for (int i = 0; i < 100; i++) held[i] = sqrt(x[i]);
run = memcpy(y, held, sizeof held);
[experiment e]
plugin = w
END
    same "$(findings)" "early=stale-answer staged=sound"
}

@test "an init that is not repeatable gets no answer from another process's inputs" {
    measure <<'END'
[workload w]
buffer.x = f64[9]
buffer.y = f64[9] output
file = <unistd.h>
init = x[3] = getpid() % 1000 / 1e3;
reference = cpu/plain
run = for (int i = 0; i < 9; i++) y[i] = 2 * x[i];
[variant cpu/plain]
[variant cpu/ends-the-worker]
run = abort();
[variant cpu/same]
[experiment e]
plugin = w
END
    same "$(findings)" "ends-the-worker=crashed same=sound"
}

# roots LINE...: square roots in place, judged by those lines.
roots() {
    rm -rf out
    measure < <(printf '%s\n' '[workload w]' 'buffer.x = f64[300] uniform(1, 9) in-out' "$@" \
        '[variant cpu/plain]' 'language = c' 'run = for (int i = 0; i < 300; i++) x[i] = sqrt(x[i]);' \
        '[variant cpu/single]' 'language = c' 'run = for (int i = 0; i < 300; i++) x[i] = sqrtf(x[i]);' \
        '[experiment e]' 'plugin = w')
}

@test "verify judges with a reference or without, and must be able to fail" {
    need gfortran
    local each='verify = for (int i = 0; i < 300; i++)'
    roots "$each error = fmax(error, fabs(x[i] * x[i] - x_initial[i]));" 'max-error = 1e-14'
    same "$(records 'map([.status, .tolerance, .coverage, .suspect])')" \
        '[["ok",1e-14,"identity",null],["wrong",1e-14,"identity",null]]'
    contains "$(outcome cpu/single)" "from verify (test.ini:3), and the tolerance from max-error"
    roots 'language = fortran' 'verify = error = maxval(abs(x - x_expected))' 'max-error = 1e-6' 'reference = cpu/plain'
    all_sound 2
    roots "$each error += x[i] < 0;"
    same "$(findings)" single=loose-verify
    roots "$each error = fabs(x[i] * x[i] - x_initial[i]);" 'max-error = 1e-3'
    same "$(findings)" single=loose-verify
    roots "$each error += x[i] - sqrt(x_initial[i]); error = fabs(error);" 'max-error = 1e-3'
    same "$(findings)" single=loose-verify
    roots "$each error += x_initial[i] < 0;"
    refused "verify does not look at x"
    roots "$each error += fabs(x[i] * x[i] - x_initial[i]) > 1e-3;" 'buffer.spoilt = f64[9] in-out checked(0)'
    all_sound 2
    roots 'reference = cpu/plain' 'buffer.places = i32[9]' 'init = x[0] = 4;'
    refused "integers need a fill"
    roots "$each error += fabs(x[i] *= x[i]) > 99;"
    same "$(outcome cpu/plain)" "error: test.ini:3: verify: it changes x; have it work on a copy"
}

@test "a loose verify is found for a variant whose slow second call has had it timed on other inputs" {
    roots 'verify = for (int i = 0; i < 300; i++) error = fabs(x[i] * x[i] - x_initial[i]);' 'max-error = 1e-3' \
        '[variant cpu/stalls]' 'file = <unistd.h>' 'setup = int calls = 0;' \
        'run = for (int i = 0; i < 300; i++) x[i] = sqrt(x[i]);' '      if (++calls == 2) usleep(5000);' \
        '[run]' 'min-samples = 10'
    same "$(findings)" "single=loose-verify stalls=loose-verify"
}

@test "a verify that drops the NaNs of a wrong answer makes that answer suspect" {
    roots 'verify = for (int i = 0; i < 300; i++) error = fmax(error, fabs(2 * log(x[i]) - log(x_initial[i])));' \
        'max-error = 1e-6' '[variant cpu/first]' 'run = for (int i = 0; i < 300; i++) x[i] = sqrt(x[i]);' \
        '[variant cpu/negative]' 'run = for (int i = 0; i < 300; i++) x[i] = -x[i];' \
        '[variant cpu/one-negative]' 'run = for (int i = 0; i < 300; i++) x[i] = i == 77 ? -x[i] : sqrt(x[i]);'
    same "$(findings)" "first=sound negative=dropped-nan one-negative=dropped-nan single=sound"
}

@test "a verify may drop the 0/0 of an exact answer, but not the inf/inf of an overflow" {
    roots 'init = x[5] = 0;' 'reference = cpu/plain' 'max-error = 1e-6' \
        'verify = for (int i = 0; i < 300; i++) error = fmax(error, fabs(x[i] - x_expected[i]) / fabs(x[i]));' \
        '[variant cpu/overflows]' 'run = for (int i = 0; i < 300; i++) x[i] = i == 77 ? INFINITY : sqrt(x[i]);'
    same "$(findings)" "overflows=dropped-nan single=sound"
}

@test "a NaN that verify makes of an input matters only if that leaves elements unjudged" {
    local each='verify = for (int i = 0; i < 300; i++) { volatile double made = sqrt(x_initial[i] - 5);'
    roots "$each error += !(fabs(x[i] * x[i] - x_initial[i]) <= 1e-5); }"
    same "$(findings)" single=sound
    roots "$each error += fabs(x[i] * x[i] - 5 - made * made) > 1e-5; }"
    same "$(findings)" single=dropped-nan
}

@test "a verify that sees only the real parts is loose" {
    local size
    for size in fabs=loose-verify cabs=sound; do
        rm -rf out
        measure <<END
[workload w]
buffer.x = c64[300]
buffer.y = c64[300] output
verify = for (int i = 0; i < 300; i++) error += !(${size%=*}(y[i] + x[i]) <= 1e-6);
[variant cpu/a]
run = for (int i = 0; i < 300; i++) y[i] = -x[i];
[experiment e]
plugin = w
END
        same "$(findings)" "a=${size#*=}"
    done
}

@test "an argmax that skips some elements is wrong, with a reference or without" {
    local judge
    for judge in 'for (int i = 0; i < 4096; i++) error += x[i] > x[*at];' \
        $'error = x[*at] != x[*at_expected];\nreference = cpu/plain'; do
        rm -rf out
        measure <<END
[workload w]
buffer.x = f32[4096]
buffer.at = i64[1] output
run = *at = 0;
      for (int i = 0; i < 4096; i++) *at = x[i] >= x[*at] ? i : *at;
verify = $judge
[variant cpu/plain]
[variant cpu/same]
[variant cpu/short]
run = *at = 0;
      for (int i = 0; i < 4088; i++) *at = x[i] > x[*at] ? i : *at;
[experiment e]
plugin = w
END
        same "$(findings)" "same=sound short=wrong"
        contains "$(outcome cpu/short)" "x[4095]"
    done
}

@test "an output is not left to a verify that has its name in a comment, a string or another case" {
    measure <<'END'
[workload w]
buffer.x = f64[300] uniform(1, 9)
buffer.y = f64[300] output
buffer.I = f64[300] output
verify = for (int i = 0; i < 300; i++) error += y[i] != -x[i]; /* Not I. */
         // I is compared as usual.
         if (error < 0) puts("I saw \"I\""), putchar('I');
reference = cpu/plain
[variant cpu/plain]
run = for (int i = 0; i < 300; i++) y[i] = -x[i], I[i] = 2 * x[i];
[variant cpu/off]
run = for (int i = 0; i < 300; i++) y[i] = -x[i], I[i] = 3 * x[i];
[experiment e]
plugin = w
END
    same "$(records 'map([.status, .suspect])')" '[["ok",null],["wrong",null]]'
}

@test "a name counts after a quote or a comment's sign that starts nothing" {
    need gfortran
    local language code
    while IFS='|' read -r language code; do
        rm -rf out
        measure <<END
[workload w]
buffer.x = f64[300] uniform(1, 9)
buffer.y = f64[300] output
language = $language
verify = $code
[variant cpu/plain]
language = c
run = for (int i = 0; i < 300; i++) y[i] = -x[i];
[experiment e]
plugin = w
END
        same "$(records 'map([.status, .suspect])')" '[["ok",null]]'
    done <<'END'
c|if (error) puts("a://b"); for (int i = 0; i < 300; i++) error += y[i] != -x[i];
c|if (error) putchar('"'); /*/ it's */ for (int i = 0; i < 300; i++) error += y[i] != -x[i];
c++|for (int i = 0; i < 3'00; i++) error += y[i] != -x[i];
fortran|error = 0 * len('it''s !\') + count(y /= -x)
END
}

@test "verify need not look beyond the length that a filter gives" {
    local role
    for role in zeroed output; do
        rm -rf out
        measure <<END
[workload w]
buffer.x = i32[2000] uniform(1, 1000)
buffer.kept = i32[2000] $role
buffer.count = i32[1] output
verify = int found = 0;
         for (int i = 0; i < 2000; i++) error += x[i] < 100 && kept[found++] != x[i];
         error += found != *count;
[variant cpu/filter]
run = *count = 0;
      for (int i = 0; i < 2000; i++) if (x[i] < 100) kept[(*count)++] = x[i];
[experiment e]
plugin = w
END
        [[ $role == output ]] || all_sound 1
    done
    contains "$(outcome cpu/filter)" "unwritten; if the element is not part of the result, declare the buffer partly-written"
}

@test "an output that verify leaves out is compared with the reference" {
    measure <<'END'
[workload w]
buffer.x = f32[99]
buffer.first, second = f32[99] output
verify = error = memcmp(first, x, 4 * 99) != 0;
reference = cpu/plain
[variant cpu/plain]
run = for (int i = 0; i < 99; i++) first[i] = x[i], second[i] = 3 * x[i];
[variant cpu/off]
run = for (int i = 0; i < 99; i++) first[i] = x[i], second[i] = 4 * x[i];
[experiment e]
plugin = w
END
    [[ $(outcome cpu/off) == wrong:*"second["* ]]
}

@test "a mistake or a crash in init or verify names its line" {
    roots 'verify = error = x[0] +;'
    contains "$(outcome cpu/plain)" "error: does not compile: test.ini:3:"
    contains "${stderr%%e: cpu/*}" "does not compile: test.ini:3:"
    roots 'verify = error = x[0];' 'init = abort();'
    contains "$(outcome cpu/single)" "crashed: test.ini:4: init: the worker died"
    roots 'verify = if (x[0]) abort();'
    contains "$(outcome cpu/single)" "crashed: test.ini:3: verify: the worker died"
    roots 'verify = error = x[0];' 'init = x[300] = 1;'
    contains "$(outcome cpu/single)" "error: test.ini:4: init: it writes outside x"
    roots 'verify = error = x[0];' 'init = x[7] = -1;'
    contains "$(outcome cpu/single)" "x[7] is NaN; if the inputs need a range or a structure"
    roots 'max-error = 1' 'reference = cpu/plain'
    refused "max-error: is the limit for verify"
}
