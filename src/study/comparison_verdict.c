#include "study/comparison_verdict.h"

#include "study/free_uplinks.h"

#include <math.h>
#include <string.h>

typedef struct Contest {
    Study *study;
    const Sample *samples;
    size_t count, metric;
    const char *name;
    const Sample *best, *worst; /* of those whose every run completed */
    size_t ranked;
} Contest;

static double mean_of(const Contest *contest, const Sample *sample)
{
    return sample_is_whole(*sample) ? sample_estimate(*sample, contest->metric).mean : NAN;
}

static void rank(Contest *contest)
{
    double sign = figure_prefers_more(contest->name) ? -1 : 1;
    for (const Sample *each = contest->samples; each < contest->samples + contest->count; each++) {
        double cost = sign * mean_of(contest, each);
        if (isnan(cost))
            continue;
        contest->ranked++;
        if (!contest->best || cost < sign * mean_of(contest, contest->best))
            contest->best = each;
        if (!contest->worst || cost >= sign * mean_of(contest, contest->worst))
            contest->worst = each;
    }
}

/* How far the worst is from the best. */
static const char *gap_text(const Contest *contest)
{
    double worst = mean_of(contest, contest->worst),
           ratio = worst / mean_of(contest, contest->best);
    const char *way = ratio < 1 ? "less" : "more";
    Label figure = figure_format(contest->name, worst);
    if (!isfinite(ratio) || ratio == 0)
        return study_text(contest->study, "%s", figure.text);
    return ratio >= 2 ? study_text(contest->study, "%s (%.3g times that)", figure.text, ratio)
                      : study_text(contest->study, "%s (%.2g%% %s)", figure.text,
                                   100 * fabs(ratio - 1), way);
}

static const char *ranking_text(const Contest *contest)
{
    Study *study = contest->study;
    const Sample *best = contest->best, *tied = NULL;
    const char *title = figure_title(contest->name);
    Label figure = figure_format(contest->name, mean_of(contest, best));
    if (contest->ranked == 1)
        return study_text(study, "For %s, %s is %s", best->design->label, title, figure.text);
    size_t ties = 0;
    for (const Sample *each = contest->samples; each < contest->samples + contest->count; each++)
        if (each != best && !isnan(mean_of(contest, each)) &&
            estimate_is_noise(sample_difference(*each, *best, contest->metric))) {
            ties++;
            tied = each;
        }
    bool has_interval = best->seeds.count > 1;
    Label last = figure_format(contest->name, mean_of(contest, contest->worst));
    if (has_interval && ties + 1 == contest->ranked)
        return study_text(study,
                          "Every difference in %s is within the noise of %zu seeds: it is %s%s%s",
                          title, best->seeds.count, figure.text,
                          strcmp(figure.text, last.text) != 0 ? " to " : " throughout",
                          strcmp(figure.text, last.text) != 0 ? last.text : "");
    const char *caveat =
        !has_interval ? "; one seed cannot tell that from noise, so raise --seeds"
        : !tied       ? ""
        : ties == 1 ? study_text(study, "; %s is within the noise of the best", tied->design->label)
                    : study_text(study, "; %zu others are within the noise of the best", ties);
    return study_text(study, "On %s, %s is best at %s, and %s worst at %s%s", title,
                      best->design->label, figure.text, contest->worst->design->label,
                      gap_text(contest), caveat);
}

static const char *first_trouble(Sample sample)
{
    size_t i = 0;
    while (!strcmp(sample_run(sample, i)->outcome, "completed"))
        i++;
    return sample_run(sample, i)->outcome;
}

static const char *trouble_text(const Contest *contest)
{
    const Sample *first = NULL;
    size_t others = 0;
    for (const Sample *each = contest->samples; each < contest->samples + contest->count; each++)
        if (!sample_is_whole(*each)) {
            others += first != NULL;
            first = first ? first : each;
        }
    if (!first)
        return "";
    const char *outcome = first_trouble(*first);
    return study_text(
        contest->study, "%s is not ranked, as %zu of its %zu runs ended as %s%s",
        first->design->label, sample_count_outcome(*first, outcome), first->seeds.count, outcome,
        others ? study_text(contest->study, ", nor %s %zu more with runs that did not complete",
                            others == 1 ? "is" : "are", others)
               : "");
}

const char *comparison_verdict(Study *study, const Sample *samples, size_t count, size_t metric)
{
    Contest contest = {study, samples, count, metric, study->figures.items[metric].name};
    rank(&contest);
    const char *trouble = trouble_text(&contest);
    if (!contest.best)
        return *trouble ? study_text(study, "Nothing can be compared: %s.", trouble)
                        : study_text(study, "No run has a value for %s.", contest.name);
    bool is_of_speed =
        metric != FIGURE_PAUSED && !strstr(contest.name, "totals.") &&
        (!strcmp(figure_unit(contest.name), "s") || figure_prefers_more(contest.name));
    const char *uplinks = is_of_speed ? free_uplinks_text(study, samples, count) : "";
    return study_text(study, "%s%s%s.%s%s", ranking_text(&contest), *trouble ? "; " : "", trouble,
                      *uplinks ? " " : "", uplinks);
}
