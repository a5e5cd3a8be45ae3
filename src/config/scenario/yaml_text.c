#include "config/scenario/yaml_text.h"

#include "core/base/array.h"
#include "core/base/spelling.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

/* These limits are far above real use. They stop a small file from overflowing the stack or,
 * through aliases, from exhausting memory. */
enum { MAX_DEPTH = 32, MAX_KEYS = 1000, MAX_ANCHORS = 1000, MAX_ALIASED_VALUES = 500000 };

#define NO_BREAK_SPACE "\u00a0"
#define NO_BREAK_ADVICE "the file has no-break spaces, as text from a web page may; type plain ones"

typedef struct Anchor {
    const char *name;
    const Value *value;
} Anchor;

typedef struct Reader {
    yaml_parser_t parser;
    yaml_event_t event; /* the current event */
    const char *text;
    Arena *arena;
    Origin origin;
    ARRAY(Anchor) anchors;
    size_t aliased_values, values_left;
    Error *error;
} Reader;

static Origin origin_at(const Reader *reader, yaml_mark_t mark)
{
    Origin origin = reader->origin;
    if (origin.line) {
        origin.line = (uint32_t)mark.line + 1;
        origin.column = (uint32_t)mark.column + 1;
    }
    return origin;
}

static void locate(Reader *reader, yaml_mark_t mark)
{
    value_locate(&(Value){.origin = origin_at(reader, mark)}, false, reader->error);
}

#define fail_here(reader, ...)                                                                     \
    (error_set((reader)->error, ERROR_INPUT, __VA_ARGS__),                                         \
     locate(reader, (reader)->event.start_mark), false)

static bool next_event(Reader *reader)
{
    yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(parser, &reader->event))
        return true;
    if (parser->error == YAML_MEMORY_ERROR)
        return fail_memory(reader->error);
    if (parser->error == YAML_READER_ERROR)
        return fail_input(reader->error, "%s: %s at byte %zu; save it as UTF-8 text",
                          reader->origin.source, parser->problem, parser->problem_offset);
    error_set(reader->error, ERROR_INPUT, "this is not valid YAML: %s; %s", parser->problem,
              strstr(reader->text, NO_BREAK_SPACE)
                  ? NO_BREAK_ADVICE
                  : "check brackets and quotes, and indent with spaces, not tabs");
    locate(reader, parser->problem_mark);
    return false;
}

static bool reads_as_null(const char *text)
{
    return !*text || !strcmp(text, "~") || !strcasecmp(text, "null");
}

static size_t count_values(const Value *value, int depth)
{
    size_t count = depth > MAX_DEPTH ? MAX_ALIASED_VALUES : 1;
    for (const Value *child = value->first; child; child = child->next)
        count += count_values(child, depth + 1);
    return count;
}

static bool read_alias(Reader *reader, Value *value, int depth)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    size_t i = reader->anchors.count;
    while (i && strcmp(reader->anchors.items[i - 1].name, name) != 0)
        i--;
    if (!i)
        return fail_here(reader, "no anchor &%.60s ends before this alias; define it first", name);
    const Value *original = reader->anchors.items[i - 1].value;
    reader->aliased_values += count_values(original, depth);
    if (reader->aliased_values > MAX_ALIASED_VALUES)
        return fail_here(reader, "aliases expand to over %d values; use fewer", MAX_ALIASED_VALUES);
    Value *copy = value_add_copy(reader->arena, NULL, NULL, original);
    if (!copy)
        return fail_memory(reader->error);
    copy->origin = value->origin;
    value_merge(value, copy);
    return true;
}

static char *copy_string(Reader *reader, const yaml_char_t *text)
{
    return text ? arena_printf(reader->arena, "%s", (const char *)text) : NULL;
}

/* Reads and checks the key in the current event, then advances to its value. */
static bool read_key(Reader *reader, const Value *map, const char **key)
{
    if (reader->event.type != YAML_SCALAR_EVENT)
        return fail_here(reader, "a key must be a plain word; check the brackets and indentation");
    *key = text_to_lower_case(copy_string(reader, reader->event.data.scalar.value));
    if (!*key)
        return fail_memory(reader->error);
    if (strstr(*key, NO_BREAK_SPACE))
        return fail_here(reader, NO_BREAK_ADVICE);
    if (value_child(map, *key))
        return fail_here(reader, "the key '%.60s' appears twice; keep one", *key);
    if (map->count == MAX_KEYS)
        return fail_here(reader, "a map has over %d keys; is this a scenario?", MAX_KEYS);
    return next_event(reader);
}

static bool read_value(Reader *reader, Value *value, int depth);

/* In braces a comma ends a value, so `{size: 1,5MB}` is read as a size of 1 and an empty key. */
static bool check_comma(const Reader *reader, const Value *before, const Value *value)
{
    if (!before || before->kind != VALUE_TEXT || value->kind != VALUE_NULL ||
        !isdigit((unsigned char)value->key[0]) || before->origin.line != value->origin.line)
        return true;
    return fail_at(
        before, reader->error,
        "the comma after '%.60s' ends the value. In a number, use a decimal point and no "
        "separators; put a list in brackets, as in [1, 2]",
        before->text);
}

/* Applies YAML's merge key. The maps that `<<` names supply the keys that `map` lacks, and of those
 * maps the first wins. */
static bool apply_merge_key(Reader *reader, Value *map)
{
    Value *merge = value_child(map, "<<");
    if (!merge)
        return true;
    value_remove(merge);
    for (const Value *source = value_first_item(merge); source;
         source = value_next_item(merge, source)) {
        if (source->kind != VALUE_MAP)
            return fail_at(merge, reader->error,
                           "it merges maps; give an alias of one, as in *name");
        for (const Value *child = source->first; child; child = child->next) {
            if (value_child(map, child->key))
                continue;
            if (map->count == MAX_KEYS)
                return fail_at(merge, reader->error, "it gives the map over %d keys", MAX_KEYS);
            if (!value_add_copy(reader->arena, map, child->key, child))
                return fail_memory(reader->error);
        }
    }
    return true;
}

static bool read_children(Reader *reader, Value *parent, int depth)
{
    if (depth > MAX_DEPTH)
        return fail_here(reader, "nested over %d deep; check the brackets", MAX_DEPTH);
    while (next_event(reader)) {
        yaml_event_type_t type = reader->event.type;
        if (type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (type == YAML_MAPPING_END_EVENT)
            return apply_merge_key(reader, parent);
        Origin origin = origin_at(reader, reader->event.start_mark);
        const char *key = NULL;
        if (parent->kind == VALUE_MAP && !read_key(reader, parent, &key))
            return false;
        if (!reader->values_left--)
            return fail_here(reader, "there are over %d values; put flows in a CSV file",
                             MAX_YAML_VALUES);
        const Value *before = parent->last;
        Value *child = value_add(reader->arena, parent, key, VALUE_NULL, origin);
        if (!child)
            return fail_memory(reader->error);
        if (!read_value(reader, child, depth + 1) || (key && !check_comma(reader, before, child)))
            return false;
    }
    return false;
}

static bool read_value(Reader *reader, Value *value, int depth)
{
    const yaml_event_t *event = &reader->event;
    const char *anchor;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, value, depth);
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = copy_string(reader, event->data.scalar.anchor);
        if (event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE ||
            !reads_as_null((const char *)event->data.scalar.value)) {
            value->kind = VALUE_TEXT;
            value->text = copy_string(reader, event->data.scalar.value);
        }
    } else {
        bool is_map = event->type == YAML_MAPPING_START_EVENT;
        anchor = copy_string(reader, is_map ? event->data.mapping_start.anchor
                                            : event->data.sequence_start.anchor);
        value->kind = is_map ? VALUE_MAP : VALUE_LIST;
        if (!read_children(reader, value, depth))
            return false;
    }
    if (anchor && reader->anchors.count == MAX_ANCHORS)
        return fail_here(reader, "there are over %d anchors; use fewer", MAX_ANCHORS);
    if (reader->arena->failed || (anchor && !array_push(&reader->anchors, (Anchor){anchor, value})))
        return fail_memory(reader->error);
    return true;
}

static bool read_stream(Reader *reader, Value *root)
{
    while (next_event(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        if (!next_event(reader))
            return false;
        bool is_empty =
            reader->event.type == YAML_SCALAR_EVENT && !reader->event.data.scalar.length;
        if (root->kind != VALUE_NULL && !is_empty)
            return fail_here(reader, "a second document starts here; keep one in each file");
        if (root->kind == VALUE_NULL && !read_value(reader, root, 0))
            return false;
    }
    return false;
}

static Value *read_text(Arena *arena, const char *text, Origin origin, size_t max_values,
                        Error *error)
{
    Reader reader = {
        .text = text, .arena = arena, .origin = origin, .values_left = max_values, .error = error};
    Value *root = value_add(arena, NULL, NULL, VALUE_NULL, origin);
    if (!root || !yaml_parser_initialize(&reader.parser)) {
        (void)fail_memory(error);
        return NULL;
    }
    yaml_parser_set_input_string(&reader.parser, (const yaml_char_t *)text, strlen(text));
    bool read = read_stream(&reader, root);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    free(reader.anchors.items);
    return read ? root : NULL;
}

Value *yaml_text_read(Arena *arena, const char *text, Origin origin, Error *error)
{
    return read_text(arena, text, origin, MAX_YAML_VALUES, error);
}

Value *yaml_text_read_resolved(Arena *arena, const char *text, Origin origin, Error *error)
{
    return read_text(arena, text, origin, SIZE_MAX, error);
}

static int add_scalar(yaml_document_t *document, const char *text)
{
    yaml_scalar_style_t style = strchr(text, '\n')    ? YAML_LITERAL_SCALAR_STYLE
                                : reads_as_null(text) ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                                      : YAML_ANY_SCALAR_STYLE;
    /* The text is only copied, but libyaml 0.2.2 does not declare it const. */
    return yaml_document_add_scalar(document, NULL, (yaml_char_t *)text, -1, style);
}

/* Whether a map is a list entry, such as a link, that is short enough to write on one line. */
static bool is_short_entry(const Value *map)
{
    bool is_short = !map->key && map->parent && map->count <= 6;
    for (const Value *child = map->first; child; child = child->next)
        is_short &= child->kind == VALUE_TEXT && !strchr(child->text, '\n');
    return is_short;
}

/* Returns the node's id, or 0 on failure. */
static int add_node(yaml_document_t *document, const Value *value)
{
    if (value->kind == VALUE_NULL)
        return yaml_document_add_scalar(document, NULL, (yaml_char_t *)"null", -1,
                                        YAML_PLAIN_SCALAR_STYLE);
    if (value->kind == VALUE_TEXT)
        return add_scalar(document, value->text);
    bool is_flat = value->kind == VALUE_LIST ? value->first && value->first->kind == VALUE_TEXT
                                             : is_short_entry(value);
    int node =
        value->kind == VALUE_MAP
            ? yaml_document_add_mapping(document, NULL,
                                        is_flat ? YAML_FLOW_MAPPING_STYLE : YAML_ANY_MAPPING_STYLE)
            : yaml_document_add_sequence(
                  document, NULL, is_flat ? YAML_FLOW_SEQUENCE_STYLE : YAML_ANY_SEQUENCE_STYLE);
    for (const Value *child = value->first; node && child; child = child->next) {
        int key = child->key ? add_scalar(document, child->key) : 0;
        int item = add_node(document, child);
        if (!item ||
            !(child->key ? key && yaml_document_append_mapping_pair(document, node, key, item)
                         : yaml_document_append_sequence_item(document, node, item)))
            return 0;
    }
    return node;
}

static bool emit(const Value *root, FILE *stream)
{
    yaml_emitter_t emitter;
    yaml_document_t document;
    if (!yaml_emitter_initialize(&emitter))
        return false;
    yaml_emitter_set_output_file(&emitter, stream);
    yaml_emitter_set_width(&emitter, 120);
    yaml_emitter_set_unicode(&emitter, 1);
    bool done = yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
    if (done && !add_node(&document, root)) {
        yaml_document_delete(&document);
        done = false;
    }
    done = done && yaml_emitter_dump(&emitter, &document) && yaml_emitter_flush(&emitter);
    yaml_emitter_delete(&emitter);
    return done;
}

char *yaml_text_write(const Value *root, Error *error)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    bool done = stream && emit(root, stream);
    if (stream && fclose(stream) == 0 && done)
        return text;
    free(text);
    (void)fail_memory(error);
    return NULL;
}
