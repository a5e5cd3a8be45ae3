/* librocesim: load a scenario, override its keys, run it whole or in steps, and read the summary.
 *
 * The library never prints or exits, and keeps no state of its own. Different handles may be used
 * from different threads, except that reading and writing files needs a thread-safe HDF5. */
#ifndef ROCESIM_H
#define ROCESIM_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ROCESIM_VERSION "1.0.0"

typedef struct RocesimScenario RocesimScenario;
typedef struct RocesimSimulation RocesimSimulation;
typedef struct RocesimSummary RocesimSummary;

/* The values are the program's exit statuses. */
typedef enum RocesimStatus { ROCESIM_SYSTEM_FAILED = 1, ROCESIM_BAD_INPUT = 2 } RocesimStatus;

/* Filled in by a call that returns NULL or false, unless NULL was passed for it. */
typedef struct RocesimError {
    RocesimStatus status;
    char message[1024]; /* the place, the cause and the way out */
} RocesimError;

/* Reads a YAML file, an ns-3 config, or a bundled scenario by name. Its keys are checked when it is
 * run. */
RocesimScenario *rocesim_load(const char *name, RocesimError *error);

/* Overrides one key, as in "ecn.kmin=400KB" or "jobs.train.size=1GiB". */
bool rocesim_set(RocesimScenario *scenario, const char *setting, RocesimError *error);

/* Loads a shared object that was built with rocesim/plugin.h, so that the scenario may name its
 * algorithms. This runs its code. */
bool rocesim_load_plugin(RocesimScenario *scenario, const char *path, RocesimError *error);

/* Called many times a second during a run, on the thread that started it. `done` is an estimate
 * from 0 to 1. Returning false ends the run, with the outcome "interrupted". */
typedef bool RocesimProgress(void *context, double simulated_s, double done);
void rocesim_on_progress(RocesimScenario *scenario, RocesimProgress *progress, void *context);

/* Called as a run starts, for each thing in its input that was skipped or looks like a mistake.
 * It is also called at the end, if a trace was cut short or an earlier run had to be kept under
 * another name. */
typedef void RocesimWarning(void *context, const char *text);
void rocesim_on_warning(RocesimScenario *scenario, RocesimWarning *warning, void *context);

/* The most threads that a run may use. The default, 0, is the cores that the process may use.
 * The results are the same for any number. */
void rocesim_use_threads(RocesimScenario *scenario, unsigned threads);

/* Simulates, and writes the HDF5 file `output` unless that is NULL. A run that ends with traffic
 * unfinished is no error: see the summary's "outcome". The scenario can be changed and run again.
 *
 * `output` may replace an earlier run, but no other file. If that run had finished, and this one is
 * interrupted or is of another scenario, the earlier one is kept beside it. */
RocesimSummary *rocesim_run(const RocesimScenario *scenario, const char *output,
                            RocesimError *error);

/* Whether rocesim_run or rocesim_finish may write there, so that a long run need not find out at
 * its end. */
bool rocesim_check_output(const char *output, RocesimError *error);

/* Starts a run that the caller steps. Stepping changes no result. The scenario must outlive the
 * simulation. */
RocesimSimulation *rocesim_start(const RocesimScenario *scenario, RocesimError *error);

typedef enum RocesimStep {
    ROCESIM_STEP_FAILED,
    ROCESIM_WORKING, /* not there yet; call again */
    ROCESIM_ARRIVED,
    ROCESIM_ENDED
} RocesimStep;

/* Simulates towards the time `until_s`, but returns after a few milliseconds of work, so that the
 * caller can stop. */
RocesimStep rocesim_advance(RocesimSimulation *simulation, double until_s, RocesimError *error);

/* The simulated time, in seconds. */
double rocesim_time(const RocesimSimulation *simulation);

/* Reads a time as a scenario would, such as "50us". */
bool rocesim_parse_time(const char *text, double *seconds, RocesimError *error);

/* One priority of one port. The names last until the simulation is freed. */
typedef struct RocesimPort {
    const char *node, *peer;
    unsigned port, priority;
} RocesimPort;

/* The rows are those of a stored run's /ports. Past the last, the names are NULL. */
size_t rocesim_port_count(const RocesimSimulation *simulation);
RocesimPort rocesim_port(const RocesimSimulation *simulation, size_t row);

/* Fills in a value for each row: a figure such as "queue_bytes", as it is now. */
bool rocesim_read_ports(const RocesimSimulation *simulation, const char *figure, double *values,
                        RocesimError *error);

/* The name of each figure, and NULL past the last. */
const char *rocesim_port_figure(size_t index);

/* Sets keys together from now on, as in "ecn.kmin=100KB": at one node, or everywhere if `node` is
 * NULL. It adds an entry to the run's `changes`, so the stored scenario replays it. If it is
 * refused, the run goes on as it was. Once the run has ended, it does nothing. */
bool rocesim_change(RocesimSimulation *simulation, const char *const *settings, size_t count,
                    const char *node, RocesimError *error);

/* Simulates whatever is left, and then does as rocesim_run does. It may be called again with
 * another `output`. */
RocesimSummary *rocesim_finish(RocesimSimulation *simulation, const char *output,
                               RocesimError *error);

/* Reads the summary of a stored run. */
RocesimSummary *rocesim_open(const char *path, RocesimError *error);

/* Parts of the summary by path, as in "jobs.train.jct_s" or "outcome". They give NAN or NULL where
 * there is no such number or text. Texts last until the summary is freed. */
double rocesim_number(const RocesimSummary *summary, const char *path);
const char *rocesim_text(const RocesimSummary *summary, const char *path);

/* The whole summary. */
const char *rocesim_json(const RocesimSummary *summary);

/* All accept NULL. */
void rocesim_free_scenario(RocesimScenario *scenario);
void rocesim_free_simulation(RocesimSimulation *simulation);
void rocesim_free_summary(RocesimSummary *summary);

#ifdef __cplusplus
}
#endif

#endif
