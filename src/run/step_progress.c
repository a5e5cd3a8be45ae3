#include "run/step_progress.h"

#include "workload/communicators/connections.h"

static double payload_delivered(const Communicators *all, const Job *job)
{
    double payload = 0;
    for (uint32_t i = job->first_queue_pair; i < job->end_queue_pair; i++)
        if (!all->transport->senders[i].is_control)
            payload += (double)connections_payload_delivered(all, i);
    return payload;
}

/* A step's progress in iterations: its members' finished calls, and those that they run now. */
typedef struct CallCounts {
    double finished, running;
} CallCounts;

static CallCounts count_calls(const Jobs *jobs, const Job *job, size_t index)
{
    const JobStep *step = &job->steps.items[index];
    double planned = 0, finished = 0, running = 0;
    for (size_t call = 0; call < step->calls.count; call++) {
        const StepCall *each = &step->calls.items[call];
        for (uint32_t i = 0; each->call && i < each->call->collective.layout->ranks; i++) {
            const Stream *stream = step_progress_stream_of(jobs, each->call, i);
            planned += (double)each->count;
            running += stream->length && stream_oldest(stream)->call == each->call &&
                       stream_oldest(stream)->step == index;
        }
    }
    for (uint32_t rank = 0; rank < job->graph.rank_count; rank++) {
        const StepTimes *times = &job->graph.step_times[rank * job->graph.step_count + index];
        finished += (double)(times->done + times->received);
    }
    return planned > 0 ? (CallCounts){finished / planned, running / planned} : (CallCounts){0};
}

void step_progress_read(const Jobs *jobs, const Job *job, double payload, double *done)
{
    if (graph_iterations_done(&job->graph) == job->graph.iterations) {
        for (size_t i = 0; i < job->steps.count; i++)
            done[i] = (double)job->graph.iterations;
        return;
    }
    /* Steps may share queue pairs, so the calls under way all count as equally far along. */
    double beyond_finished =
               isnan(payload) ? payload_delivered(&jobs->communicators, job) : payload,
           running = 0;
    for (size_t i = 0; i < job->steps.count; i++) {
        CallCounts counts = count_calls(jobs, job, i);
        beyond_finished -= counts.finished * job->steps.items[i].network_bytes;
        running += counts.running * job->steps.items[i].network_bytes;
    }
    double share = running > 0 ? fmin(fmax(beyond_finished / running, 0), 1) : 0;
    for (size_t i = 0; i < job->steps.count; i++) {
        CallCounts counts = count_calls(jobs, job, i);
        done[i] = counts.finished + share * counts.running;
    }
}
