#include "apps/calibrate/parameters.h"

#include "core/base/spelling.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* No setting moves further than this factor from where it starts. */
#define REACH 20

/* `typical` is where the fit starts if the scenario has 0 or `none`. It is hgx-h100's. */
static const struct Fittable {
    const char *path;
    size_t offset;
    double typical; /* 0 if `none` says that the hardware lacks the part */
    bool is_usual;
} fittable[] = {
#define SERVER(field) "server." #field, offsetof(Settings, server.field)
    {SERVER(nvlink), 0, true},
    {SERVER(nvls_efficiency), 0, true},
    {SERVER(channel_rate), 192 * GBPS, true},
    {SERVER(slice_time), 3700 * NANOSECOND, true},
    {SERVER(launch_latency), 16 * MICROSECOND, true},
    {SERVER(proxy_latency), 20 * MICROSECOND, true},
    {SERVER(proxy_interval), 10100 * NANOSECOND, true},
    {SERVER(pcie), 504 * GBPS, true},
    {SERVER(reduce_rate), 3200 * GBPS},
    {SERVER(nvlink_latency), 600 * NANOSECOND},
    {SERVER(remote_share), 0.5},
    {"nic.latency", offsetof(Settings, device.nic.latency), 500 * NANOSECOND, true},
#undef SERVER
};

static double limit_of(const Key *key, const char *text, double otherwise)
{
    Error ignored;
    double value;
    return text && quantity_parse(text, (Dimension)key->type, &value, &ignored) ? value : otherwise;
}

/* Returns false if the hardware lacks the part. */
static bool add_parameter(Calibration *calibration, const struct Fittable *entry)
{
    const Settings *settings = &calibration->scenario.settings;
    const Key *key = key_at_path(entry->path);
    const void *field = (const char *)settings + entry->offset;
    double before = key->type == KEY_PROBABILITY ? *(const double *)field
                                                 : (double)*(const int64_t *)field,
           start = before > 0 ? before : entry->typical;
    if (start == 0)
        return false;
    /* PCIe has no effect until it is slower than the NIC, so the fit would find no slope above
     * that. */
    if (field == &settings->server.pcie && settings->server.nvlink != UNSET)
        start = fmin(before > 0 ? before : INFINITY,
                     0.97 * (double)(settings->topology.link_rate * settings->topology.planes));
    calibration->parameters[calibration->parameter_count++] =
        (Parameter){entry->path,
                    key,
                    before,
                    start,
                    start,
                    fmax(start / REACH, limit_of(key, key->min, 0)),
                    fmin(start * REACH, limit_of(key, key->max, 1))};
    return true;
}

bool parameters_choose(Calibration *calibration, NameList paths, Error *error)
{
    char choices[400] = "";
    bool is_named[COUNT_OF(fittable)] = {0};
    for (size_t i = 0; i < COUNT_OF(fittable); i++)
        word_list_add(choices, sizeof choices, fittable[i].path);
    for (size_t n = 0; n < paths.count; n++) {
        size_t i = 0;
        while (i < COUNT_OF(fittable) && strcasecmp(paths.items[n], fittable[i].path) != 0)
            i++;
        if (i == COUNT_OF(fittable))
            return fail_input(error, "--fit %.100s: it cannot be fitted; choose from: %s",
                              paths.items[n], choices);
        is_named[i] = true;
    }
    for (size_t i = 0; i < COUNT_OF(fittable); i++)
        if ((paths.count ? is_named[i] : fittable[i].is_usual) &&
            !add_parameter(calibration, &fittable[i]) && is_named[i])
            return fail_input(error,
                              "--fit %s: the scenario has none; give it a value to start from",
                              fittable[i].path);
    return true;
}

Label parameter_text(const Parameter *parameter, double value, int digits)
{
    KeyType type = parameter->key->type;
    double scaled = type == KEY_TIME   ? value / MICROSECOND
                    : type == KEY_RATE ? value / (8 * GBPS)
                                       : 100 * value,
           step = scaled > 0 ? pow(10, floor(log10(scaled)) + 1 - digits) : 1;
    Label label = {"none"};
    if (value != UNSET)
        snprintf(label.text, sizeof label.text, "%.10g%s", round(scaled / step) * step,
                 type == KEY_TIME   ? "us"
                 : type == KEY_RATE ? "GB/s"
                                    : "%");
    return label;
}

double parameter_round(const Parameter *parameter, double value)
{
    return limit_of(parameter->key, parameter_text(parameter, value, WRITTEN_DIGITS).text, value);
}
