# Bash completion for bridgecheck. Commands and options come from its own help.

_bridgecheck() {
    local program=$1 current=$2 previous=$3 words="" i
    case $previous in
    -L | --library-path | -o | --output | --prefix | --destdir | --on-target | --sysroot | \
        --forbid-rpath | --corex | --ixformer)
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -d -- "$current")
        return
        ;;
    --python)
        mapfile -t COMPREPLY < <(compgen -c -X '!python*' -- "$current")
        return
        ;;
    --host)
        [[ $current == */* ]] || mapfile -t COMPREPLY < <(compgen -c -- "$current")
        return
        ;;
    --max-version)
        words="GLIBC_2.17 GLIBC_2.28 GLIBC_2.31 GLIBC_2.34 GLIBC_2.35 GLIBCXX_3.4.25 GLIBCXX_3.4.28"
        ;;
    --arch)
        words="ivcore10 ivcore11 ivcore20 ivcore30"
        ;;
    --tier)
        for ((i = 1; i + 1 < ${#COMP_WORDS[@]}; i++)); do
            if [[ ${COMP_WORDS[i]} =~ ^(-m|--manifest)$ && -f ${COMP_WORDS[i + 1]} ]]; then
                words=$(sed -n 's/^\[\([[:alnum:]_.-]*\)\].*/\1/p' -- "${COMP_WORDS[i + 1]}")
            fi
        done
        ;;
    *)
        if ((COMP_CWORD == 1)); then
            words="--help --version $("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
        elif [[ $current == -* ]]; then
            words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
                sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _bridgecheck bridgecheck
