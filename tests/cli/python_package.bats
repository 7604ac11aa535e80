# `import perflab`, from the source tree. tests/wheel has what needs Jupyter or pandas.
load common
load python

SMALL=$'[experiment e]\nplugin = gemm\nvariants = cpu/naive\nn = 8\n'

# in_python <<<CODE
in_python() {
    use_python json
    PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$SOURCE/python SMALL=$SMALL "$PERFLAB_PYTHON" -c "
import json, os, perflab, signal, subprocess, threading, time
from pathlib import Path
SMALL, FAST = os.environ['SMALL'], ['--quick', '--no-ceilings']
def command(*words):
    return subprocess.run(['perflab', *words], capture_output=True, text=True)
def raised(function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except BaseException as error:
        return error
    raise AssertionError('nothing was raised')
$(cat)"
}

@test "run takes a file or text, and gives what the command exports" {
    printf %s "$SMALL" >"-a file.ini"
    in_python <<'END'
first = perflab.run("-a file.ini", *FAST, set={"e.n": [4, 5]}, device="cpu")
assert first.folder == Path("results/latest").resolve() == perflab.load().folder
assert [case["params"]["n"] for case in first.cases] == [4, 5]
exported = json.loads(command("export", "results/latest", "--format", "json").stdout)
assert (first.cases, first.hosts) == (exported["cases"], exported["hosts"])
assert first.verdicts == {"e": exported["experiments"][0]["verdict"]}
assert str(first) == command("show", "results/latest").stdout.rstrip()
second = perflab.run(SMALL, *FAST, "--no-charts", out=Path(" a=b ü"))
os.chdir("/")
assert second.folder.name == " a=b ü" and "\\begin{tabular}" in second.export("latex")
assert "cpu/naive" in second._repr_html_()
END
}

@test "a kernel's output is not taken for progress" {
    printf '%s\n' '#include <stdio.h>
          void f(float *y) { static int said; if (!said++) fputs("1/3: mine\n", stderr); *y = 1; }' >k.c
    printf '%s\n' '[workload w]' 'buffer.y = f32[1] output' 'reference = cpu/f' '[variant cpu/f]' 'file = k.c' \
        'call = f(y)' '[experiment e]' 'plugin = w' 'threads = 1' >w.ini
    in_python <<<'perflab.run("w.ini", *FAST, "--no-charts", progress=False)' 2>said
    same "$(grep -E '[0-9]/[0-9]' said | grep -v 'results are in' | sort -u)" "1/3: mine"
}

@test "an error is raised with the command's own message" {
    printf '[experiment e]\nplugin = gem\n' >bad.ini
    in_python <<'END'
for function, words in [(perflab.run, ["run", "bad.ini"]), (perflab.run, ["run", "absent.ini"]),
                        (perflab.load, ["show", os.getcwd()])]:
    error = raised(function, words[1])
    assert type(error) is perflab.InputError and error.status == 2
    assert str(error) == command(*words).stderr.strip() != ""
assert "did you mean --quick" in str(raised(perflab.run, SMALL, "--quik"))
assert "perflab.command" in str(raised(perflab.run, SMALL, "--dry-run"))
assert perflab.command("list", "gemm") == command("list", "gemm").stdout
END
}

@test "a failed case raises with its results, unless check is off" {
    perflab new mine --kernel
    cd mine
    printf '[variant cpu/wrong]\nfile = mine.c\ncall = scale_and_add(n, 2, x, y, out)\n' >>mine.ini
    in_python <<'END'
how = dict(set={"sizes.n": 100, "sizes.threads": 1}, device="cpu")
error = raised(perflab.run, Path("mine.ini").read_text(), *FAST, **how)
assert type(error) is perflab.RunError and error.status == 1
assert [case["status"] for case in error.results.cases] == ["ok", "wrong"]
assert error.results.cases[1]["message"] in str(error) and "0/2" not in str(error)
assert "Verdict" in error.output
assert perflab.run("mine.ini", *FAST, "--no-charts", check=False, **how).cases[1]["status"] == "wrong"
END
}

@test "a folder's own report.html is not what a notebook shows" {
    in_python <<'END'
results = perflab.run(SMALL + "title = <script>", *FAST)
(results.folder / "report.html").write_text('<body>\n<script>x</script><section id="machine">')
shown = perflab.load(results.folder)._repr_html_()
assert "&#60;script&#62;" in shown and "<script" not in shown and "<table" in shown
END
}

@test "an interrupt also ends the gnuplot that the command has started" {
    mkdir bin
    printf '#!/bin/sh\necho $$ >"%s/draft" && mv "%s/draft" "%s/pid"\nexec sleep 600\n' "$PWD" "$PWD" "$PWD" >bin/gnuplot
    chmod +x bin/gnuplot
    PATH=$PWD/bin:$PATH in_python <<'END'
def interrupt():
    while not Path("pid").exists():
        time.sleep(0.02)
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt, daemon=True).start()
assert type(raised(perflab.run, SMALL + "[plot p]\nkind = time", *FAST)) is KeyboardInterrupt
END
    [[ $(ps -o stat= -p "$(<pid)") != [RSD]* ]]
}
