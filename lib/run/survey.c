/* Learning an app's writes from a clean run. */
#include "run/faults.h"
#include "run/probe.h"

/* More than a hunt could get through; it also bounds the searches below. */
enum { MAX_TARGETS = 2000 };

static bool
is_id(const char *segment)
{
	size_t len = strlen(segment);
	bool api_version = *segment == 'v' && strspn(segment + 1, "0123456789.") == len - 1;

	return !api_version &&
	    (strpbrk(segment, "0123456789*:") || len >= 20 ||
	        (len >= 8 && strspn(segment, "abcdef-") == len));
}

static const char *
route_of(struct cd_arena *arena, const char *path)
{
	struct cd_buf route = { .arena = arena };

	for (const char *at = path; *at == '/';) {
		const char *segment = cd_strndup(arena, at + 1, strcspn(at + 1, "/"));

		cd_buf_printf(&route, "/%s", is_id(segment) ? ":id" : segment);
		at += 1 + strlen(segment);
	}
	return route.len ? route.data : "*";
}

static int64_t
time_of(struct cd_arena *arena, const struct cd_json *record)
{
	const char *text = cd_json_get_string(arena, record, "t");
	int64_t time = 0;

	return text && cd_iso_parse(text, strlen(text), &time) ? time : 0;
}

/* When a device began an action. */
struct start {
	size_t device;
	int64_t round, time;
};

struct reading {
	struct cd_arena *arena;
	struct cd_survey *survey;
	struct start *starts;
	size_t start_count;
};

static void
read_request(struct reading *reading, const struct cd_json *record, size_t device)
{
	struct cd_arena *arena = reading->arena;
	struct cd_survey *survey = reading->survey;
	const struct cd_json *headers = cd_json_get(record, "headers");
	const char *method = cd_json_get_string(arena, record, "method");
	char *path = cd_json_get_string(arena, record, "path");

	if (!path || cd_json_get(record, "host") || cd_is_read_method(method) ||
	    survey->count == MAX_TARGETS)
		return;
	path[strcspn(path, "?")] = '\0';

	bool keyed = cd_json_get(record, "key");
	*CD_PUSH(arena, survey->targets, survey->count) = (struct cd_target){ device, method, path,
		route_of(arena, path), .nth = cd_json_get_int(record, "seq", 0),
		.time = time_of(arena, record), .keyed = keyed,
		.guarded = keyed || cd_json_get(headers, "if-match") ||
		    cd_json_get(headers, "if-none-match") };
}

static void
read_record(struct reading *reading, const struct cd_rig *rig, const struct cd_json *record)
{
	const struct cd_json *type = cd_json_get(record, "type");

	for (size_t device = 0; device < reading->survey->devices; device++) {
		if (!cd_json_equals(cd_json_get(record, "device"), rig->seats[device].name))
			continue;
		if (cd_json_equals(type, "request"))
			read_request(reading, record, device);
		else if (cd_json_equals(type, "action") &&
		    cd_json_get_int(record, "round", -1) >= 0)
			*CD_PUSH(reading->arena, reading->starts, reading->start_count) =
			    (struct start){ device, cd_json_get_int(record, "round", 0),
				    time_of(reading->arena, record) };
	}
}

/* Until the targets are numbered, `nth` holds the order of arrival. */
static int
by_device_and_arrival(const void *left, const void *right)
{
	const struct cd_target *a = left, *b = right;

	if (a->device != b->device)
		return a->device < b->device ? -1 : 1;
	return (a->nth > b->nth) - (a->nth < b->nth);
}

static bool
same_route(const struct cd_target *a, const struct cd_target *b)
{
	return cd_equal(a->method, b->method) && cd_equal(a->route, b->route);
}

/* Count each write among its device's, then leave out those of the set-up. */
static void
number_targets(const struct reading *reading)
{
	struct cd_survey *survey = reading->survey;
	int64_t began = INT64_MAX;
	size_t kept = 0;

	for (struct cd_target *target = survey->targets; target < survey->targets + survey->count;
	     target++) {
		target->nth = 1;
		target->round = -1;
		for (const struct cd_target *other = survey->targets; other < target; other++)
			target->nth += other->device == target->device && same_route(other, target);
		for (size_t i = 0; i < reading->start_count; i++) {
			const struct start *start = &reading->starts[i];

			began = start->time < began ? start->time : began;
			if (start->device == target->device && start->time <= target->time)
				target->round = start->round;
		}
		if (target->round >= 0 && target->time - began > survey->span)
			survey->span = target->time - began;
	}
	for (size_t i = 0; i < survey->count; i++)
		if (survey->targets[i].round >= 0)
			survey->targets[kept++] = survey->targets[i];
	survey->count = kept;
}

/* The same record in the same round competes hardest. */
static int
rivalry(const struct cd_target *target, const struct cd_target *other)
{
	return !other
	    ? 0
	    : 1 + 2 * cd_equal(target->path, other->path) + (target->round == other->round);
}

static void
link_target(const struct cd_survey *survey, struct cd_target *target)
{
	target->first = true;
	for (const struct cd_target *other = survey->targets;
	     other < survey->targets + survey->count; other++) {
		if (other == target || !same_route(other, target))
			continue;
		target->first &= other > target;
		/* The very next request may only be a rebase after a conflict, in the same round.
		 */
		if (other->device == target->device && other > target &&
		    (!target->next ||
		        (target->next->round == target->round && other->round > target->round)))
			target->next = other;
		if (other->device > target->device &&
		    rivalry(target, other) > rivalry(target, target->rival))
			target->rival = other;
	}
}

void
cd_survey_read(struct cd_arena *arena, const struct cd_rig *rig, const struct cd_trial_plan *plan,
    struct cd_survey *survey)
{
	struct reading reading = { arena, survey };
	struct cd_list lines = cd_split(arena, rig->journal.data, "\n");

	*survey = (struct cd_survey){ .devices = plan->devices,
		.rounds = plan->rounds,
		.phones = !rig->scenario->clients,
		.least_devices = rig->scenario->role_count };
	for (size_t i = 0; i < lines.count; i++)
		read_record(&reading, rig,
		    cd_json_parse(arena, lines.items[i], strlen(lines.items[i]), NULL));
	if (!survey->count)
		return;
	qsort(survey->targets, survey->count, sizeof *survey->targets, by_device_and_arrival);
	number_targets(&reading);
	for (size_t i = 0; i < survey->count; i++)
		link_target(survey, &survey->targets[i]);
}
