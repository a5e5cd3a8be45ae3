#include "workload/files/call_steps.h"

#include "config/scenario/steps.h"

#include <math.h>

enum { EXACT = 0, ALL_BITS = 64 };

/* Numbers within one band of `bits` powers of two are alike. */
static uint64_t band_of(uint64_t number, int bits)
{
    return bits == EXACT ? number : (uint64_t)((ALL_BITS - 1 - __builtin_clzll(number)) / bits);
}

/* Numbers the steps in the order of their first uses. Returns false if memory ran out. */
static bool number_steps(CallUses *uses, int bits, size_t *count)
{
    IndexMap steps = {0};
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < uses->count; i++) {
        CallUse *use = &uses->items[i];
        const Collective *collective = &use->call->collective;
        uint64_t key = hash_add(0, (uint64_t)(collective->kind * PARALLEL_KINDS + use->group) * 2 +
                                       use->overlap);
        key = hash_add(key, band_of(collective->layout->ranks, bits == ALL_BITS ? bits : EXACT));
        use->step = (uint32_t)steps.count;
        has_memory = index_map_find_or_add(
            &steps, hash_add(key, band_of((uint64_t)collective->size, bits)), &use->step);
    }
    *count = steps.count;
    index_map_free(&steps);
    return has_memory;
}

/* `made` has room to count each GPU's calls. */
static void fill_step(const JobPlanner *planner, const CallUses *uses, uint32_t index,
                      int64_t *made)
{
    JobStep *step = &planner->job->steps.items[index];
    memset(made, 0, planner->communicators->fabric->endpoints * sizeof *made);
    double bytes = 0, calls = 0;
    int64_t repeat = 0;
    step->calls.count = 0;
    for (const CallUse *use = uses->items; use < uses->items + uses->count; use++) {
        if (use->step != index)
            continue;
        const Collective *collective = &use->call->collective;
        uint32_t callers = collective->is_chain ? 1 : collective->layout->ranks;
        for (uint32_t member = 0; member < callers; member++)
            repeat = max_i64(repeat, made[collective->layout->places[member].gpu] += use->count);
        calls += (double)use->count;
        bytes += (double)use->count * (double)collective->size;
        step->calls.items[step->calls.count++] = (StepCall){use->call, use->count};
        step->ranks = (uint32_t)max_i64(step->ranks, collective->layout->ranks);
        step->settings = step_for_job(planner->job->settings, collective->kind,
                                      llround(bytes / calls), use->group);
        step->settings.overlap = use->overlap;
        step->settings.repeat = repeat;
    }
}

bool call_steps_make(JobPlanner *planner, CallUses *uses)
{
    static const int widths[] = {EXACT, 1, 4, ALL_BITS};
    Job *job = planner->job;
    size_t count = SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(widths) && count > MAX_FILE_STEPS; i++)
        if (!number_steps(uses, widths[i], &count))
            return fail_memory(planner->error);
    JobStep *steps = arena_array(planner->arena, JobStep, count);
    StepCall *calls = arena_array(planner->arena, StepCall, uses->count);
    int64_t *made = arena_array(planner->arena, int64_t, planner->communicators->fabric->endpoints);
    if (planner->arena->failed)
        return fail_memory(planner->error);
    job->steps.items = steps;
    job->steps.count = count;
    for (uint32_t i = 0; i < count; calls += steps[i++].calls.count) {
        steps[i].calls.items = calls;
        fill_step(planner, uses, i, made);
    }
    return true;
}
