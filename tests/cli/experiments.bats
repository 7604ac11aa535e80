#!/usr/bin/env bats
# Experiment files, through the command. The unit tests have the details.
# shellcheck disable=SC2154 # bats sets $stderr

load common

cases_of() {
    perflab run "$1" --dry-run 2>/dev/null
}

@test "every shipped config plans alike as Notepad saves it, in any locale" {
    local config expected
    cp -r "$SOURCE/configs" . && chmod -R u+w configs
    for config in configs/*.ini; do
        expected=$(cases_of "$config")
        [[ -n $expected ]]
        { printf '\xff\xfe' && sed 's/^/  /; s/$/\r/' "$config" | iconv -f UTF-8 -t UTF-16LE; } \
            >configs/notepad
        same "$(LC_ALL=de_DE.UTF-8 cases_of configs/notepad)" "$expected"
    done
}

@test "all of a file's errors come at once, with exit 2 and no folder" {
    measure <<'EOF'
[experiment a]
plugin = faulty
n = 400,000
max-time = 0,5s
stge = none
EOF
    same "$status" 2
    contains "${stderr_lines[0]}" "test.ini:3: n: '400,000' is ambiguous"
    contains "${stderr_lines[1]}" "test.ini:4: max-time: '0,5s' has a comma"
    contains "${stderr_lines[2]}" "test.ini:5: stge: unknown key 'stge'; did you mean 'stage'?"
    [[ ! -e out ]]
}

@test "an endless file is refused at the limit" {
    run -2 perflab run /dev/zero --dry-run
    contains "$output" "larger than the limit"
}

@test "a max-time that the timeout would cut short is refused" {
    printf '[experiment a]\nplugin = gemm\nmax-time = 10min\n' >long.ini
    run -2 perflab run long.ini --dry-run
    contains "$output" "long.ini:3: max-time: is not under the timeout of 300 s"
}

@test "numbers that may not be meant still run, with a warning that gives the line and the fix" {
    doubts() {
        printf '[experiment e]\nplugin = pretend\n%s\n' "$1" >test.ini
        run -0 --separate-stderr perflab run test.ini --plugin-dir "$TEST_PLUGINS" --dry-run
        same "$(grep -o 'test.ini:3: .*' <<<"${stderr?}")" "${2:+test.ini:3: $2}"
    }
    doubts 'n = 400.000' 'n: 400.000 is read as 400; for thousands write 400_000'
    doubts 'n = 1..9 step 2.000' 'n: 2.000 is read as 2; for thousands write 2_000'
    doubts 'min-samples = 1.000' 'min-samples: 1.000 is read as 1; for thousands write 1_000'
    doubts 'claim = 0.1..0.9' "claim: '0.1..0.9' steps by 1, and so gives only its first value; add a step, as in 0.1..0.9 step 0.1"
    doubts 'n = 8..15 times 2' "n: '8..15 times 2' gives only its first value; take a smaller factor"
    for sound in 'n = 400.0' 'n = 1.500k' 'n = 4..4' 'claim = 1.000' 'claim = 0.1..2.1' 'n = 1..10 step 4'; do
        doubts "$sound" ""
    done
}

@test "--only and --device put up with a plot that names what they drop" {
    printf '%s\n' '[experiment a]' 'plugin = faulty' 'variants = cpu/good' 'n = 10, 20' \
        '[experiment b]' 'plugin = pretend' 'variants = gpu/one' \
        '[plot p]' 'kind = time' 'x = sines' '[plot q]' 'kind = time' 'variants = gpu/one' \
        'where = claim > 0' '[plot r]' 'kind = time' 'series = claim' >test.ini
    for option in --only=a --device=cpu; do
        run -0 perflab run test.ini --plugin-dir "$TEST_PLUGINS" --quick --no-ceilings "$option"
        contains "$output" "test.ini:10: x: no experiment that is run has the key 'sines'"
    done
}
