/* The `import` command: converts other tools' files to a scenario file. */
#include "io/formats/import.h"
#include "apps/cli/command.h"
#include "config/scenario/yaml_text.h"
#include "core/base/file.h"
#include "core/base/overwrite.h"
#include "run/simulator.h"
#include "workload/files/workload_file.h"

#include <stdlib.h>

/* Removes the values that are only defaults. Returns whether anything remains. */
static bool prune_defaults(Value *value)
{
    for (Value *child = value->first, *next; child; child = next) {
        next = child->next;
        if (!prune_defaults(child) && value->kind == VALUE_MAP)
            value_remove(child);
    }
    return value->origin.layer && (value->kind != VALUE_MAP || value->count);
}

static void warn_of_workloads(const Simulator *sim)
{
    const Jobs *jobs = &sim->workload.jobs;
    for (const Job *job = jobs->jobs.items; job < jobs->jobs.items + jobs->jobs.count; job++) {
        NameList texts = job->file ? workload_file_warnings(job->file) : (NameList){0};
        for (size_t i = 0; i < texts.count; i++)
            print_warning(NULL, texts.items[i]);
    }
}

/* Returns the scenario as YAML, which the caller frees. It also builds the simulator, to be sure
 * that the YAML will load. */
static char *convert(const RawConfig *raw, Error *error)
{
    Scenario scenario;
    Simulator *sim = scenario_resolve(&scenario, raw, error)
                         ? simulator_create(&scenario, (EngineOptions){1}, error)
                         : NULL;
    if (sim)
        warn_of_workloads(sim);
    char *yaml =
        sim && prune_defaults(scenario.tree) ? yaml_text_write(scenario.tree, error) : NULL;
    simulator_free(sim);
    scenario_free(&scenario);
    return yaml;
}

static bool write_scenario(const char *preamble, const char *yaml, const char *path, Error *error)
{
    if (!path) {
        printf("%s%s", preamble, yaml);
        return true;
    }
    Output output;
    if (!output_open(&output, path, error))
        return false;
    fprintf(output.stream, "%s%s", preamble, yaml);
    return output_commit(&output, error);
}

static bool is_imported(const char *path)
{
    return file_head_matches(path, "^# An? ([^\n]* experiment|cable list)\\. The settings under ");
}

static int import(const Arguments *arguments)
{
    for (size_t i = 0; arguments->output && i < arguments->operands.count; i++)
        if (file_is_same(arguments->operands.items[i], arguments->output))
            return report_failure(EXIT_INPUT, "%s is one of the files to import; write to another",
                                  arguments->output);
    const char *preamble = "";
    RawConfig raw;
    Error error;
    if (arguments->output &&
        !overwrite_check(arguments->output, (OutputKind){"a scenario", is_imported}, &error))
        return report_error(&error);
    bool is_read =
        import_files(&raw, arguments->operands, arguments->settings, &preamble, &error) &&
        apply_settings(&raw, arguments, &error);
    raw.may_lack_traffic = true;
    char *yaml = is_read ? convert(&raw, &error) : NULL;
    bool is_written = yaml && write_scenario(preamble, yaml, arguments->output, &error);
    if (is_written)
        print_config_warnings(&raw);
    free(yaml);
    raw_config_free(&raw);
    return is_written ? EXIT_SUCCESS : report_error(&error);
}

const Command import_command = {
    .name = "import",
    .usage = "FILE... [--set KEY=VALUE]... [-o SCENARIO.yaml]",
    .purpose =
        "Turn other tools' files into a scenario.\n"
        "Their contents tell their formats, and several make one scenario. It reads a cable list "
        "in\n"
        "CSV; the config of HPCC's ns-3 simulator, ConWeave, SimAI, ASTRA-sim, ns3-datacenter or\n"
        "ns3-rdma; SimAI's topology; htsim's .topo and .cm; and beside any of those, an AICB, GOAL "
        "or\n"
        "Chakra workload. The scenario goes to standard output by default. `rocesim run CONFIG` "
        "runs an\n"
        "ns-3 config in one step.",
    .operand = "FILE",
    .rule = OPERAND_MANY,
    .options = "set plugin output",
    .run = import,
};
