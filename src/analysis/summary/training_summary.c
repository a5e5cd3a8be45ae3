#include "analysis/summary/training_summary.h"

#include "run/results/json.h"

json_t *training_summary_plan(const Job *job)
{
    const TrainingFigures *figures = job->training;
    if (!figures)
        return json_null();
    // clang-format off
    return json_pack("{ss? sI sI sI sI sI sf sI}",
                     "model", job->settings->training.model.name,
                     "parameters", (json_int_t)figures->parameters,
                     "active_parameters", (json_int_t)figures->active_parameters,
                     "data_parallel", (json_int_t)figures->data_parallel,
                     "micro_batches", (json_int_t)figures->micro_batches,
                     "tokens", (json_int_t)figures->tokens,
                     "flops", figures->flops,
                     "memory_bytes", (json_int_t)fmin(figures->state_bytes + figures->activation_bytes, 9e18));
    // clang-format on
}

/* A kind of parallelism that the job does not use has no figure. */
static json_t *exposed_json(const Job *job, const JobRecord *record, int kind)
{
    bool is_used = false;
    for (size_t i = 0; i < job->steps.count; i++)
        is_used |= job->steps.items[i].calls.count &&
                   exposed_kind_of(job->steps.items[i].settings.group) == kind;
    return real_or_null(is_used ? record->mean.exposed[kind] : NAN);
}

json_t *training_summary_measured(const Job *job, const JobRecord *record, double iteration,
                                  const Bill *bill)
{
    const TrainingFigures *figures = job->training;
    // clang-format off
    return json_pack("{so so so so so s{so so so so so}}",
                     "tokens_per_s", real_or_null(figures->tokens / iteration),
                     "tokens_per_s_per_cost", real_or_null(figures->tokens / iteration / bill_cost_with_gpus(bill, job->gpus.count)),
                     "mfu", real_or_null(figures->flops / iteration / figures->peak_flops / (double)job->gpus.count),
                     "compute_s", real_or_null(record->mean.compute),
                     "bubble_s", real_or_null(record->mean.bubble),
                     "exposed_s",
                         "tensor", exposed_json(job, record, EXPOSED_TENSOR),
                         "context", exposed_json(job, record, EXPOSED_CONTEXT),
                         "expert", exposed_json(job, record, EXPOSED_EXPERT),
                         "pipeline", exposed_json(job, record, EXPOSED_PIPELINE),
                         "data", exposed_json(job, record, EXPOSED_DATA));
    // clang-format on
}
