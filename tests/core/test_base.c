/* Tests of core/base: quantities and units, spelling suggestions, arenas and files. */
#include "core/base/file.h"
#include "core/base/quantity.h"
#include "core/base/spelling.h"
#include "support/check.h"

#include <glob.h>
#include <unistd.h>

TEST(quantities_are_read_as_typed)
{
    static const struct {
        const char *text;
        Dimension dimension;
        double value;
    } cases[] = {
        {"400G", DIMENSION_RATE, 4e11},
        {"400Gbps", DIMENSION_RATE, 4e11},
        {"400 Gb/s", DIMENSION_RATE, 4e11},
        {"400gbit/s", DIMENSION_RATE, 4e11},
        {"50GB/s", DIMENSION_RATE, 4e11},
        {"1.6T", DIMENSION_RATE, 1.6e12},
        {"400kB", DIMENSION_BYTES, 4e5},
        {"1.5 MB", DIMENSION_BYTES, 1.5e6},
        {"5GiB", DIMENSION_BYTES, 5368709120.},
        {"2kib", DIMENSION_BYTES, 2048},
        {"0", DIMENSION_BYTES, 0},
        {"9000", DIMENSION_MTU, 9000},
        {"1 \u00b5s", DIMENSION_TIME, 1e6},
        {"0.5ms", DIMENSION_TIME, 5e8},
        {"2km", DIMENSION_LENGTH, 2000},
        {"7%", DIMENSION_PROBABILITY, 0.07},
        {"0.07", DIMENSION_PROBABILITY, 0.07},
        {"1/8", DIMENSION_NUMBER, 0.125},
        {"3:2", DIMENSION_RATIO, 1.5},
        {"1e3", DIMENSION_COUNT, 1000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double value = -1;
        Error error;
        assert_true(quantity_parse(cases[i].text, cases[i].dimension, &value, &error));
        assert_near(value, cases[i].value, 0);
    }
}

TEST(ambiguous_and_invalid_quantities_are_refused)
{
    static const struct {
        const char *text;
        Dimension dimension;
        const char *hint;
    } cases[] = {
        {"400", DIMENSION_BYTES, "no unit"},     {"400K", DIMENSION_BYTES, "KiB"},
        {"8Mb", DIMENSION_BYTES, "MB"},          {"1,5MB", DIMENSION_BYTES, "comma"},
        {"-1us", DIMENSION_TIME, "negative"},    {"20", DIMENSION_PROBABILITY, "20%"},
        {"120%", DIMENSION_PROBABILITY, "100%"}, {"4:0", DIMENSION_RATIO, "4:1"},
        {"1.5", DIMENSION_COUNT, "whole"},       {"0x10", DIMENSION_COUNT, "whole"},
        {"inf", DIMENSION_NUMBER, "number"},     {"1e308GB", DIMENSION_BYTES, "size"},
        {"5us", DIMENSION_RATE, "rate"},         {"", DIMENSION_TIME, "time"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double value;
        Error error;
        assert_false(quantity_parse(cases[i].text, cases[i].dimension, &value, &error));
        assert_contains(error.message, cases[i].hint);
    }
}

TEST(values_are_formatted_in_a_suitable_unit)
{
    assert_string_equal(format_bytes(950e3).text, "950 KB");
    assert_string_equal(format_bytes(999999).text, "1 MB");
    assert_string_equal(format_seconds(0.0123456).text, "12.35 ms");
    assert_string_equal(format_rate(4e11).text, "400 Gb/s");
}

TEST(swapped_letters_are_one_edit)
{
    Suggestion suggestion = {.typed = "kmni"};
    suggestion_offer(&suggestion, "kmax");
    suggestion_offer(&suggestion, "kmin");
    suggestion_offer(&suggestion, "pmax");
    assert_string_equal(suggestion.nearest, "kmin");
    assert_int_equal(suggestion.distance, 1);
}

TEST(an_arena_aligns_and_reports_failure)
{
    Arena arena = {0};
    assert_non_null(arena_alloc(&arena, 3, 1));
    assert_int_equal((uintptr_t)arena_alloc(&arena, 2, 64) % 64, 0);
    assert_false(arena.failed);
    assert_null(arena_alloc(&arena, SIZE_MAX / 2, 4));
    assert_true(arena.failed);
    arena_free(&arena);
}

TEST(the_byte_order_mark_is_stripped)
{
    assert_string_equal(read_file(write_file("a.txt", "\xef\xbb\xbfseed: 1")), "seed: 1");
    assert_string_equal(file_resolve_path(scratch_arena(), "a/b.yaml", "c.csv"), "a/c.csv");
    assert_string_equal(file_resolve_path(scratch_arena(), "a/b.yaml", "/c.csv"), "/c.csv");
}

static void write_new(const char *path, bool commits)
{
    Output output;
    Error error;
    require(output_open(&output, path, &error));
    fputs("new", output.stream);
    fflush(output.stream);
    assert_string_equal(read_file(path), "old");
    if (commits)
        assert_true(output_commit(&output, &error));
    else
        output_discard(&output);
}

TEST(output_replaces_a_file_only_when_complete)
{
    write_new(write_file("out", "old"), false);
    assert_string_equal(read_file("out"), "old");
    require(symlink("out", "link") == 0);
    write_new("link", true);
    assert_string_equal(read_file("out"), "new");
    glob_t found;
    assert_int_equal(glob("*.part", 0, NULL, &found), GLOB_NOMATCH);
}

TEST(a_full_device_is_a_system_error)
{
    Output output;
    Error error;
    require(output_open(&output, "/dev/full", &error));
    fputs("anything", output.stream);
    assert_false(output_commit(&output, &error));
    assert_int_equal(error.kind, ERROR_SYSTEM);
    assert_contains(error.message, "space");
}

TEST(digits_never_take_an_exponent)
{
    assert_string_equal(format_digits(163.4, 2).text, "163");
    assert_string_equal(format_digits(99.7, 2).text, "100");
    assert_string_equal(format_digits(2.5, 3).text, "2.5");
    assert_string_equal(format_digits(0.0000312, 2).text, "0.000031");
    assert_string_equal(format_digits(0, 2).text, "0");
}

RUN_TESTS(CASE(quantities_are_read_as_typed), CASE(ambiguous_and_invalid_quantities_are_refused),
          CASE(values_are_formatted_in_a_suitable_unit), CASE(swapped_letters_are_one_edit),
          CASE(an_arena_aligns_and_reports_failure), CASE(the_byte_order_mark_is_stripped),
          CASE(output_replaces_a_file_only_when_complete), CASE(a_full_device_is_a_system_error),
          CASE(digits_never_take_an_exponent))
