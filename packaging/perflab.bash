# Bash completion for perflab. Commands and options come from --help, so they are never stale.
# shellcheck shell=bash

_perflab_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$current")
}

_perflab_plugins() {
    "$perflab" list 2>/dev/null | awk '/^[a-z]/ { print $1 }'
}

# By the placeholder that --help shows after an option.
_perflab_offer_value() {
    case $1 in
    DIR) compopt -o filenames 2>/dev/null; _perflab_offer -d ;;
    FILE) compopt -o filenames 2>/dev/null; _perflab_offer -f ;;
    DEVICE) _perflab_offer -W 'cpu gpu opencl cpu,gpu cpu,opencl' ;;
    FORMAT)
        case $command in
        export) _perflab_offer -W 'csv json gbench markdown latex methods t4' ;;
        import) _perflab_offer -W 'gbench nvbench t4' ;;
        compare) _perflab_offer -W 'text markdown json' ;;
        esac
        ;;
    *'|'*) _perflab_offer -W "${1//|/ }" ;;
    esac
}

_perflab() {
    local perflab=${1/#\~/$HOME} current=$2 previous=$3 command=${COMP_WORDS[1]} help value
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        help=$("$perflab" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }')
        _perflab_offer -W "$help --help --version"
        return
    fi
    help=$("$perflab" "$command" --help 2>/dev/null | sed -n '/^options:/,$p')
    # Bash makes --out=DIR three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $current != = ]] || current=
    value=$(awk -v option="$previous" '$1 == option && /^  --[^ ]+ [^ ]/ { print $2 }' <<<"$help")
    if [[ -n $value ]]; then
        _perflab_offer_value "$value"
    elif [[ $current == -* ]]; then
        _perflab_offer -W "$(awk '/^  --/ { print $1 }' <<<"$help")"
    else
        case $command in
        list) _perflab_offer -W "$(_perflab_plugins)" ;;
        check) _perflab_offer -W "$(_perflab_plugins)"; _perflab_offer -f -X '!*.ini' ;;
        run | submit) _perflab_offer_value DIR; _perflab_offer -f -X '!*.ini' ;;
        machine | new) ;;
        *) _perflab_offer_value DIR ;;
        esac
    fi
}

complete -F _perflab perflab
