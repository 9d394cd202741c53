"""limits_test.py ENSUE [TEST...]: what docs/limits.md promises, tried on the real program.

Each run has a cap on its memory and on its processor time, so a refusal that comes late fails.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

ENSUE = Path(sys.argv.pop(1)).resolve()
MB = 1 << 20
ENDLESS = "time from 0 to 1000000000000\ndefine x = time / 7"


class InScratchFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text)
        return name

    def ensue(self, *arguments: str, megabytes: int = 500, seconds: int = 10, **options):
        def cap() -> None:
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes * MB,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)

        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.run(
            [ENSUE, *arguments], cwd=self.folder, text=True, preexec_fn=cap, check=False, **options
        )

    def refuses(self, cause: str, *arguments: str, **options) -> None:
        done = self.ensue(*arguments, **options)
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertRegex(done.stderr, cause)

    def refuses_model(self, cause: str, text: str, name: str = "m.ens", **options) -> None:
        """The refusal must have a place in the model."""
        self.refuses(
            rf"{name}:\d+:\d+: error: .*{cause}",
            "run",
            self.write(name, text),
            "--final",
            **options,
        )

    def last_values(self, text: str) -> list[str]:
        done = self.ensue("run", self.write("m.ens", text), "--final", "--record", "x")
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.split()[2:]


class Files(InScratchFolder):
    def test_size(self) -> None:
        model = "define x = 1\n#"
        self.assertEqual(self.last_values(model.ljust(64 * MB)), ["x", "1"])
        self.refuses("limit of 64 MB", "run", self.write("m.ens", model.ljust(64 * MB + 1)))

    def test_a_trace_may_be_larger(self) -> None:
        trace = "atom_trace(a, a, [range(0, 2, true)]). times(0, 2, 2).\n%".ljust(65 * MB)
        claim = self.write("p.ens", "state a\nproperty p: always a")
        done = self.ensue("check", claim, "--trace", self.write("t.tr", trace))
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_an_empty_model(self) -> None:
        self.refuses_model("this file is empty", "\ufeff\r\n")

    def test_a_file_without_end(self) -> None:
        self.refuses("limit of 64 MB", "run", "/dev/zero")
        self.refuses_model("limit of 64 MB", 'include "/dev/zero"')
        self.refuses("64 MB", "run", self.write("m.ens", 'sort S from "/dev/zero"'))

    def test_includes_in_a_cycle_are_read_once(self) -> None:
        (self.folder / "here").symlink_to(".")
        self.write("part.ens", 'include "here/m.ens"\ninclude "./part.ens"\nparam p = 3')
        self.assertEqual(self.last_values('include "here/part.ens"\ndefine x = p'), ["x", "3"])

    def test_a_long_chain_of_includes(self) -> None:
        for i in range(10_000):
            self.write(f"{i}.ens", f'include "{i + 1}.ens"')
        self.write("10000.ens", "define x = 1")
        self.assertEqual(self.last_values('include "0.ens"'), ["x", "1"])

    def test_runs_that_name_each_other(self) -> None:
        text = 'define x = 1\nrun again = "m.ens"\nproperty p: always x @ again = 1'
        self.assertEqual(self.ensue("check", self.write("m.ens", text)).returncode, 0)


class Sizes(InScratchFolder):
    def test_nesting(self) -> None:
        self.refuses_model("nested more than 200 deep", "define x = " + "(" * MB)
        self.refuses_model("nested more than 200 deep", "f(" * MB, "m.lt")
        claim = self.write("p.ens", "state a\nproperty p: a")
        self.refuses("nested", "check", claim, "--trace", self.write("t.json", '{"a":' + "[" * MB))

    def test_levels(self) -> None:
        self.refuses_model("limit of 2000 levels", "define x = 1" + " + 1" * MB)
        self.refuses_model("2000 levels", "constant(x, 1" + " + 1" * MB + ").", "m.lt")

    def test_many_rules_on_the_functors_of_one_state(self) -> None:
        rules = "".join(f"rule r{i}: s(f{i}(X)) -> s(f{i + 1}(X))\n" for i in range(50_000))
        model = "time from 0 to 50000\nstate s(term)\ninitially: s(f0(1))\n" + rules
        self.assertEqual(self.last_values(model + "define x = s(f49999(1))"), ["x", "true"])

    def test_sorts(self) -> None:
        counted = "sort S = 1..{}\ndefine x = 7 in S"
        self.assertEqual(self.last_values(counted.format(10_000_000)), ["x", "true"])
        self.refuses_model("10000000", counted.format(10_000_001))
        self.refuses_model("10000000", "sort S = 1..9000\nsort T = {f(S, S, S, S, S, S)}")

    def test_atoms_of_a_definition(self) -> None:
        self.refuses_model("20000000", "sort S = 1..100000\ndefine d(I: S, J: S) = I + J")

    def test_atoms_of_facts_and_inputs(self) -> None:
        pairs = "sort S = 1..100000\nstate near(S, S)\n"
        for setting in ("fact near(I, J)", "initially: near(I, J)"):
            self.refuses_model("20000000", pairs + setting)

    def test_sweeps(self) -> None:
        model = self.write("m.ens", "param a = 1\nparam b = 1\nmeasure m = a + b")
        many = ["--vary", "a=1:1:10000000", "--vary", "b=1:1:10000000"]
        self.refuses("runs", "sweep", model, *many, "-o", "s.csv")


class Growth(InScratchFolder):
    def grows(self, cause: str, state: str, rule: str, **options) -> None:
        text = f"time from 0 to 1000000\nstate {state}\ninitially: n(1)\nrule r: n(X) -> {rule}"
        self.refuses_model(cause, text, **options)

    def test_a_term_that_deepens(self) -> None:
        self.grows("nested more than 1000 deep", "n: term", "n(s(X))")

    def test_a_term_that_doubles(self) -> None:
        self.grows("limit of 1000000 parts", "n: term", "n(pair(X, X))")

    def test_a_number_that_doubles(self) -> None:
        self.grows("integer overflow", "n: integer", "n(2 * X)")
        self.grows("infinite", "n: real", "n(2 * X)")

    def test_atoms_that_double(self) -> None:
        rule = "n(a(X)) & n(b(X))"
        self.grows("limit of 4000000 atoms", "n(term) persistent", rule, megabytes=2500, seconds=30)

    def test_less_memory_than_the_limits_allow(self) -> None:
        text = "state n(term)\ninitially: n(1)\nrule r: n(X) -> n(a(X)) & n(b(X))"
        self.refuses("not enough memory", "run", self.write("m.ens", text), megabytes=100)


class Outputs(InScratchFolder):
    def setUp(self) -> None:
        super().setUp()
        self.write("m.ens", "param a = 1\ndefine x = a * time\nproperty p: always x >= 0")
        self.write("m.lt", "end_time(5). interval([], range(0, 2), a).")
        self.writers = [
            *(
                ("run", "m.ens", "-o", f"out.{ending}")
                for ending in ("csv", "json", "tr", "svg", "html")
            ),
            ("graph", "m.ens", "-o", "out.dot"),
            ("convert", "m.lt", "-o", "out.ens"),
            ("sweep", "m.ens", "--vary", "a=1,2", "-o", "out.csv"),
        ]

    def test_a_full_disk(self) -> None:
        for command in self.writers:
            with self.subTest(command):
                self.write(command[-1], "kept")
                before = sorted(self.folder.iterdir())
                script = 'ulimit -f 0; exec "$@"'
                done = subprocess.run(
                    ["bash", "-c", script, "-", ENSUE, *command],
                    cwd=self.folder,
                    capture_output=True,
                    text=True,
                    check=False,
                )
                self.assertEqual(done.returncode, 2)
                self.assertRegex(done.stderr, f"cannot write .*{command[-1]}.*: File too large")
                self.assertEqual((self.folder / command[-1]).read_text(), "kept")
                self.assertEqual(sorted(self.folder.iterdir()), before)

    def test_standard_output_that_is_full_or_closed(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        with open("/dev/full", "w") as full, open(writer, "w") as closed:
            for command in ("run", "check", "graph", "--help"):
                self.refuses("No space left", command, "m.ens", stdout=full)
                self.refuses("closed the pipe", command, "m.ens", stdout=closed)

    def test_a_folder_that_may_not_be_written(self) -> None:
        # Root may write anywhere, and another user may not reach the build folder.
        program = shutil.copy(ENSUE, self.folder)
        user = 65534 if os.geteuid() == 0 else None
        self.folder.chmod(0o555)
        self.addCleanup(self.folder.chmod, 0o755)
        for command in self.writers:
            with self.subTest(command):
                cause = f"cannot write .*{command[-1]}.*: Permission denied"
                self.refuses(cause, *command, executable=program, user=user)

    def test_a_kill_leaves_the_older_file(self) -> None:
        command = [ENSUE, "run", self.write("m.ens", ENDLESS), "-o", self.write("t.csv", "kept")]
        with subprocess.Popen(command, cwd=self.folder) as process:
            while process.poll() is None and not any(
                draft.stat().st_size for draft in self.folder.glob(".*")
            ):
                time.sleep(0.01)
            process.kill()
        self.assertEqual(process.returncode, -9)
        self.assertEqual((self.folder / "t.csv").read_text(), "kept")

    def test_a_killed_sweep_keeps_the_older_results(self) -> None:
        self.write("m.ens", "time from 0 to 1\nparam a = 1\nmeasure m = a")
        sweep = ["sweep", "m.ens", "-o", self.write("s.csv", "kept"), "--threads", "1", "--seeds"]
        rows, note = self.folder / "s.csv", self.folder / "s.csv.unfinished"
        for _ in range(2):
            with subprocess.Popen([ENSUE, *sweep, "100000000000"], cwd=self.folder) as process:
                while process.poll() is None and (not note.exists() or rows.stat().st_size < 100):
                    time.sleep(0.01)
                process.kill()
            self.assertEqual((self.folder / "s.csv.earlier").read_text(), "kept")
            os.truncate(rows, 50)
        self.assertEqual(self.ensue(*sweep, "2").returncode, 0)
        self.assertEqual(list(self.folder.glob("s.csv*")), [rows])

    def test_no_output_replaces_a_table(self) -> None:
        table = "a\n1\n2\n"
        self.write("t.csv", table)
        self.write("sort.ens", 'param a = 1\nsort S from "t.csv"\nmeasure m = a')
        for command in (
            ("run", "sort.ens"),
            ("sweep", "sort.ens", "--vary", "a=1,2"),
            ("sweep", "m.ens", "--table", "t.csv"),
        ):
            self.refuses("it is an input", *command, "-o", "./t.csv")
        self.assertEqual((self.folder / "t.csv").read_text(), table)


if __name__ == "__main__":
    unittest.main()
