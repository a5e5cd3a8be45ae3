#include "workload/flows/flow_patterns.h"

#include "config/scenario/size_distribution.h"
#include "config/topology/gpu_lookup.h"
#include "config/topology/memory_estimate.h"
#include "core/base/random.h"

#include <gsl/gsl_randist.h>
#include <math.h>

/* The state for expanding one `flows` entry. */
typedef struct Expansion {
    Flows *flows;
    const Fabric *fabric;
    const FlowSettings *entry;
    const Value *key;
    GpuSet from, to;
    gsl_rng *rng;
    Error *error;
    Time repeat_delay; /* of the repeat that is being added */
} Expansion;

static bool check_flow_limit(const Expansion *expansion, double more)
{
    double total = (double)expansion->flows->list.count + more;
    if (total > MAX_QUEUE_PAIRS)
        return fail_at(expansion->key, expansion->error,
                       "it brings the run to %.0f flows, over the limit of %d; make fewer", total,
                       MAX_QUEUE_PAIRS);
    return memory_estimate_check_at(expansion->key, expansion->fabric, expansion->error,
                                    .flows = total);
}

static bool add_flow(const Expansion *expansion, uint32_t from, uint32_t to, Bytes size, Time delay)
{
    Flow flow = {(uint32_t)(expansion->entry - expansion->flows->entries),
                 from,
                 to,
                 NO_INDEX,
                 (uint16_t)expansion->entry->priority,
                 (uint16_t)expansion->entry->dst_port,
                 1,
                 size,
                 expansion->entry->start + delay,
                 NEVER};
    return check_flow_limit(expansion, 1) &&
           (array_push(&expansion->flows->list, flow) || fail_memory(expansion->error));
}

static bool add_pair(const Expansion *expansion, uint32_t from, uint32_t to)
{
    for (int64_t i = 0; i < expansion->entry->count; i++)
        if (!add_flow(expansion, from, to, expansion->entry->size, expansion->repeat_delay))
            return false;
    return true;
}

/* A GPU that is in both sets does not send to itself. If both sets are the same single GPU, the
 * flow is added here and refused by flows_connect. */
static bool expand_listed(const Expansion *expansion)
{
    GpuSet from = expansion->from, to = expansion->to;
    if (!check_flow_limit(expansion,
                          (double)from.count * (double)to.count * (double)expansion->entry->count))
        return false;
    bool skips_self = from.count > 1 || to.count > 1;
    for (size_t i = 0; i < from.count; i++)
        for (size_t j = 0; j < to.count; j++)
            if (!(skips_self && from.items[i] == to.items[j]) &&
                !add_pair(expansion, from.items[i], to.items[j]))
                return false;
    return true;
}

static bool has_self_pair(GpuSet from, GpuSet to)
{
    for (size_t i = 0; i < from.count; i++)
        if (from.items[i] == to.items[i])
            return true;
    return false;
}

static bool expand_permutation(const Expansion *expansion)
{
    GpuSet from = expansion->from, to = expansion->to;
    if (from.count != to.count)
        return fail_at(expansion->key, expansion->error,
                       "a permutation pairs GPUs off, but from has %zu and "
                       "to has %zu; make them equal",
                       from.count, to.count);
    /* If a pairing with no GPU sending to itself exists, at least a third of all shuffles are
     * one. */
    int tries = 200;
    do
        gsl_ran_shuffle(expansion->rng, to.items, to.count, sizeof *to.items);
    while (has_self_pair(from, to) && --tries);
    bool added = check_flow_limit(expansion, (double)from.count * (double)expansion->entry->count);
    for (size_t i = 0; added && i < from.count; i++)
        added = add_pair(expansion, from.items[i], to.items[i]);
    return added;
}

static bool expand_incast(const Expansion *expansion)
{
    GpuSet from = expansion->from;
    uint32_t receiver =
        expansion->to.items[gsl_rng_uniform_int(expansion->rng, expansion->to.count)];
    gsl_ran_shuffle(expansion->rng, from.items, from.count, sizeof *from.items);
    int64_t senders = 0;
    for (size_t i = 0; i < from.count && senders < expansion->entry->senders; i++) {
        if (from.items[i] != receiver && !add_pair(expansion, from.items[i], receiver))
            return false;
        senders += from.items[i] != receiver;
    }
    return senders == expansion->entry->senders ||
           fail_at(value_child(expansion->key, "senders"), expansion->error,
                   "from has only %lld GPUs besides the receiver; lower senders, or add to from",
                   (long long)senders);
}

static bool expand_repeats(Expansion *expansion)
{
    const FlowSettings *entry = expansion->entry;
    int64_t repeats = max_i64(entry->repeat, 1);
    size_t before = expansion->flows->list.count;
    bool added = true;
    for (int64_t i = 0; added && i < repeats; i++) {
        expansion->repeat_delay = i * entry->every;
        added = (entry->pattern == PATTERN_LISTED   ? expand_listed
                 : entry->pattern == PATTERN_INCAST ? expand_incast
                                                    : expand_permutation)(expansion) &&
                (i || check_flow_limit(expansion, (double)(expansion->flows->list.count - before) *
                                                      (double)(repeats - 1)));
    }
    return added;
}

/* Returns one sender's arrival rate, in flows per picosecond. */
static double arrival_rate(const Expansion *expansion, uint32_t gpu)
{
    double bytes_per_second =
        expansion->entry->load *
        (double)fabric_device_rate(expansion->fabric, fabric_nic_of(expansion->fabric, gpu)) / 8;
    return bytes_per_second / size_distribution_mean(&expansion->entry->sizes) / (double)SECOND;
}

static bool add_arrivals(const Expansion *expansion, uint32_t from)
{
    const FlowSettings *entry = expansion->entry;
    GpuSet to = expansion->to;
    size_t other = 0;
    while (other < to.count && to.items[other] == from)
        other++;
    if (other == to.count ||
        !expansion->fabric->devices[fabric_nic_of(expansion->fabric, from)].port_count)
        return fail_at(expansion->key, expansion->error,
                       "%s has no other GPU to send to; change from or to",
                       expansion->fabric->devices[from].name);
    double mean_gap = 1 / arrival_rate(expansion, from), delay = 0;
    while ((delay += gsl_ran_exponential(expansion->rng, mean_gap)) < (double)entry->duration) {
        uint32_t receiver;
        do
            receiver = to.items[gsl_rng_uniform_int(expansion->rng, to.count)];
        while (receiver == from);
        Bytes size = size_distribution_at(&entry->sizes, gsl_rng_uniform(expansion->rng));
        if (!add_flow(expansion, from, receiver, size, (Time)delay))
            return false;
    }
    return true;
}

static bool expand_poisson(const Expansion *expansion)
{
    double expected = 0;
    for (size_t i = 0; i < expansion->from.count; i++)
        expected +=
            arrival_rate(expansion, expansion->from.items[i]) * (double)expansion->entry->duration;
    bool added = check_flow_limit(expansion, expected);
    for (size_t i = 0; added && i < expansion->from.count; i++)
        added = add_arrivals(expansion, expansion->from.items[i]);
    return added;
}

/* Each table numbers its own triggers. */
static bool add_triggers(const Expansion *expansion, Flow *flow, const FlowRow *row)
{
    uint64_t table = (uint64_t)flow->entry << 32;
    FlowTriggers triggers = {row->after_trigger ? table | row->after_trigger : 0,
                             row->send_done_trigger ? table | row->send_done_trigger : 0,
                             row->recv_done_trigger ? table | row->recv_done_trigger : 0,
                             row->trigger_count,
                             (uint32_t)(flow - expansion->flows->list.items),
                             fabric_host_of(expansion->fabric, flow->from)};
    flow->waits += triggers.after != 0;
    return !(triggers.after | triggers.send_done | triggers.recv_done) ||
           array_push(&expansion->flows->triggers.flows, triggers) || fail_memory(expansion->error);
}

static bool expand_table(const Expansion *expansion)
{
    const FlowTable *table = &expansion->entry->table;
    for (const FlowRow *row = table->rows.items; row < table->rows.items + table->rows.count;
         row++) {
        if (!gpu_lookup_check(expansion->fabric, (uint32_t)max_i64(row->from, row->to),
                              expansion->error)) {
            error_prefix(expansion->error, "%s:%u: ", table->source, row->line);
            value_locate(expansion->key, true, expansion->error);
            return false;
        }
        if (!add_flow(expansion, row->from, row->to, row->size, row->start))
            return false;
        Flow *flow = &expansion->flows->list.items[expansion->flows->list.count - 1];
        flow->priority = row->priority == UNSET ? flow->priority : (uint16_t)row->priority;
        flow->dst_port = row->dst_port == UNSET ? flow->dst_port : (uint16_t)row->dst_port;
        if (!add_triggers(expansion, flow, row))
            return false;
    }
    return true;
}

/* Where GPUs share NICs, keeps only one GPU for each NIC. */
static void keep_one_per_nic(const Fabric *fabric, GpuSet *gpus)
{
    size_t kept = 0;
    for (size_t i = 0; i < gpus->count; i++)
        if (fabric_nic_of(fabric, gpus->items[i]) == gpus->items[i])
            gpus->items[kept++] = gpus->items[i];
    gpus->count = kept;
}

static bool expand(Expansion *expansion, Arena *scratch)
{
    const FlowSettings *entry = expansion->entry;
    const Value *key = expansion->key, *to_key = value_child(key, "to");
    if (entry->table.source)
        return expand_table(expansion);
    if (!gpu_lookup_resolve(scratch, expansion->fabric, entry->from, value_nearest(key, "from"),
                            &expansion->from, expansion->error) ||
        !gpu_lookup_resolve(scratch, expansion->fabric, to_key ? entry->to : entry->from,
                            to_key ? to_key : key, &expansion->to, expansion->error))
        return false;
    if (!entry->from.count)
        keep_one_per_nic(expansion->fabric, &expansion->from);
    if (!(to_key ? entry->to : entry->from).count)
        keep_one_per_nic(expansion->fabric, &expansion->to);
    return entry->pattern == PATTERN_POISSON ? expand_poisson(expansion)
                                             : expand_repeats(expansion);
}

bool flow_patterns_expand(Flows *flows, const Scenario *scenario, const Fabric *fabric,
                          Error *error)
{
    *flows = (Flows){.entries = scenario->settings.flows.items};
    const Value *key = scenario_key(scenario, "flows.0");
    bool expanded = true;
    for (size_t i = 0; expanded && i < scenario->settings.flows.count; i++, key = key->next) {
        Arena scratch = {0};
        Expansion expansion = {flows,
                               fabric,
                               &flows->entries[i],
                               key,
                               .rng = random_stream(scenario->settings.seed, RANDOM_FLOWS, i),
                               .error = error};
        expanded = expansion.rng ? expand(&expansion, &scratch) : fail_memory(error);
        gsl_rng_free(expansion.rng);
        arena_free(&scratch);
    }
    return expanded;
}
