/* Splits a file into whitespace-separated tokens, and tracks the line of each for error
 * messages. */
#pragma once

#include "core/base/arena.h"
#include "core/base/quantity.h"

#include <stdint.h>

typedef struct Tokenizer {
    const char *path;
    char *rest;
    uint32_t line;      /* of the token last returned */
    uint32_t next_line; /* of the next token */
    Error *error;
} Tokenizer;

bool tokenizer_open(Tokenizer *tokenizer, Arena *arena, const char *path, Error *error);

/* Makes `ahead` read the rest of the file from a copy in `arena`, so that `tokenizer` stays where
 * it is. */
bool tokenizer_look_ahead(const Tokenizer *tokenizer, Arena *arena, Tokenizer *ahead);

/* Returns the next token, or NULL at the end of the file. A token that starts with # or { begins a
 * comment, which runs to the end of the line. */
const char *tokenizer_next(Tokenizer *tokenizer);
void tokenizer_skip_line(Tokenizer *tokenizer);

static inline bool tokenizer_has_more(const Tokenizer *tokenizer)
{
    return *tokenizer->rest;
}

static inline bool tokenizer_line_has_more(const Tokenizer *tokenizer)
{
    return tokenizer_has_more(tokenizer) && tokenizer->next_line == tokenizer->line;
}

/* Reads a whole line, and returns how many tokens it has. The first `capacity` go in `row`. */
size_t tokenizer_read_line(Tokenizer *tokenizer, const char **row, size_t capacity);

/* Reads `count` tokens from one line into `row`. For error messages, `what` names the row and
 * `form` lists its fields. */
bool tokenizer_read_row(Tokenizer *tokenizer, const char **row, size_t count, const char *what,
                        const char *form);

/* Parses a token of the current line as a quantity. A rate with no unit is in bit/s, and a time
 * with no unit is in seconds. */
bool tokenizer_parse(const Tokenizer *tokenizer, const char *token, const char *what,
                     Dimension dimension, double *value);

/* Returns the value of a token that is a plain number, or else NAN. */
double token_number(const char *token);

#define fail_on_line(tokenizer, ...)                                                               \
    (error_set((tokenizer)->error, ERROR_INPUT, __VA_ARGS__),                                      \
     fail_with_prefix((tokenizer)->error, "%s:%u: ", (tokenizer)->path, (tokenizer)->line))
