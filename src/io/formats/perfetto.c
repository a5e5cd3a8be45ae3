#include "io/formats/perfetto.h"

#include "run/results/json.h"

#include <stdlib.h>
#include <string.h>

typedef struct Numbers {
    double rank, gpu, size, start, end;
} Numbers;

/* A rank's rows follow one another, in the order in which its operations ended. */
typedef struct Timeline {
    const Numbers *numbers;
    const char **jobs, **streams, **operations;
    const char **nodes; /* their names */
    size_t count;
} Timeline;

typedef struct Track {
    const char *stream;
    double end; /* of its last operation */
} Track;

/* Each rank is a process, and each of its tracks a thread. Some viewers take threads with the same
 * number to be one, so those are numbered through the whole file. */
typedef struct Writer {
    FILE *stream;
    json_int_t process, first_thread;
    ARRAY(Track) tracks; /* of the current rank */
    bool has_event;
} Writer;

static bool read_timeline(StoredRun *run, Timeline *timeline, Error *error)
{
    static const char *const columns[] = {"rank", "gpu", "size_bytes", "start_s", "end_s", NULL};
    timeline->numbers =
        stored_run_columns(run, "timeline", columns, sizeof(Numbers), &timeline->count, error);
    StoredTable nodes;
    if (!timeline->numbers || !stored_run_table(run, "nodes", &nodes, error))
        return false;
    for (const Numbers *row = timeline->numbers; row < timeline->numbers + timeline->count; row++)
        if (!(row->start >= 0 && row->end >= row->start && row->end < 1e9 &&
              fabs(row->size) < 1e18 && row->gpu >= 0 && row->gpu < (double)nodes.row_count))
            return fail_damaged(run, "timeline", error);
    timeline->jobs = stored_run_text_column(run, "timeline", "name", error);
    timeline->streams = stored_run_text_column(run, "timeline", "stream", error);
    timeline->operations = stored_run_text_column(run, "timeline", "operation", error);
    timeline->nodes = stored_run_text_column(run, "nodes", "name", error);
    return timeline->nodes && timeline->jobs && timeline->streams && timeline->operations;
}

/* Takes ownership of `event`. */
static bool write_event(Writer *writer, json_t *event)
{
    if (!event)
        return false;
    fputs(writer->has_event ? ",\n" : "\n", writer->stream);
    writer->has_event = true;
    json_dumpf(event, writer->stream, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(event);
    return true;
}

static bool write_metadata(Writer *writer, json_int_t thread, const char *kind, json_t *arguments)
{
    return write_event(writer, json_pack("{ss ss sI sI so}", "ph", "M", "name", kind, "pid",
                                         writer->process, "tid", thread, "args", arguments));
}

static bool start_rank(Writer *writer, const char *job, const char *gpu, const Numbers *row)
{
    writer->process++;
    writer->first_thread += (json_int_t)writer->tracks.count;
    writer->tracks.count = 0;
    json_t *name = json_sprintf("%s: rank %.0f on %s", job, row->rank, gpu);
    return write_metadata(writer, 0, "process_name", json_pack("{so}", "name", name)) &&
           write_metadata(writer, 0, "process_sort_index",
                          json_pack("{sI}", "sort_index", writer->process));
}

/* Returns the thread for an operation, or 0 on failure. A viewer drops operations that overlap on
 * a track, so a stream has as many tracks as it has operations at once. */
static json_int_t choose_thread(Writer *writer, const char *stream, const Numbers *row)
{
    for (size_t i = 0; i < writer->tracks.count; i++) {
        Track *track = &writer->tracks.items[i];
        if (track->end <= row->start && !strcmp(track->stream, stream)) {
            track->end = row->end;
            return writer->first_thread + (json_int_t)i;
        }
    }
    json_int_t thread = writer->first_thread + (json_int_t)writer->tracks.count;
    return array_push(&writer->tracks, (Track){stream, row->end}) &&
                   write_metadata(writer, thread, "thread_name", json_pack("{ss}", "name", stream))
               ? thread
               : 0;
}

/* Times are in microseconds, and Perfetto keeps whole nanoseconds. Rounding both ends here keeps
 * neighbours from overlapping there. */
static bool write_operation(Writer *writer, const Timeline *timeline, size_t index)
{
    const Numbers *row = &timeline->numbers[index];
    json_int_t thread = choose_thread(writer, timeline->streams[index], row);
    if (!thread)
        return false;
    double start = round(row->start * 1e9), end = round(row->end * 1e9);
    json_t *event =
        json_pack("{ss ss ss sI sI sf sf}", "ph", "X", "name", timeline->operations[index], "cat",
                  timeline->streams[index], "pid", writer->process, "tid", thread, "ts",
                  start / 1e3, "dur", (end - start) / 1e3);
    if (row->size != UNSET)
        event = set_or_fail(event, "args", json_pack("{sI}", "bytes", (json_int_t)row->size));
    return write_event(writer, event);
}

bool perfetto_export(StoredRun *run, FILE *stream, Error *error)
{
    Timeline timeline;
    if (!read_timeline(run, &timeline, error))
        return false;
    if (!timeline.count)
        return fail_input(error,
                          "%s has an empty timeline; run a scenario with jobs, and with "
                          "trace.ranks above 0",
                          run->path);
    /* There are no more processes than rows, so no thread has a process's number. */
    Writer writer = {stream, .first_thread = (json_int_t)timeline.count + 1};
    bool is_written = true;
    fputs("{\"otherData\":{\"generator\":\"rocesim\"},\"displayTimeUnit\":\"ns\",\"traceEvents\":[",
          stream);
    for (size_t i = 0; is_written && i < timeline.count; i++) {
        bool is_same_rank = i && timeline.numbers[i].rank == timeline.numbers[i - 1].rank &&
                            !strcmp(timeline.jobs[i], timeline.jobs[i - 1]);
        is_written = (is_same_rank || start_rank(&writer, timeline.jobs[i],
                                                 timeline.nodes[(size_t)timeline.numbers[i].gpu],
                                                 &timeline.numbers[i])) &&
                     write_operation(&writer, &timeline, i);
    }
    fputs("\n]}\n", stream);
    free(writer.tracks.items);
    /* Jansson takes only UTF-8, which is all that a run stores. */
    return is_written || fail_damaged(run, "timeline", error);
}
