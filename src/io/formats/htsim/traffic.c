/* Reads a .cm file, htsim's connection matrix: a header of counts, and then a line for each
 * connection, trigger and failed link. */
#include "config/scenario/settings.h"
#include "core/base/index_map.h"
#include "io/formats/htsim/experiment.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum TriggerKind { UNDECLARED, ONESHOT, MULTISHOT, BARRIER } TriggerKind;

typedef struct Trigger {
    int64_t id, count, waiting;
    TriggerKind kind;
    uint32_t line; /* where it is first named */
} Trigger;

typedef struct Connection {
    int64_t from, to, size, after, send_done, recv_done;
    double start_us;
} Connection;

enum { CONNECTIONS, TRIGGERS, FAILURES, LINE_KINDS };
static const char *const count_keys[LINE_KINDS] = {"Connections", "Triggers", "Failures"};

typedef struct Reader {
    HtsimTraffic *traffic;
    const HtsimFabric *fabric;
    RawConfig *raw;
    Tokenizer *tokenizer;
    int64_t declared[LINE_KINDS], found[LINE_KINDS];
    ARRAY(Connection) connections;
    ARRAY(Trigger) triggers;
    IndexMap trigger_of_id;
    bool has_noted_fraction, has_noted_ignored;
} Reader;

static void note_once(Reader *reader, bool *has_noted, const char *text)
{
    if (!*has_noted)
        raw_config_add_note(reader->raw,
                            arena_printf(&reader->raw->arena, "%s:%u: %s", reader->tokenizer->path,
                                         reader->tokenizer->line, text));
    *has_noted = true;
}

/* Reads a trigger's id, and returns that trigger; NULL after an error. */
static Trigger *read_trigger_id(Reader *reader, const char *key, int64_t *id)
{
    uint32_t index = (uint32_t)reader->triggers.count;
    if (!htsim_read_count(reader->tokenizer, key, 1, UINT32_MAX, id))
        return NULL;
    if (!index_map_find_or_add(&reader->trigger_of_id, (uint64_t)*id, &index) ||
        (index == reader->triggers.count &&
         !array_push(&reader->triggers, (Trigger){*id, .line = reader->tokenizer->line}))) {
        (void)fail_memory(reader->tokenizer->error);
        return NULL;
    }
    return &reader->triggers.items[index];
}

static bool read_start(Reader *reader, double *start_us)
{
    Tokenizer *tokenizer = reader->tokenizer;
    double start =
        tokenizer_line_has_more(tokenizer) ? token_number(tokenizer_next(tokenizer)) : NAN;
    if (!(start >= 0 && start <= UINT32_MAX))
        return fail_on_line(tokenizer, "start needs a number of microseconds, from 0 to %u",
                            UINT32_MAX);
    if (start != floor(start))
        note_once(reader, &reader->has_noted_fraction,
                  "starts are cut to whole microseconds, as in htsim_uec");
    *start_us = floor(start);
    return true;
}

static bool read_attribute(Reader *reader, Connection *connection, const char *key)
{
    Tokenizer *tokenizer = reader->tokenizer;
    int64_t *trigger = !strcasecmp(key, "trigger")             ? &connection->after
                       : !strcasecmp(key, "send_done_trigger") ? &connection->send_done
                       : !strcasecmp(key, "recv_done_trigger") ? &connection->recv_done
                                                               : NULL,
            unused;
    if (trigger)
        return read_trigger_id(reader, key, trigger) != NULL;
    if (!strcasecmp(key, "start"))
        return read_start(reader, &connection->start_us);
    if (!strcasecmp(key, "size"))
        return htsim_read_count(tokenizer, key, 1, 1e15, &connection->size);
    if (!strcasecmp(key, "prio") || !strcasecmp(key, "msg"))
        note_once(reader, &reader->has_noted_ignored,
                  "prio and msg are ignored, as in htsim_uec by default");
    else if (strcasecmp(key, "id") != 0)
        return fail_on_line(tokenizer,
                            "'%.60s' is unknown; a connection has id, start, size, trigger, "
                            "send_done_trigger and recv_done_trigger",
                            key);
    return htsim_read_count(tokenizer, key, 0, 1e15, &unused);
}

static bool read_connection(Reader *reader, const char *ends)
{
    Tokenizer *tokenizer = reader->tokenizer;
    char *arrow, *end = NULL;
    Connection connection = {strtoll(ends, &arrow, 10), .start_us = NAN};
    if (arrow > ends && !strncmp(arrow, "->", 2))
        connection.to = strtoll(arrow + 2, &end, 10);
    if (!end || *end || end == arrow + 2)
        return fail_on_line(
            tokenizer, "'%.60s' is not two nodes; write them as in 0->1, with no spaces", ends);
    if (min_i64(connection.from, connection.to) < 0 ||
        max_i64(connection.from, connection.to) >= reader->fabric->nodes ||
        connection.from == connection.to)
        return fail_on_line(tokenizer, "'%.60s' needs two different nodes from 0 to %" PRId64, ends,
                            reader->fabric->nodes - 1);
    while (tokenizer_line_has_more(tokenizer))
        if (!read_attribute(reader, &connection, tokenizer_next(tokenizer)))
            return false;
    if (!connection.size || isnan(connection.start_us) == !connection.after)
        return fail_on_line(
            tokenizer, "a connection needs a size, and either a start or a trigger; correct it");
    reader->found[CONNECTIONS]++;
    return array_push(&reader->connections, connection) || fail_memory(tokenizer->error);
}

static bool read_trigger(Reader *reader)
{
    static const char *const kinds[] = {
        [ONESHOT] = "oneshot", [MULTISHOT] = "multishot", [BARRIER] = "barrier"};
    Tokenizer *tokenizer = reader->tokenizer;
    Trigger read = {0}, *trigger = NULL;
    while (tokenizer_line_has_more(tokenizer)) {
        const char *key = tokenizer_next(tokenizer);
        TriggerKind kind = BARRIER;
        while (kind && strcasecmp(key, kinds[kind]) != 0)
            kind--;
        read.kind = kind ? kind : read.kind;
        if (!kind &&
            !(!strcasecmp(key, "id") ? (trigger = read_trigger_id(reader, key, &read.id)) != NULL
              : !strcasecmp(key, "count")
                  ? htsim_read_count(tokenizer, key, 0, UINT32_MAX, &read.count)
                  : fail_on_line(tokenizer,
                                 "'%.60s' is unknown; write a trigger as in `trigger id 1 oneshot`",
                                 key)))
            return false;
    }
    if (!trigger || !read.kind || (read.kind == BARRIER && !read.count))
        return fail_on_line(
            tokenizer,
            "a trigger needs an id, and oneshot, multishot, or barrier with a count; correct it");
    if (trigger->kind)
        return fail_on_line(tokenizer, "trigger %" PRId64 " is declared twice; keep one", read.id);
    trigger->kind = read.kind;
    trigger->count = read.count;
    reader->found[TRIGGERS]++;
    return true;
}

static bool read_failure(Reader *reader)
{
    Tokenizer *tokenizer = reader->tokenizer;
    const HtsimTier *spines = &reader->fabric->tiers[1];
    HtsimFailure failure = {UNSET, UNSET};
    bool is_known = reader->fabric->tier_count == MAX_TIERS;
    while (is_known && tokenizer_line_has_more(tokenizer)) {
        const char *key = tokenizer_next(tokenizer);
        bool is_switch = !strcasecmp(key, "switch_id");
        if (!is_switch && strcasecmp(key, "link_id") != 0)
            is_known = !strcasecmp(key, "switch_type") && tokenizer_line_has_more(tokenizer) &&
                       !strcasecmp(tokenizer_next(tokenizer), "AGG");
        else if (!htsim_read_count(
                     tokenizer, key, 0,
                     (double)(is_switch ? spines->switches
                                        : spines->radix_up / reader->fabric->tiers[2].bundle) -
                         1,
                     is_switch ? &failure.spine : &failure.link))
            return false;
    }
    if (!is_known || failure.spine == UNSET || failure.link == UNSET)
        return fail_on_line(tokenizer,
                            "htsim fails only links to a third tier, as in `failure switch_type "
                            "AGG switch_id 0 link_id 0`; for others, use the scenario's faults");
    reader->found[FAILURES]++;
    return array_push(&reader->traffic->failures, failure) || fail_memory(tokenizer->error);
}

static bool read_entry(Reader *reader, const char *first)
{
    Tokenizer *tokenizer = reader->tokenizer;
    int64_t nodes;
    for (int kind = 0; kind < LINE_KINDS; kind++)
        if (!strcasecmp(first, count_keys[kind]))
            return htsim_read_count(tokenizer, first, 0, 1 << 25, &reader->declared[kind]);
    if (!strcasecmp(first, "Nodes"))
        return htsim_read_count(tokenizer, first, 1, MAX_GPUS, &nodes) &&
               (nodes == reader->fabric->nodes ||
                fail_on_line(tokenizer,
                             "it is for %" PRId64 " nodes, and the topology has %" PRId64
                             "; use files that agree",
                             nodes, reader->fabric->nodes));
    return !strcasecmp(first, "trigger")   ? read_trigger(reader)
           : !strcasecmp(first, "failure") ? read_failure(reader)
                                           : read_connection(reader, first);
}

static bool check_whole(const Reader *reader)
{
    const Tokenizer *tokenizer = reader->tokenizer;
    for (int kind = 0; kind < LINE_KINDS; kind++)
        if (reader->declared[kind] != reader->found[kind])
            return fail_input(tokenizer->error,
                              "%s: its header has %s %" PRId64 ", and there are %" PRId64
                              "; correct the header, or see if the file was cut short",
                              tokenizer->path, count_keys[kind], reader->declared[kind],
                              reader->found[kind]);
    for (const Trigger *trigger = reader->triggers.items;
         trigger < reader->triggers.items + reader->triggers.count; trigger++)
        if (!trigger->kind)
            return fail_input(tokenizer->error,
                              "%s:%u: trigger %" PRId64
                              " is not declared; add a line such as `trigger id %" PRId64
                              " oneshot`",
                              tokenizer->path, trigger->line, trigger->id, trigger->id);
    return true;
}

/* A multishot trigger starts one more of its connections each time that it fires. */
static int64_t firings_needed(Reader *reader, int64_t id)
{
    uint32_t index = 0;
    index_map_find(&reader->trigger_of_id, (uint64_t)id, &index);
    Trigger *trigger = &reader->triggers.items[index];
    return trigger->kind == BARRIER     ? trigger->count
           : trigger->kind == MULTISHOT ? ++trigger->waiting
                                        : 1;
}

static bool write_table(Reader *reader)
{
    char *text = NULL;
    size_t size;
    FILE *table = open_memstream(&text, &size);
    if (!table)
        return fail_memory(reader->tokenizer->error);
    fprintf(table, "from,to,size_bytes,start_s%s\n",
            reader->triggers.count
                ? ",after_trigger,trigger_count,send_done_trigger,recv_done_trigger"
                : "");
    for (const Connection *each = reader->connections.items;
         each < reader->connections.items + reader->connections.count; each++) {
        int64_t cells[] = {each->after, each->after ? firings_needed(reader, each->after) : 0,
                           each->send_done, each->recv_done};
        fprintf(table, "%" PRId64 ",%" PRId64 ",%" PRId64 "B,%.12g", each->from, each->to,
                each->size, each->after ? 0 : each->start_us / 1e6);
        /* A precision of 0 prints nothing for 0. */
        for (size_t i = 0; reader->triggers.count && i < COUNT_OF(cells); i++)
            fprintf(table, ",%.0" PRId64, cells[i]);
        fputc('\n', table);
    }
    reader->traffic->table =
        fclose(table) == 0 ? arena_printf(&reader->raw->arena, "%s", text) : NULL;
    free(text);
    return reader->traffic->table || fail_memory(reader->tokenizer->error);
}

bool htsim_read_traffic(HtsimTraffic *traffic, const HtsimFabric *fabric, RawConfig *raw,
                        Tokenizer *tokenizer)
{
    Reader reader = {traffic, fabric, raw, tokenizer};
    bool is_read = true;
    while (is_read && tokenizer_has_more(tokenizer))
        is_read = read_entry(&reader, tokenizer_next(tokenizer));
    is_read =
        is_read && check_whole(&reader) && (!reader.connections.count || write_table(&reader));
    free(reader.connections.items);
    free(reader.triggers.items);
    index_map_free(&reader.trigger_of_id);
    return is_read;
}
