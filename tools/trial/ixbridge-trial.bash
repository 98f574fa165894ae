# shellcheck shell=bash
# Completion for ixbridge-trial. Configure fills in the operators and the providers.

_ixbridge_trial() {
    local word=${COMP_WORDS[COMP_CWORD]} choices
    COMPREPLY=()
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --op) choices="@operators@" ;;
    --provider) choices="@providers@" ;;
    --type) choices="fp32 fp16 bf16" ;;
    --shape)
        choices="tokens= hidden= intermediate= heads= kv_heads= head_size= block_size= context=
            experts= topk= longest_context= vocabulary=
            delta_heads= delta_key_heads= delta_key_size= delta_value_size="
        compopt -o nospace 2>/dev/null
        ;;
    -o | --output | --model | --library | --python | --disassembler)
        compopt -o default 2>/dev/null
        return 0
        ;;
    --seed | --tensor-parallel | --timeout | --function) return 0 ;;
    *)
        choices="clocks --op --provider --type --shape --seed --timeout --no-timing --output
            --install --no-profile --strict --json --verbose --library --python --listing
            --function --disassembler --model --tensor-parallel --help --version"
        ;;
    esac
    # In a list, only the name after the last comma is completed.
    local last=${word##*,}
    mapfile -t COMPREPLY < <(compgen -P "${word%"$last"}" -W "$choices" -- "$last")
}

complete -F _ixbridge_trial ixbridge-trial
