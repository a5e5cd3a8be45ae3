#include "apps/calibrate/row_times.h"

#include "apps/calibrate/parameters.h"
#include "run/simulation.h"
#include "workload/alone/call_alone.h"

/* A row whose ranks hold more than this in all is a fast run. */
#define MAX_PACKET_BYTES (4.0 * 1024 * MIB)

static bool set(RawConfig *raw, Error *error, const char *format, ...) PRINTF_LIKE(3);
static bool set(RawConfig *raw, Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&raw->arena, format, arguments);
    va_end(arguments);
    return text ? raw_config_set_from_flag(raw, "the log's", text, error) : fail_memory(error);
}

/* The log's servers are the fabric's first ones. */
static bool set_job(RawConfig *raw, const TopologySettings *topology, const MeasuredRow *row,
                    Error *error)
{
    const NcclTest *test = row->test;
    enum { BYTES_PER_RANK = 12 };
    char *gpus = arena_array(&raw->arena, char, BYTES_PER_RANK * test->ranks.count), *end = gpus;
    if (!gpus)
        return fail_memory(error);
    for (const NcclRank *rank = test->ranks.items; rank < test->ranks.items + test->ranks.count;
         rank++) {
        if (rank->device >= topology->gpus_per_server)
            return fail_input(error,
                              "a rank is on GPU %u of its server, and the scenario's servers have "
                              "%d; set server.model or topology.gpus_per_server",
                              rank->device, (int)topology->gpus_per_server);
        end += snprintf(end, BYTES_PER_RANK, "%s%u", end == gpus ? "" : ",",
                        rank->server * (uint32_t)topology->gpus_per_server + rank->device);
    }
    return set(raw, error, "jobs=[{collective: %s, size: %lldB, gpus: [%s]%s}]",
               collective_names[test->collective], (long long)row->row->size, gpus,
               collective_is_point_to_point(test->collective) ? "" : ", algorithm: auto") &&
           (topology->kind == TOPOLOGY_CUSTOM || topology->kind == TOPOLOGY_RING ||
            set(raw, error, "topology.servers=%u", test->servers));
}

static bool build(Simulation *simulation, const Calibration *calibration, const MeasuredRow *row,
                  const double *values, bool is_fast, Error *error)
{
    static const char *const other_traffic[] = {"flows", "faults",  "changes", "only_job",
                                                "stop",  "measure", "trace",   "prices"};
    RawConfig *raw = &simulation->raw;
    if (!raw_config_copy(raw, &calibration->raw, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(other_traffic); i++)
        if (value_child(raw->root, other_traffic[i]))
            value_remove(value_child(raw->root, other_traffic[i]));
    for (size_t i = 0; i < calibration->parameter_count; i++) {
        const Parameter *parameter = &calibration->parameters[i];
        if (values[i] != parameter->before && !set(raw, error, "%s=%s", parameter->path,
                                                   parameter_text(parameter, values[i], 8).text))
            return false;
    }
    return set_job(raw, &calibration->scenario.settings.topology, row, error) &&
           set(raw, error, "fidelity=%s", is_fast ? "fast" : "packet") &&
           simulation_build(simulation, error);
}

static bool time_alone(const Simulator *sim, double *seconds, Error *error)
{
    const Jobs *jobs = &sim->workload.jobs;
    const Job *job = jobs->jobs.items;
    CallTimes known = {0};
    Time time = call_alone_time(&known, &jobs->communicators, job->settings,
                                job->steps.items->calls.items->call);
    call_alone_free(&known);
    *seconds = seconds_of(time);
    return time != UNSET || fail_memory(error);
}

static bool simulate(Simulator *sim, double *seconds, Error *error)
{
    while (simulator_advance(sim))
        continue;
    if (!simulator_finish(sim, error))
        return false;
    *seconds = seconds_of(sim->results.traffic.to);
    return sim->results.outcome == OUTCOME_COMPLETED ||
           fail_input(error, "its collective does not finish on the scenario's fabric; `rocesim "
                             "run` with such a job says why");
}

bool row_time(const Calibration *calibration, const MeasuredRow *row, const double *values,
              Timing timing, double *seconds, Error *error)
{
    Simulation simulation = {0};
    bool is_fast = timing == TIMING_SIMULATED &&
                   (double)row->row->size * (double)row->test->ranks.count > MAX_PACKET_BYTES,
         is_timed = build(&simulation, calibration, row, values, is_fast, error) &&
                    (timing == TIMING_SIMULATED ? simulate(simulation.sim, seconds, error)
                                                : time_alone(simulation.sim, seconds, error));
    simulation_free(&simulation);
    return is_timed || fail_with_prefix(error, "%s:%u: ", row->test->path, row->row->line);
}
