# Finding plugins, and refusing broken ones without losing the rest.
load common

FLAWED=$PERFLAB_BUILD/tests/plugins/flawed
SLOWER=$PERFLAB_BUILD/tests/plugins/slower/.libs

# refused PLUGIN PATTERN: `list` shows the cause and goes on, and `run` stops at once with it.
refused() {
    mkdir -p "$1" && cp "$FLAWED/sound.so" "$1"
    [[ -e $1/$1.so ]] || cp "$FLAWED/$1.so" "$1"
    run -0 perflab list --plugin-dir "$1"
    contains "$output" "Doubles a vector"
    contains "$output" intensity-roofline
    # An entry goes on over the indented lines that follow it.
    awk -v name="$1" '/^[^ ]/ { inside = $1 == name } inside' <<<"$output" | tr -s ' \n' ' ' | sed "s/$1//g" |
        grep -E "$2" || { echo "$output" && false; }

    printf '[experiment a]\nplugin = %s\n' "$1" >a.ini
    run -2 perflab run a.ini --plugin-dir "$1" --out out
    contains "$output" "a.ini:2"
    [[ ${output//$1/} =~ $2 && ! -e out ]]
}

spin_path() {
    rm -rf out
    printf '[experiment a]\nplugin = spin\nvariants = cpu/spin\n' >a.ini
    perflab run a.ini --quick --no-ceilings --no-charts --out out "$@" >&2
    jq -r .hosts[0].plugins.spin.path out/run.json
}

@test "a missing library is named" {
    refused missing_library 'libabsent\.so\.7'
}

@test "a missing symbol is named" {
    refused undefined_symbol function_that_nobody_defines
    refused no_descriptor 'PERFLAB_PLUGIN|perflab_plugin_descriptor'
}

@test "a newer ABI gives both versions" {
    refused newer_abi '99.*\<1\>|\<1\>.*99'
}

@test "a crash or an exit on loading is told as that" {
    refused crashes_on_load 'SEGV|[Ss]egmentation'
    refused exits_on_load exit
}

@test "a file that is no plugin is refused" {
    mkdir text && echo "some words" >text/text.so
    refused text 'ELF|too short'
}

@test "a name that clashes is refused" {
    refused other_name gemm
    refused param_is_core_key threads
    refused param_twice "\<n\>.*twice|two.*\<n\>"
    refused variant_twice 'cpu/plain'
}

@test "a bad table is refused with its row" {
    refused no_verify verify
    refused no_run_gpu run_gpu
    refused no_variants variant
    refused variant_without_device 'cpu/'
    refused uses_unknown_param absent
    refused param_without_type 'spare.*type|type.*spare'
}

@test "a default outside its own range stops the run" {
    printf '[experiment a]\nplugin = default_out_of_range\n' >a.ini
    run -2 perflab run a.ini --plugin-dir "$FLAWED" --out out
    contains "$output" default
}

@test "broken plugins beside a good one do not disturb its run" {
    measure --plugin-dir "$FLAWED" <<<$'[experiment a]\nplugin = sound'
    all_ok 1
    [[ ${stderr?} != *libabsent* ]]
}

@test "list PLUGIN shows parameters and variants, and suggests a name for a slip" {
    run -0 perflab list tunable --plugin-dir "$TEST_PLUGINS"
    contains "$output" "the x that wins"
    contains "$output" gpu/tuned
    run -2 perflab list tunabel --plugin-dir "$TEST_PLUGINS"
    contains "$output" tunable
    run -2 perflab list newer_abi --plugin-dir "$FLAWED"
    contains "$output" 99
}

@test "--plugin-dir comes first, in order, and then PERFLAB_PLUGIN_PATH" {
    same "$(spin_path --plugin-dir "$SLOWER" --plugin-dir "$TEST_PLUGINS")" "$SLOWER/spin.so"
    export PERFLAB_PLUGIN_PATH=$PWD/absent:$SLOWER:$TEST_PLUGINS
    same "$(spin_path)" "$SLOWER/spin.so"
    same "$(spin_path --plugin-dir "$TEST_PLUGINS")" "$TEST_PLUGINS/spin.so"
    run -0 perflab list
    contains "$output" "$TEST_PLUGINS/spin.so"
}

@test "PERFLAB_PLUGIN_PATH comes before the installed folder" {
    mkdir first && cp "$FLAWED/newer_abi.so" first/intensity-roofline.so
    PERFLAB_PLUGIN_PATH=$PWD/first run -2 perflab list intensity-roofline
    contains "$output" 99
}

@test "the current folder is never searched, even through an empty entry of the path" {
    cp "$FLAWED/sound.so" .
    PERFLAB_PLUGIN_PATH=: run -2 perflab list sound
    run -0 perflab list sound --plugin-dir .
}

@test "a --plugin-dir that is not there is an error" {
    run -2 perflab list --plugin-dir absent
    contains "$output" absent
}
