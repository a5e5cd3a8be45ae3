#include "io/formats/nccl_log.h"

#include "core/base/file.h"
#include "core/base/quantity.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 32, MAX_RANKS = 4096, MAX_ROWS = 2000, RESULT_WORDS = 8, NOT_SIMULATED = -2 };

/* What an older log's rows show of its collective, which it does not name. */
typedef struct Clues {
    double bus_factor; /* busbw over algbw, in the row with the most digits for it */
    double best_algbw;
    bool reduces, has_root, is_checked, is_checked_in_place;
} Clues;

typedef struct Reader {
    NcclLogs *logs;
    const char *path;
    uint32_t line;
    size_t rows_in_all;
    int collective; /* UNSET unless the log names it */
    Clues clues;
    ARRAY(const char *) hosts;
    ARRAY(NcclRank) ranks;
    ARRAY(NcclRow) rows;
    Error *error;
} Reader;

static bool note(Reader *reader, const char *text)
{
    const char *placed =
        arena_printf(&reader->logs->arena, "%s:%u: %s", reader->path, reader->line, text);
    return (placed && array_push(&reader->logs->notes, placed)) || fail_memory(reader->error);
}

static int collective_named(const char *text)
{
    static const struct {
        const char *program;
        int collective;
    } programs[] = {{"all_reduce_perf", COLLECTIVE_ALL_REDUCE},
                    {"all_gather_perf", COLLECTIVE_ALL_GATHER},
                    {"reduce_scatter_perf", COLLECTIVE_REDUCE_SCATTER},
                    {"alltoall_perf", COLLECTIVE_ALL_TO_ALL},
                    {"sendrecv_perf", COLLECTIVE_SEND_RECV},
                    {"broadcast_perf", COLLECTIVE_BROADCAST},
                    {"reduce_perf", COLLECTIVE_REDUCE}};
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        if (strstr(text, programs[i].program))
            return programs[i].collective;
    return NOT_SIMULATED;
}

/* All-to-all and send-recv are the two that are never checked in place. */
static int collective_from_clues(Clues clues, double ranks)
{
    bool is_whole = fabs(clues.bus_factor - 1) < 0.5 / ranks,
         is_send = clues.is_checked && !clues.is_checked_in_place;
    if (is_send)
        return clues.reduces ? COLLECTIVE_SEND_RECV : COLLECTIVE_ALL_TO_ALL;
    if (clues.has_root)
        return !is_whole ? NOT_SIMULATED : clues.reduces ? COLLECTIVE_REDUCE : COLLECTIVE_BROADCAST;
    if (clues.reduces && !is_whole)
        return clues.bus_factor > 1 ? COLLECTIVE_ALL_REDUCE : COLLECTIVE_REDUCE_SCATTER;
    if (!clues.is_checked)
        return clues.reduces && ranks > 2 ? COLLECTIVE_SEND_RECV : UNSET;
    return clues.reduces ? COLLECTIVE_ALL_REDUCE : COLLECTIVE_ALL_GATHER;
}

/* A launcher that shows each rank only its own GPU makes every device 0. */
static void renumber_repeated_devices(NcclRank *ranks, size_t count)
{
    bool repeats = false;
    for (size_t i = 0; i < count; i++)
        for (size_t before = 0; before < i; before++)
            repeats |=
                ranks[before].server == ranks[i].server && ranks[before].device == ranks[i].device;
    for (size_t i = 0; repeats && i < count; i++) {
        ranks[i].device = 0;
        for (size_t before = 0; before < i; before++)
            ranks[i].device += ranks[before].server == ranks[i].server;
    }
}

static bool end_test(Reader *reader)
{
    if (!reader->rows.count)
        return true;
    Arena *arena = &reader->logs->arena;
    renumber_repeated_devices(reader->ranks.items, reader->ranks.count);
    NcclTest test = {reader->path,
                     reader->collective == UNSET
                         ? collective_from_clues(reader->clues, (double)reader->ranks.count)
                         : reader->collective,
                     {arena_copy(arena, reader->ranks.items, reader->ranks.count, sizeof(NcclRank)),
                      reader->ranks.count},
                     (uint32_t)reader->hosts.count,
                     {arena_copy(arena, reader->rows.items, reader->rows.count, sizeof(NcclRow)),
                      reader->rows.count}};
    reader->rows.count = reader->ranks.count = reader->hosts.count = 0;
    reader->collective = UNSET;
    reader->clues = (Clues){0};
    if (test.collective == NOT_SIMULATED || test.ranks.count == 1)
        return note(reader, "the test that ends here is left out, because it has one rank or a "
                            "collective that is not simulated");
    if (test.collective == UNSET)
        return fail_input(
            reader->error,
            "the rows above do not show which collective they time; put a line such as "
            "'# Collective test starting: all_gather_perf' before that test");
    return (!arena->failed && array_push(&reader->logs->tests, test)) || fail_memory(reader->error);
}

static const char *word_after(char *const *words, size_t count, const char *label)
{
    for (size_t i = 0; i + 1 < count; i++)
        if (!strcmp(words[i], label))
            return words[i + 1];
    return NULL;
}

static bool read_rank(Reader *reader, char *const *words, size_t count)
{
    const char *host = word_after(words, count, "on"), *device = word_after(words, count, "device"),
               *group = word_after(words, count, "Group");
    if (!host || !device || !end_test(reader))
        return !host || !device;
    if (group && strcmp(group, "0") != 0)
        return fail_input(reader->error,
                          "the ranks are in several groups; run the test without NCCL_TESTS_SPLIT");
    /* A test that failed before its first row leaves its ranks behind. */
    if (!strcmp(word_after(words, count, "Rank"), "0"))
        reader->ranks.count = reader->hosts.count = 0;
    if (reader->ranks.count == MAX_RANKS)
        return fail_input(reader->error, "there are over %d ranks, the limit; use a smaller run",
                          MAX_RANKS);
    NcclRank rank = {
        0, (uint32_t)min_i64((int64_t)(strtoul(device, NULL, 10) & INT32_MAX), MAX_RANKS)};
    while (rank.server < reader->hosts.count && strcmp(reader->hosts.items[rank.server], host) != 0)
        rank.server++;
    return ((rank.server < reader->hosts.count || array_push(&reader->hosts, host)) &&
            array_push(&reader->ranks, rank)) ||
           fail_memory(reader->error);
}

static double number_of(const char *word)
{
    double number;
    Error ignored;
    return quantity_parse(word, DIMENSION_NUMBER, &number, &ignored) ? number : NAN;
}

static bool is_whole_number(const char *word)
{
    return isdigit((unsigned char)*word) && !word[strspn(word, "0123456789")];
}

/* size count type [redop] [root], and then time, algbw, busbw and #wrong, out of place and in
 * place. Before version 2.13 the last was the largest error, which is below 1. */
static bool read_row(Reader *reader, char *const *words, size_t count)
{
    size_t at = 3;
    bool has_operation = at < count && isalpha((unsigned char)*words[at]);
    reader->clues.reduces = has_operation && strcmp(words[at], "none") != 0;
    at += has_operation;
    if (count > at + RESULT_WORDS && !strchr(words[at], '.') && strlen(words[at]) <= 4)
        reader->clues.has_root = *words[at++] != '-';
    if (count < at + RESULT_WORDS || !(number_of(words[at]) + number_of(words[at + 4]) < 1e10))
        return note(reader, "the row is cut short or broken, and is left out");
    char *const *result = words + at;
    NcclRow row = {llround(fmin(number_of(words[0]), 1e15)), number_of(result[0]) / 1e6,
                   number_of(result[4]) / 1e6,
                   number_of(result[3]) >= 1 || number_of(result[7]) >= 1, reader->line};
    if (!reader->ranks.count)
        return fail_input(reader->error, "no '#  Rank' lines come before this row, so the run's "
                                         "shape is unknown; give the whole log");
    if (++reader->rows_in_all > MAX_ROWS)
        return fail_input(reader->error, "there are over %d rows, the limit; give fewer sizes",
                          MAX_ROWS);
    reader->clues.is_checked = !isnan(number_of(result[3]));
    reader->clues.is_checked_in_place = !isnan(number_of(result[7]));
    if (number_of(result[1]) > reader->clues.best_algbw) {
        reader->clues.best_algbw = number_of(result[1]);
        reader->clues.bus_factor = number_of(result[2]) / number_of(result[1]);
    }
    return !row.size || !(row.seconds > 0) || array_push(&reader->rows, row) ||
           fail_memory(reader->error);
}

static bool read_line(Reader *reader, char *line)
{
    const char *start = strstr(line, "Collective test starting:");
    if (start) {
        bool is_ended = end_test(reader);
        reader->collective = collective_named(start);
        return is_ended;
    }
    /* mpirun --tag-output and srun --label put the rank before each line. */
    size_t digits = strspn(line, " 0123456789");
    char *tag = strstr(line, "<stdout>:"), *words[MAX_WORDS], *rest;
    line = tag ? tag + strlen("<stdout>:") : line[digits] == ':' ? line + digits + 1 : line;
    size_t count = 0;
    for (char *word = strtok_r(line, " \t\r", &rest); word && count < MAX_WORDS;
         word = strtok_r(NULL, " \t\r", &rest))
        words[count++] = word;
    if (count > 2 && !strcmp(words[0], "#") && !strcmp(words[1], "Rank"))
        return read_rank(reader, words, count);
    return count < 3 || !is_whole_number(words[0]) || !is_whole_number(words[1]) ||
           !isalpha((unsigned char)*words[2]) || read_row(reader, words, count);
}

bool nccl_logs_read(NcclLogs *logs, const char *path, Error *error)
{
    char *text = file_read_text(&logs->arena, path, error);
    if (!text)
        return false;
    Reader reader = {logs, path, .collective = UNSET, .error = error};
    size_t before = logs->tests.count;
    bool is_read = true;
    for (char *end; is_read && *text; text = end) {
        size_t length = strcspn(text, "\r\n");
        end = text + length + (text[length] == '\r');
        end += *end == '\n';
        text[length] = '\0';
        reader.line++;
        is_read = read_line(&reader, text);
    }
    is_read =
        (is_read && end_test(&reader)) || fail_with_prefix(error, "%s:%u: ", path, reader.line);
    free(reader.hosts.items);
    free(reader.ranks.items);
    free(reader.rows.items);
    return is_read && (logs->tests.count > before ||
                       fail_input(error,
                                  "%s has no times of a collective on two or more ranks; give what "
                                  "a program such as all_reduce_perf printed",
                                  path));
}

void nccl_logs_free(NcclLogs *logs)
{
    free(logs->tests.items);
    free(logs->notes.items);
    arena_free(&logs->arena);
}
