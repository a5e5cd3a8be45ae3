#include "core/base/units.h"

#include <math.h>
#include <stdio.h>

Bytes bytes_in(Time time, Rate rate)
{
    return (Bytes)ceil((double)time * (double)rate / (8.0 * (double)SECOND));
}

static Label format_scaled(double value, const char *const *units, size_t unit_count)
{
    size_t unit = 0;
    for (; unit + 1 < unit_count && fabs(value) >= 999.95; unit++)
        value /= 1000;
    Label label;
    snprintf(label.text, sizeof label.text, "%.4g %s", value, units[unit]);
    return label;
}

Label format_bytes(double bytes)
{
    static const char *const units[] = {"B", "KB", "MB", "GB", "TB", "PB"};
    return format_scaled(bytes, units, COUNT_OF(units));
}

Label format_seconds(double seconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return seconds == 0 ? (Label){"0 s"} : format_scaled(seconds * 1e9, units, COUNT_OF(units));
}

Label format_rate(double bits_per_second)
{
    static const char *const units[] = {"b/s", "Kb/s", "Mb/s", "Gb/s", "Tb/s"};
    return format_scaled(bits_per_second, units, COUNT_OF(units));
}

Label format_digits(double number, int digits)
{
    Label label;
    int decimals = (int)fmin(fmax(digits - 1 - floor(log10(fabs(number))), 0), 15);
    size_t end = (size_t)snprintf(label.text, sizeof label.text, "%.*f", decimals,
                                  fmin(fmax(number, -1e14), 1e14));
    while (decimals && label.text[end - 1] == '0')
        label.text[--end] = '\0';
    if (label.text[end - 1] == '.')
        label.text[end - 1] = '\0';
    return label;
}

Label format_whole(double number)
{
    Label digits, label = {""};
    size_t length = (size_t)snprintf(digits.text, sizeof digits.text, "%.0f", fmin(number, 1e20));
    for (size_t i = 0, end = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            label.text[end++] = ',';
        label.text[end++] = digits.text[i];
    }
    return label;
}
