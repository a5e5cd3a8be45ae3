#include "core/base/tokenizer.h"

#include "core/base/file.h"
#include "core/base/units.h"

#include <math.h>
#include <string.h>

#define WHITESPACE " \t\v\f\r\n"

/* A spreadsheet writes these in a cell whose formula failed. A row that starts with one must not
 * vanish as a comment. */
static bool is_spreadsheet_error(const char *text)
{
    static const char *const errors[] = {"#N/A",   "#REF!", "#VALUE!", "#DIV/0!",
                                         "#NAME?", "#NUM!", "#NULL!"};
    for (size_t i = 0; *text == '#' && i < COUNT_OF(errors); i++)
        if (!strncmp(text, errors[i], strlen(errors[i])))
            return true;
    return false;
}

/* Skips whitespace and comments up to the next token, and terminates the previous token. */
static void skip_whitespace(Tokenizer *tokenizer)
{
    char *end = tokenizer->rest;
    while (*tokenizer->rest && strchr(WHITESPACE "#{", *tokenizer->rest) &&
           !is_spreadsheet_error(tokenizer->rest)) {
        const char *at = tokenizer->rest;
        tokenizer->next_line += *at == '\n' || (*at == '\r' && at[1] != '\n');
        tokenizer->rest += strchr(WHITESPACE, *at) ? 1 : strcspn(at, "\r\n");
    }
    if (end < tokenizer->rest)
        *end = '\0';
}

bool tokenizer_open(Tokenizer *tokenizer, Arena *arena, const char *path, Error *error)
{
    *tokenizer = (Tokenizer){path, file_read_text(arena, path, error), 1, 1, error};
    if (tokenizer->rest)
        skip_whitespace(tokenizer);
    return tokenizer->rest != NULL;
}

bool tokenizer_look_ahead(const Tokenizer *tokenizer, Arena *arena, Tokenizer *ahead)
{
    *ahead = *tokenizer;
    ahead->rest = arena_copy(arena, tokenizer->rest, strlen(tokenizer->rest) + 1, 1);
    return ahead->rest || fail_memory(tokenizer->error);
}

const char *tokenizer_next(Tokenizer *tokenizer)
{
    if (!tokenizer_has_more(tokenizer))
        return NULL;
    const char *token = tokenizer->rest;
    tokenizer->line = tokenizer->next_line;
    tokenizer->rest += strcspn(token, WHITESPACE);
    skip_whitespace(tokenizer);
    return token;
}

void tokenizer_skip_line(Tokenizer *tokenizer)
{
    while (tokenizer_line_has_more(tokenizer))
        tokenizer_next(tokenizer);
}

size_t tokenizer_read_line(Tokenizer *tokenizer, const char **row, size_t capacity)
{
    size_t count = 0;
    for (; count ? tokenizer_line_has_more(tokenizer) : tokenizer_has_more(tokenizer); count++) {
        const char *token = tokenizer_next(tokenizer);
        if (count < capacity)
            row[count] = token;
    }
    return count;
}

bool tokenizer_read_row(Tokenizer *tokenizer, const char **row, size_t count, const char *what,
                        const char *form)
{
    if (!tokenizer_has_more(tokenizer))
        return fail_on_line(tokenizer,
                            "the file ends here, before %s; add what is missing, or lower "
                            "the count on its first line",
                            what);
    for (size_t i = 0; i < count; i++) {
        const char *separator = i == 1 ? strpbrk(row[0], ",;") : NULL;
        if (separator)
            return fail_on_line(tokenizer,
                                "the fields of %s are separated by '%c'; use spaces, as ns-3 needs",
                                what, *separator);
        if (i && !tokenizer_line_has_more(tokenizer))
            return fail_on_line(tokenizer,
                                "this is not %s, which has the %zu fields `%s`; mend it, or "
                                "the count on the first line",
                                what, count, form);
        row[i] = tokenizer_next(tokenizer);
    }
    return true;
}

bool tokenizer_parse(const Tokenizer *tokenizer, const char *token, const char *what,
                     Dimension dimension, double *value)
{
    if (*token == '"')
        return fail_on_line(tokenizer,
                            "%s: %.60s is in quotes, which ns-3 does not read; remove them", what,
                            token);
    bool has_no_unit = dimension >= DIMENSION_RATE && !token[strspn(token, "0123456789.eE+-")];
    if (!quantity_parse(token, has_no_unit ? DIMENSION_NUMBER : dimension, value, tokenizer->error))
        return fail_with_prefix(tokenizer->error, "%s:%u: %s: ", tokenizer->path, tokenizer->line,
                                what);
    if (has_no_unit && dimension == DIMENSION_TIME)
        *value *= (double)SECOND;
    return true;
}

double token_number(const char *token)
{
    Error ignored;
    double number;
    return quantity_parse(token, DIMENSION_NUMBER, &number, &ignored) ? number : NAN;
}
