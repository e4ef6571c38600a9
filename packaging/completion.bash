# shellcheck shell=bash
# Completes trotter's flags, which it learns from `trotter -help`. Other words are file names.
_trotter() {
    COMPREPLY=()
    [[ $2 == -* ]] || return 0
    mapfile -t COMPREPLY < <(compgen -W "$("${1/#\~/$HOME}" -help |
        sed -nE 's/^  (-., |    )(-\w+).*/\2/p')" -- "$2")
}
complete -o default -F _trotter trotter
