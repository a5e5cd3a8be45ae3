#include "config/topology/bill.h"

#include "core/base/quantity.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *key, *noun;
    size_t prices;
} kinds[PART_KINDS] = {
    [PART_SWITCH] = {"switch", "switch", offsetof(PriceSettings, sw)},
    [PART_OPTIC] = {"optic", "optic", offsetof(PriceSettings, optic)},
    [PART_COPPER] = {"copper", "copper cable", offsetof(PriceSettings, copper)},
    [PART_NIC] = {"nic", "NIC", offsetof(PriceSettings, nic)},
    [PART_GPU] = {"gpu", "GPU", offsetof(PriceSettings, gpu)},
};

typedef ARRAY(BillItem) Items;

const char *bill_price_key(PartKind kind)
{
    return kinds[kind].key;
}

static int compare_items(const void *a, const void *b)
{
    const BillItem *one = a, *other = b;
    if (one->kind != other->kind)
        return one->kind < other->kind ? -1 : 1;
    if (one->rate != other->rate)
        return one->rate < other->rate ? -1 : 1;
    return one->model && other->model ? strcmp(one->model, other->model) : 0;
}

static bool count_part(Items *items, PartKind kind, const char *model, Rate rate)
{
    BillItem item = {kind, model, rate, .count = 1};
    for (size_t i = items->count; i--;)
        if (!compare_items(&items->items[i], &item)) {
            items->items[i].count++;
            return true;
        }
    return array_push(items, item);
}

static bool count_device(Items *items, const Fabric *fabric, const PriceSettings *prices,
                         uint32_t index)
{
    const Device *device = &fabric->devices[index];
    const DeviceSettings *settings = fabric->ports[device->first_port].settings;
    Rate fastest = settings->sw.port_rate;
    for (uint32_t port = device->first_port; port < device->first_port + device->port_count;
         port++) {
        const FabricPort *link = &fabric->ports[port];
        bool is_copper =
            prices->copper.count && link->delay <= llround(prices->copper_reach * TIME_PER_METRE);
        if ((!is_copper || port < link->peer) &&
            !count_part(items, is_copper ? PART_COPPER : PART_OPTIC, NULL, link->rate))
            return false;
        fastest = max_i64(fastest, link->rate);
    }
    return index < fabric->endpoints
               ? count_part(items, PART_NIC, settings->nic.name, fabric_device_rate(fabric, index))
               : count_part(items, PART_SWITCH, settings->sw.name, fastest);
}

/* A price for the model comes before one for the rate. */
static const Price *find_price(PriceList prices, const BillItem *item)
{
    const Price *by_rate = NULL;
    for (size_t i = 0; i < prices.count; i++) {
        const Price *price = &prices.items[i];
        double rate;
        Error ignored;
        if (!price->model || (item->model && !strcasecmp(price->model, item->model)))
            return price;
        if (quantity_parse(price->model, DIMENSION_RATE, &rate, &ignored) &&
            llround(rate) == item->rate)
            by_rate = price;
    }
    return by_rate;
}

static bool price_item(BillItem *item, Arena *arena, const Scenario *scenario, Error *error)
{
    PriceList prices =
        *(const PriceList *)((const char *)&scenario->settings.prices + kinds[item->kind].prices);
    bool is_named = item->model && strcmp(item->model, "generic") != 0;
    item->name = arena_printf(arena, "%s%s%s%s%s", is_named ? item->model : "", is_named ? " " : "",
                              item->rate ? format_rate((double)item->rate).text : "",
                              item->rate ? " " : "", kinds[item->kind].noun);
    if (!item->name)
        return fail_memory(error);
    const Price *price = find_price(prices, item);
    item->price = price ? price->each : NAN;
    return price || !prices.count ||
           fail_at(scenario_key(scenario, "prices.%s", kinds[item->kind].key), error,
                   "there is no price for the %.150s; add one, or give one number for all",
                   item->name);
}

bool bill_make(Bill *bill, Fabric *fabric, const Scenario *scenario, Error *error)
{
    Items items = {0};
    bool is_counted = true;
    for (uint32_t i = 0; is_counted && i < fabric_device_count(fabric); i++)
        is_counted = !fabric->devices[i].port_count ||
                     count_device(&items, fabric, &scenario->settings.prices, i);
    *bill = (Bill){
        {arena_copy(&fabric->arena, items.items, items.count, sizeof(BillItem)), items.count},
        .cost = NAN};
    free(items.items);
    if (!is_counted || !bill->items.items)
        return fail_memory(error);
    qsort(bill->items.items, bill->items.count, sizeof(BillItem), compare_items);
    for (BillItem *item = bill->items.items; item < bill->items.items + bill->items.count; item++) {
        if (!price_item(item, &fabric->arena, scenario, error))
            return false;
        bill->counts[item->kind] += item->count;
        if (!isnan(item->price))
            bill->cost = fmax(bill->cost, 0) + (double)item->count * item->price;
    }
    BillItem gpu = {PART_GPU, scenario->settings.server.gpu.name};
    if (!price_item(&gpu, &fabric->arena, scenario, error))
        return false;
    bill->counts[PART_GPU] = fabric->gpus;
    bill->gpu_price = gpu.price;
    return true;
}
