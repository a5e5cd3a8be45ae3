#include "config/scenario/gpu_set.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A few bytes of YAML can name a million GPUs, so a set larger than SMALL_SET is refused once the
 * scenario takes MAX_SCENARIO_BYTES of memory. */
enum { SMALL_SET = 64, MAX_SCENARIO_BYTES = 400 * 1000 * 1000 };

/* Reads "5" or "gpu5" with the spaces around it, and advances `*text`. A number that is too large
 * is clamped to MAX_GPUS. */
static bool scan_gpu(const char **text, uint32_t *gpu)
{
    const char *digits = *text + strspn(*text, " ");
    digits += strncasecmp(digits, "gpu", 3) != 0 ? 0 : 3;
    if (!isdigit((unsigned char)*digits))
        return false;
    char *end;
    unsigned long number = strtoul(digits, &end, 10);
    *gpu = number < MAX_GPUS ? (uint32_t)number : MAX_GPUS;
    *text = end + strspn(end, " ");
    return true;
}

bool gpu_name_parse(const char *name, uint32_t *gpu)
{
    return !strncasecmp(name, "gpu", 3) && scan_gpu(&name, gpu) && !*name;
}

/* Like scan_gpu, for "storage5". With `may_be_bare`, "5" means the same. */
static bool scan_storage(const char **text, uint32_t *node, bool may_be_bare)
{
    const char *digits = *text + strspn(*text, " ");
    bool is_named = !strncasecmp(digits, "storage", strlen("storage"));
    digits += is_named ? strlen("storage") : 0;
    if (!(is_named || may_be_bare) || !isdigit((unsigned char)*digits) || !scan_gpu(&digits, node))
        return false;
    *text = digits;
    return true;
}

/* Adds the GPUs of one item to the set. The first pass, in which `set->items` is NULL, only counts
 * them. */
static bool add_ranges(const Value *item, GpuSet *set, Error *error)
{
    for (const char *text = item->text ? item->text : "";; text++) {
        uint32_t first = 0;
        bool is_storage = scan_storage(&text, &first, false),
             valid = is_storage || scan_gpu(&text, &first);
        uint32_t last = first;
        if (valid && *text == '-') {
            text++;
            valid = is_storage ? scan_storage(&text, &last, true) : scan_gpu(&text, &last);
        }
        if (!valid || last < first || (*text && *text != ','))
            return fail_at(item, error, "'%.60s' is not a set of GPUs; write 5, 1-16 or [0-3, 8]",
                           item->text ? item->text : "this");
        if (last >= MAX_GPUS || set->count + last - first >= MAX_GPUS)
            return fail_at(item, error, "%.60s is past the limit of %d GPUs", item->text, MAX_GPUS);
        for (uint32_t gpu = first; gpu <= last; gpu++, set->count++)
            if (set->items)
                set->items[set->count] = is_storage ? FIRST_STORAGE + gpu : gpu;
        if (!*text)
            return true;
    }
}

static bool add_items(const Value *value, GpuSet *set, Error *error)
{
    set->count = 0;
    for (const Value *item = value_first_item(value); item; item = value_next_item(value, item))
        if (!add_ranges(item, set, error))
            return false;
    return set->count || fail_at(value, error, "the list is empty; name a GPU");
}

bool gpu_set_parse(Arena *arena, const Value *value, GpuSet *set, Error *error)
{
    *set = (GpuSet){0};
    if (value->text && !strcasecmp(value->text, "all"))
        return true;
    if (value->text && !strcasecmp(value->text, "storage")) {
        *set = (GpuSet){arena_copy(arena, &(uint32_t){ALL_STORAGE}, 1, sizeof(uint32_t)), 1};
        return set->items || fail_memory(error);
    }
    if (!add_items(value, set, error))
        return false;
    if (set->count > SMALL_SET && arena->total_bytes > MAX_SCENARIO_BYTES)
        return fail_at(value, error,
                       "the scenario's sets of GPUs take over %s; use fewer entries, or `all`",
                       format_bytes(MAX_SCENARIO_BYTES).text);
    set->items = arena_array(arena, uint32_t, set->count);
    return set->items ? add_items(value, set, error) : fail_memory(error);
}
