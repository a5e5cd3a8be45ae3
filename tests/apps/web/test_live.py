"""Tests the live view in a browser."""

import unittest

from browser import DOWN, END, ENTER, LAPTOP, LEFT, PHONE, PROJECTOR, SPACE, BrowserTest
from program import until

SAMPLE_COUNT = (
    'return Chart.getChart(document.querySelector("canvas"))?.data.datasets[0]?.data.length ?? 0'
)
OVERFLOWS = "return arguments[0].scrollHeight > arguments[0].clientHeight + 1"


def open_lesson(page, label):
    page.choose("Lesson or scenario", label)
    until(lambda: label.partition(". ")[2] == page.text("h1"))


class Live(BrowserTest):
    def test_the_deadlock_lesson_freezes_names_its_cycle_and_moves_under_the_watchdog(self):
        page = self.visit(self.serve().geturl())
        open_lesson(page, "4. Deadlock")
        page.press(page.control("button", "Play"), ENTER)
        page.wait_for_text("#banner", r"Frozen by a deadlock: (sw\d)( → sw\d){4} → \1")
        until(lambda: not page.all(".stage .arrow"))
        self.assertEqual(len(page.all(".stage .waits")), 5)
        clock = page.text(".clock")
        until(lambda: page.text(".clock") != clock)
        page.press(page.control("switch", "Watchdog"), SPACE)
        page.wait_for_text("[role=log]", "deadlock is broken")
        page.find(".stage .arrow")
        page.click(page.control("button", "Save"))
        saved = self.scratch / "replay.yaml"
        self.assertRegex(
            until(lambda: saved.exists() and saved.read_text("utf-8")),
            r"(?s)changes:.*pfc.watchdog.detect: 100us",
        )

    def test_a_click_or_a_key_stalls_a_nic_and_takes_a_link_down(self):
        page = self.visit(self.serve("first-run", "--set", "name=<b>bold</b>").geturl())
        self.assertEqual(page.text("h1"), "<b>bold</b>")
        page.click(page.find("[data-node=gpu0]"))
        page.find("[data-node=gpu0].stalled")
        page.press(page.control("button", "Mend NIC"), ENTER)
        until(lambda: not page.all(".stalled"))
        page.click(page.find("[data-lane='2']"))
        page.find(".stage .cut")
        page.press(page.control("slider", "kmin"), LEFT)
        page.wait_for_text("[role=log]", "ecn.kmin to 150")
        page.click(page.control("button", "Step"))
        page.wait_for_text("[role=log]", "link between sw0 and gpu1 goes down")

    def test_every_lesson_fits_a_phone_a_laptop_and_a_projector(self):
        page = self.visit(self.serve().geturl())
        labels = page.texts("#picker optgroup[label=Lessons] option")
        self.assertEqual(len(labels), 6)
        # The first lesson is open already, so it comes last,
        # when its title shows that it has loaded.
        for label in reversed(labels):
            open_lesson(page, label)
            page.click(page.find("summary"))
            page.find("details[open]")
            page.resize(*PHONE)
            self.assert_legible(page)
            for size in LAPTOP, PROJECTOR:
                page.resize(*size)
                self.assert_legible(page)
                for selector in "html", ".lesson":
                    self.assertFalse(page.run(OVERFLOWS, page.find(selector)), label)

    def test_a_viewer_has_no_controls_and_the_token_leaves_the_address_bar(self):
        url = self.serve("--host", "0.0.0.0")
        address = f"http://127.0.0.1:{url.port}/"
        teacher, viewer = self.visit(f"{address}#{url.fragment}"), self.visit(address)
        self.assertEqual(teacher.call("/url"), address)
        self.assertEqual(viewer.all("button, [role=button]"), [])
        self.assertFalse(viewer.ask(viewer.control("switch", "PFC"), "enabled"))
        teacher.click(teacher.control("button", "Play"))
        viewer.wait_for_text("[role=log]", "sw0 drops packets")
        teacher.open_tab(address)
        teacher.control("button", "Pause")

    def test_a_key_on_the_menu_keeps_the_run_and_a_reload_keeps_its_charts(self):
        url = self.serve().geturl()
        page = self.visit(url)
        page.click(page.control("button", "Play"))
        until(lambda: page.run(SAMPLE_COUNT) > 10)
        page.press(page.control("combobox", "Lesson"), DOWN)
        page.control("button", "Open")
        page.click(page.control("button", "Pause"))
        page.control("button", "Play")
        page.open(url)
        page.wait_for_text("h1", "Incast")
        until(lambda: page.run(SAMPLE_COUNT) > 10)
        page.press(page.control("combobox", "Lesson"), DOWN)
        page.click(page.control("button", "Open"))
        page.wait_for_text("h1", "victim")
        until(lambda: page.texts(".tag") == ["victim", "incast", "victim"])

    def test_kmin_stops_at_kmax_and_a_card_has_no_commands(self):
        page = self.visit(self.serve().geturl())
        page.press(page.control("slider", "kmin"), END)
        page.wait_for_text("#banner", "Raise kmax first")
        page.wait_for_text(".controls", "(?s)kmin 400 KB.*kmax 400 KB")
        page.choose("Lesson or scenario", "ecn-tuning")
        page.wait_for_text(".about", r"the first CNPs act\.$")

    def test_the_wait_for_an_ack_timeout_is_explained_and_can_be_skipped(self):
        (self.scratch / "a.yaml").write_text(
            "topology: {kind: star, servers: 2}\nflows: [{from: 0, to: 1, size: 50KB}]\n"
        )
        page = self.visit(self.serve("a.yaml").geturl())
        page.click(page.control("button", "Cut link"))
        page.control("button", "Mend link")
        page.click(page.control("button", "Play"))
        page.wait_for_text("#banner", "gpu0 waits for an ACK timeout, at 4.295 s")
        page.click(page.control("button", "Mend link"))
        page.control("button", "Cut link")
        page.click(page.control("button", "Skip"))
        page.wait_for_text("#banner", "ended: completed")

    def test_the_results_of_setups_stay_side_by_side(self):
        page = self.visit(self.serve().geturl())
        open_lesson(page, "5. Why 4:1 hurts")
        for setup in 2, 0:
            page.click(page.find(f"#setup{setup}"))
            page.find(f"#setup{setup}[aria-pressed=true]")
            page.click(page.control("button", "Play"))
            page.wait_for_text(f"#results td:nth-child({2 + setup})", "ms")
        self.assertRegex(
            "|".join(page.texts("#results td")), r"^An iteration\|[\d.]+ ms\|\?\|[\d.]+ ms$"
        )


if __name__ == "__main__":
    unittest.main(verbosity=2)
