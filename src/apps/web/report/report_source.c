#include "apps/web/report/report_source.h"

#include "analysis/summary/summary.h"

bool report_source_open(ReportSource *source, StoredRun *stored, const json_t *summary,
                        Error *error)
{
    *source = (ReportSource){stored, .end = number_at(summary, "simulated_s")};
    const char *yaml;
    if (!stored_run_text(stored, "scenario", &yaml, error) ||
        !raw_config_parse_to_read(&source->raw, yaml, stored->path, error) ||
        !scenario_resolve(&source->scenario, &source->raw, error) ||
        !topology_build(&source->topology, &source->scenario, error) ||
        !stored_run_numbers(stored, "links/time", &source->times, &source->rows, error))
        return false;
    if (!source->rows || isnan(source->end))
        return fail_damaged(stored, "links/time", error);
    const Fabric *fabric = &source->topology.fabric;
    source->relevance = arena_array(&stored->arena, double, fabric->port_count);
    return fabric_graph_build(&source->graph, &stored->arena, fabric,
                              source->scenario.settings.topology.kind) ||
           fail_memory(error);
}

void report_source_close(ReportSource *source)
{
    topology_free(&source->topology);
    scenario_free(&source->scenario);
    raw_config_free(&source->raw);
}

const double *report_source_series(const ReportSource *source, const char *name, size_t columns,
                                   Error *error)
{
    const double *values;
    size_t count;
    return stored_run_numbers(source->stored, name, &values, &count, error) &&
                   (count == source->rows * columns || fail_damaged(source->stored, name, error))
               ? values
               : NULL;
}

size_t report_select_top(double *scores, size_t count, size_t *selected, size_t limit)
{
    for (size_t kept = 0; kept < limit; kept++) {
        size_t best = 0;
        for (size_t i = 1; i < count; i++)
            best = scores[i] > scores[best] ? i : best;
        if (!count || !(scores[best] > 0))
            return kept;
        scores[selected[kept] = best] = 0;
    }
    return limit;
}
