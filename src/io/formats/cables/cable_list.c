#include "io/formats/cables/cable_list.h"

#include "core/base/file.h"
#include "core/base/quantity.h"
#include "io/formats/cables/headings.h"

#include <csv.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 128, MAX_TITLE_ROWS = 20, MAX_MISTAKES_LISTED = 5, MAX_CABLES = 100000 };

typedef struct Reader {
    CableList *list; /* NULL if only the header is wanted */
    Arena *arena;
    char *cells[MAX_COLUMNS];
    size_t cell_count;
    uint32_t row;
    bool has_header;
    CableHeader header;
    size_t skipped, bare_speeds, bare_lengths, no_lengths;
} Reader;

void cable_list_mistake(CableList *list, uint32_t row, const char *format, ...)
{
    if (list->mistakes++ >= MAX_MISTAKES_LISTED)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&list->raw->arena, format, arguments);
    va_end(arguments);
    Error before = *list->error;
    if (list->mistakes == 1)
        error_set(list->error, ERROR_INPUT, "%s: row %u: %s", list->path, row, text ? text : "");
    else
        error_set(list->error, ERROR_INPUT, "%s\n  row %u: %s", before.message, row,
                  text ? text : "");
}

bool cable_list_check(CableList *list)
{
    if (list->raw->arena.failed)
        return fail_memory(list->error);
    Error before = *list->error;
    if (list->mistakes > MAX_MISTAKES_LISTED)
        error_set(list->error, ERROR_INPUT, "%s\n  and %zu more", before.message,
                  list->mistakes - MAX_MISTAKES_LISTED);
    return !list->mistakes;
}

void cable_list_note(CableList *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&list->raw->arena, format, arguments);
    va_end(arguments);
    raw_config_add_note(list->raw,
                        text ? arena_printf(&list->raw->arena, "%s: %s", list->path, text) : "");
}

static const char *cell_of(const Reader *reader, CableField field, int end)
{
    size_t column = reader->header.column[field][end];
    return column && column <= reader->cell_count ? reader->cells[column - 1] : "";
}

static bool has_any(const char *text, const char *const *words)
{
    while (*words && !strcasestr(text, *words))
        words++;
    return *words != NULL;
}
#define HAS_ANY(text, ...) has_any(text, (const char *const[]){__VA_ARGS__, NULL})

/* A "storage leaf" is a switch, and a "storage server" is storage. */
static Role role_of(const char *text)
{
    return HAS_ANY(text, "switch", "leaf", "spine", "core", "router", "aggregation") ||
                   !strcasecmp(text, "tor")
               ? ROLE_SWITCH
           : HAS_ANY(text, "storage")                                  ? ROLE_STORAGE
           : HAS_ANY(text, "server", "host", "gpu", "compute", "node") ? ROLE_SERVER
                                                                       : ROLE_UNKNOWN;
}

/* A bare number is in gigabits, in megabits as SONiC has it, or in kilobits as NetBox has it. At
 * most one of those makes it a rate of a data centre's Ethernet. */
static bool parse_bare_speed(double number, double *rate)
{
    static const double gigabits[] = {10, 25, 40, 50, 100, 200, 400, 800, 1600};
    for (size_t i = 0; i < COUNT_OF(gigabits); i++)
        if (number == gigabits[i] || number == 1e3 * gigabits[i] || number == 1e6 * gigabits[i]) {
            *rate = gigabits[i] * (double)GBPS;
            return true;
        }
    return false;
}

/* A speed may be part of a module's name, as in 400GBASE-DR4 or QSFP-DD (400GE). Ethernet's speeds
 * are in bits, whatever the case of the B. */
static bool parse_speed(Reader *reader, const char *text, double *rate)
{
    Error ignored;
    const char *unit = reader->header.speed_unit, *bracket = strchr(text, '(');
    if (quantity_parse(text, DIMENSION_NUMBER, rate, &ignored)) {
        reader->bare_speeds += !unit;
        if (!unit)
            return parse_bare_speed(*rate, rate);
        *rate *= *unit == 'G' ? 1e9 : *unit == 'M' ? 1e6 : 1e3;
        return true;
    }
    text = bracket && !isdigit((unsigned char)*text) ? bracket + 1 : text;
    size_t digits = strspn(text, "0123456789. ");
    const char *rest = text[digits] ? text + digits + 1 : "";
    bool is_name = !strncasecmp(rest, "base", 4) || !strncasecmp(rest, "be", 2) || *rest == 'E' ||
                   *rest == '-' || !strcmp(rest, "B");
    const char *plain =
        is_name ? arena_printf(reader->arena, "%.*sbps", (int)digits + 1, text) : text;
    return plain && quantity_parse(plain, DIMENSION_RATE, rate, &ignored);
}

static bool read_speed(Reader *reader, Cable *cable)
{
    const char *texts[] = {cell_of(reader, FIELD_SPEED, 0), cell_of(reader, FIELD_SPEED, 1)};
    for (int end = 0; end < 2; end++) {
        double rate;
        if (!*texts[end])
            continue;
        if (!parse_speed(reader, texts[end], &rate) || rate < 1e6 || rate > 1e14) {
            cable_list_mistake(reader->list, cable->row,
                               "the speed '%.40s' is unknown; write one such as 400G", texts[end]);
            return false;
        }
        if (cable->rate != UNSET && cable->rate != llround(rate)) {
            cable_list_mistake(
                reader->list, cable->row,
                "one end has a speed of %.40s and the other %.40s; give both the link's", texts[0],
                texts[1]);
            return false;
        }
        cable->rate = llround(rate);
    }
    bool is_missing = cable->rate == UNSET && (reader->header.column[FIELD_SPEED][0] ||
                                               reader->header.column[FIELD_SPEED][1]);
    if (is_missing)
        cable_list_mistake(reader->list, cable->row, "the speed is missing; fill it in");
    return !is_missing;
}

static double metres_in(const char *unit)
{
    static const struct {
        const char *names;
        double metres;
    } units[] = {{" m meter meters metre metres ", 1},
                 {" cm centimeters centimetres ", 0.01},
                 {" km kilometers kilometres ", 1000},
                 {" ft foot feet ' ", 0.3048},
                 {" in inches ", 0.0254}};
    char word[32];
    snprintf(word, sizeof word, " %.20s ", unit);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcasestr(units[i].names, word))
            return units[i].metres;
    return NAN;
}

static bool read_length(Reader *reader, Cable *cable)
{
    const char *text = cell_of(reader, FIELD_LENGTH, 0);
    if (!*text || !strcmp(text, "\u2014")) {
        reader->no_lengths++;
        return true;
    }
    size_t digits = strspn(text, "0123456789.,eE+-");
    const char *unit = text + digits + strspn(text + digits, " ");
    unit = *unit                                    ? unit
           : *cell_of(reader, FIELD_LENGTH_UNIT, 0) ? cell_of(reader, FIELD_LENGTH_UNIT, 0)
                                                    : reader->header.length_unit;
    reader->bare_lengths += !unit;
    char number[32];
    snprintf(number, sizeof number, "%.*s", (int)min_i64((int64_t)digits, 30), text);
    /* A comma is a decimal one, unless three digits follow. That is left to fail. */
    char *comma = strchr(number, ',');
    if (comma && strlen(comma + 1) != 3)
        *comma = '.';
    Error ignored;
    bool is_number =
        !strchr(number, ',') && quantity_parse(number, DIMENSION_NUMBER, &cable->metres, &ignored);
    cable->metres *= metres_in(unit ? unit : "m");
    if (is_number && cable->metres <= 1e7)
        return true;
    cable_list_mistake(reader->list, cable->row,
                       "the length '%.40s' is unknown; write one such as 2.5 m", text);
    return false;
}

static bool is_outside_fabric(const Reader *reader)
{
    return HAS_ANY(cell_of(reader, FIELD_ROLE, 0), "power", "console") ||
           HAS_ANY(cell_of(reader, FIELD_ROLE, 1), "power", "console") ||
           HAS_ANY(cell_of(reader, FIELD_TYPE, 0), "power", "console") ||
           HAS_ANY(cell_of(reader, FIELD_STATUS, 0), "decommission");
}

static bool has_control_character(const char *text)
{
    while (*text && !iscntrl((unsigned char)*text))
        text++;
    return *text;
}

static void read_cable(Reader *reader)
{
    Cable cable = {.rate = UNSET, .metres = UNSET, .row = reader->row};
    size_t given = 0;
    bool is_garbled = false;
    for (int end = 0; end < 2; end++) {
        cable.ends[end] =
            (CableEnd){cell_of(reader, FIELD_DEVICE, end), cell_of(reader, FIELD_PORT, end),
                       role_of(cell_of(reader, FIELD_ROLE, end))};
        given += !!*cable.ends[end].device + !!*cable.ends[end].port;
        is_garbled |= has_control_character(cable.ends[end].device) ||
                      has_control_character(cable.ends[end].port);
    }
    CableHeader again;
    if (!given || cable_header_read(&again, reader->cells, reader->cell_count))
        return;
    if (is_outside_fabric(reader))
        reader->skipped++;
    else if (given < 4 || *cable.ends[0].device == '#' || *cable.ends[1].device == '#')
        cable_list_mistake(reader->list, cable.row,
                           "a device or a port is missing, or is a spreadsheet's error; fill it "
                           "in, or remove the row");
    else if (is_garbled)
        cable_list_mistake(reader->list, cable.row,
                           "a name has a line break, a tab or a colour code in it; remove that");
    else if (reader->list->cables.count == MAX_CABLES)
        cable_list_mistake(
            reader->list, cable.row,
            "that is over the limit of %d cables; describe the fabric by its topology.kind",
            MAX_CABLES);
    else if (read_speed(reader, &cable) && read_length(reader, &cable))
        reader->arena->failed |= !array_push(&reader->list->cables, cable);
}

static void on_field(void *field, size_t length, void *context)
{
    Reader *reader = context;
    char *text = arena_printf(reader->arena, "%.*s", (int)length, field ? (const char *)field : "");
    if (!text || reader->cell_count == MAX_COLUMNS)
        return;
    for (char *at = text; (at = strstr(at, "\u00a0"));) {
        *at = ' ';
        memmove(at + 1, at + 2, strlen(at + 2) + 1);
    }
    for (length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    reader->cells[reader->cell_count++] = text + strspn(text, " \t");
}

static void on_row(int terminator, void *context)
{
    (void)terminator;
    Reader *reader = context;
    if (!reader->has_header)
        reader->has_header = cable_header_read(&reader->header, reader->cells, reader->cell_count);
    else if (reader->list && reader->cell_count)
        read_cable(reader);
    reader->cell_count = 0;
    reader->row++;
}

static int is_space(unsigned char character)
{
    return character == ' ';
}

/* Returns whether the text has a header when its cells are parted by `delimiter`. */
static bool read_rows(Reader *reader, const char *text, char delimiter)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_space_func(&parser, is_space);
    reader->row = 1;
    while (*text &&
           (reader->has_header
                ? reader->list && reader->list->cables.count + reader->list->mistakes <= MAX_CABLES
                : reader->row <= MAX_TITLE_ROWS)) {
        size_t length = strcspn(text, "\r\n");
        if (*text == '#' && (text[1] == ' ' || !memchr(text, delimiter, length)) &&
            reader->has_header && !reader->cell_count)
            reader->row++;
        else
            reader->arena->failed |=
                csv_parse(&parser, text, length, on_field, on_row, reader) != length ||
                csv_parse(&parser, "\n", 1, on_field, on_row, reader) != 1;
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    if (reader->list && reader->has_header && parser.quoted && !*text)
        cable_list_mistake(reader->list, reader->row,
                           "a quotation mark is never closed; remove it");
    csv_free(&parser);
    return reader->has_header;
}

static bool read_text(Reader *reader, const char *text)
{
    for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
        reader->cell_count = 0;
        if (read_rows(reader, text, *delimiter))
            return true;
    }
    return false;
}

bool cable_list_recognize(const char *path)
{
    Arena arena = {0};
    Error ignored;
    const char *text = file_read_text(&arena, path, &ignored);
    bool has_header = text && read_text(&(Reader){.arena = &arena}, text);
    arena_free(&arena);
    return has_header;
}

static void note_assumptions(const Reader *reader)
{
    CableList *list = reader->list;
    if (reader->skipped)
        cable_list_note(list, "%zu power, console or decommissioned cables are left out",
                        reader->skipped);
    if (list->cables.items->rate == UNSET)
        cable_list_note(list, "there is no column of speeds, so every link has topology.link_rate, "
                              "which is 400G unless you set it");
    else if (reader->bare_speeds)
        cable_list_note(list, "the speeds have no unit; row %u is read as %s",
                        list->cables.items->row,
                        format_rate((double)list->cables.items->rate).text);
    if (reader->bare_lengths)
        cable_list_note(list, "the lengths have no unit, and are read as metres");
    if (reader->no_lengths)
        cable_list_note(list,
                        "%zu cables have no length, so they have topology.cable, which is 100 m "
                        "unless you set it",
                        reader->no_lengths);
}

bool cable_list_read(CableList *list)
{
    Reader reader = {list, &list->raw->arena};
    const char *text = file_read_text(reader.arena, list->path, list->error);
    if (!text)
        return false;
    read_text(&reader, text);
    if (list->cables.count)
        note_assumptions(&reader);
    return list->cables.count || list->mistakes ||
           fail_input(list->error, "%s has no cables; add a row for each, under the headings",
                      list->path);
}
