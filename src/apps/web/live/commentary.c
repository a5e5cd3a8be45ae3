#include "apps/web/live/commentary.h"

#include "analysis/summary/summary.h"

#include <string.h>

enum {
    MAX_LOG_LINES = 40,
    MAX_LINES_PER_TOPIC = 5,
    LONG_QUIET_UPDATES = 100,
    SHORT_QUIET_UPDATES = 20,
    RECENT_LINES = 8,
    MAX_REPORTED_ENTRIES = 8,
    MAX_CYCLE_NAMES = 8
};

typedef enum Topic {
    TOPIC_MARKS,
    TOPIC_CNPS,
    TOPIC_PAUSES,
    TOPIC_WATCHDOG_TRIPS,
    TOPIC_DROPS,
    TOPIC_TRIMS,
    TOPIC_WATCHDOG_RESTORES,
    TOPIC_TIMEOUTS,
    TOPIC_COUNT
} Topic;

static const char *const topic_kinds[TOPIC_COUNT] = {"ecn",  "ecn",  "pause",    "watchdog",
                                                     "drop", "drop", "watchdog", "drop"};

typedef struct CounterState {
    int64_t count, last_active; /* `last_active` is an update's number; 0 for never */
} CounterState;

typedef struct Update {
    Commentary *commentary;
    const Simulator *sim;
    const Fabric *fabric;
    Arena arena;
} Update;

bool commentary_init(Commentary *commentary, Session *session)
{
    const Settings *settings = &session->simulation.scenario.settings;
    *commentary = (Commentary){
        json_array(), .time = UNSET,
        .counters = arena_array(&session->arena, CounterState,
                                (size_t)session->graph.fabric->port_count * TOPIC_COUNT),
        .finished =
            arena_array(&session->arena, size_t, settings->jobs.count + settings->flows.count)};
    return commentary->lines && !session->arena.failed;
}

void commentary_add(Commentary *commentary, Time time, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *text = json_vsprintf(format, arguments), *lines = commentary->lines;
    va_end(arguments);
    /* A PFC storm can start and stop many times a second, so repeats of a recent line are
     * suppressed. Actions, deadlocks and recoveries from deadlock are reported every time. */
    bool is_new = true,
         may_repeat = !strcmp(kind, "action") || !strcmp(kind, "deadlock") || !strcmp(kind, "thaw");
    for (size_t back = 1; !may_repeat && back <= RECENT_LINES && back <= json_array_size(lines);
         back++) {
        const json_t *line = json_array_get(lines, json_array_size(lines) - back);
        may_repeat = !strcmp(string_at(line, "kind"), "action");
        is_new &= !json_equal(text, json_object_get(line, "text"));
    }
    commentary->last_action_update =
        !strcmp(kind, "action") ? commentary->updates : commentary->last_action_update;
    if (is_new)
        json_array_append_new(
            lines, json_pack("{sf ss sO}", "time", seconds_of(time), "kind", kind, "text", text));
    if (json_array_size(lines) > MAX_LOG_LINES)
        json_array_remove(lines, 0);
    json_decref(text);
}

static const char *device_name_of(const Fabric *fabric, uint32_t port)
{
    return fabric->devices[fabric->ports[port].device].name;
}

static const Ports *node_ports_of(const Update *update, uint32_t port)
{
    return network_ports(&update->sim->network,
                         fabric_node_of(update->fabric, update->fabric->ports[port].device));
}

/* Returns the port's counter for a topic. A pause is reported for the port that sends the XOFF, so
 * its counter is read from the peer. */
static int64_t read_counter(const Update *update, uint32_t port, Topic topic)
{
    port = topic == TOPIC_PAUSES ? update->fabric->ports[port].peer : port;
    const Ports *ports = node_ports_of(update, port);
    int64_t sum = 0;
    FOR_EACH_BIT(priority, ports->config->in_use) {
        const Counters *counters = ports_counters(ports, port - ports->first, priority);
        sum += (int64_t[TOPIC_COUNT]){ports->tx_queues[priority][port - ports->first].ecn_marks,
                                      counters->rp_cnp_handled,
                                      counters->pauses,
                                      counters->watchdog_trips,
                                      counters->drops - counters->drops_by[DROP_WATCHDOG],
                                      counters->trims,
                                      counters->watchdog_restores,
                                      counters->local_ack_timeout_err}[topic];
    }
    return sum;
}

static const char *pause_reason(Update *update, uint32_t port)
{
    const Ports *ports = node_ports_of(update, port);
    uint32_t queue = port;
    FOR_EACH_BIT(priority, ports->config->traffic)
        if (ports_counters(ports, port - ports->first, priority)->tx_pause)
            queue = ports->tx_state[priority][port - ports->first].cause_to_send.queue;
    if (update->fabric->credit_based)
        return "it has no credit to give";
    if (update->fabric->ports[port].device < update->fabric->endpoints)
        return "its NIC cannot take packets in";
    const Ports *queue_ports = node_ports_of(update, queue);
    return arena_printf(&update->arena, "its queue to %s is %s",
                        device_name_of(update->fabric, update->fabric->ports[queue].peer),
                        queue_ports->port[queue - queue_ports->first].paused ? "paused in turn"
                                                                             : "backed up");
}

static const char *drop_reason(const Update *update, uint32_t port)
{
    static const char *const reasons[DROP_CAUSES] = {
        [DROP_QUEUE_FULL] = "the queue is full", [DROP_HEADROOM_FULL] = "its headroom is full",
        [DROP_MTU] = "they are over the MTU",    [DROP_LINK_ERROR] = "the link corrupts them",
        [DROP_LINK_DOWN] = "the link is down",   [DROP_NO_ROUTE] = "it has no route",
        [DROP_TTL] = "their TTL ran out",        [DROP_NIC_FULL] = "the NIC is full"};
    const Ports *ports = node_ports_of(update, port);
    int64_t by_cause[DROP_CAUSES] = {0};
    int worst = 0;
    FOR_EACH_BIT(priority, ports->config->in_use)
        for (int cause = 0; cause < DROP_CAUSES; cause++) {
            by_cause[cause] +=
                ports_counters(ports, port - ports->first, priority)->drops_by[cause];
            worst = cause != DROP_WATCHDOG && by_cause[cause] > by_cause[worst] ? cause : worst;
        }
    return reasons[worst];
}

static void describe_event(Update *update, Topic topic, uint32_t port, size_t others)
{
    /* CNPs come and go for as long as ECN is on, so they are told once after each action. */
    Commentary *commentary = update->commentary;
    if (topic == TOPIC_CNPS && commentary->last_cnp_update > commentary->last_action_update)
        return;
    commentary->last_cnp_update =
        topic == TOPIC_CNPS ? commentary->updates : commentary->last_cnp_update;
    const char *node = device_name_of(update->fabric, port),
               *peer = device_name_of(update->fabric, update->fabric->ports[port].peer),
               *more = others ? arena_printf(&update->arena, " and %zu more", others) : "";
#define ADD_LINE(...)                                                                              \
    commentary_add(update->commentary, update->sim->now, topic_kinds[topic], __VA_ARGS__)
    if (topic == TOPIC_MARKS)
        ADD_LINE("%s marks packets with ECN: its queue to %s%s is above kmin.", node, peer, more);
    else if (topic == TOPIC_CNPS)
        ADD_LINE("CNPs tell %s%s to slow down.", node, more);
    else if (topic == TOPIC_PAUSES)
        ADD_LINE("%s pauses %s%s: %s.", node, peer, more, pause_reason(update, port));
    else if (topic == TOPIC_WATCHDOG_TRIPS)
        ADD_LINE("The watchdog on %s trips: its port to %s%s was paused for too long%s.", node,
                 peer, more,
                 update->sim->network.rules.fabric->ports[port].settings->pfc.watchdog.action ==
                         WATCHDOG_DROP
                     ? ", and now discards"
                     : "");
    else if (topic == TOPIC_DROPS)
        ADD_LINE("%s drops packets at its port to %s%s: %s.", node, peer, more,
                 drop_reason(update, port));
    else if (topic == TOPIC_TRIMS)
        ADD_LINE("%s trims packets to their headers: its queue to %s%s is full.", node, peer, more);
    else if (topic == TOPIC_WATCHDOG_RESTORES)
        ADD_LINE("The watchdog lets go of the port from %s to %s%s.", node, peer, more);
    else
        ADD_LINE("No ACK came in time for %s%s, so packets are sent again.", node, more);
#undef ADD_LINE
}

/* Reports the ports on which a topic has become active, for the first time or after a quiet period.
 * There is one sentence for each device, or for some topics one for all devices. */
static void report_topic(Update *update, Topic topic)
{
    Commentary *commentary = update->commentary;
    bool is_combined =
        topic == TOPIC_CNPS || topic == TOPIC_TIMEOUTS || topic == TOPIC_WATCHDOG_RESTORES;
    uint32_t first = NO_PORT;
    size_t others = 0, reported = 0;
    for (uint32_t port = 0; port < update->fabric->port_count; port++) {
        CounterState *state = &commentary->counters[(size_t)port * TOPIC_COUNT + topic];
        int64_t count = read_counter(update, port, topic);
        const Ports *peer = node_ports_of(update, update->fabric->ports[port].peer);
        bool is_still_paused = topic == TOPIC_PAUSES &&
                               peer->port[update->fabric->ports[port].peer - peer->first].paused;
        if (count == state->count && !is_still_paused)
            continue;
        bool is_new =
            !state->last_active ||
            commentary->updates - state->last_active >
                (state->last_active < commentary->last_action_update ? SHORT_QUIET_UPDATES
                                                                     : LONG_QUIET_UPDATES);
        *state = (CounterState){count, commentary->updates};
        commentary->last_pause_update =
            topic == TOPIC_PAUSES ? commentary->updates : commentary->last_pause_update;
        if (!is_new)
            continue;
        if (first != NO_PORT && (is_combined || update->fabric->ports[first].device ==
                                                    update->fabric->ports[port].device)) {
            others++;
            continue;
        }
        if (first != NO_PORT && ++reported < MAX_LINES_PER_TOPIC)
            describe_event(update, topic, first, others);
        first = port;
        others = 0;
    }
    if (first != NO_PORT)
        describe_event(update, topic, first, others);
    if (reported >= MAX_LINES_PER_TOPIC)
        commentary_add(commentary, update->sim->now, topic_kinds[topic], "So do %zu more.",
                       reported + 1 - MAX_LINES_PER_TOPIC);
}

static void report_deadlock(Update *update)
{
    Commentary *commentary = update->commentary;
    const Deadlocks *deadlocks = &update->sim->termination.deadlocks;
    if (deadlocks->count > commentary->deadlocks) {
        const Cycle *cycle = &deadlocks->latest;
        const char *names = "";
        for (size_t i = 0; names && i < cycle->queues.count && i < MAX_CYCLE_NAMES; i++)
            names = arena_printf(&update->arena, "%s%s \u2192 ", names,
                                 device_name_of(update->fabric, cycle->queues.items[i].port));
        commentary_add(commentary, update->sim->now, "deadlock",
                       "Deadlock: %s%s%s. Each queue waits for the next to drain.",
                       names ? names : "",
                       cycle->queues.count > MAX_CYCLE_NAMES ? "\u2026 \u2192 " : "",
                       device_name_of(update->fabric, cycle->queues.items[0].port));
    } else if (commentary->was_deadlocked && !deadlocks->is_active) {
        commentary_add(commentary, update->sim->now, "thaw",
                       "The deadlock is broken, and packets move again.");
    }
    commentary->deadlocks = deadlocks->count;
    commentary->was_deadlocked = deadlocks->is_active;
}

static void report_faults(Update *update)
{
    static const char *const words[][2] = {
        [FAULT_NIC_STALL] = {"stalls", "works again"},
        [FAULT_SLOW_NIC] = {"slows down", "is back to speed"},
        [FAULT_LINK_DOWN] = {"goes down", "is back up"},
        [FAULT_PACKET_LOSS] = {"starts to lose packets", "is sound again"},
        [FAULT_SLOW_LINK] = {"slows down", "is back to speed"},
        [FAULT_ROUTE] = {"gets a static route", "loses its static route"}};
    const Faults *faults = &update->sim->topology.faults;
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++)
        for (int is_end = 0; fault->ports.count && is_end < 2; is_end++) {
            Time time = is_end ? fault->span.to : fault->span.from;
            uint32_t port = fault->ports.items[0];
            bool is_nic = fault->settings->kind <= FAULT_SLOW_NIC;
            if (time > update->commentary->time && time <= update->sim->now)
                commentary_add(update->commentary, time, "action", "The %s %s %s.",
                               is_nic ? "NIC of" : "link between",
                               is_nic
                                   ? device_name_of(update->fabric, port)
                                   : arena_printf(&update->arena, "%s and %s",
                                                  device_name_of(update->fabric,
                                                                 update->fabric->ports[port].peer),
                                                  device_name_of(update->fabric, port)),
                               words[fault->settings->kind][is_end]);
        }
}

static void report_traffic(Update *update)
{
    const Workload *workload = &update->sim->workload;
    const Settings *settings = &update->sim->scenario->settings;
    size_t *finished = update->commentary->finished, jobs = settings->jobs.count;
    for (size_t i = 0; i < jobs && i < MAX_REPORTED_ENTRIES; i++) {
        const Job *job = &workload->jobs.jobs.items[i];
        size_t done = (size_t)graph_iterations_done(&job->graph);
        if (done > finished[i])
            commentary_add(update->commentary, job->graph.ends[done - 1], "calm",
                           "Job %s ends iteration %zu, which took %s.", job->settings->name, done,
                           format_seconds(seconds_of(job->graph.ends[done - 1] -
                                                     (done > 1 ? job->graph.ends[done - 2]
                                                               : job->settings->start)))
                               .text);
        finished[i] = done;
    }
    const Flow *flows = workload->flows.list.items;
    for (size_t first = 0, end = 0;
         first < workload->flows.list.count && flows[first].entry < MAX_REPORTED_ENTRIES;
         first = end) {
        Time last = 0;
        for (; end < workload->flows.list.count && flows[end].entry == flows[first].entry; end++)
            last = max_i64(last, flows[end].finish);
        if (last != NEVER && !finished[jobs + flows[first].entry]++)
            commentary_add(update->commentary, last, "calm", "All of %s has arrived.",
                           settings->flows.items[flows[first].entry].name);
    }
}

void commentary_update(Commentary *commentary, const Session *session)
{
    Update update = {commentary, session->simulation.sim, session->graph.fabric};
    commentary->updates++;
    report_faults(&update);
    for (Topic topic = 0; topic < TOPIC_COUNT; topic++)
        report_topic(&update, topic);
    if (commentary->last_pause_update &&
        commentary->updates == commentary->last_pause_update + SHORT_QUIET_UPDATES)
        commentary_add(commentary, update.sim->now, "calm", "No port is paused any more.");
    report_deadlock(&update);
    report_traffic(&update);
    commentary->time = update.sim->now;
    arena_free(&update.arena);
}
