#include "io/formats/ns3/import.h"

#include "core/base/file.h"
#include "io/formats/ns3/config_keys.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define PROFILE "ns3-hpcc"

/* ConWeave's scripts keep a config three folders below the one that they run in. */
enum { FOLDERS_ABOVE = 3 };

/* The settings that depend on the link rate. The ECN maps come first. */
enum { PFC_ALPHA = MAP_COUNT, RATE_SETTINGS };
static const struct {
    const char *path, *unit, *key;
} rate_settings[RATE_SETTINGS] = {
    [MAP_KMIN] = {"ecn.kmin", "KB", "KMIN_MAP"},
    [MAP_KMAX] = {"ecn.kmax", "KB", "KMAX_MAP"},
    [MAP_PMAX] = {"ecn.pmax", "", "PMAX_MAP"},
    [PFC_ALPHA] = {"pfc.alpha", ""},
};

/* Whether the tokens of a text file pass a test. */
static bool file_passes(const char *path, bool (*test)(Tokenizer *tokenizer))
{
    Arena arena = {0};
    Error ignored;
    Tokenizer tokenizer;
    bool passes = tokenizer_open(&tokenizer, &arena, path, &ignored) && test(&tokenizer);
    arena_free(&arena);
    return passes;
}

static bool has_config_keys(Tokenizer *tokenizer)
{
    return ns3_config_survey(tokenizer).is_config;
}

bool ns3_has_config_keys(const char *path)
{
    return file_passes(path, has_config_keys);
}

bool ns3_is_config(const char *path)
{
    struct stat status;
    const char *extension = strrchr(path, '.');
    if ((extension && (!strcasecmp(extension, ".yaml") || !strcasecmp(extension, ".yml"))) ||
        stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    return ns3_has_config_keys(path);
}

bool ns3_is_simai_topology(const char *path)
{
    return file_passes(path, ns3_has_simai_head);
}

/* Returns the path of a file that the config names, or NULL with the error set. ns-3 searches the
 * working folder, which is usually the config's folder or one above it, so those are tried too. */
static const char *find_referenced_file(Importer *importer, ConfigValue name)
{
    Arena *arena = importer->arena;
    const char *config = importer->origin.source, *relative = name.text;
    struct stat status;
    const char *found = stat(name.text, &status) == 0 ? name.text : NULL;
    for (int above = 0; above <= (*name.text == '/' ? 0 : FOLDERS_ABOVE); above++) {
        const char *candidate = relative ? file_resolve_path(arena, config, relative) : NULL;
        bool exists = candidate && stat(candidate, &status) == 0;
        if (exists && found && !file_is_same(found, candidate))
            importer_note(importer, "%s: read %s in the working folder, as ns-3 would, and not %s",
                          config, found, candidate);
        if (found || exists)
            return found ? found : candidate;
        relative = relative ? arena_printf(arena, "../%s", relative) : NULL;
    }
    error_set(importer->error, ERROR_INPUT, "%.300s %s; check the path", name.text,
              *name.text == '/' ? "does not exist"
                                : "is not in the working folder, beside the config or in the "
                                  "three folders above it");
    return NULL;
}

static ConfigValue value_at_rate(const Importer *importer, int setting, Rate rate)
{
    if (setting == PFC_ALPHA) {
        static const char *const alphas[] = {"1/8", "1/4", "1/2", "1"};
        size_t halvings = 0;
        for (; rate > importer->first_host_rate && halvings + 1 < COUNT_OF(alphas); rate /= 2)
            halvings++;
        return (ConfigValue){alphas[halvings], importer->origin};
    }
    if (!importer->maps[setting].count && importer->thresholds[setting].text)
        return importer->thresholds[setting];
    for (size_t i = importer->maps[setting].count; i--;)
        if (importer->maps[setting].items[i].rate == rate)
            return importer->maps[setting].items[i].value;
    return (ConfigValue){NULL, importer->maps[setting].count
                                   ? importer->maps[setting].items->value.origin
                                   : importer->origin};
}

static bool differs_by_rate(const Importer *importer, int setting)
{
    const char *first = value_at_rate(importer, setting, importer->switch_rates.items[0]).text;
    for (size_t i = 1; i < importer->switch_rates.count; i++) {
        const char *text = value_at_rate(importer, setting, importer->switch_rates.items[i]).text;
        if (text && first ? strcmp(text, first) != 0 : text != first)
            return true;
    }
    return false;
}

static void write_setting(Importer *importer, Value *map, int setting, Rate rate)
{
    ConfigValue config_value = value_at_rate(importer, setting, rate);
    const char *path = rate_settings[setting].path;
    if (config_value.text)
        importer_put(
            importer, map, path,
            arena_printf(importer->arena, "%s%s", config_value.text, rate_settings[setting].unit),
            config_value.origin);
    else if (importer->ecn_enabled)
        importer_put_error(
            importer, map, path,
            arena_printf(
                importer->arena,
                "%s has no value for the links of %lld bit/s; add one, and raise its count",
                rate_settings[setting].key, (long long)rate),
            config_value.origin);
}

/* A value that is the same for all link rates becomes a general setting, and the others become
 * overrides. */
static void write_rate_settings(Importer *importer)
{
    for (size_t i = 0; i < importer->switch_rates.count; i++) {
        Rate rate = importer->switch_rates.items[i];
        Value *override = NULL;
        for (int setting = 0; setting < RATE_SETTINGS; setting++) {
            bool differs = differs_by_rate(importer, setting);
            if (differs && !override &&
                (importer->ecn_enabled || value_at_rate(importer, setting, rate).text)) {
                override = importer_add_entry(importer, "overrides", importer->origin);
                importer_put(importer, override, "link_rate", importer_rate_text(importer, rate),
                             importer->origin);
            }
            write_setting(importer, differs ? override : importer->raw->root, setting, rate);
        }
    }
}

static bool find_link_down(Importer *importer)
{
    const ConfigValue *config_value = importer->link_down;
    Origin origin = config_value->origin;
    Tokenizer location = {origin.source, .line = origin.line, .error = importer->error};
    Ns3Node **ends = importer->link_down_ends;
    return !config_value->text || token_number(config_value->text) == 0 ||
           (importer_find_node(importer, &location, config_value[1].text, &ends[0]) &&
            importer_find_node(importer, &location, config_value[2].text, &ends[1]));
}

static void write_link_down(Importer *importer)
{
    Ns3Node *const *ends = importer->link_down_ends;
    if (!ends[0])
        return;
    Origin origin = importer->link_down->origin;
    double at = 1e6 * importer->traffic_start + token_number(importer->link_down->text);
    Value *fault = importer_add_entry(importer, "faults", origin);
    importer_put(importer, fault, "kind", "link-down", origin);
    importer_put(importer, fault, "link",
                 arena_printf(importer->arena, "%s-%s", ends[0]->name, ends[1]->name), origin);
    importer_put(importer, fault, "at", arena_printf(importer->arena, "%.15gus", at), origin);
    importer_put(importer, fault, "reroute_after", "0s", origin);
}

static void write_flows(Importer *importer)
{
    ConfigValue table = importer->flow_table;
    if (!table.text)
        return;
    Value *entry = importer_add_entry(importer, "flows", table.origin);
    importer_put(importer, entry, "name", "all", table.origin);
    importer_put(importer, entry, "csv", table.text, table.origin);
}

static bool start_from_profile(Importer *importer, const char *path)
{
    Value *root = importer->raw->root;
    value_remove(value_child(root, "description"));
    root->origin = importer->origin;
    importer_put(importer, root, "name", text_to_ascii(arena_printf(importer->arena, "%s", path)),
                 importer->origin);
    /* This budget keeps a quarter of a million pauses for the ns3-pfc export. */
    importer_put(importer, root, "trace.budget", "128MB", importer->origin);
    return !importer->arena->failed || fail_memory(importer->error);
}

static bool open_config(Importer *importer, const char *path, Tokenizer *tokenizer)
{
    Tokenizer ahead;
    if (!tokenizer_open(tokenizer, importer->arena, path, importer->error) ||
        !tokenizer_look_ahead(tokenizer, importer->arena, &ahead))
        return false;
    ConfigSurvey survey = ns3_config_survey(&ahead);
    importer->origin = importer_origin(tokenizer);
    importer->fork = survey.fork;
    importer->has_ns3_rdma_key = survey.has_ns3_rdma_key;
    importer->cc_mode = survey.cc_mode;
    return survey.is_config ||
           fail_input(importer->error,
                      "%.300s is not an ns-3 config, as no line starts with TOPOLOGY_FILE or "
                      "FLOW_FILE and a space",
                      path);
}

static bool read_topology_file(Importer *importer)
{
    ConfigValue name = importer->topology_file;
    const char *path = importer->given_topology;
    assert(path || name.text);
    if (path && name.text)
        importer_note(importer, "%s:%u: read %s, which was given, and not %s", name.origin.source,
                      name.origin.line, path, name.text);
    if (!path && !(path = find_referenced_file(importer, name)))
        return fail_with_prefix(importer->error, "%s:%u: ", name.origin.source, name.origin.line);
    Tokenizer tokenizer;
    return tokenizer_open(&tokenizer, importer->arena, path, importer->error) &&
           ns3_read_topology(importer, &tokenizer);
}

/* SimAI and ASTRA-sim run collectives, and their flow file is empty or absent. So having no flows
 * is an error only until the user sets `jobs`. */
static void require_jobs(Importer *importer, const char *cause, Origin origin)
{
    if (importer->has_workload)
        return;
    importer_note(importer, "%s: no flows were read: %s", origin.source, cause);
    importer_put_error(importer, importer->raw->root, "jobs",
                       arena_printf(importer->arena,
                                    "there is no traffic: %s. Give `import` a workload file too, "
                                    "or add --set 'jobs=[{collective: all-reduce, size: 1GiB}]' "
                                    "or the like",
                                    cause),
                       origin);
}

static bool read_flow_file(Importer *importer)
{
    ConfigValue name = importer->flow_file;
    if (!name.text) {
        require_jobs(importer, "the config has no FLOW_FILE; add one", importer->origin);
        return true;
    }
    const char *path = find_referenced_file(importer, name);
    if (!path) {
        require_jobs(importer, importer->error->message, name.origin);
        return true;
    }
    Tokenizer tokenizer;
    if (!tokenizer_open(&tokenizer, importer->arena, path, importer->error) ||
        !ns3_read_flows(importer, &tokenizer))
        return false;
    if (!importer->flow_table.text) {
        char cause[400];
        snprintf(cause, sizeof cause, "%.300s declares no flows; give their count and rows", path);
        require_jobs(importer, cause, name.origin);
    }
    return true;
}

static bool read_files(Importer *importer, const char *path)
{
    Tokenizer tokenizer;
    if (!open_config(importer, path, &tokenizer) || !start_from_profile(importer, path) ||
        !ns3_read_config(importer, &tokenizer) || !read_topology_file(importer) ||
        !find_link_down(importer) || !read_flow_file(importer) || !ns3_write_fabric(importer))
        return false;
    write_link_down(importer);
    write_rate_settings(importer);
    write_flows(importer);
    return true;
}

/* With no config, nothing says how ns-3 behaved, so the scenario has no profile. */
static bool read_topology_alone(Importer *importer)
{
    RawConfig *raw = importer->raw;
    const char *path = importer->given_topology;
    if (!read_topology_file(importer))
        return false;
    importer->origin = importer->topology_origin;
    raw->top_layer = importer->origin.layer;
    if (!(raw->root = value_add(importer->arena, NULL, NULL, VALUE_MAP, importer->origin)))
        return false;
    importer_put(importer, raw->root, "name",
                 text_to_ascii(arena_printf(importer->arena, "%s", path)), importer->origin);
    require_jobs(importer, "a topology has none", importer->origin);
    return ns3_write_fabric(importer);
}

bool ns3_import_files(RawConfig *raw, Ns3Files files, Error *error)
{
    *raw = (RawConfig){0};
    if (files.config && !raw_config_load_profile(raw, PROFILE, error))
        return false;
    Importer importer = {
        .raw = raw, .arena = &raw->arena, .error = error, .has_workload = files.has_workload};
    const char *config = files.config ? arena_printf(&raw->arena, "%s", files.config) : NULL;
    importer.given_topology =
        files.topology ? arena_printf(&raw->arena, "%s", files.topology) : NULL;
    bool read = !raw->arena.failed &&
                (config ? read_files(&importer, config) : read_topology_alone(&importer));
    free(importer.links.items);
    free(importer.switch_rates.items);
    return raw->arena.failed ? fail_memory(error) : read;
}
