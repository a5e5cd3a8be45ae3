#include "workload/flows/flow_selection.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool pick_by_name(bool *is_picked, const Flows *flows, const char *name)
{
    bool has_any = false;
    for (size_t i = 0; i < flows->list.count; i++)
        if (!strcmp(flows->entries[flows->list.items[i].entry].name, name))
            has_any = is_picked[i] = true;
    return has_any;
}

static bool pick_rows(bool *is_picked, const Flows *flows, const char *text)
{
    char *end;
    unsigned long long first = strtoull(text, &end, 10), last = first;
    if (*end == '-' && isdigit((unsigned char)end[1]))
        last = strtoull(end + 1, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || first > last || last >= flows->list.count)
        return false;
    memset(is_picked + first, true, last - first + 1);
    return true;
}

bool *flow_selection_make(Arena *arena, const Flows *flows, NameList names, const Value *key,
                          Error *error)
{
    bool *is_picked = arena_array(arena, bool, flows->list.count + 1);
    bool is_made = is_picked || fail_memory(error);
    if (is_made && !flows->list.count)
        is_made = fail_at(key, error,
                          "the scenario has no flows, and a job's messages are not among them; add "
                          "an entry to flows, or remove this");
    for (size_t i = 0; is_made && i < names.count; i++)
        is_made = pick_rows(is_picked, flows, names.items[i]) ||
                  pick_by_name(is_picked, flows, names.items[i]) ||
                  fail_at(key, error,
                          "'%.100s' is no flow; give a row from 0 to %zu, a range of rows, or the "
                          "name of an entry of flows, such as %s",
                          names.items[i], flows->list.count - 1,
                          flows->entries[flows->list.items->entry].name);
    return is_made ? is_picked : NULL;
}
