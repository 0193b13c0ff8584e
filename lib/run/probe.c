#include "run/probe.h"

/* A held request must come back before the client's own timeout, which is seldom under 10 s. */
enum { LONGEST_HOLD_MS = 9000, MARGIN_MS = 500, PAIRED_TARGETS = 16, OUTAGE_TRIES = 4 };
enum { FIRST_SINGLES, FIRST_PAIRS, SINGLES, RETRY_PAIRS, CROSS_PAIRS };

static const struct {
	const char *members; /* of its fault, as JSON */
	const char *words;
	bool fails; /* the client sees a failure, and should try again */
} kinds[CD_PROBE_KINDS] = {
	[CD_PROBE_CUT] = { "\"do\":\"cut\"", "cut the answer to", true },
	[CD_PROBE_RACE] = { "\"do\":\"race\"", "race another device's write against" },
	[CD_PROBE_TWIN] = { "\"do\":\"duplicate\",\"together\":true",
	    "deliver two copies at once of" },
	[CD_PROBE_UNAVAILABLE] = { "\"do\":\"answer\",\"status\":503", "answer 503 to", true },
	[CD_PROBE_RESTART] = { "\"do\":\"stall\",\"then\":\"restart\"", "restart the app during",
	    true },
	[CD_PROBE_STALL] = { "\"do\":\"stall\"", "stall, then drop,", true },
	[CD_PROBE_FOLD] = { "\"do\":\"delay\",\"then\":\"fold\"", "fold or turn the phone during" },
	[CD_PROBE_LATE_COPY] = { "\"do\":\"duplicate\"", "deliver a late copy of" },
	[CD_PROBE_DROP] = { "\"do\":\"drop\"", "drop", true },
	[CD_PROBE_GATEWAY] = { "\"do\":\"answer\",\"status\":504,\"commit\":true",
	    "answer 504, after the commit, to", true },
	[CD_PROBE_LATE] = { "\"do\":\"hold\",\"cut\":true", "let the retry overtake" },
	[CD_PROBE_BUSY] = { "\"do\":\"answer\",\"status\":429,\"headers\":{\"Retry-After\":\"1\"}",
	    "answer 429 to", true },
	[CD_PROBE_OUTAGE] = { "\"do\":\"cut\",\"then\":\"continue\"",
	    "go on acting while no answer comes to" },
};

/* A copy of a write that has no key or precondition is one that no server could tell apart. */
static bool
applies(const struct cd_survey *survey, enum cd_probe_kind kind, const struct cd_target *target)
{
	switch (kind) {
	case CD_PROBE_RACE:
		return target->rival;
	case CD_PROBE_TWIN:
	case CD_PROBE_LATE:
		return target->guarded;
	case CD_PROBE_LATE_COPY:
		return target->guarded && target->next;
	case CD_PROBE_STALL:
		return target->next;
	case CD_PROBE_RESTART:
	case CD_PROBE_FOLD:
	case CD_PROBE_OUTAGE:
		return survey->phones;
	default:
		return true;
	}
}

static void
make_room(struct cd_attempt *attempt, const struct cd_target *target)
{
	if (target->device >= attempt->devices)
		attempt->devices = target->device + 1;
	if (target->round >= attempt->rounds)
		attempt->rounds = target->round + 1;
}

void
cd_attempt_narrow(const struct cd_survey *survey, struct cd_attempt *attempt)
{
	attempt->devices = survey->least_devices;
	attempt->rounds = 1;
	for (const struct cd_probe *probe = attempt->probes;
	     probe < attempt->probes + attempt->count; probe++) {
		make_room(attempt, probe->target);
		if (probe->kind == CD_PROBE_RACE)
			make_room(attempt, probe->target->rival);
		if (probe->kind == CD_PROBE_STALL || probe->kind == CD_PROBE_LATE_COPY)
			make_room(attempt, probe->target->next);
	}
}

bool
cd_attempt_races(const struct cd_attempt *attempt)
{
	for (size_t i = 0; i < attempt->count; i++)
		if (attempt->probes[i].kind == CD_PROBE_RACE ||
		    attempt->probes[i].kind == CD_PROBE_TWIN)
			return true;
	return false;
}

bool
cd_attempt_steady(const struct cd_survey *survey, struct cd_attempt *attempt)
{
	struct cd_probe *probe = attempt->probes;

	if (attempt->count != 1 || attempt->rounds == 1 ||
	    !applies(survey, CD_PROBE_OUTAGE, probe->target) ||
	    (probe->kind != CD_PROBE_CUT && probe->kind != CD_PROBE_GATEWAY &&
	        probe->kind != CD_PROBE_LATE))
		return false;
	probe->kind = CD_PROBE_OUTAGE;
	return true;
}

const char *
cd_attempt_text(struct cd_arena *arena, const struct cd_attempt *attempt)
{
	struct cd_buf out = { .arena = arena };

	for (const struct cd_probe *probe = attempt->probes;
	     probe < attempt->probes + attempt->count; probe++)
		cd_buf_printf(&out, "%s%s %s %s #%lld of device %zu", out.len ? "; " : "",
		    kinds[probe->kind].words, probe->target->method, probe->target->route,
		    (long long)probe->target->nth + probe->on_retry, probe->target->device);
	return out.len ? out.data : "no faults";
}

uint32_t
cd_attempt_hash(struct cd_arena *arena, const struct cd_attempt *attempt)
{
	struct cd_random random = { 0 };

	for (const char *text = cd_attempt_text(arena, attempt); *text; text++)
		random.state = random.state * 131 + (unsigned char)*text;
	return (uint32_t)cd_random_between(&random, 0, UINT32_MAX);
}

/* Choose `count` requests in a row, from the nth. */
static void
put_choice(struct cd_buf *out, const struct cd_target *target, int64_t nth, int count)
{
	cd_json_members(out,
	    CD_FIELDS(CD_INT("device", target->device), CD_STR("method", target->method),
	        CD_STR("path", target->route), CD_IF(count == 1, CD_INT("nth", nth))));
	if (count == 1)
		return;
	for (int i = 0; i < count; i++)
		cd_buf_printf(out, "%s%lld", i ? "," : ",\"nth\":[", (long long)nth + i);
	cd_buf_putc(out, ']');
}

/* How long the fault may keep its request, or 0 for the proxy's default. */
static int64_t
patience(const struct cd_survey *survey, const struct cd_probe *probe)
{
	switch (probe->kind) {
	case CD_PROBE_STALL:
		return 2 * (probe->target->next->time - probe->target->time) + MARGIN_MS;
	case CD_PROBE_FOLD:
		return survey->span / survey->rounds + 2 * MARGIN_MS;
	case CD_PROBE_RACE:
	case CD_PROBE_LATE_COPY:
	case CD_PROBE_LATE:
		return 2 * survey->span + 4 * MARGIN_MS;
	default:
		return 0;
	}
}

static void
put_fault(struct cd_buf *out, const struct cd_survey *survey, const struct cd_probe *probe)
{
	const struct cd_target *target = probe->target;
	int64_t nth = target->nth + probe->on_retry, ms = patience(survey, probe);

	cd_json_comma(out);
	cd_buf_putc(out, '{');
	put_choice(out, target, nth, probe->kind == CD_PROBE_OUTAGE ? OUTAGE_TRIES : 1);
	cd_buf_printf(out, ",%s", kinds[probe->kind].members);
	if (probe->kind == CD_PROBE_RACE) {
		cd_buf_puts(out, ",\"with\":{");
		put_choice(out, target->rival, target->rival->nth, 1);
		cd_buf_putc(out, '}');
	} else if (probe->kind == CD_PROBE_LATE_COPY || probe->kind == CD_PROBE_LATE) {
		cd_buf_puts(out, ",\"until\":{");
		put_choice(out, target, nth + 1, 1);
		cd_buf_putc(out, '}');
	}
	cd_json_members(
	    out, CD_FIELDS(CD_IF(ms, CD_INT("ms", ms < LONGEST_HOLD_MS ? ms : LONGEST_HOLD_MS))));
	cd_buf_putc(out, '}');
}

const struct cd_json *
cd_attempt_faults(
    struct cd_arena *arena, const struct cd_survey *survey, const struct cd_attempt *attempt)
{
	struct cd_buf out = { .arena = arena };

	cd_buf_putc(&out, '[');
	for (size_t i = 0; i < attempt->count; i++)
		put_fault(&out, survey, &attempt->probes[i]);
	cd_buf_putc(&out, ']');
	return cd_json_parse(arena, out.data, out.len, NULL);
}

struct listing {
	struct cd_arena *arena;
	const struct cd_survey *survey;
	struct cd_random random;
	struct cd_attempt *attempts;
	size_t count;
};

/* The first write to each route is tried on its own, which is quickest; the others with all
 * devices at work and a round to follow. */
static void
add(struct listing *listing, int tier, struct cd_probe first, const struct cd_probe *second)
{
	const struct cd_survey *survey = listing->survey;

	if (!applies(survey, first.kind, first.target) ||
	    (second && !applies(survey, second->kind, second->target)))
		return;

	struct cd_attempt *attempt = CD_PUSH(listing->arena, listing->attempts, listing->count);
	attempt->probes[attempt->count++] = first;
	if (second)
		attempt->probes[attempt->count++] = *second;
	cd_attempt_narrow(survey, attempt);
	if (tier >= SINGLES)
		attempt->devices = survey->devices;
	/* What a restart or an outage does may only show in the writes after it. */
	if (tier >= SINGLES || first.kind == CD_PROBE_RESTART || first.kind == CD_PROBE_OUTAGE)
		attempt->rounds += attempt->rounds < survey->rounds;
	attempt->rank =
	    tier * 2 * CD_PROBE_KINDS + (int)first.kind + (second ? (int)second->kind : 0);
	attempt->draw = (uint32_t)cd_random_between(&listing->random, 0, UINT32_MAX);
}

static void
add_for_target(struct listing *listing, const struct cd_target *target)
{
	static const enum cd_probe_kind plain[] = { CD_PROBE_CUT, CD_PROBE_UNAVAILABLE,
		CD_PROBE_DROP };

	for (enum cd_probe_kind kind = 0; kind < CD_PROBE_KINDS; kind++) {
		add(listing, target->first ? FIRST_SINGLES : SINGLES,
		    (struct cd_probe){ kind, target }, NULL);
		for (size_t i = 0;
		     i < CD_COUNT(plain) && (kinds[kind].fails || kind == CD_PROBE_TWIN); i++)
			add(listing, target->first && kind == plain[i] ? FIRST_PAIRS : RETRY_PAIRS,
			    (struct cd_probe){ plain[i], target },
			    &(struct cd_probe){ kind, target, true });
	}
}

/* One write's answer is lost, and another write is hit as well. */
static void
add_for_pair(struct listing *listing, const struct cd_target *a, const struct cd_target *b)
{
	static const enum cd_probe_kind others[] = { CD_PROBE_CUT, CD_PROBE_RACE, CD_PROBE_RESTART,
		CD_PROBE_DROP };
	bool same_route = a->device == b->device && cd_equal(a->route, b->route) &&
	    cd_equal(a->method, b->method);

	for (size_t i = 0; i < CD_COUNT(others); i++)
		if (others[i] != CD_PROBE_CUT || a < b)
			add(listing, CROSS_PAIRS, (struct cd_probe){ CD_PROBE_CUT, a },
			    &(struct cd_probe){ others[i], b, same_route && a < b });
}

static int
by_likelihood(const void *left, const void *right)
{
	const struct cd_attempt *a = left, *b = right;

	return a->rank != b->rank ? a->rank - b->rank : (a->draw > b->draw) - (a->draw < b->draw);
}

struct cd_attempt *
cd_attempts_list(
    struct cd_arena *arena, const struct cd_survey *survey, uint32_t seed, size_t *count)
{
	struct listing listing = { arena, survey, { seed } };
	const struct cd_target *early[PAIRED_TARGETS];
	size_t early_count = 0;

	for (size_t i = 0; i < survey->count; i++)
		add_for_target(&listing, &survey->targets[i]);
	for (int64_t round = 0; round < 2; round++)
		for (size_t i = 0; i < survey->count && early_count < PAIRED_TARGETS; i++)
			if (survey->targets[i].round == round)
				early[early_count++] = &survey->targets[i];
	for (size_t i = 0; i < early_count * early_count; i++)
		if (i / early_count != i % early_count)
			add_for_pair(&listing, early[i / early_count], early[i % early_count]);
	if (listing.count)
		qsort(listing.attempts, listing.count, sizeof *listing.attempts, by_likelihood);
	*count = listing.count;
	return listing.attempts;
}
