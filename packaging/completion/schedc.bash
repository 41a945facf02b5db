# shellcheck shell=bash
# Completion for schedc. Commands, options and their choices come from its own --help.

# Adds each line of standard input to the completions.
_schedc_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY
}

_schedc() {
    local program=${1/#\~\//$HOME/} current=$2 previous=$3 help commands value
    COMPREPLY=()
    help=$("$program" --help 2>/dev/null) || return
    commands=$(sed -n 's/^  schedc \([a-z-]*\).*/\1/p' <<<"$help")
    if ((COMP_CWORD > 1)) && grep -qxF -e "${COMP_WORDS[1]}" <<<"$commands"; then
        help=$("$program" "${COMP_WORDS[1]}" --help)
    fi

    # Bash makes three words of --mode=lanes.
    if [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if [[ $previous =~ ^-[-a-z_]+$ ]]; then
        value=$(sed -n -e "s/^ \{2,6\}\(-., \)\{0,1\}$previous \([^ ][^ ]*\).*/\2/p" \
            -e "s/^  $previous, --[^ ]* \([^ ][^ ]*\).*/\1/p" <<<"$help")
    fi

    if [[ $value == *'|'* ]]; then
        _schedc_offer < <(compgen -W "${value//|/ }" -- "$current")
    elif [[ $value == DIR ]]; then
        _schedc_offer < <(compgen -d -- "$current")
    elif [[ $value == *N || $value == BYTES ]]; then
        return
    elif [[ -z $value && $current == -* ]]; then
        _schedc_offer < <(compgen -W "$(sed -n 's/^  \(-.,\|   \) \(--[a-z_-]*\).*/\2/p' <<<"$help")" \
            -- "$current")
    else
        ((COMP_CWORD > 1)) || _schedc_offer < <(compgen -W "$commands" -- "$current")
        _schedc_offer < <(compgen -f -- "$current")
    fi
}

complete -o filenames -F _schedc schedc
