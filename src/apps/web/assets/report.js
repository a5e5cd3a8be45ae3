// The entry point of a report's page. It shows the run or study whose data the page embeds.
import { showComparison } from "rocesim/comparison.js";
import { showRun } from "rocesim/run_report.js";
import { showTuning } from "rocesim/tuning.js";

/** @type {{run?: import("rocesim/run_report.js").Run, study?: import("rocesim/study.js").Study, configurations: import("rocesim/tuning_advice.js").Configurations}} */
const { run, study, configurations } = JSON.parse(
    document.getElementById("data")?.textContent ?? "{}",
);
if (run) showRun(run);
if (study?.study === "tune") showTuning(study, configurations);
else if (study) showComparison(study);
