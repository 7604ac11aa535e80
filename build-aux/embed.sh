#!/bin/sh
# Prints C that holds FILE as a NUL-terminated array called SYMBOL.
# usage: embed.sh binary|source SYMBOL FILE
# "source" first pastes in each #include "..." from FILE's folder, since NVRTC has no files,
# with #line directives that keep each line's own file and number.
set -eu

paste_includes() {
    awk -v folder="$(dirname "$1")" '
        function mark(file, number) {
            sub(/.*\//, "", file)
            print "#line " number " \"" file "\""
        }
        function paste(file,    line, part, number) {
            mark(file, 1)
            while ((getline line < file) > 0) {
                number++
                if (split(line, part, "\"") == 3 && part[1] == "#include ") {
                    paste(folder "/" part[2])
                    mark(file, number + 1)
                } else {
                    print line
                }
            }
            close(file)
        }
        BEGIN { paste(ARGV[1]) }' "$1"
}

printf '_Alignas(16) const unsigned char %s[] = {\n' "$2"
if [ "$1" = source ]; then paste_includes "$3"; else cat "$3"; fi |
    od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
echo '0};'
