/* The `check` command: prints a scenario's fabric size, buffers, warnings and each job's bound (the
 * lower bound on its completion time), without simulating. */
#include "analysis/summary/run_time.h"
#include "analysis/summary/sizing.h"
#include "analysis/warnings/warnings.h"
#include "apps/cli/command.h"
#include "apps/cli/text.h"
#include "apps/cli/training_text.h"
#include "io/formats/load.h"
#include "run/simulation.h"

#include <stdlib.h>

static void print_bill(const json_t *bill)
{
    size_t i;
    const json_t *item;
    json_array_foreach(bill, i, item) {
        double count = number_at(item, "count"), price = number_at(item, "price");
        print_heading("");
        printf("%11s  %s x %s at %.12g", format_whole(count * price).text, format_whole(count).text,
               text_at(item, "item").text, price);
    }
}

static void print_sizes(const json_t *fabric)
{
    print_fabric(fabric);
    print_bill(json_object_get(fabric, "bill"));
    print_heading("Parts");
    print_count("", number_at(fabric, "host_ports"), "host port", "host ports");
    print_count(", ", number_at(fabric, "switches"), "switch", "switches");
    print_count(", ", number_at(fabric, "links"), "link", "links");
    print_count(", ", number_at(fabric, "optics"), "optic", "optics");
    if (number_at(fabric, "copper_cables") > 0)
        print_count(", ", number_at(fabric, "copper_cables"), "copper cable", "copper cables");
    print_heading("Bisection");
    printf("%s each way", format_rate(1e9 * number_at(fabric, "bisection_Gbps")).text);
}

static void print_bound(const json_t *job)
{
    print_heading("Job");
    printf("%s: at least %s on %.0f GPUs, ", text_at(job, "name").text, SECONDS_AT(job, "ideal_s"),
           number_at(job, "gpus"));
    if (text_equals(job, "limit", "uplinks"))
        printf("set by the uplinks; %s if they never blocked", SECONDS_AT(job, "nonblocking_s"));
    else if (isnan(number_at(job, "uplink_demand")))
        fputs("all of it compute", stdout);
    else
        printf("set by %s%s; it needs %.0f%% of the uplinks",
               json_is_object(json_object_get(job, "training")) ? "compute and " : "",
               limit_name(job), 100 * number_at(job, "uplink_demand"));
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
    json_array_foreach(json_object_get(check, "jobs"), i, item) {
        print_bound(item);
        print_model(item);
        print_groups(item);
    }
    json_array_foreach(json_object_get(check, "buffers"), i, item)
        print_buffer(item);
    print_heading("Run time");
    fputs(run_time_text((RunTime){number_at(check, "run_time.packet_s"),
                                  number_at(check, "run_time.fast_s"),
                                  text_equals(check, "run_time.mode", "fast")})
              .text,
          stdout);
    print_findings(json_object_get(check, "findings"), "Warning", "none");
    putchar('\n');
}

static int check(const Arguments *arguments)
{
    Simulation simulation = {0};
    Error error;
    bool is_built = load_raw_config(&simulation.raw, arguments->operand, &error) &&
                    apply_settings(&simulation.raw, arguments, &error);
    simulation.raw.may_lack_traffic = true;
    is_built = is_built && simulation_build(&simulation, &error);
    json_t *result = is_built ? sizing_build_report(simulation.sim) : NULL;
    if (result) {
        print_config_warnings(&simulation.raw);
        warnings_report(simulation.sim, print_warning, NULL);
    } else if (is_built) {
        (void)fail_memory(&error);
    }
    simulation_free(&simulation);
    if (!result)
        return report_error(&error);
    (arguments->json ? print_json : print_check)(result);
    json_decref(result);
    return EXIT_SUCCESS;
}

const Command check_command = {
    .name = "check",
    .usage = "SCENARIO [--set KEY=VALUE]... [--json]",
    .purpose = "Size the fabric and warn of mistakes in its design, without simulating.\n"
               "Warnings leave the exit status at 0.",
    .operand = "SCENARIO",
    .options = "set plugin json",
    .run = check,
};
