/* Chooses the description that suits a cause. */
#include "analysis/diagnosis/contention_text.h"
#include "analysis/diagnosis/faulty_part_text.h"

/* When the queue at the limit was deepest, or else the start. */
static Time time_of_peak(const CauseWriter *writer, Span when)
{
    if (writer->gain.cause >= CAUSE_COLLISION)
        FOR_EACH_ACTIVITY(row, writer->delay->diagnosis->record, writer->gain.before.port)
            if (row->peak && span_contains(when, row->peak_at))
                return row->peak_at;
    return when.from;
}

static CauseWriter start_writing(const Delay *delay, const StepDelay *step, Gain gain)
{
    const Diagnosis *diagnosis = delay->diagnosis;
    return (CauseWriter){
        delay,
        diagnosis->findings,
        &diagnosis->view,
        diagnosis->fabric,
        gain,
        diagnosis_step_name(diagnosis, delay->traffic, step->step),
        {gain.before.seconds - gain.after,
         .devices = {arena_array(&diagnosis->findings->arena, uint32_t, MAX_PLACES)},
         .at = delay->traffic->span.from, .hidden_by = gain.hidden_by}};
}

Description delay_describe(const Delay *delay, const StepDelay *step, Gain gain, Span when)
{
    static void (*const describe[CAUSES])(CauseWriter * writer) = {
        [CAUSE_SLOW_LINK] = describe_slow_link,
        [CAUSE_SLOW_NIC] = describe_slow_nic,
        [CAUSE_LINK_DOWN] = describe_link_down,
        [CAUSE_WINDOW] = describe_window,
        [CAUSE_BOND] = describe_bond,
        [CAUSE_COLLISION] = describe_collision,
        [CAUSE_OVERSUBSCRIPTION] = describe_oversubscription,
        [CAUSE_INCAST] = describe_incast,
        [CAUSE_SHARED_NIC] = describe_incast};
    CauseWriter writer = start_writing(delay, step, gain);
    writer.is_part_of_time = seconds_of(when.to - when.from) < 0.9 * delay->traffic->elapsed;
    if (writer.text.gain == 0 && gain.cause >= CAUSE_COLLISION)
        describe_bursts(&writer, step->congested_uplink);
    else
        describe[gain.cause](&writer);
    writer.text.at = time_of_peak(&writer, when);
    return writer.text;
}
