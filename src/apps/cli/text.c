#include "apps/cli/text.h"

#include <string.h>

enum { HEADING_WIDTH = 14, LINE_WIDTH = 100 };

Printable text_at(const json_t *object, const char *path)
{
    Printable printable;
    snprintf(printable.text, sizeof printable.text, "%s", string_at(object, path));
    for (char *character = printable.text; *character; character++)
        *character = sanitize_char(*character);
    return printable;
}

bool text_equals(const json_t *object, const char *path, const char *word)
{
    return !strcmp(text_at(object, path).text, word);
}

const char *limit_name(const json_t *bounded)
{
    return text_equals(bounded, "limit", "uplinks") ? "the uplinks"
           : text_equals(bounded, "limit", "nic")   ? "the NICs"
           : text_equals(bounded, "limit", "pcie")  ? "PCIe"
                                                    : "NVLink";
}

void print_json(const json_t *object)
{
    json_dumpf(object, stdout, SUMMARY_STYLE);
    putchar('\n');
}

void print_sanitized(const char *text)
{
    for (; *text; text++)
        putchar(sanitize_char(*text));
}

void print_heading(const char *word)
{
    printf("\n  %-*s", HEADING_WIDTH, word);
}

void print_count(const char *before, double count, const char *one, const char *many)
{
    printf("%s%.0f %s", before, count, count == 1 ? one : many);
}

void print_fabric(const json_t *fabric)
{
    print_heading("Fabric");
    print_count("", number_at(fabric, "gpus"), "GPU", "GPUs");
    print_count(" in ", number_at(fabric, "servers"), "server", "servers");
    if (optional_number_at(fabric, "nvlink_domains") < number_at(fabric, "servers"))
        print_count(" and ", number_at(fabric, "nvlink_domains"), "NVLink domain",
                    "NVLink domains");
    if (optional_number_at(fabric, "storage_nodes") > 0)
        print_count(", ", number_at(fabric, "storage_nodes"), "storage node", "storage nodes");
    if (number_at(fabric, "spines") > 0) {
        print_count(", ", number_at(fabric, "leaves"), "leaf", "leaves");
        print_count(", ", number_at(fabric, "spines"), "spine", "spines");
    } else {
        print_count(", ", number_at(fabric, "switches"), "switch", "switches");
    }
    if (number_at(fabric, "cores") > 0)
        print_count(", ", number_at(fabric, "cores"), "core", "cores");
    if (optional_number_at(fabric, "planes") > 1)
        printf(" in %.0f planes", number_at(fabric, "planes"));
    if (!isnan(number_at(fabric, "oversubscription")))
        printf(", %s:1 at the leaves",
               format_digits(number_at(fabric, "oversubscription"), 3).text);
    if (!isnan(number_at(fabric, "core_oversubscription")))
        printf(" and %s:1 at the spines",
               format_digits(number_at(fabric, "core_oversubscription"), 3).text);
    if (isnan(optional_number_at(fabric, "cost")))
        return;
    print_heading("Cost");
    printf("%s for the fabric", format_whole(number_at(fabric, "cost")).text);
    if (!isnan(number_at(fabric, "gpu_cost")))
        printf(", and %s with the GPUs",
               format_whole(number_at(fabric, "cost") + number_at(fabric, "gpu_cost")).text);
}

static void print_wrapped(const char *text, int indent)
{
    size_t width = LINE_WIDTH - (size_t)indent;
    for (size_t column = width; *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");
        if (column + length >= width) {
            printf("\n%*s", indent, "");
            column = 0;
        }
        column += (size_t)printf("%s", column ? " " : "") + length;
        for (; length--; text++)
            putchar(sanitize_char(*text));
    }
}

void print_paragraph(const char *text)
{
    print_wrapped(text, 0);
}

void print_findings(const json_t *findings, const char *heading, const char *if_none)
{
    if (json_is_array(findings) && !json_array_size(findings)) {
        print_heading(heading);
        fputs(if_none, stdout);
    }
    size_t i;
    const json_t *finding;
    json_array_foreach(findings, i, finding) {
        print_heading(heading);
        printf("%s at %s", text_at(finding, "kind").text, text_at(finding, "where.0").text);
        /* Beside one link's ends, this kind lists the leaves that were as full. */
        if (!strcmp(string_at(finding, "kind"), "oversubscribed") &&
            json_array_size(json_object_get(finding, "where")) > 2)
            fputs(" and elsewhere", stdout);
        if (!isnan(number_at(finding, "at_s")))
            printf(", %s into the run", SECONDS_AT(finding, "at_s"));
        if (number_at(finding, "cost_s") > 0)
            printf("; it cost about %s", SECONDS_AT(finding, "cost_s"));
        print_wrapped(string_at(finding, "text"), HEADING_WIDTH + 2);
    }
}
