#!/bin/sh
# Prints the manual page, with each command's section made from its --help.
# usage: man-page.sh PERFLAB TEMPLATE
set -eu

perflab=$1
commands=$("$perflab" --help)
version=$("$perflab" --version)

sed -e '/^@COMMANDS@$/,$d' -e "s/@VERSION@/$version/" "$2"
for command in $(echo "$commands" | awk '/^commands:$/, /^$/' | awk '/^  [a-z]/ { print $1 }'); do
    "$perflab" "$command" --help | sed -e 's/\\/\\e/g' -e 's/-/\\-/g' | awk '
        sub(/^usage: /, "") { sub(/ +$/, ""); print ".SS \"" $0 "\""; next }
        /^options:$/ { options = 1; next }
        /^$/ { gap = started; next }
        !options { print (gap ? ".PP\n" : "") "\\&" $0; started = 1; gap = 0; next }
        sub(/^   +/, "") { print "\\&" $0; next }
        $1 == "\\-\\-help" { next }
        {
            valued = $0 ~ /^  [^ ]+ [^ ]/
            print ".TP\n\\fB" $1 "\\fR" (valued ? " \\fI" $2 "\\fR" : "")
            sub(valued ? "^ +[^ ]+ [^ ]+ +" : "^ +[^ ]+ +", "")
            print "\\&" $0
        }'
done
sed '1,/^@COMMANDS@$/d' "$2"
