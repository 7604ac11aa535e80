"""The command's progress: a bar in a notebook, and elsewhere its lines on standard error."""

import html
import re
import sys
from typing import Any

# The command puts this before its own lines, since a kernel may print the like.
MARK = "\x1e"
LINE = re.compile(MARK + r"(\d+)/(\d+)(, about \d+ \w+ left)?: .*")


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class Progress:
    def __init__(self, is_shown: bool) -> None:
        self.is_shown = is_shown
        self.bar: Any = None

    def take(self, line: str) -> bool:
        """Shows a line of the command's standard error if it is progress, and says if it is."""
        found = LINE.match(line)
        if found and self.is_shown and in_notebook():
            bar = f'<progress value="{found[1]}" max="{found[2]}"></progress>'
            text = found[0].removeprefix(MARK)
            self.draw({"text/html": f"{bar} {html.escape(text)}", "text/plain": text})
        elif found and self.is_shown:
            sys.stderr.write(line.removeprefix(MARK))
        return found is not None

    def draw(self, forms: dict[str, str]) -> None:
        if self.bar:
            self.bar.update(forms, raw=True)
        else:
            self.bar = sys.modules["IPython.display"].display(forms, raw=True, display_id=True)

    def close(self) -> None:
        if self.bar:
            self.draw({"text/html": "", "text/plain": ""})
