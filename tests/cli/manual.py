"""Follows a page of the manual in the current folder, as a reader would.

usage: manual.py PAGE

- A fenced block that starts with a comment holding a file's name is saved under that name. A later
  block with the same name is appended. Each INI file must pass a dry run.
- An `sh` block is run. After a line `<!-- needs: WHAT -->` it is only parsed, and its perflab
  options are looked up in the help. It does run if PERFLAB_REQUIRE_WHAT is set.
- Each relative link must lead to a file, and to a heading if it names one.

Files that a page assumes without showing them are in tests/manual/PAGE.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^(?:<!-- needs: (.*) -->\n)?```(.*)\n((?:.*\n)*?)```$", re.MULTILINE)
FILE_NAME = re.compile(r"(?:#|//|!|%) ([\w./-]+\.\w+)\n")


def require(condition, message):
    if not condition:
        sys.exit(message)


def run(command, **options):
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
        **options,
    )
    require(done.returncode == 0, f"{done.stdout}\n{command[-1]}\nexited with {done.returncode}")
    return done.stdout


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_links(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    broken = []
    for link in re.findall(r"(?:\]\(|src=\")([^)\":]+)[)\"]", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    require(not broken, f"broken links: {' '.join(broken)}")


def parse_script(script):
    run(["bash", "-n", "-c", script])
    for line in re.findall(
        r"(?:^|[ /])perflab ([a-z].*?)(?:$|[|;&#])", script.replace("\\\n", " "), re.MULTILINE
    ):
        command, *arguments = shlex.split(line)
        known = re.findall(r"^  (--[\w-]+)", run(["perflab", command, "--help"]), re.MULTILINE)
        own = arguments[: arguments.index("--")] if "--" in arguments else arguments
        for option in (word.partition("=")[0] for word in own if word.startswith("--")):
            require(option in known, f"perflab {command} has no option {option}")


def follow(page):
    blocks = BLOCK.findall(page.read_text())
    scripts = "".join(text for _, language, text in blocks if language == "sh")
    unchecked = set()
    for needs, language, text in blocks:
        require(language, f"this block has no language:\n{text}")
        name = FILE_NAME.match(text)
        require(
            name or language != "ini", f"this block does not start with its file's name:\n{text}"
        )
        if name:
            path = Path(name[1])
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a") as file:
                file.write(text)
            if language == "ini" and f"--config {path}" not in scripts:
                unchecked.add(path)
        elif language == "sh":
            parse_script(text)
            if not needs or os.environ.get(f"PERFLAB_REQUIRE_{needs.upper()}"):
                print(run(["bash", "-e", "-o", "pipefail", "-c", text]))
    for path in sorted(unchecked):
        run(["perflab", "run", "--dry-run", str(path)])


def copy_writable(source, target):
    shutil.copytree(source, target, dirs_exist_ok=True)
    run(["chmod", "-R", "u+w", target])


def main():
    page = SOURCE / sys.argv[1]
    for folder in ("configs", "examples"):
        copy_writable(SOURCE / folder, folder)
    assumed = SOURCE / "tests" / "manual" / page.stem
    if assumed.exists():
        copy_writable(assumed, ".")
    follow(page)
    check_links(page)


main()
