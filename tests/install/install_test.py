"""install_test.py BUILD_FOLDER [TEST...]: uses Ensue as those do who never see the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop(1)).resolve()
USER = ROOT / "tests/install/user"
USER_SAYS = "7 1\n7 1\nholds      bounded\nmodel.ens:1:12: error: "


class InScratchFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.folder)

    def attempt(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def output(self, *command: str | Path) -> str:
        done = self.attempt(*command)
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout

    def check_main_job(self, prefix: Path) -> None:
        ensue = self.folder / "link to ensue"
        ensue.symlink_to(prefix / "bin/ensue")
        (self.folder / "mine.ens").write_text(
            'include "combination.ens"\n'
            'include "induced_feelings/hebbian.ens"\n'
            "time from 0 to 200\n"
            "property half: euler(0, 0.5, 1) = dt / 2\n"
        )
        traces = [
            self.output(ensue, "run", "mine.ens", "--engine", engine, "-o", "-")
            for engine in ("events", "native")
        ]
        self.assertEqual(traces[0], traces[1])
        self.assertGreater(len(set(traces[0].splitlines())), 100)
        self.assertRegex(self.output(ensue, "check", "mine.ens"), "holds +half")
        rain = prefix / "share/ensue/models/examples/rain.ens"
        self.output(ensue, "graph", rain, "-o", "graph.svg")
        self.assertIn("shelter", (self.folder / "graph.svg").read_text())

        # An error in a shipped model shows which copy of it was read.
        (self.folder / "twice.ens").write_text('include "combination.ens"\nfunction euler(X) = X')
        said = self.attempt(ensue, "run", "twice.ens").stderr
        self.assertIn(f"{prefix}/share/ensue/models/lib/combination.ens:", said)


class MovedInstallation(InScratchFolder):
    def setUp(self) -> None:
        super().setUp()
        self.output("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved é")

    def test_the_program_does_its_main_job(self) -> None:
        self.check_main_job(self.prefix)

    def test_nothing_points_at_the_checkout(self) -> None:
        for file in self.prefix.rglob("*"):
            if file.is_symlink():
                self.assertTrue(file.resolve().is_relative_to(self.prefix), file)
            elif file.suffix == ".cmake":
                self.assertNotIn(str(ROOT), file.read_text(), file)
            elif file.is_file() and file.read_bytes().startswith(b"\x7fELF"):
                self.assertNotIn(str(BUILD), self.output("readelf", "--dynamic", file), file)

    def test_a_missing_plugin_is_named(self) -> None:
        (self.prefix / "lib/ensue/libensue_compiler.so").unlink()
        (self.folder / "m.ens").write_text("define x = time")
        done = self.attempt(self.prefix / "bin/ensue", "run", "m.ens", "--engine", "native")
        self.assertEqual(done.returncode, 2)
        self.assertIn(f"{self.prefix}/lib/ensue/libensue_compiler.so", done.stderr)

    def test_the_library_shows_only_its_api(self) -> None:
        symbols = self.output("nm", "-DC", "--defined-only", self.prefix / "lib/libensue.so")
        self.assertIn("ensue::api::Model::load", symbols)
        self.assertEqual([line for line in symbols.splitlines() if "ensue::api::" not in line], [])

    def build_and_run(self, project: Path, program: str) -> str:
        self.output("cmake", project, "-Bbuild", "-GNinja", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.output("cmake", "--build", "build")
        return self.output(self.folder / "build" / program)

    def test_find_package(self) -> None:
        self.assertIn(USER_SAYS, self.build_and_run(USER, "user"))

    def test_the_example_of_the_manual(self) -> None:
        page = (ROOT / "docs/api.md").read_text()
        files = dict(re.findall(r'^```\w+ title="(.+)"\n((?:.*\n)*?)```$', page, re.MULTILINE))
        for name, text in files.items():
            (self.folder / name).write_text(text)
        self.assertEqual(self.build_and_run(self.folder, "study"), files["output.txt"])


@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "only Debian's tools can make a .deb")
class DebianPackage(InScratchFolder):
    def test_it_works_and_names_what_it_needs(self) -> None:
        self.output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        [package] = self.folder.glob("ensue_*.deb")
        depends = self.output("dpkg-deb", "--field", package, "Depends")
        for library in ("libfmt", "libsleef", "libtbb", "libgvc", "libcpp-httplib", "libopenmpi"):
            self.assertIn(library, depends)
        self.assertNotRegex(depends, "-dev|llvm")
        self.output("dpkg-deb", "--extract", package, "unpacked")
        self.check_main_job(self.folder / "unpacked/usr")


class FetchContent(InScratchFolder):
    """Compiles all of Ensue again, which takes minutes, only if ENSUE_SLOW_TESTS is set."""

    def test_it_leaves_its_parent_alone(self) -> None:
        repository = self.folder / "repository"
        for folder in ("cmake", "grammar", "models", "src"):
            shutil.copytree(ROOT / folder, repository / folder)
        shutil.copy(ROOT / "CMakeLists.txt", repository)
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        self.output(*git, "init", "--initial-branch=main")
        self.output(*git, "add", ".")
        self.output(*git, "commit", "--no-gpg-sign", "--message=Ensue")

        build = self.folder / "build"
        self.output(
            "cmake", USER, "-B", build, "-GNinja", f"-DENSUE_REPOSITORY=file://{repository}"
        )
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", (build / "CMakeCache.txt").read_text())
        for unasked in ("compile_commands.json", "CPackConfig.cmake"):
            self.assertFalse((build / unasked).exists(), unasked)
        self.assertNotIn("ensue_tests", self.output("ninja", "-C", build, "-t", "targets", "all"))
        compiled = json.loads(self.output("ninja", "-C", build, "-t", "compdb"))
        [own] = [step["command"] for step in compiled if step["file"].endswith("/user.cpp")]
        self.assertNotRegex(own, r"-O2|-Wshadow|-ffp-contract|\+\+20|ensue-src")
        self.assertIn(
            "libensue_compiler.so", self.output("ninja", "-C", build, "-t", "commands", "user")
        )
        self.output("cmake", "--install", build, "--prefix", "installed")
        self.assertFalse((self.folder / "installed").exists())

        if not os.environ.get("ENSUE_SLOW_TESTS"):
            subprocess.run(own, shell=True, cwd=build, check=True)
            return
        self.output("cmake", "--build", build)
        self.assertIn(USER_SAYS, self.output(build / "user"))


if __name__ == "__main__":
    unittest.main()
