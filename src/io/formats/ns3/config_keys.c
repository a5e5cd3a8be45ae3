#include "io/formats/ns3/config_keys.h"

#include "core/base/spelling.h"

#include <stdio.h>
#include <string.h>

#define CONWEAVE .only_in = FORK_CONWEAVE
#define NS3_RDMA .only_in = FORK_NS3_RDMA
#define HPCC .cc_mode = CC_MODE_HPCC
#define LATER .is_after_ns3_rdma = true

// clang-format off
const ConfigKey ns3_config_keys[] = {
    [MAP_KMIN] = {"KMIN_MAP", AS_MAP, LATER},
    [MAP_KMAX] = {"KMAX_MAP", AS_MAP, LATER},
    [MAP_PMAX] = {"PMAX_MAP", AS_MAP, LATER},
    [FIRST_THRESHOLD_KEY + MAP_KMIN] = {"KMIN", AS_THRESHOLD},
    [FIRST_THRESHOLD_KEY + MAP_KMAX] = {"KMAX", AS_THRESHOLD},
    [FIRST_THRESHOLD_KEY + MAP_PMAX] = {"PMAX", AS_THRESHOLD},
    {"PACKET_PAYLOAD_SIZE", AS_NUMBER, "nic.payload", "B"},
    {"BUFFER_SIZE", AS_NUMBER, "switch.buffer", "MiB"},
    {"ALPHA_RESUME_INTERVAL", AS_NUMBER, "cc.alpha_period", "us"},
    {"RATE_DECREASE_INTERVAL", AS_NUMBER, "cc.cut_period", "us", LATER},
    {"RP_TIMER", AS_NUMBER, "cc.increase_period", "us", .has_no_default = true},
    {"EWMA_GAIN", AS_NUMBER, "cc.g", "", LATER},
    {"FAST_RECOVERY_TIMES", AS_NUMBER, "cc.fast_recovery_steps", ""},
    {"RATE_AI", AS_RATE, "cc.additive_step", .has_no_default = true},
    {"RATE_HAI", AS_RATE, "cc.hyper_step", .has_no_default = true},
    {"MIN_RATE", AS_RATE, "cc.min_rate"},
    {"CLAMP_TARGET_RATE", AS_FLAG, "cc.clamp_target", .choices = {"false", "true"}},
    {"ENABLE_QCN", AS_FLAG, "ecn.enabled", .choices = {"false", "true"}},
    {"RATE_BOUND", AS_FLAG, "nic.pacing", .choices = {"none", "fixed"}},
    {"ACK_HIGH_PRIO", AS_FLAG, "nic.ack_queue", .choices = {"data", "cnp"}},
    {"GLOBAL_T", AS_FLAG, "nic.window_bdp", .choices = {"path", "largest"}, LATER},
    {"VAR_WIN", AS_FLAG, "nic.window_follows_rate", .choices = {"false", "true"}, LATER},
    {"L2_BACK_TO_ZERO", MUST_BE_ZERO, .unit = "going back to the start of a chunk; 0 is go-back-N"},
    {"CC_MODE", SPECIAL, LATER}, {"HAS_WIN", SPECIAL, LATER},
    {"TOPOLOGY_FILE", SPECIAL}, {"FLOW_FILE", SPECIAL}, {"SIMULATOR_STOP_TIME", SPECIAL},
    {"L2_ACK_INTERVAL", SPECIAL}, {"L2_CHUNK_SIZE", SPECIAL},
    {"ERROR_RATE_PER_LINK", SPECIAL}, {"LINK_DOWN", SPECIAL},
    /* These control ns-3's output files. */
    {"TRACE_FILE", IGNORED}, {"TRACE_OUTPUT_FILE", IGNORED}, {"ENABLE_TRACE", IGNORED},
    {"FCT_OUTPUT_FILE", IGNORED}, {"PFC_OUTPUT_FILE", IGNORED},
    {"QLEN_MON_FILE", IGNORED}, {"QLEN_MON_START", IGNORED}, {"QLEN_MON_END", IGNORED},
    /* These are each for one CC_MODE. */
    {"DCTCP_RATE_AI", AS_RATE, "cc.additive_increase", .cc_mode = CC_MODE_DCTCP},
    {"FAST_REACT", AS_FLAG, "cc.fast_react", .choices = {"false", "true"}, HPCC},
    {"U_TARGET", AS_NUMBER, "cc.target_utilization", "", HPCC},
    {"MI_THRESH", AS_NUMBER, "cc.additive_rounds", "", HPCC},
    {"INT_MULTI", IGNORED},
    {"MULTI_RATE", AS_FLAG, "cc.rate_per_hop", .choices = {"false", "true"}, HPCC},
    {"SAMPLE_FEEDBACK", AS_FLAG, "cc.skip_empty_hops", .choices = {"false", "true"}, HPCC},
    {"PINT_LOG_BASE", IGNORED}, {"PINT_PROB", IGNORED},
    /* These have no effect in HPCC's ns-3 either. */
    {"USE_DYNAMIC_PFC_THRESHOLD", IGNORED}, {"PAUSE_TIME", IGNORED}, {"DATA_RATE", IGNORED},
    {"LINK_DELAY", IGNORED},

    /* ConWeave's. The first three count in any config, as ignoring them would give wrong results. */
    {"ENABLE_PFC", AS_FLAG, "pfc.enabled", .choices = {"false", "true"}},
    {"ENABLE_IRN", MUST_BE_ZERO, .unit = "IRN's selective repeat; 0 is go-back-N"},
    {"LB_MODE", SPECIAL},
    {"FLOWGEN_START_TIME", SPECIAL, CONWEAVE}, {"FLOWGEN_STOP_TIME", SPECIAL, CONWEAVE},
    {"RANDOM_SEED", AS_NUMBER, "seed", "", CONWEAVE},
    {"LOAD", IGNORED}, {"FLOW_INPUT_FILE", IGNORED}, {"CNP_OUTPUT_FILE", IGNORED},
    {"VOQ_MON_FILE", IGNORED}, {"VOQ_MON_DETAIL_FILE", IGNORED}, {"UPLINK_MON_FILE", IGNORED},
    {"CONN_MON_FILE", IGNORED}, {"EST_ERROR_MON_FILE", IGNORED}, {"SW_MONITORING_INTERVAL", IGNORED},
    {"CONWEAVE_TX_EXPIRY_TIME", IGNORED}, {"CONWEAVE_REPLY_TIMEOUT_EXTRA", IGNORED},
    {"CONWEAVE_PATH_PAUSE_TIME", IGNORED}, {"CONWEAVE_EXTRA_VOQ_FLUSH_TIME", IGNORED},
    {"CONWEAVE_DEFAULT_VOQ_WAITING_TIME", IGNORED},

    /* SimAI's and ASTRA-sim's. */
    {"NIC_TOTAL_PAUSE_TIME", NOT_MODELLED},
    {"BW_MON_FILE", IGNORED}, {"RATE_MON_FILE", IGNORED}, {"CNP_MON_FILE", IGNORED},
    {"MON_START", IGNORED}, {"MON_END", IGNORED},
    {"QP_MON_INTERVAL", IGNORED}, {"QLEN_MON_INTERVAL", IGNORED}, {"BW_MON_INTERVAL", IGNORED},

    /* Those of ns3-rdma that HPCC dropped. */
    {"CNP_INTERVAL", AS_NUMBER, "cc.cnp_interval", "us", NS3_RDMA},
    {"DCTCP_GAIN", AS_NUMBER, "cc.g", "", NS3_RDMA},
    {"BYTE_COUNTER", AS_NUMBER, "cc.increase_bytes", "B", NS3_RDMA, .has_no_default = true},
    {"CLAMP_TARGET_RATE_AFTER_TIMER", AS_FLAG, "cc.clamp_target_after_timer", .choices = {"false", "true"}, NS3_RDMA},
    {"PACKET_LEVEL_ECMP", AS_FLAG, "routing", .choices = {"ecmp", "spray"}, NS3_RDMA},
    {"FLOW_LEVEL_ECMP", NOT_MODELLED, NS3_RDMA}, {"NP_SAMPLING_INTERVAL", NOT_MODELLED, NS3_RDMA},
    {"TCP_FLOW_FILE", NOT_MODELLED, NS3_RDMA}, {"SEND_IN_CHUNKS", NOT_MODELLED, NS3_RDMA},
    {"APP_START_TIME", NOT_MODELLED, NS3_RDMA}, {"APP_STOP_TIME", NOT_MODELLED, NS3_RDMA},
    {"L2_WAIT_FOR_ACK", NOT_MODELLED, NS3_RDMA}, {"L2_TEST_READ", NOT_MODELLED, NS3_RDMA},
};
// clang-format on

const size_t ns3_config_key_count = COUNT_OF(ns3_config_keys);
_Static_assert(COUNT_OF(ns3_config_keys) <= MAX_CONFIG_KEYS, "raise MAX_CONFIG_KEYS");

const ConfigKey *ns3_config_key_find(const char *name)
{
    for (size_t i = 0; i < ns3_config_key_count; i++)
        if (!strcasecmp(name, ns3_config_keys[i].name))
            return &ns3_config_keys[i];
    return NULL;
}

const char *ns3_config_key_near(const char *typed)
{
    /* A value may be joined to its key, as in BUFFER_SIZE=32. */
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(typed, "=:,;"), typed);
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < ns3_config_key_count; i++)
        suggestion_offer(&suggestion, ns3_config_keys[i].name);
    return suggestion.distance <= 2 ? suggestion.nearest : NULL;
}

ConfigSurvey ns3_config_survey(Tokenizer *tokenizer)
{
    ConfigSurvey survey = {0};
    bool is_conweave = false, is_after_ns3_rdma = false;
    for (const char *token; (token = tokenizer_next(tokenizer)); tokenizer_skip_line(tokenizer)) {
        const ConfigKey *key = ns3_config_key_find(token);
        if (!key)
            continue;
        survey.is_config |= !strcmp(key->name, "TOPOLOGY_FILE") ||
                            !strcmp(key->name, "FLOW_FILE") || !strcmp(key->name, "CC_MODE") ||
                            !strcmp(key->name, "ENABLE_QCN");
        if (!strcmp(key->name, "CC_MODE") && tokenizer_line_has_more(tokenizer))
            survey.cc_mode = token_number(tokenizer_next(tokenizer));
        survey.has_ns3_rdma_key |= key->only_in == FORK_NS3_RDMA || key->handling == AS_THRESHOLD;
        is_after_ns3_rdma |= key->is_after_ns3_rdma;
        /* RANDOM_SEED is no sign of ConWeave, because any fork may add a key of that name. */
        is_conweave |= key->only_in == FORK_CONWEAVE && key->handling == SPECIAL;
    }
    survey.fork = is_conweave                                     ? FORK_CONWEAVE
                  : survey.has_ns3_rdma_key && !is_after_ns3_rdma ? FORK_NS3_RDMA
                                                                  : FORK_HPCC;
    return survey;
}
