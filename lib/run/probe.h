/* Probes: the faults that a hunt tries, each aimed at a write that it saw in a clean run. */
#ifndef CD_RUN_PROBE_H
#define CD_RUN_PROBE_H

#include "run/trial.h"

/* A write of the clean run. */
struct cd_target {
	size_t device;
	const char *method, *path;
	const char *route; /* the path, with a wildcard for each id */
	int64_t nth;       /* among the device's requests to that route */
	int64_t round, time;
	bool keyed;   /* it has an idempotency key */
	bool guarded; /* that, or a precondition: the server claims to cope with a late copy */
	bool first;   /* of all devices' writes to that route */
	const struct cd_target *next;  /* the device's next write to that route */
	const struct cd_target *rival; /* another device's write that competes with it */
};

/* In the order in which they most often show a bug. */
enum cd_probe_kind {
	CD_PROBE_CUT,
	CD_PROBE_RACE,
	CD_PROBE_TWIN,
	CD_PROBE_UNAVAILABLE,
	CD_PROBE_RESTART,
	CD_PROBE_STALL,
	CD_PROBE_FOLD,
	CD_PROBE_LATE_COPY,
	CD_PROBE_DROP,
	CD_PROBE_GATEWAY,
	CD_PROBE_LATE,
	CD_PROBE_BUSY,
	CD_PROBE_OUTAGE,
	CD_PROBE_KINDS,
};

struct cd_probe {
	enum cd_probe_kind kind;
	const struct cd_target *target;
	bool
	    on_retry; /* it hits the request after the target, which is the retry of a failed one */
};

enum { CD_MAX_PROBES = 2 };

/* A trial to try. */
struct cd_attempt {
	struct cd_probe probes[CD_MAX_PROBES];
	size_t count, devices;
	int64_t rounds;
	int rank;
	uint32_t draw; /* orders attempts of one rank */
};

struct cd_survey {
	struct cd_target *targets;
	size_t count;
	int64_t span; /* from the first action to the last write, in milliseconds */
	size_t devices;
	int64_t rounds;
	bool phones;
	size_t least_devices;
};

/* Learn the writes from the journal of a clean run of `plan`. */
void cd_survey_read(struct cd_arena *arena, const struct cd_rig *rig,
    const struct cd_trial_plan *plan, struct cd_survey *survey);
/* All that is worth trying, likeliest first. */
struct cd_attempt *cd_attempts_list(
    struct cd_arena *arena, const struct cd_survey *survey, uint32_t seed, size_t *count);

/* Give it the fewest devices and rounds in which its probes can fire. */
void cd_attempt_narrow(const struct cd_survey *survey, struct cd_attempt *attempt);
/* Whether the outcome of one of its probes is decided inside the server. */
bool cd_attempt_races(const struct cd_attempt *attempt);
/* Turn one lost answer with a round to follow into an outage, in which the next action falls
 * between two tries on purpose and not by luck. False if the attempt is not of that kind. */
bool cd_attempt_steady(const struct cd_survey *survey, struct cd_attempt *attempt);
/* A number that is the same for it in every hunt of the scenario. */
uint32_t cd_attempt_hash(struct cd_arena *arena, const struct cd_attempt *attempt);
/* Its faults, as a trial takes them; the same in words. */
const struct cd_json *cd_attempt_faults(
    struct cd_arena *arena, const struct cd_survey *survey, const struct cd_attempt *attempt);
const char *cd_attempt_text(struct cd_arena *arena, const struct cd_attempt *attempt);

#endif
