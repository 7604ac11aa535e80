"""A results folder inside a notebook: the command's report, without what only a page needs."""

import re
import tempfile
from pathlib import Path

from ._process import execute

# The report escapes all text, so these tags can only be its own.
BODY = re.compile(r'<body>\n(.*?)<section id="machine">', re.DOTALL)
PAGE_ONLY = re.compile(
    r'<h1>.*?</h1>|<nav>.*?</nav>|</?button>|(?<=<section) id="[^"]*"', re.DOTALL
)
HEADING = re.compile(r"(</?h)([23])>")

# The colours are left to the notebook's theme.
STYLE = """<style>
.perflab ul { list-style: none; padding: 0 !important; }
.perflab li + li { margin-top: 0.3em; }
.perflab ul.verdict, .perflab ul.alert {
  padding: 0.5em 1em !important; border-left: 4px solid #0072b2; background: #0072b214; }
.perflab ul.alert { border-color: #d55e00; background: #d55e0014; }
.perflab .aside { opacity: 0.75; font-size: 0.9em; }
.perflab .charts { display: flex; flex-wrap: wrap; align-items: start; gap: 1em; margin: 1em 0; }
.perflab .charts img { zoom: 1.4; max-width: 100%; margin: 0; background: white; }
.perflab .sheet { max-height: 26em; overflow: auto; }
.perflab .sheet table { margin: 0; table-layout: auto; }
.perflab .sheet td { white-space: nowrap; padding: 0.2em 0.5em; text-align: right; }
.perflab .sheet .text { text-align: left; }
</style>
"""
# MathJax would otherwise take the text between two dollar signs for a formula.
CLASSES = "perflab tex2jax_ignore mathjax_ignore"


def report_of(folder: Path) -> str:
    """The report is written anew: the folder's own may be absent, or from someone not trusted."""
    with tempfile.TemporaryDirectory() as scratch:
        execute(["report", folder, "--out", scratch]).check()
        page = Path(scratch, "report.html").read_text(encoding="utf-8")
    body = PAGE_ONLY.sub("", BODY.findall(page)[0])
    # Two levels down, to stand under the notebook's own headings.
    body = HEADING.sub(lambda tag: f"{tag[1]}{int(tag[2]) + 2}>", body)
    return f'{STYLE}<div class="{CLASSES}">\n{body}</div>'
