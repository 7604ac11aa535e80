"""What `import perflab` does in a real Jupyter kernel, and with pandas."""

import os
import signal
import time
import unittest
from pathlib import Path

from jupyter_client.manager import start_new_kernel

import perflab

FAST = "--quick --no-ceilings"
SMALL = "[experiment e]\nplugin = gemm\nvariants = cpu/blas\nn = 16, 32\n"
ENDLESS = (
    "[experiment e]\nplugin = gemm\nvariants = cpu/naive\nn = 8192\n"  # a call takes many minutes
)
WRONG = """\
[workload w]
param.n = 100
buffer.x = f32[n]
buffer.y = f32[n] output
reference = cpu/right
arrays = numpy
[variant cpu/right]
run = y = 2 * x
[variant cpu/wrong]
run = y = 3 * x
[experiment e]
plugin = w
"""


def processes_with(mark):
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            if mark.encode() in path.read_bytes():
                found.append(path.with_name("comm").read_text().strip())
        except OSError:
            continue
    return found


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Kernel(unittest.TestCase):
    def setUp(self):
        self.manager, self.client = start_new_kernel()
        self.addCleanup(self.manager.shutdown_kernel, now=True)
        self.addCleanup(self.client.stop_channels)
        self.mark = f"MARK_{os.getpid()}_{self.id()}"
        self.cell(f"import os; os.environ['{self.mark}'] = '1'\n%load_ext perflab")

    def cell(self, code, on_output=None):
        """Gives the reply, and all that was shown as HTML."""
        shown = []

        def take(message):
            shown.append(message["content"].get("data", {}).get("text/html", ""))
            if on_output:
                on_output(shown[-1])

        reply = self.client.execute_interactive(code, output_hook=take, timeout=120)
        return reply["content"], "".join(shown)

    def test_results_are_shown_and_kept_and_errors_are_the_commands(self):
        reply, shown = self.cell(f"%%perflab kept {FAST}\n{SMALL}title = <b>$1$</b>\n")
        self.assertEqual(reply["status"], "ok")
        for part in ("<progress", 'class="verdict"', "<img", "<table", "&#60;b&#62;$1$"):
            self.assertIn(part, shown)
        self.assertEqual(self.cell("assert len(kept.cases) == 2")[0]["status"], "ok")

        reply, _ = self.cell("%%perflab\n[experiment e]\nplugin = gem\n")
        self.assertEqual(reply["ename"], "InputError")
        self.assertRegex(reply["evalue"], "stdin:3.*gemm")
        self.assertEqual(reply["traceback"], [f"InputError: {reply['evalue']}"])

        reply, shown = self.cell(f"%%perflab kept {FAST}\n{WRONG}")
        self.assertEqual(reply["ename"], "RunError")
        self.assertIn("1 of 2 cases failed", shown)
        self.assertEqual(self.cell("assert kept.cases[1]['status'] == 'wrong'")[0]["status"], "ok")

    def during_a_case(self, act):
        def on_output(html):
            if "cpu/naive" in html:
                wait_until(lambda: "perflab-worker" in processes_with(self.mark))
                act()

        return self.cell(f"%%perflab --no-ceilings\n{ENDLESS}", on_output)[0]

    def test_an_interrupted_cell_leaves_no_process(self):
        reply = self.during_a_case(self.manager.interrupt_kernel)
        self.assertEqual(reply["ename"], "KeyboardInterrupt")
        self.assertEqual(processes_with(self.mark), [])

    def test_a_killed_kernel_leaves_no_process(self):
        def kill():
            os.kill(self.manager.provisioner.pid, signal.SIGKILL)
            raise ConnectionAbortedError

        self.assertRaises(ConnectionAbortedError, self.during_a_case, kill)
        wait_until(lambda: not processes_with(self.mark))


class Frame(unittest.TestCase):
    def test_it_has_the_exports_numbers_and_text_stays_text(self):
        names = ["NA", "007", "-x"]
        text = "".join(SMALL.replace(" e]", f" {name}]") for name in names)
        results = perflab.run(text, *FAST.split(), "--no-charts")
        frame = results.frame()
        self.assertEqual(list(frame.experiment.unique()), names)
        self.assertEqual(list(frame.n), [16, 32] * 3)
        for row, case in zip(frame.itertuples(), results.cases, strict=True):
            self.assertAlmostEqual(row.seconds / case["seconds"]["median"], 1, places=12)
        self.assertTrue(frame.with_transfers_seconds.isna().all())

    def test_a_word_is_no_boolean(self):
        results = perflab.run(
            "[workload w]\nparam.flag = true, false\nbuffer.y = f32[1] output\nreference = cpu/f\n"
            "[variant cpu/f]\nrun = *y = 1;\n[experiment e]\nplugin = w\nflag = true, false\n",
            *FAST.split(),
            "--no-charts",
        )
        self.assertEqual(list(results.frame().flag), ["true", "false"])


unittest.main()
