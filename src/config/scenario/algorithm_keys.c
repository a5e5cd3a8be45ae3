#include "config/scenario/algorithm_keys.h"

const char *const algorithm_sections[ALGORITHM_KINDS] = {"cc", "load_balancer", "marking"};

#define FIELD(member) offsetof(AlgorithmFields, member), sizeof(((AlgorithmFields *)0)->member)

Key algorithm_parameter_key(const RocesimParameter *parameter)
{
    static const KeyType types[] = {[ROCESIM_NUMBER] = KEY_NUMBER,     [ROCESIM_COUNT] = KEY_COUNT,
                                    [ROCESIM_SHARE] = KEY_PROBABILITY, [ROCESIM_BYTES] = KEY_BYTES,
                                    [ROCESIM_RATE] = KEY_RATE,         [ROCESIM_TIME] = KEY_TIME,
                                    [ROCESIM_FLAG] = KEY_FLAG};
    const char *max = parameter->unit == ROCESIM_NUMBER ? "1e15"
                      : parameter->unit == ROCESIM_RATE ? "1000Tbps"
                                                        : NULL;
    return (Key){parameter->name,
                 types[parameter->unit],
                 .size = sizeof(double),
                 parameter->default_value,
                 parameter->help ? parameter->help : "",
                 parameter->min,
                 parameter->max ? parameter->max : max,
                 parameter->unset_word};
}

void algorithm_keys_make(AlgorithmKeys *keys, AlgorithmKind kind, const RocesimAlgorithm *algorithm)
{
    static const char *const feedbacks[] = {"cnp", "ack", NULL};
    const RocesimCongestionControl *cc =
        kind == CONGESTION_CONTROL ? (const RocesimCongestionControl *)algorithm : NULL;
    size_t count = 0;
    /* The load balancer is chosen by nic.load_balancer. */
    if (kind != LOAD_BALANCER)
        keys->keys[count++] =
            (Key){"algorithm", KEY_TEXT, FIELD(name), algorithm_at(NULL, kind, 0)->name,
                  "A built-in one, or a plug-in's. It decides the other keys"};
    if (cc && (cc->on_cnp || cc->cnp_interval)) {
        keys->keys[count++] = (Key){"feedback",
                                    KEY_CHOICE,
                                    FIELD(feedback),
                                    "cnp",
                                    "A mark brings a CNP, or an ACK that echoes it",
                                    .choices = feedbacks};
        keys->keys[count++] = (Key){"cnp_interval",
                                    KEY_TIME,
                                    FIELD(cnp_interval),
                                    cc->cnp_interval ? cc->cnp_interval : "4us",
                                    "Least time between a queue pair's CNPs",
                                    .max = "1s"};
    }
    for (size_t i = 0; algorithm && i < algorithm_parameter_count(algorithm); i++) {
        keys->keys[count] = algorithm_parameter_key(&algorithm->parameters[i]);
        keys->keys[count++].offset = offsetof(AlgorithmFields, parameters) + i * sizeof(double);
    }
    /* An algorithm that does nothing gets no defaults, which would only mislead. */
    for (size_t i = 1; cc && !cc_is_active(cc) && i < count; i++)
        keys->keys[i].default_yaml = NULL;
    keys->table = (KeyTable){keys->keys, count, sizeof(AlgorithmFields)};
}

bool algorithm_keys_find(const Plugins *plugins, AlgorithmKind kind, const char *name, Key *key)
{
    AlgorithmKeys keys;
    for (size_t i = 0; algorithm_at(plugins, kind, i); i++) {
        algorithm_keys_make(&keys, kind, algorithm_at(plugins, kind, i));
        if (key_find(&keys.table, name)) {
            *key = *key_find(&keys.table, name);
            return true;
        }
    }
    return false;
}
