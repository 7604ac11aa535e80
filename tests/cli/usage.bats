load common

@test "no command prints the overview and exits 2" {
    run -2 perflab
    contains "$output" "usage: perflab COMMAND"
}

@test "--version names the release" {
    run -0 perflab --version
    [[ $output =~ ^perflab\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}
