"""Uses the report and the live page as a modeller would, in headless Chromium.

Run it with the path of the program: python3 page_test.py build/ensue [TEST...]
"""

import http.client
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, TimeoutException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PROGRAM = Path(sys.argv.pop(1)).resolve()

MODEL = """
include "part.ens"
time from 0 to 100
param height "how high it goes" = 2.0 within [0, 10]
state level: real default 0
input from 20 to 60: raining
rule fill: raining -> level(height)
measure peak = highest(level)
property shallow: always level < 1
"""

MARKUP = "</script></title><img src=x onerror=alert(1)> &amp; <b>'"
MARKUP_MODEL = f"""
param `p{MARKUP}` "{MARKUP}" = 0.5 within [0, 1]
sort Mood = {{`m{MARKUP}`}}
state `s{MARKUP}` "{MARKUP}"
state mood: Mood
input from 0 to 50: `s{MARKUP}`
rule `r{MARKUP}` "{MARKUP}": `s{MARKUP}` -> mood(`m{MARKUP}`)
measure `n{MARKUP}` "{MARKUP}" = final(`p{MARKUP}`)
property `q{MARKUP}` "{MARKUP}": always `s{MARKUP}`
"""

# Where a time lies on the screen, on the row or panel of an atom.
POINT_AT = """
const [atom, time] = arguments;
const { time: { low, high, from, to }, series } =
  JSON.parse(document.querySelector("#figure script").textContent);
const { height } = series.find((one) => one.atom.startsWith(atom));
const x = from + ((time - low) / (high - low)) * (to - from);
const screen = document.querySelector("#figure svg").getScreenCTM();
const point = new DOMPoint(x, (height.from + height.to) / 2).matrixTransform(screen);
return [Math.round(point.x), Math.round(point.y)];
"""


def start_browser(profile):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in [
        "headless",
        "disable-gpu",
        "disable-quic",
        "no-first-run",
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
        "no-proxy-server",
        "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "window-size=1300,1000",
        f"user-data-dir={profile}",
    ]:
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.ignore_local_proxy_environment_variables()
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = start_browser(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.save("part.ens", "state raining\n")
        self.save("model.ens", MODEL)

    def tearDown(self):
        self.browser.get("about:blank")
        self.assertEqual(self.browser.get_log("browser"), [])

    def save(self, name, text):
        """As most editors do it: a new file takes the old one's place."""
        (self.folder / "draft").write_text(text)
        (self.folder / "draft").replace(self.folder / name)

    def ensue(self, *arguments):
        return subprocess.run(
            [PROGRAM, *arguments], cwd=self.folder, capture_output=True, text=True, timeout=60
        )

    def serve(self, model="model.ens"):
        command = [PROGRAM, "view", model, "--format", "json"]
        server = self.enterContext(
            subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE)
        )
        self.addCleanup(server.terminate)
        return json.loads(server.stdout.readline())["address"]

    def open_live(self):
        self.browser.get(self.serve())
        self.expect("#status", "Ran in")

    def open_report(self):
        done = self.ensue("run", "model.ens", "-o", "report.html")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.browser.get((self.folder / "report.html").as_uri())

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return " ".join(self.browser.execute_script(script, selector))

    def expect(self, selector, text):
        wait = WebDriverWait(self.browser, 30, 0.03, [StaleElementReferenceException])
        try:
            wait.until(lambda _: text in self.text(selector))
        except TimeoutException:
            self.fail(f"{selector} never said {text!r}, but {self.text(selector)!r}")

    def pointer_at(self, atom, time, actions=None):
        actions = actions or ActionChains(self.browser, duration=0)
        x, y = self.browser.execute_script(POINT_AT, atom, time)
        actions.w3c_actions.pointer_action.move_to_location(x, y)
        return actions

    def test_report_shows_values_and_zooms(self):
        self.open_report()
        self.pointer_at("level", 30.5).perform()
        self.assertEqual(self.text("#tip"), "time 30level = 2")
        self.pointer_at("raining", 70.5).perform()
        self.assertEqual(self.text("#tip"), "time 70raining = false")

        drag = self.pointer_at("level", 19.5).click_and_hold()
        self.pointer_at("level", 30.5, drag).release().perform()
        self.assertEqual(self.text(".marks text"), " ".join(map(str, range(20, 31))))
        self.pointer_at("level", 50).perform()
        self.assertRegex(self.text("#tip"), "time 2[45]level = 2")
        self.find("#whole").click()
        self.assertEqual(self.text(".marks text"), " ".join(map(str, range(0, 101, 10))))

    def test_report_marks_a_counterexample(self):
        self.open_report()
        self.assertEqual(self.text(".flag text"), "shallow fails")
        self.assertEqual(self.text(".verdict"), "fails")
        self.assertEqual(self.text("#measures output"), "2")
        self.assertIn("rule fill: raining -> level(height)", self.text("#rules"))
        self.assertIn("fill", self.text("#graph text"))
        self.find("button[data-time='21']").click()
        self.assertTrue(self.find("#whole").is_displayed())
        self.assertTrue(self.find(".flag").is_displayed())

    def test_slider_reruns_and_resets(self):
        self.open_live()
        self.find("[type=range]").send_keys(Keys.END)
        self.expect("#measures output", "10")
        self.find("[type=range]").send_keys(Keys.HOME, *[Keys.RIGHT] * 7)
        self.expect("#measures output", "0.7")
        self.assertEqual(self.text(".verdict"), "holds")
        self.assertIn("--set height=0.7", self.text("#origin"))
        self.find(".slider button").click()
        self.expect("#measures output", "2")
        self.assertEqual(self.find("[type=number]").get_property("value"), "2")

    def test_slider_outlasts_a_save_unless_its_value_is_edited(self):
        self.open_live()
        self.find("[type=range]").send_keys(Keys.END)
        self.expect("#measures output", "10")
        self.save("model.ens", MODEL.replace("level(height)", "level(height + 1)"))
        self.expect("#measures output", "11")
        self.save("model.ens", MODEL.replace("2.0", "3.5"))
        self.expect("#measures output", "3.5")
        self.assertEqual(self.find("[type=range]").get_property("value"), "3.5")

    def test_click_asks_why(self):
        self.open_live()
        self.pointer_at("level", 30.5).click().perform()
        self.expect("#why h2", "level at 30")
        self.expect("#why div", "fill")
        self.find("[type=range]").send_keys(Keys.END)
        self.expect("#why div", "10")
        self.find("#why > button").click()
        self.assertFalse(self.find("#why").is_displayed())
        self.find("button[data-why]").click()
        self.expect("#why div", "property shallow fails at time 21")
        self.expect("#why div", "raining is true at time 20: input from 20 to 60")

    def test_answer_goes_on_where_it_was_cut(self):
        links = [f"state s{i}\nrule r{i}: s{i - 1} -> s{i}\n" for i in range(1, 41)]
        self.save("model.ens", "state s0\ninput from 0: s0\nshow s40\n" + "".join(links))
        self.open_live()
        self.pointer_at("s40", 70.5).click().perform()
        self.expect("#why div", "go on")
        self.assertNotIn("input", self.text("#why div"))
        self.find("button[data-ask]").click()
        self.expect("#why div", "s0 is true at time 30: input from 0 on")

    def test_click_on_a_curve_of_an_old_model(self):
        rule = "leadsto([v:integer], x(a, v), x(a, v + 1), standard)."
        self.save("old.lt", f"end_time(40). cwa(_). interval(0, 1, x(a, 0)). {rule}")
        self.browser.get(self.serve("old.lt"))
        self.expect("#status", "Ran in")
        self.pointer_at("x", 30.5).click().perform()
        self.expect("#why div", "x(a,30) is true at time 30")

    def test_error_in_an_included_file_comes_and_goes(self):
        self.open_live()
        self.save("part.ens", "state raining\nrule bad: rainng -> raining\n")
        self.expect("#messages", "part.ens:2:11: error")
        self.assertIn("stale", self.find("#figure").get_attribute("class"))
        self.save("part.ens", "state raining\nstate windy\nrule gust: raining -> windy\n")
        self.expect("#figure svg", "windy")
        self.assertEqual(self.text("#messages"), "")

    def test_slow_run_is_cancelled(self):
        slow = "state x: real\ninitially: x(0)\nrule r: x(V) -> x(V + 1)\ntime from 0 to "
        self.save("model.ens", slow + "1000000000000\n")
        self.browser.get(self.serve())
        self.expect("#status", "Running")
        self.find("#cancel").click()
        self.expect("#status", "Cancelled")
        self.find("#again").click()
        self.expect("#status", "Running")
        self.save("model.ens", slow + "10\n")
        self.expect("#status", "Ran in")

    def test_names_stay_text(self):
        self.save("model.ens", MARKUP_MODEL)
        for open_page in [self.open_report, self.open_live]:
            open_page()
            self.pointer_at("mood", 25).click().perform()
            for part in ["#parameters", "#measures", "#verdicts", "#rules", "#tip", "#figure svg"]:
                self.assertIn(MARKUP, self.text(part), part)
        self.expect("#why div", MARKUP)
        self.assertEqual(self.browser.find_elements(By.CSS_SELECTOR, "img, b b, svg b"), [])

        for command in ["run", "graph"]:
            self.ensue(command, "model.ens", "-o", "picture.svg").check_returncode()
            root = ElementTree.parse(self.folder / "picture.svg").getroot()
            said = [*root.itertext(), *(v for node in root.iter() for v in node.attrib.values())]
            self.assertTrue(any(MARKUP in text for text in said), command)

    def test_server_answers_only_its_own_page(self):
        port = urlsplit(self.serve()).port

        def status_with(headers):
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
            self.addCleanup(connection.close)
            connection.request("POST", "/run", "", headers)
            return connection.getresponse().status

        self.assertEqual(status_with({"Origin": f"http://127.0.0.1:{port}"}), 200)
        self.assertEqual(status_with({"Origin": "http://other.test"}), 403)
        self.assertEqual(status_with({"Host": f"other.test:{port}"}), 403)
        second = self.ensue("view", "model.ens", "--port", str(port))
        self.assertEqual(second.returncode, 2)
        self.assertIn(f"cannot listen on port {port}", second.stderr)


if __name__ == "__main__":
    unittest.main()
