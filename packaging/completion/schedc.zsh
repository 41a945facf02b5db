#compdef schedc
# Commands, options and their choices come from schedc's own --help.

local program=${(Q)words[1]/#\~\//$HOME/} line name value action summary
local -a help commands specs match mbegin mend

help=("${(@f)$($program --help 2>/dev/null)}")
for line in $help; do
  [[ $line =~ '^  schedc ([a-z-]+)' ]] && commands+=($match[1])
done

if (( CURRENT > 2 && ${commands[(Ie)$words[2]]} )); then
  help=("${(@f)$($program $words[2] --help)}")
  shift words
  (( CURRENT-- ))
  commands=()
fi

# A long option's summary is on the line below it.
for line in "${(@f)${${(F)help}//$'\n'        /  }}"; do
  [[ $line =~ '^  (-.)?,? +(--[a-z_-]+)(\[[^ ]*| [^ ]+)? +(.*)' ]] || continue
  value=${match[3]# }
  summary=${${match[4]//\[/\\[}//\]/\\]}
  case $value in
    '' | \[*\]) action= ;;
    *\|*) action=":choice:(${value//|/ })" ;;
    DIR) action=':folder:_files -/' ;;
    *N | BYTES) action=":${value}: " ;;
    *) action=':file:_files' ;;
  esac
  for name in $match[1] $match[2]; do
    [[ -n $action && $name == --* ]] && name+='='
    specs+=("*${name}[$summary]$action")
  done
done

if (( CURRENT == 2 )) && [[ $PREFIX != -* ]]; then
  _alternative "commands:command:($commands)" 'files:graph:_files'
else
  _arguments -S $specs '*:file:_files'
fi
