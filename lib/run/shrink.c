/* Trials of a hunt, and making a failing one as small as it can be. */
#include <math.h>

#include "run/hunter.h"

/* A smaller trial must fail this often in a row, so that luck does not replace a sure failure. */
enum { PROOFS = 2, REPLAYS = 3, UNSURE_REPLAYS = 10, RACE_TRIES = 5, MAX_TRIES = 30 };

static struct cd_trial_plan
plan_of(struct cd_arena *arena, const struct cd_hunter *hunter, const struct cd_attempt *attempt)
{
	return (struct cd_trial_plan){ attempt->devices, attempt->rounds,
		cd_attempt_faults(arena, &hunter->survey, attempt), .fresh_app = true,
		.part = hunter->survey.devices, .also = hunter->also };
}

bool
cd_hunter_try(struct cd_hunter *hunter, const char *phase, const struct cd_attempt *attempt)
{
	struct cd_rig *rig = hunter->rig;
	struct cd_kept_trial *trial = &hunter->last;
	struct cd_arena *arena = &trial->arena;
	int64_t began = cd_now();

	cd_arena_free(arena);
	*trial = (struct cd_kept_trial){ .attempt = *attempt };
	cd_buf_resize(&rig->journal, 0);

	struct cd_trial_plan plan = plan_of(arena, hunter, attempt);
	if (cd_equal(phase, "confirm") && !hunter->pictured)
		plan.pictures = rig->options->out;
	if (!cd_trial_run(rig, &plan, arena, &trial->result))
		return false;
	trial->journal = cd_strdup(arena, rig->journal.data);
	hunter->rounds_run += attempt->rounds;
	hunter->lost |= trial->result.lost_devices;

	const char *verdict = cd_verdict_name(cd_trial_verdict(&trial->result));
	const char *text = cd_attempt_text(arena, attempt);
	const struct cd_field *fields = CD_FIELDS(CD_INT("number", ++hunter->trials),
	    CD_STR("phase", phase), CD_STR("tried", text), CD_INT("devices", attempt->devices),
	    CD_INT("rounds", attempt->rounds), CD_INT("fired", trial->result.faults_fired),
	    CD_STR("result", verdict), CD_INT("ms", cd_now() - began), CD_TEXT(""));
	cd_emit_fields(&rig->main.job, "trial", fields);
	cd_buf_puts(&hunter->history, "{\"type\":\"trial\"");
	cd_json_members(&hunter->history, fields);
	cd_buf_puts(&hunter->history, "}\n");
	cd_progress(&rig->main.job, "%s, %zu x %lld: %s: %s", phase, attempt->devices,
	    (long long)attempt->rounds, text, verdict);
	return true;
}

void
cd_hunter_keep(struct cd_hunter *hunter)
{
	cd_arena_free(&hunter->best.arena);
	hunter->best = hunter->last;
	hunter->last.arena = (struct cd_arena){ 0 };
}

const struct cd_json *
cd_violation_of(const struct cd_trial_result *result, const char *rule)
{
	for (size_t i = 0; i < result->violation_count; i++)
		if (cd_json_equals(cd_json_get(result->violations[i], "rule"), rule))
			return result->violations[i];
	return NULL;
}

/* A list of expected rows, a flow or a drain may all count on the whole scenario being run. */
bool
cd_depends_on_size(const char *rule)
{
	return cd_equal(rule, "action") || cd_equal(rule, "drain") ||
	    (cd_after(rule, "count") && (strstr(rule, ".json") || strstr(rule, "://")));
}

bool
cd_hunter_repeats(
    struct cd_hunter *hunter, const struct cd_attempt *attempt, int times, bool *always)
{
	*always = !hunter->lost;
	for (int i = 0; i < times && *always; i++) {
		if (!cd_hunter_try(hunter, "shrink", attempt))
			return false;
		*always = cd_violation_of(&hunter->last.result, hunter->rule);
	}
	if (*always)
		cd_hunter_keep(hunter);
	return true;
}

static bool
shrink_faults(struct cd_hunter *hunter)
{
	for (size_t i = hunter->best.attempt.count; i--;) {
		struct cd_attempt fewer = hunter->best.attempt;
		bool fails;

		/* Without the race, the same overlap may happen by luck, and would not replay. */
		if (fewer.probes[i].kind == CD_PROBE_RACE)
			continue;
		fewer.probes[i] = fewer.probes[--fewer.count];
		fewer.probes[0].on_retry = false;
		if (!cd_hunter_repeats(hunter, &fewer, PROOFS, &fails))
			return false;
	}
	return true;
}

/* Aim the same faults at the first write to their routes, which needs the least to reach. */
static bool
shrink_targets(struct cd_hunter *hunter)
{
	struct cd_attempt earlier = hunter->best.attempt;
	const struct cd_survey *survey = &hunter->survey;
	const struct cd_target *aim = earlier.probes[0].target;
	bool fails;

	if (!earlier.count || aim->first || (earlier.count > 1 && earlier.probes[1].target != aim))
		return true;
	for (const struct cd_target *first = survey->targets; first < aim; first++) {
		if (!first->first || !cd_equal(first->method, aim->method) ||
		    !cd_equal(first->route, aim->route) || (aim->next && !first->next) ||
		    (aim->rival && !first->rival))
			continue;
		earlier.probes[0].target = earlier.probes[1].target = first;
		return cd_hunter_repeats(hunter, &earlier, PROOFS, &fails);
	}
	return true;
}

static bool
shrink_size(struct cd_hunter *hunter)
{
	struct cd_attempt least = hunter->best.attempt, smaller = least;
	bool fails = false;

	cd_attempt_narrow(&hunter->survey, &least);
	/* An app that sends in the background makes a write look a round later than it is. */
	least.rounds -= least.rounds > 1;
	for (smaller.rounds = least.rounds; !fails && smaller.rounds < hunter->best.attempt.rounds;
	     smaller.rounds += smaller.rounds < 4 ? 1 : smaller.rounds)
		if (!cd_hunter_repeats(hunter, &smaller, PROOFS, &fails))
			return false;
	smaller = hunter->best.attempt;
	fails = false;
	for (smaller.devices = least.devices;
	     !fails && smaller.devices < hunter->best.attempt.devices;
	     smaller.devices += smaller.devices < 4 ? 1 : smaller.devices)
		if (!cd_hunter_repeats(hunter, &smaller, PROOFS, &fails))
			return false;
	return true;
}

static bool
shrink_reach(struct cd_hunter *hunter)
{
	return shrink_targets(hunter) && (cd_depends_on_size(hunter->rule) || shrink_size(hunter));
}

/* A failure that needs a later round may hang on when that round's actions fall. */
static bool
steady(struct cd_hunter *hunter)
{
	struct cd_attempt steadier = hunter->best.attempt;
	bool fails;

	return !cd_attempt_steady(&hunter->survey, &steadier) ||
	    (cd_hunter_repeats(hunter, &steadier, PROOFS, &fails) &&
	        (!fails || shrink_reach(hunter)));
}

/* Enough that a bug which is still there gets through once in a thousand replays. */
static int64_t
tries_needed(int hits, int replays, bool races)
{
	if (hits == replays)
		return races ? RACE_TRIES : 1;

	double tries = hits ? ceil(log(0.001) / log(1 - (double)hits / (replays + 1))) : MAX_TRIES;
	return tries < MAX_TRIES ? (int64_t)tries : MAX_TRIES;
}

bool
cd_hunter_shrink(struct cd_hunter *hunter, struct cd_schedule *schedule, int *hits, int *replays)
{
	if (!shrink_faults(hunter) || !shrink_reach(hunter) || !steady(hunter))
		return false;

	struct cd_attempt attempt = hunter->best.attempt;
	bool races = cd_attempt_races(&attempt) || (!attempt.count && attempt.devices > 1);
	int wanted = races ? RACE_TRIES : REPLAYS;
	for (*hits = *replays = 0;
	     !hunter->lost && *replays < (*hits == *replays ? wanted : UNSURE_REPLAYS);
	     ++*replays) {
		if (!cd_hunter_try(hunter, "confirm", &attempt))
			return false;
		if (!cd_violation_of(&hunter->last.result, hunter->rule))
			continue;
		if (!(*hits)++)
			cd_hunter_keep(hunter);
		hunter->pictured = true;
	}
	*schedule = (struct cd_schedule){ plan_of(hunter->rig->arena, hunter, &attempt),
		tries_needed(*hits, *replays, races) };
	return true;
}
