#!/bin/sh
# Prints C that holds FILE as a NUL-terminated array called SYMBOL.
# usage: embed.sh binary|source SYMBOL FILE
# "source" first pastes in each #include "..." from FILE's folder, since NVRTC has no files.
set -eu

paste_includes() {
    awk -v folder="$(dirname "$1")" '
        function paste(file,    line, part) {
            while ((getline line < file) > 0) {
                if (split(line, part, "\"") == 3 && part[1] == "#include ")
                    paste(folder "/" part[2])
                else
                    print line
            }
            close(file)
        }
        BEGIN { paste(ARGV[1]) }' "$1"
}

printf '_Alignas(16) const unsigned char %s[] = {\n' "$2"
if [ "$1" = source ]; then paste_includes "$3"; else cat "$3"; fi |
    od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
echo '0};'
