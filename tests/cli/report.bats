#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # jq's variables; bats sets $stderr

load common
load charts

# in_browser PAGE SCRIPT: what SCRIPT returns once the page has loaded in Chromium.
in_browser() {
    {
        cat "$1"
        echo "<script>onload = () => { document.body.textContent = 'found ' + (() => { $2 })() + ' end'; };</script>"
    } >probe.html
    chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --host-resolver-rules='MAP * ~NOTFOUND' \
        --user-data-dir="$PWD/profile" --dump-dom "file://$PWD/probe.html" 2>/dev/null |
        sed -n 's/.*<body>found \(.*\) end<.*/\1/p'
}

@test "a report has verdicts, tables, warnings, failures, the machine and the config" {
    sizes r 'if $variant != "gpu/naive" then . elif $n == 256 then failed("crashed"; "signal 11")
        else .warnings = ["noisy"] end'
    run -0 --separate-stderr without_gnuplot report r
    contains "$stderr" "the report has no charts"
    page=$(<r/report.html)
    for part in "<h1>Products</h1>" "gpu/cublas is the fastest." "1 of 9 cases failed" "signal 11" \
        "noisy (2 cases): " "132 multiprocessors" "memory 3.00 TB/s" "OpenBLAS 0.3" "n = 256, 1024, 4096"; do
        contains "$page" "$part"
    done
    contains "$page" "<script>"$'\n'"$(<"$SOURCE/core/report/report.js")"
    contains "$page" "<style>"$'\n'"$(<"$SOURCE/core/report/report.css")"
    same "$(grep -c '^<tr>' r/report.html)" 8
    same "$(find r -mindepth 1 -printf '%f\n' | sort | xargs)" "cases.jsonl config.ini report.html run.json"
}

@test "a report overlays folders, and asks for no other file" {
    need gnuplot
    sizes a . "Old GPU"
    sizes b . "New GPU"
    perflab report old=a new=b --out both
    contains "$(<both/report.html)" "<h3>new</h3>"
    same "$(grep -c '<table>' both/report.html)" 2
    same "$(grep -c '^<img' both/report.html)" 4
    same "$(grep -o '\(src\|href\)="[^#].\{4\}' both/report.html | sort -u)" 'src="data:'
}

@test "in a browser the charts load, tables sort by value, and text stays text" {
    need gnuplot
    uses_slow_tool
    need chromium
    attack='</pre></title><img src=x onerror=window.ran=1><script>window.ran=1</script>'
    sizes r ".variant |= sub(\"naive\"; \"$attack\") | .warnings = [\"$attack\"]" "$attack"
    sed -i "s|^title.*|title = $attack|" r/config.ini
    perflab report r
    same "$(in_browser r/report.html '
        const time = [...document.querySelectorAll("th")].find((th) => th.textContent === "time");
        const column = () => [...document.querySelectorAll("tbody tr")].map((row) => row.cells[time.cellIndex].textContent);
        time.firstChild.click();
        const rising = column();
        time.firstChild.click();
        return [[...document.images].map((image) => image.naturalWidth > 300).join(), window.ran,
            document.title.length, rising.join(), column()[0]].join("|");')" \
        "true,true,true,true||${#attack}|3.66 µs,8.24 µs,36.6 µs,44.9 µs,339 µs,2.15 ms,2.69 ms,21.5 ms,137 ms|137 ms"
}
