#include "config/scenario/flow_table.h"

#include "config/scenario/bundled.h"
#include "config/scenario/gpu_set.h"
#include "core/base/file.h"
#include "core/base/quantity.h"
#include "core/base/spelling.h"

#include <csv.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FROM,
    TO,
    SIZE,
    START,
    DST_PORT,
    PRIORITY,
    AFTER_TRIGGER,
    TRIGGER_COUNT,
    SEND_DONE,
    RECV_DONE,
    COLUMN_KINDS,
    MAX_COLUMNS = 64
};
enum { STANDARD_COLUMNS = 1 << FROM | 1 << TO | 1 << SIZE | 1 << START };

static const struct {
    const char *name;
    Dimension dimension;
    double min, max;
} columns[COLUMN_KINDS] = {
    [FROM] = {"from", DIMENSION_COUNT, 0, MAX_GPUS},
    [TO] = {"to", DIMENSION_COUNT, 0, MAX_GPUS},
    [SIZE] = {"size_bytes", DIMENSION_COUNT, 1, 1e15},
    [START] = {"start_s", DIMENSION_NUMBER, 0, 86400},
    [DST_PORT] = {"dst_port", DIMENSION_COUNT, 0, UINT16_MAX},
    [PRIORITY] = {"priority", DIMENSION_COUNT, 0, PRIORITIES - 1},
    [AFTER_TRIGGER] = {"after_trigger", DIMENSION_COUNT, 1, UINT32_MAX},
    [TRIGGER_COUNT] = {"trigger_count", DIMENSION_COUNT, 1, UINT32_MAX},
    [SEND_DONE] = {"send_done_trigger", DIMENSION_COUNT, 1, UINT32_MAX},
    [RECV_DONE] = {"recv_done_trigger", DIMENSION_COUNT, 1, UINT32_MAX},
};

#define HEADER_ADVICE "the first row must be the header from,to,size_bytes,start_s"

typedef struct Reader {
    /* By column: 1 + its kind (COLUMN_KINDS if unknown), or 0 if it has no heading. */
    int kind_at[MAX_COLUMNS];
    unsigned in_header, in_row;             /* a bit for each column kind that is present */
    char unknown_headings[MAX_COLUMNS][64]; /* by column; empty for the others */
    size_t column, header_columns;
    double cells[COLUMN_KINDS];
    bool has_commas; /* between its cells */
    /* For check_split_size. */
    bool follows_short_size, size_may_be_split;
    uint32_t line;
    ARRAY(FlowRow) rows;
    /* A file with a doubtful cell is refused. A stored run's table must still open, so there the
     * same message is a warning. */
    bool refuses_doubts;
    Error warning; /* the first */
    Error *error;
    bool failed;
} Reader;

static void warn(Reader *reader, const char *message)
{
    if (!reader->warning.kind)
        error_set(&reader->warning, ERROR_INPUT, "%u: %s", reader->line, message);
}

/* Call this with the message in `reader->error`. Returns false if the table is refused. */
static bool doubt(Reader *reader)
{
    if (!reader->refuses_doubts)
        warn(reader, reader->error->message);
    return !reader->refuses_doubts;
}

/* A heading may have spaces or hyphens for underscores. */
static bool heading_starts_with(const char *text, const char *name)
{
    for (; *name; text++, name++)
        if (tolower((unsigned char)*text) != *name &&
            !(*name == '_' && *text && strchr(" -", *text)))
            return false;
    return true;
}

static bool read_heading(Reader *reader, const char *text)
{
    if (reader->column >= MAX_COLUMNS)
        return fail_input(reader->error, "there are over %d columns; " HEADER_ADVICE, MAX_COLUMNS);
    int kind = 0;
    while (kind < COLUMN_KINDS &&
           !(heading_starts_with(text, columns[kind].name) && !text[strlen(columns[kind].name)]))
        kind++;
    if (kind < COLUMN_KINDS && reader->in_row >> kind & 1)
        return fail_input(reader->error, "the column '%s' appears twice; keep one", text);
    if (!strcasecmp(text, "rate"))
        return fail_input(reader->error,
                          "%s cannot differ by row; remove the column, and give each value its own "
                          "entry of flows",
                          text);
    /* pandas gives this name to an index that it has read back from a file. */
    if (kind == COLUMN_KINDS && strncmp(text, "Unnamed: ", strlen("Unnamed: ")) != 0)
        snprintf(reader->unknown_headings[reader->column], sizeof *reader->unknown_headings, "%s",
                 text);
    reader->kind_at[reader->column] = 1 + kind;
    reader->in_row |= 1U << kind;
    return true;
}

/* Whether `heading` is `name` misspelt, shortened as in "prio", or with words added. */
static bool resembles(const char *heading, const char *name)
{
    Suggestion suggestion = {.typed = heading};
    suggestion_offer(&suggestion, name);
    return suggestion.distance <= 2 || strcasestr(heading, name) ||
           (strlen(heading) >= 3 && strcasestr(name, heading));
}

/* An unknown column is skipped, but not in silence if it could be meant to have an effect. */
static bool check_unknown_heading(Reader *reader, const char *heading)
{
    static const char *const entry_keys[] = {"transport", "count", "duration"};
    Error warning = {0};
    if (STANDARD_COLUMNS & ~reader->in_row)
        return fail_input(reader->error, "'%s' is not a known column; " HEADER_ADVICE, heading);
    for (int kind = DST_PORT; kind < COLUMN_KINDS; kind++)
        if (!(reader->in_row >> kind & 1) && (kind <= PRIORITY || strcasestr(heading, "trigger")) &&
            resembles(heading, columns[kind].name))
            error_set(&warning, ERROR_INPUT, "the column '%s' is ignored; did you mean '%s'?",
                      heading, columns[kind].name);
    for (size_t i = 0; i < COUNT_OF(entry_keys); i++)
        if (!strcasecmp(heading, entry_keys[i]))
            error_set(&warning, ERROR_INPUT,
                      "the column '%s' is ignored; give each value its own entry of flows",
                      heading);
    if (warning.kind)
        warn(reader, warning.message);
    return true;
}

static bool finish_header(Reader *reader)
{
    for (size_t column = 0; column < MAX_COLUMNS; column++)
        if (*reader->unknown_headings[column] &&
            !check_unknown_heading(reader, reader->unknown_headings[column]))
            return false;
    FOR_EACH_BIT(kind, ((1U << START) - 1) & ~reader->in_row)
        return fail_input(reader->error, "%s is missing; " HEADER_ADVICE, columns[kind].name);
    /* pandas and R write their index as a first column with no heading. */
    if (!reader->kind_at[0])
        reader->kind_at[0] = 1 + COLUMN_KINDS;
    reader->in_header = reader->in_row;
    reader->header_columns = reader->column;
    return true;
}

/* A size or start cell may give its own unit, such as "16 MB", in place of the column's. */
static bool parse_with_unit(const char *text, int kind, double *cell)
{
    Error ignored;
    if ((kind != SIZE && kind != START) ||
        !quantity_parse(text, kind == SIZE ? DIMENSION_BYTES : DIMENSION_TIME, cell, &ignored))
        return false;
    *cell = kind == SIZE ? round(*cell) : *cell / SECOND;
    return true;
}

static size_t count_if_all_digits(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return text[digits] ? 0 : digits;
}

static bool doubt_split_size(Reader *reader)
{
    error_set(reader->error, ERROR_INPUT,
              "size_bytes is %.0f and three digits follow, so a comma in the size seems to have "
              "shifted the columns; write numbers without commas or, if it is right, write %.0fB",
              reader->cells[SIZE], reader->cells[SIZE]);
    return doubt(reader);
}

/* An unquoted 250,000 is two cells: up to three digits, and then exactly three. Those three could
 * also be a port or a label, so they are doubted only if they start with a zero, would be a start
 * after 100 s or more, or make the row longer than the header. */
static bool check_split_size(Reader *reader, int kind, const char *text)
{
    bool is_suspect = reader->follows_short_size && count_if_all_digits(text) == 3;
    reader->follows_short_size = reader->has_commas && kind == SIZE && count_if_all_digits(text) &&
                                 count_if_all_digits(text) <= 3;
    reader->size_may_be_split |= is_suspect;
    return !is_suspect || (*text != '0' && kind != START) || doubt_split_size(reader);
}

static bool read_cell(Reader *reader, char *text)
{
    int kind = reader->column < MAX_COLUMNS ? reader->kind_at[reader->column] - 1 : -1;
    if (!check_split_size(reader, kind, text))
        return false;
    if (kind < 0)
        return fail_input(reader->error,
                          "'%.60s' is under no heading; remove it, and write "
                          "numbers without commas",
                          text);
    if (kind == COLUMN_KINDS)
        return true;
    /* No flow starts after thousands of seconds, so a comma in a start is a decimal one. */
    char *comma = kind == START && !reader->has_commas ? strchr(text, ',') : NULL;
    if (comma)
        *comma = '.';
    double *cell = &reader->cells[kind];
    uint32_t gpu;
    if (kind <= TO && gpu_name_parse(text, &gpu))
        *cell = gpu;
    else if (!parse_with_unit(text, kind, cell) &&
             !quantity_parse(text, columns[kind].dimension, cell, reader->error))
        return fail_with_prefix(reader->error, "%s: ", columns[kind].name);
    if (*cell < columns[kind].min || *cell > columns[kind].max)
        return fail_input(reader->error, "%s: %.60s is out of range; give %.0f to %.0f",
                          columns[kind].name, text, columns[kind].min, columns[kind].max);
    reader->in_row |= 1U << kind;
    if (kind == START || !quantity_may_have_thousands_point(text))
        return true;
    error_set(reader->error, ERROR_INPUT,
              "%s: %s is %.0f, unless its point separates thousands; write it without the point",
              columns[kind].name, text, *cell);
    return doubt(reader);
}

static uint32_t cell_or(const Reader *reader, int kind, uint32_t otherwise)
{
    return reader->in_row >> kind & 1 ? (uint32_t)reader->cells[kind] : otherwise;
}

static bool finish_row(Reader *reader)
{
    if (reader->size_may_be_split && reader->column > reader->header_columns &&
        !doubt_split_size(reader))
        return false;
    FOR_EACH_BIT(kind, reader->in_header & STANDARD_COLUMNS & ~reader->in_row)
        return fail_input(reader->error, "%s is missing; fill it in", columns[kind].name);
    if (cell_or(reader, TRIGGER_COUNT, 0) && !cell_or(reader, AFTER_TRIGGER, 0))
        return fail_input(reader->error, "trigger_count needs after_trigger; fill that in");
    FlowRow row = {
        .from = (uint32_t)reader->cells[FROM],
        .to = (uint32_t)reader->cells[TO],
        .line = reader->line,
        .priority = reader->in_row >> PRIORITY & 1 ? (int32_t)reader->cells[PRIORITY] : UNSET,
        .dst_port = reader->in_row >> DST_PORT & 1 ? (int32_t)reader->cells[DST_PORT] : UNSET,
        .size = (Bytes)reader->cells[SIZE],
        .start = llround(reader->cells[START] * (double)SECOND),
        .after_trigger = cell_or(reader, AFTER_TRIGGER, 0),
        .trigger_count = cell_or(reader, TRIGGER_COUNT, 1),
        .send_done_trigger = cell_or(reader, SEND_DONE, 0),
        .recv_done_trigger = cell_or(reader, RECV_DONE, 0)};
    return array_push(&reader->rows, row) || fail_memory(reader->error);
}

static void on_field(void *field, size_t length, void *context)
{
    Reader *reader = context;
    if (length && !reader->failed)
        reader->failed =
            !(reader->in_header ? read_cell(reader, field) : read_heading(reader, field));
    reader->follows_short_size &= length > 0;
    reader->column++;
}

static void on_row(int terminator, void *context)
{
    (void)terminator;
    Reader *reader = context;
    if (reader->in_row && !reader->failed)
        reader->failed = !(reader->in_header ? finish_row(reader) : finish_header(reader));
    reader->column = 0;
    reader->in_row = 0;
    reader->follows_short_size = reader->size_may_be_split = false;
}

/* A spreadsheet writes a failed formula as #N/A, #REF! or the like, in any language, and a cell
 * that is too narrow as ####. A row that starts with one is not a comment. */
static bool check_comment(Reader *reader, const char *line, char delimiter)
{
    size_t length = strcspn(line, (char[]){delimiter, '\r', '\n', '\0'});
    bool is_error = reader->in_header && line[length] == delimiter && length > 1 &&
                    !isdigit((unsigned char)line[1]);
    for (size_t i = 1; i < length; i++)
        is_error &= !islower((unsigned char)line[i]) && line[i] != ' ';
    if (!is_error)
        return true;
    error_set(reader->error, ERROR_INPUT,
              "the row starts with %.*s, a spreadsheet's error; mend that cell, or remove the row",
              (int)min_i64((int64_t)length, 60), line);
    return doubt(reader);
}

static int is_space(unsigned char character)
{
    return character == ' ';
}

static bool read_rows(Reader *reader, const char *text)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    /* Spreadsheets also save with semicolons or tabs; the header shows which. */
    const char *heading = text;
    while (*heading && !heading_starts_with(heading, columns[SIZE].name))
        heading++;
    while (*heading && heading > text && !strchr("\r\n", heading[-1]))
        heading--;
    size_t header_length = strcspn(heading, "\r\n");
    for (const char *delimiter = "\t,;"; *delimiter; delimiter++)
        if (memchr(heading, *delimiter, header_length))
            csv_set_delim(&parser, (unsigned char)*delimiter);
    csv_set_space_func(&parser, csv_get_delim(&parser) == '\t' ? is_space : NULL);
    reader->has_commas = csv_get_delim(&parser) == ',';
    /* Feed the parser one line at a time, so that an error can give the line number. */
    while (*text && !reader->failed) {
        size_t length = strcspn(text, "\r\n");
        length += text[length] == '\r';
        length += text[length] == '\n';
        reader->line++;
        bool is_comment = *text == '#' || !strncasecmp(text, "sep=", strlen("sep="));
        if (*text == '#')
            reader->failed = !check_comment(reader, text, (char)csv_get_delim(&parser));
        if (!is_comment && csv_parse(&parser, text, length, on_field, on_row, reader) != length)
            reader->failed = !fail_memory(reader->error);
        text += length;
    }
    csv_fini(&parser, on_field, on_row, reader);
    csv_free(&parser);
    return !reader->failed &&
           (reader->rows.count || fail_input(reader->error, "there are no flows; " HEADER_ADVICE
                                                            ", and a row follows for each flow"));
}

/* `path` is NULL for a table that is written in the scenario. */
static bool parse(Arena *arena, const Value *value, const char *path, FlowTable *table,
                  Error *error)
{
    const char *source = path ? path : "its text";
    Reader reader = {.refuses_doubts = path != NULL, .error = error};
    bool read = read_rows(&reader, value->text);
    if (read) {
        table->source = source;
        table->rows.count = reader.rows.count;
        table->rows.items =
            arena_copy(arena, reader.rows.items, reader.rows.count, sizeof(FlowRow));
        if (reader.warning.kind)
            table->warning = arena_printf(arena, "%s:%s", source, reader.warning.message);
        read = !arena->failed || fail_memory(error);
    } else {
        error_prefix(error, "%s:%u: ", source, reader.line ? reader.line : 1);
        value_locate(value, true, error);
    }
    free(reader.rows.items);
    return read;
}

bool flow_table_parse(Arena *arena, const Value *value, FlowTable *table, Error *error)
{
    return parse(arena, value, NULL, table, error);
}

/* The CSV text is stored as ASCII. Replaces the Unicode spaces and micro signs that can be part of
 * a number with ASCII of the same length, so that the stored text parses the same. */
static char *transliterate(char *text)
{
    static const char *const spellings[][2] = {
        {"\u00a0", "  "}, {"\u2009", "   "}, {"\u202f", "   "}, {"\u00b5", " u"}, {"\u03bc", " u"}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        for (char *at = text; (at = strstr(at, spellings[i][0]));)
            at = mempcpy(at, spellings[i][1], strlen(spellings[i][1]));
    return text;
}

bool flow_table_read(Arena *arena, Value *value, FlowTable *table, Error *error)
{
    const char *path = origin_resolve_path(arena, value->text, value->origin);
    if (!path)
        return fail_memory(error);
    char *text = file_read_text(arena, path, error);
    if (!text) {
        value_locate(value, true, error);
        return false;
    }
    value->text = transliterate(text);
    if (!parse(arena, value, path, table, error))
        return false;
    text_to_ascii(text);
    value->key = "csv";
    return true;
}
