/* Reads ns-3's config file, which has `KEY value` lines. */
#include "core/base/file.h"
#include "core/base/spelling.h"
#include "io/formats/ns3/config_reader.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_UNKNOWN_NOTES = 50 };

/* ns3-rdma counts its thresholds in cells of 1030 B. */
#define NS3_RDMA_CELL_KB 1.03

static bool read_value(ConfigReader *reader, const ConfigKey *key, ConfigValue *value)
{
    Tokenizer *tokenizer = reader->tokenizer;
    /* A map may continue over several lines. Any other value must be on its key's line. */
    if (key->handling == AS_MAP ? !tokenizer_has_more(tokenizer)
                                : !tokenizer_line_has_more(tokenizer))
        return fail_on_line(tokenizer, "%s lacks a value; add it", key->name);
    value->text = tokenizer_next(tokenizer);
    value->origin = importer_origin(tokenizer);
    return true;
}

static bool read_number(ConfigReader *reader, const ConfigKey *key, Dimension dimension,
                        ConfigValue *value, double *number)
{
    return read_value(reader, key, value) &&
           tokenizer_parse(reader->tokenizer, value->text, key->name, dimension, number);
}

static bool read_map(ConfigReader *reader, const ConfigKey *key)
{
    Importer *importer = reader->importer;
    ConfigValue token;
    double count, rate, number;
    if (!read_number(reader, key, DIMENSION_COUNT, &token, &count))
        return false;
    if (count > 1000)
        return fail_on_line(reader->tokenizer, "%s starts with how many rates it has; add that",
                            key->name);
    RateValue *pairs = arena_array(importer->arena, RateValue, (size_t)count);
    if (!pairs)
        return fail_memory(importer->error);
    importer->maps[key - ns3_config_keys].items = pairs;
    importer->maps[key - ns3_config_keys].count = (size_t)count;
    for (size_t i = 0; i < (size_t)count; i++) {
        if (!read_number(reader, key, DIMENSION_RATE, &token, &rate) ||
            !read_number(reader, key, DIMENSION_NUMBER, &pairs[i].value, &number))
            return false;
        pairs[i].rate = llround(fmin(rate, 1e18));
    }
    return true;
}

static bool read_threshold(ConfigReader *reader, const ConfigKey *key)
{
    Importer *importer = reader->importer;
    ptrdiff_t map = key - ns3_config_keys - FIRST_THRESHOLD_KEY;
    ConfigValue *value = &importer->thresholds[map];
    double number;
    if (!read_number(reader, key, DIMENSION_NUMBER, value, &number))
        return false;
    if (map != MAP_PMAX)
        value->text = arena_printf(importer->arena, "%.12g", number * NS3_RDMA_CELL_KB);
    return true;
}

/* The algorithm goes in a layer above the file's other keys, so that those of DCQCN count as
 * leftovers. They are still there for `--set cc.algorithm=dcqcn`. */
static void choose_algorithm(Importer *importer, double mode, ConfigValue config_value)
{
    const char *name = mode == CC_MODE_HPCC     ? "hpcc"
                       : mode == CC_MODE_TIMELY ? "timely"
                       : mode == CC_MODE_DCTCP  ? "dctcp"
                                                : NULL;
    Origin above = config_value.origin;
    above.layer++;
    if (name)
        importer_put(importer, importer->raw->root, "cc.algorithm", name, above);
    else
        importer_put_error(importer, importer->raw->root, "cc.algorithm",
                           arena_printf(importer->arena,
                                        "CC_MODE %.20s is %s, which is not modelled; set CC_MODE "
                                        "1, 3, 7 or 8, or add --set cc.algorithm=dcqcn (or none)",
                                        config_value.text,
                                        mode == CC_MODE_PINT
                                            ? "HPCC-PINT"
                                            : "either no congestion control or a fork's own"),
                           config_value.origin);
}

static void reject_lb_mode(Importer *importer, double mode, ConfigValue config_value)
{
    const char *name = mode == 2   ? "DRILL"
                       : mode == 3 ? "CONGA"
                       : mode == 6 ? "LetFlow"
                       : mode == 9 ? "ConWeave"
                                   : "another load balancer";
    importer_put_error(
        importer, importer->raw->root, "routing",
        arena_printf(importer->arena,
                     "LB_MODE %.20s is %s, which is not modelled; set LB_MODE 0 for ECMP, or add "
                     "--set routing=flowlet (or adaptive, or spray)",
                     config_value.text, name),
        config_value.origin);
}

static bool read_special_key(ConfigReader *reader, const ConfigKey *key)
{
    Importer *importer = reader->importer;
    ConfigValue config_value;
    double number;
    if (!strcmp(key->name, "TOPOLOGY_FILE"))
        return read_value(reader, key, &importer->topology_file);
    if (!strcmp(key->name, "FLOW_FILE"))
        return read_value(reader, key, &importer->flow_file);
    if (!strcmp(key->name, "ERROR_RATE_PER_LINK"))
        return read_number(reader, key, DIMENSION_PROBABILITY, &config_value, &importer->link_loss);
    if (!strcmp(key->name, "LINK_DOWN"))
        return read_number(reader, key, DIMENSION_NUMBER, &importer->link_down[0], &number) &&
               read_value(reader, key, &importer->link_down[1]) &&
               read_value(reader, key, &importer->link_down[2]);
    bool is_time = strstr(key->name, "_TIME") != NULL;
    if (!read_number(reader, key, is_time ? DIMENSION_NUMBER : DIMENSION_COUNT, &config_value,
                     &number))
        return false;
    if (!strcmp(key->name, "SIMULATOR_STOP_TIME"))
        ns3_write_stop(importer, number, config_value.origin);
    else if (!strcmp(key->name, "FLOWGEN_START_TIME"))
        importer->traffic_start = number;
    else if (!strcmp(key->name, "FLOWGEN_STOP_TIME"))
        reader->flowgen_stop = number;
    else if (!strcmp(key->name, "HAS_WIN"))
        reader->has_window = number != 0;
    else if (!strcmp(key->name, "L2_ACK_INTERVAL"))
        reader->ack_interval = number;
    else if (!strcmp(key->name, "L2_CHUNK_SIZE"))
        reader->chunk = number;
    else if (!strcmp(key->name, "LB_MODE") && number != 0)
        reject_lb_mode(importer, number, config_value);
    else if (!strcmp(key->name, "CC_MODE") && number != CC_MODE_DCQCN)
        choose_algorithm(importer, number, config_value);
    return true;
}

static bool read_key(ConfigReader *reader, const ConfigKey *key)
{
    Importer *importer = reader->importer;
    if (key->handling == AS_MAP)
        return read_map(reader, key);
    if (key->handling == AS_THRESHOLD)
        return read_threshold(reader, key);
    if (key->handling == SPECIAL)
        return read_special_key(reader, key);
    ConfigValue config_value;
    double number;
    if (!read_number(reader, key, key->handling == AS_RATE ? DIMENSION_RATE : DIMENSION_NUMBER,
                     &config_value, &number))
        return false;
    if (key->handling == MUST_BE_ZERO)
        return number == 0 ||
               fail_on_line(reader->tokenizer, "%s %.20s is not modelled: it asks for %s",
                            key->name, config_value.text, key->unit);
    const char *text = key->handling == AS_FLAG ? key->choices[number != 0]
                       : key->handling == AS_RATE
                           ? importer_rate_text(importer, llround(fmin(number, 1e18)))
                           : arena_printf(importer->arena, "%s%s", config_value.text, key->unit);
    importer_put(importer, importer->raw->root, key->path, text, config_value.origin);
    return true;
}

static bool is_written_as_key(const char *token)
{
    return isupper((unsigned char)*token) &&
           !token[strspn(token, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}

/* Skips the values of a key, however many there are. A key that follows them on the line is
 * returned, because ns-3 would read it. */
static const char *skip_values(Tokenizer *tokenizer)
{
    while (tokenizer_line_has_more(tokenizer)) {
        const char *token = tokenizer_next(tokenizer);
        if (is_written_as_key(token) && ns3_config_key_find(token))
            return token;
    }
    return NULL;
}

/* Forks add keys freely, so an unknown one is no error. But it may be a misspelling, which ns-3
 * skips in silence. */
static void note_unknown(ConfigReader *reader, const char *token)
{
    Importer *importer = reader->importer;
    if (++reader->unknown_keys > MAX_UNKNOWN_NOTES)
        return;
    const char *near = ns3_config_key_near(token);
    const char *name = text_to_ascii(arena_printf(importer->arena, "%.60s", token));
    if (name)
        importer_note(importer, "%s:%u: %s is not a known key, and is ignored%s%s%s",
                      reader->tokenizer->path, reader->tokenizer->line, name,
                      near ? "; did you mean " : "", near ? near : "", near ? "?" : "");
}

/* Handles a token that is no known key. Sets `next` as skip_values returns it. */
static bool read_unknown(ConfigReader *reader, const char *token, bool starts_line,
                         const char **next)
{
    Tokenizer *tokenizer = reader->tokenizer;
    const ConfigKey *last = reader->last_read;
    bool is_number = isdigit((unsigned char)*token);
    if (is_number && last && last->handling == AS_MAP)
        importer_note(reader->importer,
                      "%s:%u: %s has more rates than its count says; those from %.20s on are "
                      "ignored, as in ns-3",
                      tokenizer->path, tokenizer->line, last->name, token);
    else if (!starts_line && !is_written_as_key(token))
        return fail_on_line(tokenizer, "'%.60s' is one value too many; remove it", token);
    else if (!is_number || last) /* otherwise it goes on with the values of a skipped key */
        note_unknown(reader, token);
    reader->last_read = NULL;
    if (is_written_as_key(token) || is_number)
        *next = skip_values(tokenizer);
    else
        tokenizer_skip_line(tokenizer);
    return true;
}

/* Reads the values of the key `token`. Sets `next` as skip_values returns it. */
static bool read_entry(ConfigReader *reader, const char *token, bool starts_line, const char **next)
{
    Tokenizer *tokenizer = reader->tokenizer;
    const ConfigKey *key = ns3_config_key_find(token);
    if (!key)
        return read_unknown(reader, token, starts_line, next);
    uint32_t *line = &reader->line_of[key - ns3_config_keys], earlier = *line;
    *line = tokenizer->line;
    bool is_of_other_fork = key->only_in != FORK_HPCC && key->only_in != reader->importer->fork;
    bool is_ignored =
        key->handling == IGNORED || (key->cc_mode && key->cc_mode != reader->importer->cc_mode);
    bool is_skipped = is_of_other_fork || is_ignored || key->handling == NOT_MODELLED;
    reader->last_read = is_skipped ? NULL : key;
    if (!is_skipped)
        return earlier ? fail_on_line(tokenizer, "%s is on line %u too; keep one", token, earlier)
                       : read_key(reader, key);
    if (!earlier && is_ignored)
        word_list_add(reader->ignored, sizeof reader->ignored, key->name);
    else if (!earlier)
        word_list_add(reader->not_modelled, sizeof reader->not_modelled, key->name);
    *next = skip_values(tokenizer);
    return true;
}

static void note_skipped_keys(const ConfigReader *reader)
{
    Importer *importer = reader->importer;
    const char *path = reader->tokenizer->path;
    if (reader->unknown_keys > MAX_UNKNOWN_NOTES)
        importer_note(importer, "%s: %zu more unknown keys are ignored", path,
                      reader->unknown_keys - MAX_UNKNOWN_NOTES);
    if (*reader->ignored)
        importer_note(importer,
                      "%s: these are ignored, as they have no effect here: %s. `rocesim export "
                      "--as ns3-fct` and `ns3-pfc` write its output files",
                      path, reader->ignored);
    if (*reader->not_modelled)
        importer_note(importer,
                      "%s: these are ignored, though they may change a fork's results: %s", path,
                      reader->not_modelled);
    for (int map = 0; map < MAP_COUNT; map++)
        if (importer->thresholds[map].text && importer->maps[map].count)
            importer_note(importer, "%s: %s is ignored, because there is a %s", path,
                          ns3_config_keys[FIRST_THRESHOLD_KEY + map].name,
                          ns3_config_keys[map].name);
}

bool ns3_read_config(Importer *importer, Tokenizer *tokenizer)
{
    ConfigReader reader = {importer, tokenizer};
    ns3_config_set_defaults(&reader);
    const char *next = NULL;
    for (bool starts_line = true; next || tokenizer_has_more(tokenizer);
         starts_line = !tokenizer_line_has_more(tokenizer)) {
        const char *token = next ? next : tokenizer_next(tokenizer);
        next = NULL;
        if (!read_entry(&reader, token, starts_line, &next))
            return false;
    }
    if (!importer->topology_file.text && !importer->given_topology)
        return fail_on_line(tokenizer,
                            "the file ends with no TOPOLOGY_FILE; add the line `TOPOLOGY_FILE "
                            "path`, which for SimAI is the path that its -n option takes, or give "
                            "`import` that file too");
    if (importer->arena->failed)
        return fail_memory(importer->error);
    note_skipped_keys(&reader);
    ns3_config_finish(&reader);
    return true;
}
