#include "apps/study/study.h"

#include "core/base/file.h"
#include "io/formats/load.h"

#include <stdlib.h>

static bool load_source(Study *study, Source *source, const char *name, Error *error)
{
    const NameList *settings = &study->request->settings;
    source->label = study_utf8_text(study, name);
    if (!load_raw_config(&source->raw, name, error))
        return false;
    source->raw.plugins = study->request->plugins;
    for (size_t i = 0; i < settings->count; i++)
        if (!raw_config_set(&source->raw, settings->items[i], error))
            return false;
    for (const Value *note = source->raw.notes.first; note; note = note->next)
        study->executor.warn(study->executor.self, note->text);
    return true;
}

bool study_open(Study *study, const StudyRequest *request, Executor executor, Error *error)
{
    *study = (Study){request, executor, .first_seed = UNSET, .skipped = json_array()};
    metrics_init(&study->metrics);
    study->sources.items = arena_array(&study->arena, Source, request->scenarios.count);
    if (!study->sources.items || !study->skipped)
        return fail_memory(error);
    for (size_t i = 0; i < request->scenarios.count; i++)
        if (!load_source(study, &study->sources.items[study->sources.count++],
                         request->scenarios.items[i], error))
            return false;
    return true;
}

void study_free(Study *study)
{
    for (size_t i = 0; i < study->sources.count; i++)
        raw_config_free(&study->sources.items[i].raw);
    for (size_t i = 0; i < study->designs.count; i++)
        json_decref(study->designs.items[i]->empty_summary);
    free(study->designs.items);
    json_decref(study->skipped);
    arena_free(&study->arena);
}

const char *study_printf(Study *study, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&study->arena, format, arguments);
    va_end(arguments);
    return text ? text : "";
}

void study_warn(Study *study, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&study->arena, format, arguments);
    va_end(arguments);
    if (text)
        study->executor.warn(study->executor.self, text);
}

const char *study_utf8_text(Study *study, const char *text)
{
    json_t *json = json_string(text);
    char *copy = arena_printf(&study->arena, "%s", text);
    if (!json)
        text_to_ascii(copy);
    json_decref(json);
    return copy ? copy : "";
}
