/* The state of a hunt, shared by its search and its shrinking. */
#ifndef CD_RUN_HUNTER_H
#define CD_RUN_HUNTER_H

#include "run/probe.h"
#include "run/schedule.h"

/* A trial that is kept: what was tried, what came of it, and its records. */
struct cd_kept_trial {
	struct cd_arena arena;
	struct cd_attempt attempt;
	struct cd_trial_result result;
	const char *journal;
};

struct cd_hunter {
	struct cd_rig *rig;
	struct cd_survey survey;
	const char *also;          /* a rule that the clean run showed to hold */
	struct cd_kept_trial last; /* the trial just run */
	struct cd_kept_trial best; /* the smallest failing one; else a doubtful, or the clean one */
	const char *rule;          /* that `best` violates */
	struct cd_buf history;     /* a trial record for each */
	size_t trials;
	int64_t rounds_run;
	bool pictured; /* the best trial has its screenshots */
	bool lost;     /* a device is gone, which ends the hunt */
};

/* Run a trial into hunter->last. `phase` is clean, search, shrink or confirm. */
bool cd_hunter_try(struct cd_hunter *hunter, const char *phase, const struct cd_attempt *attempt);
/* Make the last trial the best. */
void cd_hunter_keep(struct cd_hunter *hunter);
/* The trial's first violation of that rule, or NULL. */
const struct cd_json *cd_violation_of(const struct cd_trial_result *result, const char *rule);
/* Whether fewer devices or rounds may break the rule by themselves. */
bool cd_depends_on_size(const char *rule);

/* Run the attempt until it misses hunter->rule, up to `times`, keeping it if it never does. */
bool cd_hunter_repeats(
    struct cd_hunter *hunter, const struct cd_attempt *attempt, int times, bool *always);
/* Shrink hunter->best, replay it, and say how often it must be run to show the violation. */
bool cd_hunter_shrink(
    struct cd_hunter *hunter, struct cd_schedule *schedule, int *hits, int *replays);

#endif
