# Turns the --help of each command into roff, and prints the page with those parts filled in.
# The help comes first, on standard input; the page's template is the second file.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text "\n"
}

FNR != NR {
    sub(/@VERSION@/, version)
    printf "%s", $0 == "@SYNOPSIS@" ? synopsis : $0 == "@COMMANDS@" ? commands : $0 "\n"
    next
}

/^Usage: / {
    synopsis = synopsis (synopsis ? ".br\n" : "") escaped(substr($0, 8))
    if (++command_count <= 2) {
        commands = commands (command_count == 1 ? ".SH OPTIONS\n" : ".SH COMMANDS\n")
    }
    if (command_count > 1) {
        commands = commands ".SS " escaped(substr($0, 8))
    }
    is_skipped = 0
    next
}

/^(Other commands|Exit status)/ { is_skipped = 1 }

/^Planning:/ && command_count > 1 {
    commands = commands ".PP\nIt also takes the planning options above.\n"
    is_skipped = 1
}

is_skipped || /^(Options:)?$/ { next }

/^Planning:/ {
    commands = commands ".SS Planning\n"
    next
}

/^  (-., |    )--/ {
    sub(/^ +/, "")
    if (command_count > 1 && /^(-h, --help|--version) /) {
        next
    }
    gap = index($0 "  ", "  ")
    commands = commands ".TP\n.B " escaped(substr($0, 1, gap - 1))
    $0 = substr($0, gap)
}

/[^ ]/ {
    sub(/^ +/, "")
    commands = commands escaped($0)
}
