/* The simulator's units of time, size and rate, with conversions and formatting for display. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int64_t Time; /* picoseconds */
typedef int64_t Bytes;
typedef int64_t Rate; /* bits per second */

#define NANOSECOND ((Time)1000)
#define MICROSECOND (1000 * NANOSECOND)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define NEVER INT64_MAX
/* No run goes past this time, so sums of times cannot overflow. */
#define LAST_TIME (1000000 * SECOND)

#define KIB ((Bytes)1024)
#define MIB (1024 * KIB)
#define GBPS ((Rate)1000000000)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline int64_t min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t divide_up(int64_t total, int64_t part)
{
    return (total + part - 1) / part;
}

static inline double seconds_of(Time time)
{
    return (double)time / (double)SECOND;
}

/* Returns the time to transmit `bytes` at `rate`, in seconds. */
static inline double seconds_at(double bytes, Rate rate)
{
    return 8 * bytes / (double)rate;
}

/* Returns how many bytes are transmitted in `time` at `rate`, rounded up. */
Bytes bytes_in(Time time, Rate rate);

/* A short string that is returned by value, so that a call can be used directly as an argument. */
typedef struct Label {
    char text[32];
} Label;

/* Each of these formats a value to four significant digits, in a unit that suits its magnitude. */
Label format_bytes(double bytes);
Label format_seconds(double seconds);
Label format_rate(double bits_per_second);

/* Rounds to so many significant digits, or to a whole number if that has more. It never writes an
 * exponent. */
Label format_digits(double number, int digits);

/* Rounds a number that is not negative, and puts commas between its thousands. */
Label format_whole(double number);
