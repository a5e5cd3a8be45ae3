#include "apps/study/purchase.h"

#include "analysis/summary/summary_paths.h"
#include "apps/study/design.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CHOICES_TOLD = 4 };

typedef struct Candidate {
    const Replications *runs;
    const char *conditions;
    double cost;
} Candidate;

static double cost_of(const Replications *runs)
{
    return number_at(runs->design->empty_summary, "fabric.cost");
}

static int compare_kinds(const Candidate *one, const Candidate *other)
{
    uint64_t a = one->runs->design->workload_hash, b = other->runs->design->workload_hash;
    return a != b ? (a > b) - (a < b) : strcmp(one->conditions, other->conditions);
}

static int compare_candidates(const void *a, const void *b)
{
    const Candidate *one = a, *other = b;
    if (compare_kinds(one, other))
        return compare_kinds(one, other);
    return one->cost != other->cost ? (one->cost > other->cost) - (one->cost < other->cost)
                                    : (one->runs > other->runs) - (one->runs < other->runs);
}

/* A key is a condition, and not something that is bought, if it can change while the work and the
 * cost do not. */
static void sort_into_choices(Study *study, Candidate *candidates, size_t count)
{
    qsort(candidates, count, sizeof *candidates, compare_candidates);
    LabelParts conditions = 0;
    for (size_t i = 1; i < count; i++)
        if (!compare_kinds(&candidates[i - 1], &candidates[i]) &&
            candidates[i - 1].cost == candidates[i].cost)
            conditions |=
                designs_differ_in(candidates[i - 1].runs->design, candidates[i].runs->design);
    for (size_t i = 0; i < count; i++)
        candidates[i].conditions = design_label(study, candidates[i].runs->design, conditions);
    qsort(candidates, count, sizeof *candidates, compare_candidates);
}

/* Higher is better. */
static double merit_of(const Study *study, const Replications *runs, size_t metric)
{
    return (metric_higher_is_better(study->metrics.items[metric].name) ? 1 : -1) *
           replications_estimate(*runs, metric).mean;
}

static void add_choice(Purchases *purchases, Study *study, const Replications *sets,
                       const Candidate *first, size_t count)
{
    PurchaseChoice choice = {{arena_array(&study->arena, const Replications *, count), count},
                             ALL_PARTS};
    if (!choice.designs.items)
        return;
    double best_cheaper = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        choice.designs.items[i] = first[i].runs;
        choice.conditions &= ~designs_differ_in(first->runs->design, first[i].runs->design);
        double merit = merit_of(study, first[i].runs, purchases->value);
        purchases->by_design[first[i].runs - sets] = (Purchase){true, merit > best_cheaper};
        best_cheaper = fmax(best_cheaper, merit);
    }
    purchases->choices.items[purchases->choices.count++] = choice;
}

static int compare_rows(const void *a, const void *b)
{
    const Replications *one = *((const PurchaseChoice *)a)->designs.items,
                       *other = *((const PurchaseChoice *)b)->designs.items;
    return (one > other) - (one < other);
}

bool purchases_compare(Purchases *purchases, Study *study, const Replications *sets, size_t count,
                       size_t metric)
{
    *purchases = (Purchases){arena_array(&study->arena, Purchase, count),
                             {arena_array(&study->arena, PurchaseChoice, count)},
                             metric,
                             metric};
    for (size_t i = 0; i < study->metrics.count; i++)
        if (!strcmp(study->metrics.items[i].name, THROUGHPUT_PER_COST))
            purchases->value = i;
    Candidate *candidates = arena_array(&study->arena, Candidate, count);
    if (study->arena.failed)
        return false;
    size_t priced = 0;
    for (size_t i = 0; i < count; i++)
        if (replications_all_completed(sets[i]) &&
            !isnan(cost_of(&sets[i]) + merit_of(study, &sets[i], metric) +
                   merit_of(study, &sets[i], purchases->value)))
            candidates[priced++] = (Candidate){&sets[i], "", cost_of(&sets[i])};
    sort_into_choices(study, candidates, priced);
    for (size_t first = 0, end = 0; first < priced; first = end) {
        while (end < priced && !compare_kinds(&candidates[first], &candidates[end]))
            end++;
        if (end - first > 1)
            add_choice(purchases, study, sets, &candidates[first], end - first);
    }
    qsort(purchases->choices.items, purchases->choices.count, sizeof(PurchaseChoice), compare_rows);
    return !study->arena.failed;
}

/* A difference as a share of the other design's figure. */
static Estimate relative_change(const Replications *runs, const Replications *other, size_t metric)
{
    Estimate difference = replications_difference(*runs, *other, metric);
    double base = replications_estimate(*other, metric).mean;
    return (Estimate){difference.mean / base, difference.ci95 / fabs(base)};
}

static const char *percent(Study *study, double share)
{
    return study_printf(study,
                        fabs(share) >= 0.095     ? "%.0f%%"
                        : fabs(share) >= 0.00095 ? "%.1f%%"
                                                 : "%.2f%%",
                        100 * fabs(share));
}

static const char *noise_text(Study *study, Estimate change)
{
    if (isnan(change.ci95))
        return "one seed cannot tell from noise";
    return study_printf(study, "is %s the noise of %zu seeds (± %s)",
                        estimate_is_noise(change) ? "within" : "beyond", study->seed_count,
                        percent(study, change.ci95));
}

static const char *saving_text(Study *study, const Replications *cheap, const Replications *dear)
{
    double saved = cost_of(dear) - cost_of(cheap),
           gpus = number_at(dear->design->empty_summary, "fabric.gpu_cost"),
           saved_in_all = saved + gpus - number_at(cheap->design->empty_summary, "fabric.gpu_cost");
    return study_printf(study, "%s (%s of the fabric%s)", format_whole(saved).text,
                        percent(study, saved / cost_of(dear)),
                        saved_in_all > 0
                            ? study_printf(study, ", %s with the GPUs",
                                           percent(study, saved_in_all / (cost_of(dear) + gpus)))
                            : "");
}

static const char *loss_text(Study *study, const Replications *cheap, const Replications *dear,
                             size_t metric)
{
    const char *name = study->metrics.items[metric].name;
    Estimate change = relative_change(cheap, dear, metric);
    if (!isfinite(change.mean))
        return study_printf(study, "has %s of %s, against %s", metric_title(name),
                            metric_format(name, replications_estimate(*cheap, metric).mean).text,
                            metric_format(name, replications_estimate(*dear, metric).mean).text);
    bool is_loss = change.mean < 0;
    return study_printf(study, "%s %s %s the %s, which %s",
                        metric_higher_is_better(name) ? (is_loss ? "loses" : "gains")
                                                      : (is_loss ? "takes" : "adds"),
                        percent(study, change.mean),
                        metric_higher_is_better(name) ? "of"
                        : is_loss                     ? "off"
                                                      : "to",
                        metric_title(name), noise_text(study, change));
}

/* A design's value, such as 4:1, if that of one key is all that tells it from the others. */
static const char *short_label(Study *study, const PurchaseChoice *choice, const Replications *runs)
{
    LabelParts parts = ~choice->conditions;
    return parts > 1 && !(parts & (parts - 1))
               ? study_utf8_text(study,
                                 runs->design->settings.items[__builtin_ctzll(parts) - 1].value)
               : design_label(study, runs->design, parts);
}

static const char *best_value_text(Study *study, const PurchaseChoice *choice, size_t value)
{
    const Replications *best = choice->designs.items[0], *next = choice->designs.items[1];
    for (size_t i = 1; i < choice->designs.count; i++) {
        const Replications *each = choice->designs.items[i];
        if (merit_of(study, each, value) > merit_of(study, best, value)) {
            next = best;
            best = each;
        } else if (merit_of(study, each, value) > merit_of(study, next, value)) {
            next = each;
        }
    }
    Estimate lead = relative_change(best, next, value);
    return study_printf(
        study, "; %s, for %s, gives the most tokens for the money, %s more than %s%s",
        short_label(study, choice, best), format_whole(cost_of(best)).text,
        percent(study, lead.mean), short_label(study, choice, next),
        estimate_is_noise(lead) && !isnan(lead.ci95) ? ", but that is within the noise" : "");
}

static const char *choice_text(Study *study, const Purchases *purchases,
                               const PurchaseChoice *choice)
{
    const Replications *cheap = choice->designs.items[0],
                       *dear = choice->designs.items[choice->designs.count - 1];
    const char *conditions = design_label(study, cheap->design, choice->conditions);
    bool has_value = !strcmp(study->metrics.items[purchases->value].name, THROUGHPUT_PER_COST);
    return study_printf(study, "%s%s%s%s saves %s against %s, and %s%s", *conditions ? "With " : "",
                        conditions, *conditions ? ", " : "",
                        design_label(study, cheap->design, ~choice->conditions),
                        saving_text(study, cheap, dear), short_label(study, choice, dear),
                        loss_text(study, cheap, dear, purchases->metric),
                        has_value ? best_value_text(study, choice, purchases->value) : "");
}

static double gap_of(const Purchases *purchases, const PurchaseChoice *choice)
{
    return fabs(relative_change(choice->designs.items[0],
                                choice->designs.items[choice->designs.count - 1], purchases->metric)
                    .mean);
}

const char *purchases_text(Study *study, const Purchases *purchases)
{
    const PurchaseChoice *choices = purchases->choices.items, *widest = choices,
                         *narrowest = choices;
    const char *text = "";
    for (size_t i = 0; i < purchases->choices.count; i++) {
        widest = gap_of(purchases, &choices[i]) > gap_of(purchases, widest) ? &choices[i] : widest;
        narrowest = gap_of(purchases, &choices[i]) <= gap_of(purchases, narrowest) ? &choices[i]
                                                                                   : narrowest;
        if (i < MAX_CHOICES_TOLD)
            text = study_printf(study, "%s%s%s", text, i ? ". " : "",
                                choice_text(study, purchases, &choices[i]));
    }
    if (purchases->choices.count <= MAX_CHOICES_TOLD)
        return text;
    return study_printf(study, "Of %zu cases, these have the widest gap and the narrowest. %s. %s",
                        purchases->choices.count, choice_text(study, purchases, widest),
                        choice_text(study, purchases, narrowest));
}
