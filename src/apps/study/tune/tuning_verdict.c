#include "apps/study/tune/tuning_verdict.h"

#include "analysis/summary/summary.h"

#include <math.h>
#include <string.h>

static const char *settings_text(Study *study, const Candidate *candidate)
{
    SettingList settings = candidate->designs[0]->settings;
    const char *text = "";
    for (size_t i = 0; i < settings.count; i++)
        text = study_printf(study, "%s%s%s=%s", text, i ? ", " : "", settings.items[i].key,
                            settings.items[i].value);
    return text;
}

static const char *metric_text(const Search *search, const Recommendation *recommendation)
{
    Study *study = search->study;
    if (study->sources.count > 1)
        return study_printf(
            study, "no scenario's metric is over %s%% worse than with the better of the two",
            format_digits(100 * (recommendation->challenger_score.cost - 1), 2).text);
    size_t metric = search->primary_metrics[0];
    const char *name = study->metrics.items[metric].name;
    Replications old = {search->candidates.items[0].designs[0], recommendation->holdout},
                 new = {recommendation->recommended->designs[0], recommendation->holdout};
    return study_printf(study, "%s from %s to %s%s", metric_title(name),
                        metric_format(name, replications_estimate(old, metric).mean).text,
                        metric_format(name, replications_estimate(new, metric).mean).text,
                        estimate_is_noise(replications_difference(new, old, metric))
                            ? ", which is within the noise"
                            : "");
}

static Label goal_value(const Search *search, const ParetoScore *score)
{
    return metric_format(search->study->metrics.items[search->goal.metric].name,
                         search->goal.is_minimum ? 1 / score->goal : score->goal);
}

static const char *gain_text(const Search *search, const Recommendation *recommendation)
{
    Study *study = search->study;
    const char *settings = settings_text(study, recommendation->recommended),
               *goal = metric_title(study->metrics.items[search->goal.metric].name);
    const ParetoScore *old = &recommendation->baseline_score,
                      *new = &recommendation->challenger_score;
    if (isnan(old->cost))
        return study_printf(
            study,
            "Use %s: on %zu fresh seeds it completes with a %s of %s, and yours does not complete.",
            settings, recommendation->holdout.count, goal, goal_value(search, new).text);
    bool is_metric = study->sources.count == 1 && search->goal.metric == search->primary_metrics[0];
    return study_printf(study, "Use %s: on %zu fresh seeds %s%s goes from %s to %s%s%s%s%s.",
                        settings, recommendation->holdout.count, strchr(goal, '.') ? "" : "the ",
                        goal, goal_value(search, old).text, goal_value(search, new).text,
                        is_metric ? "" : ", and ",
                        is_metric ? "" : metric_text(search, recommendation),
                        old->violation ? "; yours " : "", old->violation ? old->violation : "");
}

static const char *losers_text(Study *study, const json_t *losers)
{
    enum { NAMED = 3 };
    const char *text = "";
    for (size_t i = 0; i < NAMED && i < json_array_size(losers); i++) {
        const json_t *loser = json_array_get(losers, i);
        text = study_printf(
            study, "%s%s %s%s%s by %.0f%%%s", text, i ? ";" : " It worsens",
            string_at(loser, "title"), study->sources.count > 1 ? " in " : "",
            study->sources.count > 1 ? string_at(loser, "scenario") : "",
            100 * number_at(loser, "loss"),
            json_is_true(json_object_get(loser, "within_noise")) ? ", within the noise" : "");
    }
    return *text ? study_printf(study, "%s.", text) : text;
}

static const char *edges_text(const Search *search, const Candidate *candidate)
{
    const char *text = "";
    for (size_t i = 0; i < search->space.count; i++) {
        const char *edge = search_space_edge(&search->space, &candidate->position, i);
        if (edge)
            text = study_printf(search->study, "%s%s %s is at the %s of its range", text,
                                *text ? " and" : "", search->space.items[i].key, edge);
    }
    return *text ? study_printf(search->study, " A wider --range may find better, because%s.", text)
                 : text;
}

const char *tuning_verdict(const Search *search, const Recommendation *recommendation,
                           const json_t *losers)
{
    Study *study = search->study;
    if (recommendation->recommended && recommendation->recommended == recommendation->challenger)
        return study_printf(study, "%s%s%s", gain_text(search, recommendation),
                            losers_text(study, losers),
                            edges_text(search, recommendation->recommended));
    size_t tried = search->candidates.count - 1;
    const char *reason =
        recommendation->challenger
            ? study_printf(study, "the best of %zu others (%s) %s on %zu fresh seeds", tried,
                           settings_text(study, recommendation->challenger),
                           recommendation->rejection, recommendation->holdout.count)
        : recommendation->had_other_leader
            ? "those that led in the search did not hold up on more seeds"
            : study_printf(study, "none of %zu others %s", tried,
                           recommendation->recommended
                               ? search->goal.metric == METRIC_QUEUE
                                     ? "had a lower queue within the rules and the tolerance"
                                     : "did better within the rules and the tolerance"
                               : "kept to the rules");
    if (recommendation->recommended && recommendation->baseline_missed_tolerance)
        return study_printf(study,
                            "Nothing better than your setting was confirmed, though the search saw "
                            "better: %s. Try --seeds 3.",
                            reason);
    if (recommendation->recommended)
        return study_printf(study, "Your setting is already as good as any that was found: %s.",
                            reason);
    return study_printf(
        study,
        "Nothing can be recommended: your setting %s, and %s; widen a --range, relax "
        "a --limit, or raise --runs.",
        recommendation->baseline_score.violation, reason);
}
