/* Helpers that print JSON results as readable text: lines under headings, on standard output. */
#pragma once

#include "analysis/summary/summary.h"

/* Replaces a control character with a space, because one in a user's text could control the
 * terminal. */
static inline char sanitize_char(char character)
{
    return (char)((unsigned char)character < ' ' || character == '\x7f' ? ' ' : character);
}

typedef struct Printable {
    char text[256];
} Printable;

/* Returns the string at `path`, sanitized, and truncated to fit. */
Printable text_at(const json_t *object, const char *path);
bool text_equals(const json_t *object, const char *path, const char *word);

#define BYTES_AT(object, path) format_bytes(number_at(object, path)).text
#define SECONDS_AT(object, path) format_seconds(number_at(object, path)).text

/* Names what sets the bound of a job or a step. */
const char *limit_name(const json_t *bounded);

void print_json(const json_t *object);
void print_sanitized(const char *text);

/* All of these but print_count() start a new line. */
void print_paragraph(const char *text);
void print_heading(const char *word);
void print_count(const char *before, double count, const char *one, const char *many);
void print_fabric(const json_t *fabric);
void print_findings(const json_t *findings, const char *heading, const char *if_none);
