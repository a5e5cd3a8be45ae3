#include "apps/study/comparison_verdict.h"

#include "apps/study/design.h"
#include "apps/study/unused_uplinks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Designs that are compared with each other on one metric. */
typedef struct DesignGroup {
    Study *study;
    const Replications *sets;
    size_t count, metric;
    const char *name;
    const Replications *best, *worst; /* among the designs whose runs all completed */
    size_t ranked;
    LabelParts shared; /* common parts, which are stated once and left out of each label */
} DesignGroup;

static double mean_of(const DesignGroup *group, const Replications *replications)
{
    return replications_all_completed(*replications)
               ? replications_estimate(*replications, group->metric).mean
               : NAN;
}

static void find_best_and_worst(DesignGroup *group)
{
    double sign = metric_higher_is_better(group->name) ? -1 : 1;
    for (const Replications *each = group->sets; each < group->sets + group->count; each++) {
        double cost = sign * mean_of(group, each);
        if (isnan(cost))
            continue;
        group->ranked++;
        if (!group->best || cost < sign * mean_of(group, group->best))
            group->best = each;
        if (!group->worst || cost >= sign * mean_of(group, group->worst))
            group->worst = each;
    }
}

static const char *label_in(const DesignGroup *group, const Replications *replications)
{
    return design_label(group->study, replications->design, ~group->shared);
}

/* Describes how far the worst design is from the best. */
static const char *gap_text(const DesignGroup *group)
{
    double worst = mean_of(group, group->worst), ratio = worst / mean_of(group, group->best);
    const char *direction = ratio < 1 ? "less" : "more";
    Label value = metric_format(group->name, worst);
    if (!isfinite(ratio) || ratio == 0)
        return study_printf(group->study, "%s", value.text);
    return ratio >= 2 ? study_printf(group->study, "%s (%s times that)", value.text,
                                     format_digits(ratio, 3).text)
                      : study_printf(group->study, "%s (%s%% %s)", value.text,
                                     format_digits(100 * fabs(ratio - 1), 2).text, direction);
}

static const char *ranking_text(const DesignGroup *group)
{
    Study *study = group->study;
    const Replications *best = group->best, *tied = NULL;
    const char *shared = design_label(study, best->design, group->shared),
               *title = study_printf(study, "%s%s%s", metric_title(group->name),
                                     *shared ? " with " : "", shared);
    Label value = metric_format(group->name, mean_of(group, best));
    if (group->ranked == 1)
        return study_printf(study, "For %s, %s is %s", best->design->label, title, value.text);
    size_t ties = 0;
    for (const Replications *each = group->sets; each < group->sets + group->count; each++)
        if (each != best && !isnan(mean_of(group, each)) &&
            estimate_is_noise(replications_difference(*each, *best, group->metric))) {
            ties++;
            tied = each;
        }
    bool has_interval = best->seeds.count > 1;
    Label last = metric_format(group->name, mean_of(group, group->worst));
    if (has_interval && ties + 1 == group->ranked)
        return study_printf(study,
                            "Every difference in %s is within the noise of %zu seeds: it is %s%s%s",
                            title, best->seeds.count, value.text,
                            strcmp(value.text, last.text) != 0 ? " to " : " throughout",
                            strcmp(value.text, last.text) != 0 ? last.text : "");
    const char *caveat =
        !has_interval ? "; one seed cannot tell that from noise, so raise --seeds"
        : !tied       ? ""
        : ties == 1
            ? study_printf(study, "; %s is within the noise of the best", label_in(group, tied))
            : study_printf(study, "; %zu others are within the noise of the best", ties);
    return study_printf(study, "On %s, %s is best at %s, and %s worst at %s%s", title,
                        label_in(group, best), value.text, label_in(group, group->worst),
                        gap_text(group), caveat);
}

static int compare_by_workload(const void *a, const void *b)
{
    const Design *one = ((const Replications *)a)->design,
                 *other = ((const Replications *)b)->design;
    return one->workload_hash != other->workload_hash
               ? (one->workload_hash > other->workload_hash) -
                     (one->workload_hash < other->workload_hash)
               : strcmp(one->label, other->label);
}

/* Returns the group of consecutive designs, starting at `first`, that have the same workload. */
static DesignGroup workload_group_at(const DesignGroup *all, const Replications *first,
                                     const Replications *end)
{
    DesignGroup workload_group = {all->study, first, 0, all->metric, all->name};
    LabelParts differing = 0;
    for (; first + workload_group.count < end &&
           first[workload_group.count].design->workload_hash == first->design->workload_hash;
         workload_group.count++)
        differing |= designs_differ_in(first->design, first[workload_group.count].design);
    workload_group.shared = differing ? ~differing : 0;
    find_best_and_worst(&workload_group);
    return workload_group;
}

static double gap_of(const DesignGroup *group)
{
    double best = mean_of(group, group->best), worst = mean_of(group, group->worst);
    return best == worst ? 0 : fabs(best - worst) / fmax(fabs(best), fabs(worst));
}

static const char *different_work_text(const DesignGroup *all)
{
    bool is_best_least = mean_of(all, all->best) < mean_of(all, all->worst);
    const Replications *least = is_best_least ? all->best : all->worst,
                       *most = is_best_least ? all->worst : all->best;
    return study_printf(all->study,
                        "No two of these did the same work, so they are not ranked: %s runs from "
                        "%s (%s) to %s (%s)",
                        metric_title(all->name), metric_format(all->name, mean_of(all, least)).text,
                        least->design->label, metric_format(all->name, mean_of(all, most)).text,
                        most->design->label);
}

/* If the workload varies too, designs are compared only within each workload. A small all-reduce
 * that beats a large all-to-all says nothing about their fabrics. */
static const char *per_workload_text(const DesignGroup *all)
{
    Study *study = all->study;
    Replications *sorted = arena_copy(&study->arena, all->sets, all->count, sizeof(Replications));
    if (!sorted)
        return "";
    qsort(sorted, all->count, sizeof(Replications), compare_by_workload);
    DesignGroup widest = {0}, narrowest = {0};
    size_t group_count = 0;
    for (const Replications *first = sorted; first < sorted + all->count;) {
        DesignGroup workload_group = workload_group_at(all, first, sorted + all->count);
        first += workload_group.count;
        if (workload_group.count == all->count)
            return ranking_text(all);
        if (workload_group.ranked < 2)
            continue;
        widest =
            !group_count || gap_of(&workload_group) > gap_of(&widest) ? workload_group : widest;
        narrowest = !group_count || gap_of(&workload_group) <= gap_of(&narrowest) ? workload_group
                                                                                  : narrowest;
        group_count++;
    }
    if (!group_count)
        return all->ranked < 2 ? ranking_text(all) : different_work_text(all);
    if (group_count == 1)
        return study_printf(
            study, "%s%s", ranking_text(&widest),
            widest.ranked < all->ranked ? "; the others did other work, and are not ranked" : "");
    return study_printf(
        study, "%s%s. %s",
        group_count > 2
            ? study_printf(study, "Of %zu workloads, these have the widest gap and the narrowest. ",
                           group_count)
            : "",
        ranking_text(&widest), ranking_text(&narrowest));
}

static const char *first_incomplete_outcome(Replications replications)
{
    size_t i = 0;
    while (!strcmp(replications_get(replications, i)->outcome, "completed"))
        i++;
    return replications_get(replications, i)->outcome;
}

static const char *incomplete_text(const DesignGroup *group)
{
    const Replications *first = NULL;
    size_t others = 0;
    for (const Replications *each = group->sets; each < group->sets + group->count; each++)
        if (!replications_all_completed(*each)) {
            others += first != NULL;
            first = first ? first : each;
        }
    if (!first)
        return "";
    const char *outcome = first_incomplete_outcome(*first);
    return study_printf(group->study, "%s is not ranked, as %zu of its %zu runs ended as %s%s",
                        first->design->label, replications_count_outcome(*first, outcome),
                        first->seeds.count, outcome,
                        others ? study_printf(group->study,
                                              ", nor %s %zu more with runs that did not complete",
                                              others == 1 ? "is" : "are", others)
                               : "");
}

static const char *interference_text(Study *study, const Replications *sets, size_t count)
{
    const Replications *worst = NULL;
    const char *name = NULL;
    Estimate most = {0};
    for (size_t metric = 0; metric < study->metrics.count; metric++)
        for (size_t i = 0; i < count && metric_is_interference(study->metrics.items[metric].name);
             i++)
            if (replications_estimate(sets[i], metric).mean > most.mean) {
                most = replications_estimate(sets[i], metric);
                worst = &sets[i];
                name = study->metrics.items[metric].name + strlen("jobs.");
            }
    if (!worst)
        return "";
    bool is_noise = !isnan(most.ci95) && estimate_is_noise((Estimate){most.mean - 1, most.ci95});
    return study_printf(
        study, " Neighbours cost job %.*s the most%s%s: it takes %s times as long as alone%s.",
        (int)(strlen(name) - strlen(INTERFERENCE)), name, count > 1 ? ", with " : "",
        count > 1 ? worst->design->label : "", format_digits(most.mean, 3).text,
        is_noise ? ", which is within the noise" : "");
}

const char *comparison_verdict(Study *study, const Replications *sets, size_t count,
                               const Purchases *purchases)
{
    size_t metric = purchases->metric;
    DesignGroup group = {study, sets, count, metric, study->metrics.items[metric].name};
    find_best_and_worst(&group);
    const char *incomplete = incomplete_text(&group);
    if (!group.best)
        return *incomplete ? study_printf(study, "Nothing can be compared: %s.", incomplete)
                           : study_printf(study, "No run has a value for %s.", group.name);
    bool is_speed_metric =
        metric != METRIC_PAUSED && !strstr(group.name, "totals.") &&
        (!strcmp(metric_unit(group.name), "s") || metric_higher_is_better(group.name));
    const char *uplinks = is_speed_metric ? unused_uplinks_text(study, sets, count) : "";
    const char *purchase = purchases_text(study, purchases);
    return study_printf(study, "%s%s%s.%s%s%s", *purchase ? purchase : per_workload_text(&group),
                        *incomplete ? "; " : "", incomplete, *uplinks ? " " : "", uplinks,
                        interference_text(study, sets, count));
}
