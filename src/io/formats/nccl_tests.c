#include "io/formats/nccl_tests.h"

#include "analysis/summary/summary.h"
#include "config/scenario/keys.h"
#include "config/topology/topology.h"
#include "workload/jobs/allocation.h"
#include "workload/jobs/placement.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The nccl-tests program for each collective. Only some of them name a reduction, and sendrecv_perf
 * does though it has none. */
static const struct {
    const char *name, *reduction;
    bool counts_per_rank, has_root;
} programs[] = {[COLLECTIVE_ALL_REDUCE] = {"all_reduce_perf", "sum", false},
                [COLLECTIVE_ALL_GATHER] = {"all_gather_perf", "none", true},
                [COLLECTIVE_REDUCE_SCATTER] = {"reduce_scatter_perf", "sum", true},
                [COLLECTIVE_ALL_TO_ALL] = {"alltoall_perf", "none", true},
                [COLLECTIVE_SEND_RECV] = {"sendrecv_perf", "sum", false},
                [COLLECTIVE_BROADCAST] = {"broadcast_perf", "none", false, true},
                [COLLECTIVE_REDUCE] = {"reduce_perf", "sum", false, true}};

/* One of a job's steps, as the summary has it. */
typedef struct Row {
    int collective, group; /* UNSET unless a collective of the step finished */
    uint32_t ranks;
    Bytes size;
    const json_t *result;
} Row;

/* What one run of an nccl-tests program prints. Here it is the rows of a job, from `first` up to
 * `end`, that run the same collective on the same ranks. */
typedef struct Section {
    const Fabric *fabric;
    const JobSettings *job;
    GpuSet gpus; /* of each of the job's ranks */
    const Row *first, *end;
} Section;

static int find_name(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (!strcmp(names[i], name))
            return i;
    return UNSET;
}

static Row read_row(const json_t *result, GpuSet gpus)
{
    Row row = {find_name(collective_names, optional_string_at(result, "collective")),
               find_name(group_names, optional_string_at(result, "group")),
               (uint32_t)json_integer_value(json_object_get(result, "ranks")),
               json_integer_value(json_object_get(result, "size_bytes")), result};
    bool has_finished = json_is_number(json_object_get(result, "busbw_GBps")) &&
                        row.group != UNSET && row.ranks >= 1 && row.ranks <= gpus.count;
    return has_finished ? row : (Row){UNSET, UNSET};
}

static int compare_rows(const void *a, const void *b)
{
    const Row *one = a, *other = b;
    if (one->group != other->group)
        return one->group - other->group;
    if (one->collective != other->collective)
        return one->collective - other->collective;
    if (one->ranks != other->ranks)
        return one->ranks < other->ranks ? -1 : 1;
    return (one->size > other->size) - (one->size < other->size);
}

/* Parsers find a run's shape in its list of ranks. A step that runs in several groups at once lists
 * the first group. */
static void write_heading(const Section *section, FILE *stream)
{
    const JobSettings *job = section->job;
    Grouping grouping = grouping_of(job, section->first->group, (uint32_t)section->gpus.count);
    /* A model's pipeline sends between pairs of ranks. */
    grouping.size = (uint32_t)min_i64(grouping.size, section->first->ranks);
    Bytes least = INT64_MAX, most = 0;
    for (const Row *row = section->first; row < section->end; row++) {
        least = min_i64(least, row->size);
        most = max_i64(most, row->size);
    }
    int collective = section->first->collective;
    fprintf(stream,
            "# Simulated by rocesim\n# Collective test starting: %s\n"
            "# nThread 1 nGpus 1 minBytes %" PRId64 " maxBytes %" PRId64
            " step: 0(bytes) warmup iters: 0 iters: %" PRId64
            " agg iters: 1 validation: 0 graph: 0\n# %.*s: %s, %u ranks\n#\n# Using devices\n",
            programs[collective].name, least, most, job->iterations,
            (int)strcspn(job->name, "\r\n"), job->name, collective_names[collective],
            grouping.size);
    for (uint32_t rank = 0; rank < grouping.size; rank++) {
        uint32_t gpu = section->gpus.items[grouping_rank(grouping, 0, rank)];
        /* An imported GPU's name is its server's, a slash and its own. */
        const char *name = section->fabric->devices[gpu].name;
        char host[128];
        if (strchr(name, '/'))
            snprintf(host, sizeof host, "%.*s", (int)strcspn(name, "/\r\n"), name);
        else
            snprintf(host, sizeof host, "server%u", fabric_server_of(section->fabric, gpu));
        fprintf(stream, "#  Rank %2u Group  0 Pid      0 on %10s device %2u [0000:00:00] %.*s\n",
                rank, host, gpu % section->fabric->gpus_per_server, (int)strcspn(name, "\r\n"),
                name);
    }
    fprintf(stream, "#\n#%74s%31s\n", "out-of-place", "in-place");
    fputs("#       size         count      type   redop    root     time   algbw   busbw  #wrong   "
          "  time   algbw   busbw  #wrong\n"
          "#        (B)    (elements)                               (us)  (GB/s)  (GB/s)           "
          "  (us)  (GB/s)  (GB/s)\n",
          stream);
}

/* As in nccl-tests, a number gives up its two decimals to fit its column. */
static void write_number(double number, int width, FILE *stream)
{
    int decimals = 2;
    while (decimals && snprintf(NULL, 0, "%.*f", decimals, number) > width)
        decimals--;
    fprintf(stream, "  %*.*f", width, decimals, number);
}

/* Parsers read the columns by position, so the one result fills both the out-of-place and the
 * in-place half. Some skip a row unless its #wrong is a number. */
static void write_row(const Row *row, FILE *stream)
{
    fprintf(stream, "%12" PRId64 "  %12" PRId64 "  %8s  %6s  %6d", row->size,
            row->size / (Bytes)sizeof(float) /
                (programs[row->collective].counts_per_rank ? row->ranks : 1),
            "float", programs[row->collective].reduction,
            programs[row->collective].has_root ? 0 : -1);
    for (int half = 0; half < 2; half++) {
        write_number(1e6 * number_at(row->result, "time_s"), 7, stream);
        write_number(number_at(row->result, "algbw_GBps"), 6, stream);
        write_number(number_at(row->result, "busbw_GBps"), 6, stream);
        fprintf(stream, "  %6d", 0);
    }
    fputc('\n', stream);
}

static void write_section(const Section *section, FILE *stream)
{
    write_heading(section, stream);
    double total = 0;
    for (const Row *row = section->first; row < section->end; row++) {
        write_row(row, stream);
        total += number_at(row->result, "busbw_GBps");
    }
    fprintf(stream,
            "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : %g\n#\n"
            "# Collective test concluded: %s\n#\n\n",
            total / (double)(section->end - section->first),
            programs[section->first->collective].name);
}

/* Writes a job's sections, and returns whether it has any. */
static bool write_job(Section section, const Row *rows, size_t count, FILE *stream)
{
    bool has_section = false;
    for (section.first = rows; section.first < rows + count; section.first = section.end) {
        const Row *first = section.first;
        section.end = first + 1;
        if (first->collective == UNSET)
            continue;
        while (section.end < rows + count && section.end->collective == first->collective &&
               section.end->group == first->group && section.end->ranks == first->ranks)
            section.end++;
        write_section(&section, stream);
        has_section = true;
    }
    return has_section;
}

static bool write_jobs(StoredRun *run, const Scenario *scenario, const Fabric *fabric,
                       const json_t *results, FILE *stream, Error *error)
{
    const GpuSet *given = allocation_give_gpus(&run->arena, scenario, fabric, error);
    if (!given)
        return false;
    bool has_section = false;
    for (size_t i = 0; i < scenario->settings.jobs.count; i++) {
        Section section = {fabric, &scenario->settings.jobs.items[i]};
        size_t listed = (size_t)(section.job - scenario->settings.listed_jobs.items);
        if (!placement_assign_ranks(&run->arena, scenario, fabric, listed, given[listed],
                                    &section.gpus, error))
            return false;
        const json_t *steps = json_object_get(json_array_get(results, i), "steps");
        size_t count = json_array_size(steps);
        Row *rows = arena_array(&run->arena, Row, count);
        if (!rows)
            return fail_memory(error);
        for (size_t step = 0; step < count; step++)
            rows[step] = read_row(json_array_get(steps, step), section.gpus);
        /* Steps that nobody listed have no order of their own. */
        if (!section.job->steps.count)
            qsort(rows, count, sizeof *rows, compare_rows);
        has_section |= write_job(section, rows, count, stream);
    }
    return has_section ||
           fail_input(
               error,
               "%s has no collective that finished; run a scenario with jobs, or export its flows",
               run->path);
}

bool nccl_tests_export(StoredRun *run, FILE *stream, Error *error)
{
    /* A run does not store which GPU each rank had, so they are placed again. */
    const char *yaml;
    RawConfig raw = {0};
    Scenario scenario = {0};
    Topology topology = {0};
    json_t *summary = stored_run_summary(run, error);
    bool is_written = summary && stored_run_text(run, "scenario", &yaml, error) &&
                      raw_config_parse_to_read(&raw, yaml, run->path, error) &&
                      scenario_resolve(&scenario, &raw, error) &&
                      topology_build(&topology, &scenario, error) &&
                      write_jobs(run, &scenario, &topology.fabric, json_object_get(summary, "jobs"),
                                 stream, error);
    topology_free(&topology);
    scenario_free(&scenario);
    raw_config_free(&raw);
    json_decref(summary);
    return is_written;
}
