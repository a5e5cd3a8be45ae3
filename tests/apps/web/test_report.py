"""Tests the reports of runs and studies in a browser."""

import unittest

from browser import ENTER, HOME, LAPTOP, PHONE, PROJECTOR, BrowserTest
from program import until

# Each chart's x range, and the name and highest value of each of its lines.
CHARTS = """
    return [...document.querySelectorAll("canvas")].map(Chart.getChart).map((chart) => ({
        span: [chart.scales.x.min, chart.scales.x.max, chart.chartArea.left, chart.chartArea.right],
        peaks: chart.data.datasets.map((line) => [
            line.label ?? "",
            Math.max(...line.data.map((point) => Number(point.y === undefined ? point : point.y))),
        ]),
    }));
"""


def peaks(page):
    return [dict(chart["peaks"]) for chart in page.run(CHARTS)]


def set_flags(*settings):
    return [word for setting in settings for word in ("--set", setting)]


class Report(BrowserTest):
    def report(self, *command):
        """Runs a command, and returns the URL of its report and its summary."""
        stored = "stored.h5" if command[0] == "run" else command[0]
        self.rocesim(*command, "-o", stored)
        path = self.scratch / self.rocesim("report", stored).strip()
        self.assertLess(path.stat().st_size, 5e6)
        return path.as_uri(), self.summary("show", stored)

    def test_a_deadlock_is_drawn_as_its_cycle_and_its_finding_leads_to_its_time(self):
        name = "</script><img src=x onerror=alert(1)>"
        url, summary = self.report(
            "run", "deadlock", *set_flags(f"name={name}", f"flows.0.name={name}")
        )
        page, finding = self.visit(url), summary["findings"][0]
        self.assertEqual(page.text("h1"), name)
        self.assertEqual(page.all("img"), [])
        self.assertRegex(page.text(".verdict"), "^Deadlock")
        self.assertEqual(page.texts(".loop .switch"), finding["where"])
        page.press(page.control("slider", "Time"), HOME)
        self.assertEqual(page.all(".stage .waits"), [])
        page.press(page.control("button", "Show"), ENTER)
        self.assertEqual(page.text(".timebar output"), f"{1e6 * finding['at_s']:.4g} µs")
        self.assertEqual(len(page.all(".stage .waits")), 5)
        self.assert_legible(page)

    def test_a_model_has_its_speed_and_the_parts_of_its_step(self):
        url, summary = self.report("run", "small-model", *set_flags("jobs.0.global_batch=8"))
        page, job = self.visit(url), summary["jobs"][0]
        text = page.text(".report")
        self.assertIn("Job train trains mixtral-8x7b", text)
        self.assertIn(f"{100 * job['training']['bubble_s'] / job['iteration_s']:.1f}%", text)
        self.assertNotIn("Exposed context", text)
        shares = page.run(
            'return [...document.querySelectorAll(".share rect")]'
            '.map((bar) => parseFloat(bar.getAttribute("width")))'
        )
        self.assertEqual(len(shares), 6)
        self.assertAlmostEqual(sum(shares), 100, places=3)
        page.find("canvas[aria-label$='stage 0, rank 0, stage 1, rank 16']")
        self.assert_legible(page)

    def test_the_charts_show_the_peaks_and_thresholds_on_one_zoomable_axis(self):
        url, summary = self.report(
            "run", "victim-flow", "--set", "changes=[{at: 2ms, set: {ecn.enabled: true}}]"
        )
        page = self.visit(url)
        egress, ingress, *others = peaks(page)
        queue, port = summary["peak_queue"], summary["peak_ingress"]
        self.assertEqual(egress[f"{queue['node']} to {queue['peer']}"], queue["bytes"])
        self.assertEqual((egress["kmin"], egress["kmax"]), (50e3, 200e3))
        self.assertEqual(ingress[f"{port['node']} from {port['peer']}"], port["bytes"])
        self.assertGreater(ingress["pause threshold"], 0)
        self.assertEqual(len(others), 3)
        page.press(page.control("button", "Zoom in"), ENTER)
        spans = [chart["span"] for chart in page.run(CHARTS)]
        self.assertEqual(spans, [spans[0]] * 5)
        self.assertAlmostEqual(spans[0][1] - spans[0][0], summary["simulated_s"] / 2, delta=1e-9)
        page.choose("Plot the link", "leaf1 to gpu15")
        self.assertEqual(list(peaks(page)[0])[0], "leaf1 to gpu15")

    def test_a_collective_says_how_it_ran(self):
        job = (
            "jobs.0={collective: all-reduce, size: 1MB, algorithm: tree, protocol: ll, channels: 3}"
        )
        url, _ = self.report("run", "all-gather", "--set", job)
        page = self.visit(url)
        self.assertIn("gather: all-reduce|1 MB|80|tree|ll|3|", "|".join(page.texts("td")))
        self.assert_legible(page)

    def test_large_fabrics_and_every_shape_stay_legible_and_small(self):
        traffic = set_flags("jobs=[]", "flows=[{pattern: permutation, size: 100KB}]")
        for shape in (
            "{}",
            "{servers: 1024, tiers: 3, leaves_per_pod: 16}",
            "{kind: rail, leaf_downlinks: 16}",
            "{kind: ring, switches: 32}",
            "{kind: star, servers: 4}",
        ):
            url, _ = self.report("run", "cluster-512", *traffic, "--set", f"topology={shape}")
            page = self.visit(url)
            for size in LAPTOP, PROJECTOR:
                page.resize(*size)
                self.assert_legible(page)

    def test_a_comparison_has_a_bar_for_each_design_and_says_which_did_not_finish(self):
        url, summary = self.report(
            "compare", "deadlock", "--vary", "ecn.enabled=false,true", "--seeds", "2"
        )
        page = self.visit(url)
        self.assertRegex(page.text(".verdict"), "^For ECN on, .*; ECN off is not ranked")
        self.assertRegex(page.text("tbody"), "(?s)2 of 2 deadlock.*ms ± ")
        self.assertIn("kind: ring", page.text("pre"))
        page.click(page.control("button", "Open ECN off"))
        page.wait_for_text(".opened", "(?s)deadlock.*sw0.*--set ecn.enabled=false")
        page.choose("Show", "p99 queue")
        self.assertAlmostEqual(
            list(peaks(page)[0].values())[0],
            summary["points"][1]["metrics"]["queue_p99_bytes"]["mean"],
            delta=0.5,
        )
        self.assert_legible(page)

    def test_a_tuning_has_its_pareto_front_and_its_plots_over_kmin_and_kmax(self):
        settings = set_flags("flows.0.size=2MB", "ecn={kmin: 1MB, kmax: 3MB}")
        url, _ = self.report("tune", "first-run", *settings, "--runs", "20")
        page = self.visit(url)
        front, *maps = peaks(page)
        self.assertGreater(front["the front"], 0)
        self.assertEqual([each["yours"] for each in maps], [3e6, 3e6])
        self.assert_legible(page)

    def test_a_tuning_names_its_limit_and_each_scenario_and_gives_the_commands(self):
        for name, size in ("a.yaml", "2MB"), ("b.yaml", "3MB"):
            (self.scratch / name).write_text(
                "topology: {kind: star, servers: 5, link_rate: 100G}\necn: {kmin: 4MB, kmax: 8MB}\n"
                f"flows: [{{from: 1-4, to: 0, size: {size}}}]\n"
            )
        limit = "totals.peak_queue_bytes=1MB"
        url, summary = self.report(
            "tune", "a.yaml", "b.yaml", "--runs", "80", "--tolerance", "100%", "--at-least", limit
        )
        page, chosen = self.visit(url), summary["recommended"]["settings"]
        self.assertIn(f"It is bound by your --at-least {limit}.", page.text(".binding"))
        self.assertRegex(page.text(".chosen"), "(?s)^Recommended.*a.yaml.*b.yaml.*Recommended")
        self.assertIn(f"--set ecn.kmin={chosen['ecn.kmin']} ", page.text("pre"))
        commands = self.rocesim("export", "tune", "--as", "nxos").splitlines()
        self.assertIn(
            next(line for line in commands if "random-detect" in line).strip(), page.texts("pre")
        )

    def test_prices_are_plotted_against_speed(self):
        settings = set_flags("prices={switch: 30000, optic: 800}", "jobs.0.size=1MB")
        url, summary = self.report(
            "compare",
            "oversubscription",
            *settings,
            "--vary",
            "topology.oversubscription=1:1,4:1",
            "--seeds",
            "1",
        )
        page = self.visit(url)
        self.assertRegex(page.text(".verdict"), "^4:1 oversubscription saves")
        costs = page.run(
            "return Chart.getChart(document.querySelector('canvas')).data.datasets"
            ".flatMap((set) => set.data.map(({x}) => x))"
        )
        self.assertCountEqual(costs, [point["fabric"]["cost"] for point in summary["points"]])

    def test_a_headline_gives_the_loss_against_a_non_blocking_fabric(self):
        url, summary = self.report(
            "run", "oversubscription", *set_flags("jobs.0.size=4MB", "jobs.0.placement=striped")
        )
        page, job = self.visit(url), summary["jobs"][0]
        self.assertIn(
            f"{job['jct_s'] / job['nonblocking_s']:.3g} times the least", page.text(".verdict.slow")
        )
        self.assertRegex(
            page.text(".described"), "(?s)4:1 at the leaves.*striped placement.*PFC on"
        )

    def test_a_storm_is_red_and_its_button_shows_it_at_its_height(self):
        url, summary = self.report("run", "pause-storm")
        page = self.visit(url)
        self.assertIn("pause-storm", page.text(".verdict.bad"))
        page.click(page.control("button", "Show gpu16"))
        paused = page.run(
            "return [...document.querySelectorAll('.stage .pause')]"
            ".filter((path) => path.getAttribute('stroke-width') > 0).length"
        )
        self.assertGreaterEqual(paused, len(summary["findings"][0]["ports"]))

    def test_a_finding_leads_to_its_link_in_its_direction_and_no_zoom_is_blank(self):
        url, summary = self.report("run", "microburst")
        page, queue = self.visit(url), summary["peak_queue"]
        link = f"{queue['node']} to {queue['peer']}"
        page.press(page.control("button", f"Show {link} at"), ENTER)
        self.assertEqual(page.texts("select option:checked"), [link])
        self.assertEqual(peaks(page)[0][link], queue["bytes"])
        for _ in range(12):
            page.press(page.control("button", "Zoom in"), ENTER)
        self.assertGreater(peaks(page)[0][link], queue["bytes"] / 2)

    def test_a_phone_has_room_for_the_slider_and_paper_for_the_charts(self):
        page = self.visit(self.report("run", "victim-flow")[0])
        page.resize(*PHONE)
        self.assert_legible(page)
        self.assertGreater(page.ask(page.control("slider", "Time"), "rect")["width"], 200)
        until(
            lambda: all(
                200 < right - left < 390
                for *_, left, right in (chart["span"] for chart in page.run(CHARTS))
            )
        )
        page.resize(*PROJECTOR)
        page.devtools("Emulation.setEmulatedMedia", media="print")
        page.resize(720, 1000)
        self.assertLessEqual(page.run("return document.documentElement.scrollWidth"), 720)
        self.assertTrue(
            page.run("""return [...document.querySelectorAll("canvas")].every((canvas) => {
            const [inner, outer] = [canvas, canvas.closest("section")]
                .map((each) => each.getBoundingClientRect());
            return inner.right <= outer.right + 1 && inner.bottom <= outer.bottom + 1;
        })""")
        )


if __name__ == "__main__":
    unittest.main(verbosity=2)
