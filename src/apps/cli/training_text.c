#include "apps/cli/training_text.h"

#include "apps/cli/text.h"

static Label format_parameters(double count)
{
    Label label;
    snprintf(label.text, sizeof label.text, count < 1e9 ? "%.4g million" : "%.4g billion",
             count / (count < 1e9 ? 1e6 : 1e9));
    return label;
}

void print_model(const json_t *job)
{
    const json_t *training = json_object_get(job, "training");
    if (!json_is_object(training))
        return;
    double all = number_at(training, "parameters"),
           active = number_at(training, "active_parameters");
    print_heading("Model");
    if (*optional_string_at(training, "model"))
        printf("%s: ", text_at(training, "model").text);
    printf("%s parameters", format_parameters(all).text);
    if (active < all)
        printf(", of which a token meets %s", format_parameters(active).text);
    printf("; about %s on the fullest GPU", BYTES_AT(training, "memory_bytes"));
    print_heading("");
    printf("a step is %s tokens, as ", format_whole(number_at(training, "tokens")).text);
    print_count("", number_at(training, "micro_batches"), "micro-batch", "micro-batches");
    print_count(" on ", number_at(training, "data_parallel"), "replica", "replicas each");
}

static const char *describe_tier(const json_t *group)
{
    return text_equals(group, "tier", "server")  ? "within servers"
           : text_equals(group, "tier", "leaf")  ? "as far as a leaf"
           : text_equals(group, "tier", "spine") ? "as far as a spine"
                                                 : "as far as the core";
}

void print_groups(const json_t *job)
{
    size_t i;
    const json_t *group;
    if (!json_is_object(json_object_get(job, "training")))
        return;
    json_array_foreach(json_object_get(job, "groups"), i, group) {
        print_heading(i ? "" : "A step sends");
        printf("%-11s groups of %-5.0f %9s, %s", text_at(group, "name").text,
               number_at(group, "ranks"), BYTES_AT(group, "bytes"), describe_tier(group));
        if (number_at(group, "network_bytes") > 0)
            printf(" (%s on the network)", BYTES_AT(group, "network_bytes"));
    }
}

static void print_part(const char *name, double seconds, double whole)
{
    if (isnan(seconds))
        return;
    print_heading("");
    printf("  %-17s %9s %5.1f%%", name, format_seconds(seconds).text, 100 * seconds / whole);
}

void print_training(const json_t *job)
{
    const json_t *training = json_object_get(job, "training");
    double step = number_at(job, "iteration_s");
    if (!json_is_object(training) || isnan(step))
        return;
    print_heading("Training");
    printf("%s tokens a second, at an MFU of %.1f%%; a step takes %s",
           format_whole(number_at(training, "tokens_per_s")).text, 100 * number_at(training, "mfu"),
           format_seconds(step).text);
    if (!isnan(optional_number_at(training, "tokens_per_s_per_cost"))) {
        print_heading("");
        printf(
            "%s tokens a second for each million spent on its GPUs and their share of the fabric",
            format_whole(1e6 * number_at(training, "tokens_per_s_per_cost")).text);
    }
    print_part("compute", number_at(training, "compute_s"), step);
    print_part("bubble", number_at(training, "bubble_s"), step);
    const char *kind;
    const json_t *seconds;
    json_object_foreach(json_object_get(training, "exposed_s"), kind, seconds) {
        Label name;
        snprintf(name.text, sizeof name.text, "exposed %.20s", kind);
        for (char *character = name.text; *character; character++)
            *character = sanitize_char(*character);
        print_part(name.text, json_is_number(seconds) ? json_number_value(seconds) : NAN, step);
    }
}
