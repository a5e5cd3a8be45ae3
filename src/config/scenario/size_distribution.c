#include "config/scenario/size_distribution.h"

#include "config/scenario/bundled.h"
#include "core/base/file.h"
#include "core/base/quantity.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define BUNDLED_SIZES "models/sizes"
#define MAX_FLOW_SIZE 1e15

static bool add_line(Arena *arena, Value *list, char *line, Origin origin, Error *error)
{
    static const char blanks[] = " \t,;";
    line[strcspn(line, "#")] = '\0';
    char *rest;
    const char *bytes = strtok_r(line, blanks, &rest), *percent = strtok_r(NULL, blanks, &rest);
    if (!bytes)
        return true;
    double number;
    if (!percent || strtok_r(NULL, blanks, &rest) ||
        !quantity_parse(bytes, DIMENSION_NUMBER, &number, error))
        return fail_input(error,
                          "%s:%u: write two numbers with a space between: bytes, and the "
                          "percentage of flows up to that size",
                          origin.source, origin.line);
    Value *point = value_add(arena, list, NULL, VALUE_LIST, origin);
    return (point &&
            value_add_text(arena, point, NULL, arena_printf(arena, "%sB", bytes), origin) &&
            value_add_text(arena, point, NULL, percent, origin)) ||
           fail_memory(error);
}

/* A file's shares are fractions if the last one is 1, and percentages otherwise. */
static bool add_percent_signs(Arena *arena, Value *list, Error *error)
{
    double last;
    if (!list->last || (quantity_parse(list->last->last->text, DIMENSION_NUMBER, &last, error) &&
                        last == 1 && !strchr(list->last->last->text, '%')))
        return true;
    for (Value *point = list->first; point; point = point->next)
        if (!strchr(point->last->text, '%') &&
            !(point->last->text = arena_printf(arena, "%s%%", point->last->text)))
            return fail_memory(error);
    return true;
}

static bool inline_file(Arena *arena, Value *value, Error *error)
{
    const char *path = origin_resolve_path(arena, value->text, value->origin);
    if (!path)
        return fail_memory(error);
    char *text = file_read_text(arena, path, error);
    if (!text) {
        error_prefix(error, "this is not a size with a unit, nor a distribution that `rocesim "
                            "list` names, so it must be a file; ");
        value_locate(value, true, error);
        return false;
    }
    value->kind = VALUE_LIST;
    value->text = NULL;
    Origin origin = {
        .source = path, .base = path, .line = 1, .column = 1, .layer = value->origin.layer};
    for (; text; origin.line++) {
        bool ends_in_crlf = !strncmp(text + strcspn(text, "\r\n"), "\r\n", 2);
        if (!add_line(arena, value, strsep(&text, "\r\n"), origin, error))
            return false;
        if (text && ends_in_crlf)
            text++;
    }
    return add_percent_signs(arena, value, error);
}

/* A file of the user's comes before a bundled distribution of the same name. */
static bool inline_named(Arena *arena, Value *value, Error *error)
{
    const char *path = origin_resolve_path(arena, value->text, value->origin);
    if (!bundled_has(BUNDLED_SIZES, value->text) || (path && access(path, F_OK) == 0))
        return inline_file(arena, value, error);
    const Value *bundled =
        bundled_read(arena, BUNDLED_SIZES, value->text, value->origin.layer, error);
    value->kind = VALUE_LIST;
    value->text = NULL;
    for (const Value *point = bundled ? value_child(bundled, "sizes")->first : NULL; point;
         point = point->next)
        value_add_copy(arena, value, NULL, point);
    return bundled && (!arena->failed || fail_memory(error));
}

static bool add_point(const Value *item, SizeDistribution *sizes, Error *error)
{
    if (item->kind != VALUE_LIST || item->count != 2 || !item->first->text || !item->last->text)
        return fail_at(item, error,
                       "write a point as [size, share of flows up to it], such as [1MB, 90%%]");
    SizePoint point;
    if (!quantity_parse(item->first->text, DIMENSION_BYTES, &point.bytes, error) ||
        !quantity_parse(item->last->text, DIMENSION_PROBABILITY, &point.share, error)) {
        value_locate(item, true, error);
        return false;
    }
    if (point.bytes > MAX_FLOW_SIZE)
        return fail_at(item, error, "the size is above the limit of %s",
                       format_bytes(MAX_FLOW_SIZE).text);
    if (!sizes->count)
        sizes->items[sizes->count++] = (SizePoint){point.bytes, 0};
    SizePoint before = sizes->items[sizes->count - 1];
    if (point.bytes < before.bytes || point.share < before.share)
        return fail_at(item, error,
                       "this point is below the one before; sizes and shares must both rise");
    sizes->items[sizes->count++] = point;
    return true;
}

bool size_distribution_parse(Arena *arena, Value *value, SizeDistribution *sizes, Error *error)
{
    double single_size = 0;
    bool is_single =
        value->text && quantity_parse(value->text, DIMENSION_BYTES, &single_size, error);
    if (value->text && !is_single && !inline_named(arena, value, error))
        return false;
    sizes->items = arena_array(arena, SizePoint, value->count + 2);
    if (!sizes->items)
        return fail_memory(error);
    if (is_single) {
        sizes->items[sizes->count++] = (SizePoint){single_size, 0};
        sizes->items[sizes->count++] = (SizePoint){single_size, 1};
    }
    for (const Value *item = value->first; item; item = item->next)
        if (!add_point(item, sizes, error))
            return false;
    if (!sizes->count || sizes->items[sizes->count - 1].share != 1)
        return fail_at(
            value->last ? value->last : value, error,
            "the distribution must end at 100%% (in a file, 100 or 1); its shares are cumulative");
    double mean = size_distribution_mean(sizes);
    return (mean >= 1 && mean <= MAX_FLOW_SIZE) ||
           fail_at(value, error, "the mean size is out of range; give 1 B to %s",
                   format_bytes(MAX_FLOW_SIZE).text);
}

double size_distribution_mean(const SizeDistribution *sizes)
{
    double mean = 0;
    for (size_t i = 1; i < sizes->count; i++) {
        SizePoint low = sizes->items[i - 1], high = sizes->items[i];
        mean += (high.share - low.share) * (low.bytes + high.bytes) / 2;
    }
    return mean;
}

Bytes size_distribution_at(const SizeDistribution *sizes, double share)
{
    size_t i = 1;
    while (i + 1 < sizes->count && sizes->items[i].share <= share)
        i++;
    SizePoint low = sizes->items[i - 1], high = sizes->items[i];
    double fraction = high.share > low.share ? (share - low.share) / (high.share - low.share) : 0;
    return max_i64(1, llround(low.bytes + fraction * (high.bytes - low.bytes)));
}

bool size_distribution_reaches(const SizeDistribution *sizes, Bytes above, Bytes up_to)
{
    for (size_t i = 1; i < sizes->count; i++) {
        SizePoint low = sizes->items[i - 1], high = sizes->items[i];
        if (high.share > low.share && high.bytes > (double)above &&
            (low.bytes < (double)up_to || high.bytes <= (double)up_to))
            return true;
    }
    return false;
}

bool size_bins_parse(Arena *arena, const Value *value, SizeBins *bins, Error *error)
{
    if (value->kind != VALUE_LIST || !value->count || value->count > MAX_SIZE_BINS)
        return fail_at(value, error, "give a list of 1 to %d sizes, such as [10KB, 1MB]",
                       MAX_SIZE_BINS);
    if (!(bins->items = arena_array(arena, Bytes, value->count)))
        return fail_memory(error);
    for (const Value *item = value->first; item; item = item->next) {
        double bytes;
        if (!quantity_parse(item->text ? item->text : "", DIMENSION_BYTES, &bytes, error)) {
            value_locate(item, true, error);
            return false;
        }
        if (bytes > MAX_FLOW_SIZE ||
            llround(bytes) <= (bins->count ? bins->items[bins->count - 1] : 0))
            return fail_at(item, error, "each size must be above the one before, from 1 B to %s",
                           format_bytes(MAX_FLOW_SIZE).text);
        bins->items[bins->count++] = llround(bytes);
    }
    return true;
}
