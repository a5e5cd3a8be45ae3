#include "analysis/sizing.h"
#include "cli/command.h"
#include "cli/text.h"
#include "interop/load.h"

#include <stdlib.h>

static void print_sizes(const json_t *fabric)
{
    print_fabric(fabric);
    print_heading("Parts");
    print_count("", number_at(fabric, "host_ports"), "host port", "host ports");
    print_count(", ", number_at(fabric, "switches"), "switch", "switches");
    print_count(", ", number_at(fabric, "links"), "link", "links");
    print_count(", ", number_at(fabric, "optics"), "optic", "optics");
    print_heading("Bisection");
    printf("%s each way", format_rate(1e9 * number_at(fabric, "bisection_Gbps")).text);
}

static void print_bound(const json_t *job)
{
    print_heading("Job");
    printf("%s: at least %s on %.0f GPUs, ", text_at(job, "name").text, SECONDS_AT(job, "ideal_s"),
           number_at(job, "gpus"));
    if (says(job, "limit", "uplinks"))
        printf("set by the uplinks; %s if they never blocked", SECONDS_AT(job, "nonblocking_s"));
    else if (isnan(number_at(job, "uplink_demand")))
        fputs("all of it compute", stdout);
    else
        printf("set by %s; it needs %.0f%% of the uplinks",
               says(job, "limit", "nic")    ? "the NICs"
               : says(job, "limit", "pcie") ? "PCIe"
                                            : "NVLink",
               100 * number_at(job, "uplink_demand"));
}

static void print_buffer(const json_t *buffer)
{
    print_heading("Buffer");
    printf("%s: %s for %.0f ports, of which %s is headroom or credit and %s shared",
           text_at(buffer, "name").text, BYTES_AT(buffer, "buffer_bytes"),
           number_at(buffer, "ports"), BYTES_AT(buffer, "headroom_bytes"),
           BYTES_AT(buffer, "shared_bytes"));
    print_heading("");
    if (isnan(number_at(buffer, "kmin_bytes")))
        fputs("no marks; ", stdout);
    else
        printf("marks from %s to %s; ", BYTES_AT(buffer, "kmin_bytes"),
               BYTES_AT(buffer, "kmax_bytes"));
    if (isnan(number_at(buffer, "pause_alone_bytes")))
        fputs("no pauses", stdout);
    else
        printf("pauses a lone port at %s, and at %s if all are full",
               BYTES_AT(buffer, "pause_alone_bytes"), BYTES_AT(buffer, "pause_crowded_bytes"));
}

static void print_check(const json_t *check)
{
    fputs(text_at(check, "name").text, stdout);
    print_sizes(json_object_get(check, "fabric"));
    size_t i;
    const json_t *item;
    json_array_foreach(json_object_get(check, "jobs"), i, item)
        print_bound(item);
    json_array_foreach(json_object_get(check, "buffers"), i, item)
        print_buffer(item);
    print_findings(json_object_get(check, "findings"), "Warning", "none");
    putchar('\n');
}

static json_t *check_draft(const Draft *draft, Error *error)
{
    Scenario scenario;
    Sim *sim = scenario_resolve(&scenario, draft, error)
                   ? sim_create(&scenario, (EngineOptions){1}, error)
                   : NULL;
    json_t *check = sim ? check_build(sim) : NULL;
    if (sim && !check)
        (void)fail_memory(error);
    sim_free(sim);
    scenario_free(&scenario);
    return check;
}

static int check(const Arguments *arguments)
{
    Draft draft;
    Error error;
    json_t *result =
        load_draft(&draft, arguments->operand, &error) && apply_settings(&draft, arguments, &error)
            ? check_draft(&draft, &error)
            : NULL;
    if (result)
        warn_of_notes(&draft);
    draft_free(&draft);
    if (!result)
        return complain_of(&error);
    if (arguments->json) {
        json_dumpf(result, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
        putchar('\n');
    } else {
        print_check(result);
    }
    json_decref(result);
    return EXIT_SUCCESS;
}

const Command check_command = {
    .name = "check",
    .usage = "SCENARIO [--set KEY=VALUE]... [--json]",
    .purpose = "Size the fabric and warn of mistakes in its design, without simulating.\n"
               "Warnings leave the exit status at 0.",
    .operand = "SCENARIO",
    .options = "sj",
    .run = check,
};
