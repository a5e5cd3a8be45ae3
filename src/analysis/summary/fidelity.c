#include "analysis/summary/fidelity.h"

#include "analysis/summary/summary_paths.h"
#include "run/results/json.h"

#include <stdio.h>
#include <string.h>

/* The figures that cover only the packets, where bytes were skipped. Drops and resends are not
 * here, because nothing is skipped while they happen. */
static const char *const sampled[] = {
    "totals.packet_hops",      "totals.ecn_marks",       "totals.cnps",     "totals.trims",
    "totals.pauses",           "totals.pause_frames",    "totals.paused_s", "totals.credit_wait_s",
    "totals.peak_queue_bytes", "totals.queue_p99_bytes", "peak_queue",      "peak_ingress",
};

json_t *fidelity_json(const Simulator *sim)
{
    json_t *paths = json_array();
    for (size_t i = 0; sim->results.simulated_share < 1 && i < COUNT_OF(sampled); i++)
        paths = append_or_fail(paths, json_string(sampled[i]));
    return json_pack("{ss sf sf so}", "mode", sim->fast ? "fast" : "packet", "simulated_share",
                     sim->results.simulated_share, "error", sim->results.error, "sampled", paths);
}

bool fidelity_is_fast(const json_t *result)
{
    return !strcmp(optional_string_at(result, "fidelity.mode"), "fast");
}

bool fidelity_has_skipped(const json_t *result)
{
    return optional_number_at(result, "fidelity.simulated_share") < 1;
}

FidelityText fidelity_text(double simulated_share, double error)
{
    FidelityText words = {"every byte went as packets"};
    if (simulated_share < 1)
        snprintf(words.text, sizeof words.text, "%s%% of the network's bytes went as packets",
                 format_digits(100 * fmin(simulated_share, 0.99), 2).text);
    size_t length = strlen(words.text);
    if (error > 0)
        snprintf(words.text + length, sizeof words.text - length, "; times may be off by %s%%",
                 format_digits(100 * error, 2).text);
    return words;
}

FidelityText fidelity_text_of(const json_t *result)
{
    return fidelity_text(number_at(result, "fidelity.simulated_share"),
                         number_at(result, "fidelity.error"));
}
