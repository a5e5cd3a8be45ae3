#include "config/scenario/plugin_loader.h"

#include "config/scenario/algorithm_keys.h"
#include "config/scenario/fields.h"
#include "core/base/hash.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_HEADER_BYTES = 256, MAX_NAME_LENGTH = 40 };

static bool is_name(const char *text)
{
    return text && *text && strlen(text) <= MAX_NAME_LENGTH &&
           !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_-")];
}

static bool check_parameter(const RocesimAlgorithm *algorithm, size_t index, Error *error)
{
    const RocesimParameter *parameter = &algorithm->parameters[index];
    bool is_taken = !strcmp(parameter->name, "algorithm") || !strcmp(parameter->name, "feedback") ||
                    !strcmp(parameter->name, "cnp_interval");
    for (size_t i = 0; i < index; i++)
        is_taken |= !strcmp(algorithm->parameters[i].name, parameter->name);
    if (!is_name(parameter->name) || is_taken || parameter->unit > ROCESIM_FLAG ||
        !parameter->default_value)
        return fail_input(
            error,
            "its parameter '%.60s' needs a name of its own in lower case, a unit and a default",
            parameter->name);
    Key key = algorithm_parameter_key(parameter);
    Value value = {VALUE_TEXT, parameter->name, parameter->default_value,
                   .origin.source = "the default"};
    double field;
    return field_parse(NULL, &key, &value, &field, error);
}

static bool check_algorithm(const Plugins *plugins, AlgorithmKind kind,
                            const RocesimAlgorithm *algorithm, Error *error)
{
    if (!is_name(algorithm->name))
        return fail_input(
            error, "its algorithm needs a name of up to %d lower-case letters, digits and hyphens",
            MAX_NAME_LENGTH);
    if (algorithm_find(plugins, kind, algorithm->name))
        return fail_input(
            error, "there is an algorithm named %s already; rename it, or load only one of them",
            algorithm->name);
    if (algorithm_parameter_count(algorithm) > ROCESIM_MAX_PARAMETERS ||
        algorithm->state_size > MAX_ALGORITHM_STATE)
        return fail_input(error,
                          "an algorithm may have %d parameters, with a NULL name after the last, "
                          "and %d bytes of state",
                          ROCESIM_MAX_PARAMETERS, MAX_ALGORITHM_STATE);
    for (size_t i = 0; i < algorithm_parameter_count(algorithm); i++)
        if (!check_parameter(algorithm, i, error))
            return false;
    return true;
}

static bool check_operations(const RocesimPlugin *contents, Error *error)
{
    const RocesimCongestionControl *cc = contents->congestion_control;
    if (!cc && !contents->load_balancer && !contents->marking)
        return fail_input(
            error,
            "its rocesim_plugin has no table; set congestion_control, load_balancer or marking");
    if (cc && !cc->on_ack &&
        (cc->on_loss || cc->needs_telemetry || cc->data_bytes || cc->ack_bytes))
        return fail_input(
            error, "on_loss, telemetry and headers need on_ack; add one, even if it does nothing");
    if (cc && (cc->data_bytes > MAX_HEADER_BYTES || cc->ack_bytes > MAX_HEADER_BYTES))
        return fail_input(error, "its headers are over the limit of %d bytes; shorten them",
                          MAX_HEADER_BYTES);
    const RocesimDrift *drift = cc ? cc->drift : NULL;
    if (drift && !(drift->last_signal && drift->target && drift->byte_counter && drift->scale &&
                   drift->postpone))
        return fail_input(error, "its drift lacks an operation; give all of them, or no drift");
    return ((!contents->load_balancer || contents->load_balancer->next_entropy) &&
            (!contents->marking || contents->marking->should_mark)) ||
           fail_input(error,
                      "a load balancer needs next_entropy, and a marking rule should_mark; add it");
}

static bool read_contents(const Plugins *plugins, Plugin *plugin, Error *error)
{
    const RocesimPlugin *contents = dlsym(plugin->library, "rocesim_plugin");
    if (!contents)
        return fail_input(error, "it does not define the symbol rocesim_plugin; add `const "
                                 "RocesimPlugin rocesim_plugin = {ROCESIM_PLUGIN_ABI, ...};`");
    if (contents->abi != ROCESIM_PLUGIN_ABI)
        return fail_input(error,
                          "it was built for ABI version %d, and this rocesim has version %d; build "
                          "it again with this rocesim/plugin.h",
                          contents->abi, ROCESIM_PLUGIN_ABI);
    plugin->algorithms[CONGESTION_CONTROL] = (const RocesimAlgorithm *)contents->congestion_control;
    plugin->algorithms[LOAD_BALANCER] = (const RocesimAlgorithm *)contents->load_balancer;
    plugin->algorithms[MARKING] = (const RocesimAlgorithm *)contents->marking;
    for (AlgorithmKind kind = 0; kind < ALGORITHM_KINDS; kind++)
        if (plugin->algorithms[kind] &&
            !check_algorithm(plugins, kind, plugin->algorithms[kind], error))
            return false;
    return check_operations(contents, error);
}

static bool hash_file(Plugin *plugin, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    uint64_t hash = 0;
    for (uint64_t word = 0; fread(&word, 1, sizeof word, file) > 0; word = 0)
        hash = hash_add(hash, word);
    fclose(file);
    snprintf(plugin->hash, sizeof plugin->hash, "%016" PRIx64, hash);
    return true;
}

/* `whole` is NULL, with errno set, if the file was not found. */
static bool load(Plugins *plugins, const char *path, const char *whole, Error *error)
{
    Plugin plugin = {0};
    if (!whole || !hash_file(&plugin, whole))
        return fail_input(error, "cannot read the plug-in %.300s: %s; check the path", path,
                          strerror(errno));
    plugin.library = dlopen(whole, RTLD_NOW | RTLD_LOCAL);
    if (!plugin.library)
        return fail_input(error,
                          "cannot load the plug-in %.400s; build it with `cc -shared -fPIC`, and "
                          "link what it calls",
                          dlerror());
    if (read_contents(plugins, &plugin, error) &&
        (array_push(plugins, plugin) || fail_memory(error)))
        return true;
    dlclose(plugin.library);
    return fail_with_prefix(error, "the plug-in %.300s: ", path);
}

bool plugins_load(Plugins *plugins, const char *path, Error *error)
{
    /* With a bare name, dlopen would search the system's libraries. */
    char whole[PATH_MAX];
    return load(plugins, path, realpath(path, whole), error);
}

bool plugins_load_open_file(Plugins *plugins, int file, const char *name, Error *error)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return load(plugins, name, path, error);
}

void plugins_free(Plugins *plugins)
{
    for (size_t i = 0; i < plugins->count; i++)
        dlclose(plugins->items[i].library);
    free(plugins->items);
    *plugins = (Plugins){0};
}
