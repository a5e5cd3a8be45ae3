#include "analysis/warnings/traffic.h"

#include "config/scenario/keys.h"
#include "workload/files/workload_file.h"

static const Value *first_entry(const Warnings *warnings, const char *list)
{
    const Value *value = value_child(warnings->scenario->tree, list);
    return value ? value->first : NULL;
}

/* A `stop` from a later layer is taken to be meant to cut the scenario short. */
static void check_start(Warnings *warnings, const Value *key, Time start)
{
    Time stop = warnings->settings->stop;
    if (stop != UNSET && start >= stop &&
        key->origin.layer >= scenario_key(warnings->scenario, "stop")->origin.layer)
        warn_at(warnings, key, "it never comes, because the run stops at %s",
                format_seconds(seconds_of(stop)).text);
}

static void check_steps(Warnings *warnings, const Job *job, const Value *entry)
{
    static const char *const sized_by[] = {
        [PARALLEL_TENSOR] = "tensor_parallel",
        [PARALLEL_DATA] = "the number of GPUs, or lower tensor_parallel or pipeline_parallel",
        [PARALLEL_PIPELINE] = "pipeline_parallel",
        [PARALLEL_EXPERT] = "expert_parallel",
        [PARALLEL_CONTEXT] = "context_parallel",
        [PARALLEL_EXPERT_DATA] = "the number of GPUs, or lower expert_parallel"};
    const JobSettings *settings = job->settings;
    const Value *list = value_child(entry, "steps"), *key = list ? list->first : entry;
    bool has_expert_step = false, has_context_step = false;
    for (size_t i = 0; i < settings->steps.count; i++, key = key->next) {
        const StepSettings *step = &settings->steps.items[i];
        uint32_t ranks = grouping_of(settings, step->group, job->graph.rank_count).size;
        has_expert_step |= step->group == PARALLEL_EXPERT || step->group == PARALLEL_EXPERT_DATA;
        has_context_step |= step->group == PARALLEL_CONTEXT;
        if (step->collective != UNSET && ranks == 1)
            warn_at(warnings, key, "each %s group has one rank, so the %s sends nothing; raise %s",
                    group_names[step->group], collective_names[step->collective],
                    sized_by[step->group]);
        else if (step->collective == COLLECTIVE_ALL_TO_ALL && step->channels >= ranks)
            warn_at(warnings, value_child(key, "channels"),
                    "a rank has only %u peers, so that many are used at a time", ranks - 1);
    }
    if (settings->expert_parallel > 1 && !has_expert_step)
        warn_at(warnings, value_child(entry, "expert_parallel"),
                "it has no effect, because no step has group: expert");
    if (settings->context_parallel > 1 && !has_context_step)
        warn_at(warnings, value_child(entry, "context_parallel"),
                "it has no effect, because no step has group: context");
}

static void check_model(Warnings *warnings, const Job *job, const Value *entry)
{
    const TrainingFigures *figures = job->training;
    const GpuSettings *gpu = &warnings->settings->server.gpu;
    if (figures->state_bytes + figures->activation_bytes > (double)gpu->memory)
        warn_at(
            warnings, entry,
            "the plan does not fit in %s's memory of %s: it needs about %s for weights, "
            "gradients and the optimizer, and %s for activations. It runs as if it did. To make "
            "it fit, %s",
            gpu->name ? gpu->name : "a GPU", format_bytes((double)gpu->memory).text,
            format_bytes(figures->state_bytes).text, format_bytes(figures->activation_bytes).text,
            figures->state_bytes > figures->activation_bytes
                ? "raise pipeline_parallel, tensor_parallel or expert_parallel, or shard more"
                : "raise tensor_parallel or context_parallel, lower micro_batch, or recompute "
                  "more");
}

static void check_algorithm(Warnings *warnings, const Job *job, const Value *entry)
{
    int asked = job->settings->single_step.algorithm;
    bool is_used = asked == UNSET || asked == ALGORITHM_AUTO;
    for (size_t i = 0; i < job->steps.count; i++)
        is_used |= job->steps.items[i].settings.algorithm == asked;
    if (!is_used)
        warn_at(warnings, value_child(entry, "algorithm"),
                "it has no effect, because none of the %s's collectives can use it",
                job->file ? "workload" : "model");
}

static void check_file(Warnings *warnings, const Job *job, const Value *entry)
{
    NameList texts = workload_file_warnings(job->file);
    for (size_t i = 0; i < texts.count; i++)
        warn_at(warnings, entry, "%s", texts.items[i]);
}

/* `job_on` gives, by GPU, the first job that runs there. */
static void check_shared_gpus(Warnings *warnings, const Job *job, const Value *entry,
                              const Job **job_on)
{
    bool has_warned = false;
    for (const Rank *rank = job->graph.ranks; rank < job->graph.ranks + job->graph.rank_count;
         rank++) {
        const Job *other = job_on[rank->gpu];
        if (other && !has_warned)
            warn_at(warnings, entry,
                    "the jobs %s and %s both run on %s. They share its NIC and NVLink, but each "
                    "computes at full speed; to keep them apart, give each its own gpus or servers",
                    other->settings->name, job->settings->name,
                    warnings->sim->topology.fabric.devices[rank->gpu].name);
        has_warned |= other != NULL;
        job_on[rank->gpu] = other ? other : job;
    }
}

static void check_jobs(Warnings *warnings, const Job **job_on)
{
    const Jobs *jobs = &warnings->sim->workload.jobs;
    for (const Job *job = jobs->jobs.items; job < jobs->jobs.items + jobs->jobs.count; job++) {
        const JobSettings *settings = job->settings;
        const Value *entry = scenario_job_key(
            warnings->scenario, &warnings->settings->jobs.items[job - jobs->jobs.items]);
        if (settings->steps.count)
            check_steps(warnings, job, entry);
        else
            check_algorithm(warnings, job, entry);
        if (job->file)
            check_file(warnings, job, entry);
        if (job->training)
            check_model(warnings, job, entry);
        check_shared_gpus(warnings, job, entry, job_on);
        check_start(warnings, value_child(entry, "start"), settings->start);
        if (!settings->topology_aware && settings->placement == PLACEMENT_STRIPED)
            warn_at(warnings, value_child(entry, "placement"),
                    "it has no effect, because topology_aware: false shuffles the ranks");
    }
}

static void check_flows(Warnings *warnings)
{
    const FlowSettings *flow = warnings->settings->flows.items;
    for (const Value *entry = first_entry(warnings, "flows");
         entry && warnings->settings->flows.count; entry = entry->next, flow++) {
        check_start(warnings, value_child(entry, "start"), flow->start);
        if (flow->table.warning)
            warn_at(warnings, entry, "%s", flow->table.warning);
        if (flow->rate != UNSET && warnings->settings->device.nic.pacing == PACING_NONE)
            warn_at(warnings, value_child(entry, "rate"),
                    "it has no effect on a NIC with nic.pacing: none");
    }
}

static void check_fault(Warnings *warnings, const Fault *fault, const Value *entry,
                        const Job **job_on)
{
    const FaultSettings *settings = fault->settings;
    bool has_effect = false;
    for (size_t i = 0; i < fault->gpus.count; i++) {
        const Job *job = job_on[fault->gpus.items[i]];
        const Workload *workload = &warnings->sim->workload;
        has_effect |= job && workload->bounds[job - workload->jobs.jobs.items].compute > 0;
    }
    if (settings->kind == FAULT_SLOW_GPU && !has_effect)
        warn_at(warnings, entry, "it has no effect, because no job has compute on that GPU");
    for (size_t i = 0; i < fault->ports.count; i++)
        has_effect |= settings->rate <
                      warnings->sim->topology.fabric.planes *
                          warnings->sim->topology.fabric.ports[fault->ports.items[i]].host_rate;
    if (settings->kind == FAULT_SLOW_NIC && !has_effect)
        warn_at(warnings, value_child(entry, "rate"),
                "it slows nothing, because the NIC is no faster than that already");
    if (settings->fraction > 0 && !fault->ports.count)
        warn_at(warnings, value_child(entry, "fraction"),
                "it is under half a link, so it takes none");
    check_start(warnings, value_child(entry, "at"), settings->at);
}

void warn_of_traffic(Warnings *warnings)
{
    const Topology *topology = &warnings->sim->topology;
    const Job **job_on = arena_array(&warnings->arena, const Job *, topology->fabric.endpoints);
    if (!job_on)
        return;
    check_jobs(warnings, job_on);
    check_flows(warnings);
    const Fault *fault = topology->faults.items;
    for (const Value *entry = first_entry(warnings, "faults"); entry; entry = entry->next)
        check_fault(warnings, fault++, entry, job_on);
    const ChangeSettings *change = warnings->settings->changes.items;
    for (const Value *entry = first_entry(warnings, "changes"); entry; entry = entry->next)
        check_start(warnings, value_child(entry, "at"), change++->at);
    check_start(warnings, scenario_key(warnings->scenario, "measure.from"),
                warnings->settings->measure.from);
}
