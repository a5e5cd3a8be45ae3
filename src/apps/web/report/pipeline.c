/* Builds the timeline of a training job's pipeline: what one rank of each stage did, and when. */
#include "analysis/summary/summary.h"
#include "apps/web/report/report_source.h"
#include "run/results/json.h"

#include <string.h>

/* Gaps of under 1 / RESOLUTION of the run are closed, which limits the size of the page. */
enum { MAX_STAGES = 16, RESOLUTION = 1500 };

typedef struct TimedOperation {
    double rank, start, end;
} TimedOperation;

typedef struct Timeline {
    const TimedOperation *rows;
    const char **jobs, **streams, **operations;
    size_t count;
    double gap;
} Timeline;

static const char *activity_of(const Timeline *timeline, size_t row)
{
    const char *operation = timeline->operations[row];
    /* These last for as long as the other stage is not ready, which is the bubble. */
    if (!strcmp(operation, "send") || !strcmp(operation, "receive"))
        return NULL;
    return strcmp(timeline->streams[row], "compute") != 0                    ? "communication"
           : !strcmp(operation, "forward") || !strcmp(operation, "backward") ? operation
                                                                             : "other";
}

static bool add_operation(json_t *spans, TimedOperation operation, double gap)
{
    json_t *last = json_array_get(spans, json_array_size(spans) - 1);
    if (!(operation.end > operation.start))
        return true;
    if (!last || operation.start > number_at(last, "1") + gap ||
        operation.end < number_at(last, "0") - gap)
        return json_array_append_new(spans, json_pack("[ff]", operation.start, operation.end)) == 0;
    json_real_set(json_array_get(last, 0), fmin(number_at(last, "0"), operation.start));
    json_real_set(json_array_get(last, 1), fmax(number_at(last, "1"), operation.end));
    return true;
}

static double stage_count(const json_t *job)
{
    const json_t *group;
    size_t i;
    json_array_foreach(json_object_get(job, "groups"), i, group)
        if (!strcmp(optional_string_at(group, "name"), "pipeline"))
            return number_at(group, "ranks");
    return 1;
}

/* A rank's operations are together, ranks are in order, and so are the stages' ranks. */
static json_t *stages_json(const Timeline *timeline, const json_t *job)
{
    double per_stage = number_at(job, "gpus") / stage_count(job), rank = -1, stage = -1;
    json_t *stages = json_array(), *row = NULL;
    for (size_t i = 0; stages && i < timeline->count; i++) {
        TimedOperation operation = timeline->rows[i];
        if (strcmp(timeline->jobs[i], optional_string_at(job, "name")) != 0)
            continue;
        if (floor(operation.rank / per_stage) > stage && json_array_size(stages) < MAX_STAGES) {
            rank = operation.rank;
            stage = floor(rank / per_stage);
            row = json_pack("{so so s[] s[] s[] s[]}", "stage", real_or_null(stage), "rank",
                            real_or_null(rank), "communication", "forward", "backward", "other");
            stages = append_or_fail(stages, row);
        }
        if (stages && row && operation.rank == rank && activity_of(timeline, i) &&
            !add_operation(json_object_get(row, activity_of(timeline, i)), operation,
                           timeline->gap))
            stages = append_or_fail(stages, NULL);
    }
    return stages;
}

static bool read_timeline(const ReportSource *source, Timeline *timeline, Error *error)
{
    StoredRun *stored = source->stored;
    timeline->gap = (source->end - source->times[0]) / RESOLUTION;
    return (timeline->rows = stored_run_columns(stored, "timeline",
                                                (const char *[]){"rank", "start_s", "end_s", NULL},
                                                sizeof(TimedOperation), &timeline->count, error)) &&
           (timeline->jobs = stored_run_text_column(stored, "timeline", "name", error)) &&
           (timeline->streams = stored_run_text_column(stored, "timeline", "stream", error)) &&
           (timeline->operations = stored_run_text_column(stored, "timeline", "operation", error));
}

bool report_add_pipelines(const ReportSource *source, json_t *jobs, Error *error)
{
    Timeline timeline = {0};
    json_t *job;
    size_t i;
    json_array_foreach(jobs, i, job) {
        json_t *training = json_object_get(job, "training");
        if (!json_is_object(training) || !stored_run_has(source->stored, "timeline"))
            continue;
        if (!timeline.rows && !read_timeline(source, &timeline, error))
            return false;
        if (json_object_update_new(
                training,
                json_pack("{so sb}", "stages", stages_json(&timeline, job), "is_truncated",
                          stored_run_is_truncated(source->stored, "timeline"))) != 0)
            return fail_memory(error);
    }
    return true;
}
