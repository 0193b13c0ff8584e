/* dupSuccess and distinctWrites: one write that the server applied twice. */
#include "judge/rule.h"

enum { BY_KEY = 'k', BY_CONTENT = 'c' };
enum { HELD_UP_MS = 1000, LONGEST_RETRY_MS = 10 * 60 * 1000, LOOK_AHEAD = 64 };

static const char settle[] =
    "add a unique(FIELD) rule on the server's export and give --source, or have the server answer with the id of what it stored";

/* Slow enough for the client, or its user, to send it again before the answer came. */
static bool
was_held_up(const struct cd_request *request)
{
	return request->faulted || request->end - request->start >= HELD_UP_MS;
}

static bool
file(const struct cd_rule *rule, struct cd_arena *arena, const struct cd_request *request,
    struct cd_filing *filing)
{
	(void)rule;
	if (!cd_changes_data(arena, request))
		return false;

	struct cd_span resource = cd_resource(arena, request);
	if (request->key.len && cd_applied(request))
		CD_FILE_UNDER(filing, BY_KEY, CD_FILED_NOTABLE, request->key, request->device,
		    request->verb, resource);
	/* Repeating any other method leaves the same state. */
	if (request->method == CD_POST || request->method == CD_PATCH) {
		uint64_t content = cd_content(arena, request);
		bool may_be_resent = cd_applied(request) && (request->cut || was_held_up(request));

		CD_FILE_UNDER(filing, BY_CONTENT, may_be_resent ? CD_FILED_NOTABLE : CD_FILED_PLAIN,
		    { (const char *)&content, sizeof content }, request->device, request->verb,
		    resource);
	}
	return cd_applied(request);
}

/* What an answer names as the thing that was stored, or NULL. */
static const struct cd_json *
stored_id(const struct cd_request *request)
{
	const struct cd_json *id = cd_member_with_role(request->answer, CD_ROLE_ID);

	if (!id)
		id = cd_json_get(request->answer_headers, "location");
	if (id)
		return id;

	/* orderId or order_id, unless it only repeats what the client sent. */
	CD_JSON_EACH (member, cd_unwrap(request->answer)) {
		const char *end = member->key + member->key_len;

		if (member->key_len > 3 && cd_member_role(member) == CD_ROLE_DATA &&
		    (!memcmp(end - 2, "Id", 2) || !memcmp(end - 3, "_id", 3)) &&
		    !cd_counterpart(cd_unwrap(request->body), member))
			return member;
	}
	return NULL;
}

/* Whether the answer holds anything that would have changed had the write been applied again. */
static bool
tells_outcome(const struct cd_request *request)
{
	const struct cd_json *body = cd_unwrap(request->answer);

	if (cd_member_with_role(body, CD_ROLE_VERSION) ||
	    cd_json_get(request->answer_headers, "etag"))
		return true;
	CD_JSON_EACH (member, body)
		if (member->kind >= CD_JSON_NUMBER && member->kind != CD_JSON_STRING &&
		    cd_member_role(member) == CD_ROLE_DATA && !cd_json_key_is(member, "code") &&
		    !cd_json_key_is(member, "status") && member->key &&
		    !cd_counterpart(cd_unwrap(request->body), member))
			return true;
	if (request->answer || request->status == 204 || !request->answer_hash.len)
		return false;

	/* Only a hash is known. A short body is a word such as OK; that hash is the empty one's. */
	return cd_json_get_int(request->record, "resBytes", INT64_MAX) > 16 &&
	    !cd_span_is(request->answer_hash, "e3b0c44298fc1c14");
}

static bool
says_replayed(const struct cd_request *request)
{
	static const char *const headers[] = { "idempotent-replayed", "idempotency-replayed",
		"x-idempotent-replayed", "x-idempotency-replayed" };

	for (size_t i = 0; i < CD_COUNT(headers); i++)
		if (cd_json_equals(cd_json_get(request->answer_headers, headers[i]), "true"))
			return true;
	CD_JSON_EACH (member, request->answer)
		if (cd_json_true(member) &&
		    (cd_json_key_is(member, "replayed") || cd_json_key_is(member, "duplicate")))
			return true;
	return false;
}

enum outcome { ONCE, UNKNOWN, TWICE };

static enum outcome
compare_answers(struct cd_arena *arena, const struct cd_request *a, const struct cd_request *b)
{
	const struct cd_json *id_a = stored_id(a), *id_b = stored_id(b);
	const struct cd_json *version_a = cd_member_with_role(a->answer, CD_ROLE_VERSION);
	const struct cd_json *version_b = cd_member_with_role(b->answer, CD_ROLE_VERSION);
	bool creates = a->method == CD_POST;

	if (says_replayed(a) || says_replayed(b))
		return ONCE;
	if (id_a && id_b && !cd_same_value(arena, id_a, id_b))
		return TWICE;
	if (version_a && version_b && !cd_same_value(arena, version_a, version_b))
		return a->key.len && cd_span_equal(a->key, b->key) ? TWICE
		    : creates                                      ? UNKNOWN
		                                                   : ONCE;
	/* 201 and then 200 is how servers say "that exists already". */
	if ((id_a && id_b) || (a->status == 201 && b->status == 200) || a->method > CD_PATCH)
		return ONCE;

	bool known = a->answer ? b->answer != NULL : a->answer_hash.len && b->answer_hash.len;
	bool same = a->answer ? cd_same_value(arena, a->answer, b->answer)
	                      : cd_span_equal(a->answer_hash, b->answer_hash);
	if (known && !same)
		return creates || a->key.len ? TWICE : ONCE;
	return !creates || (known && tells_outcome(a)) ? ONCE : UNKNOWN;
}

static void
judge_key(struct cd_rule *rule, const struct cd_group *group)
{
	const struct cd_request *first = group->requests[0], *witness = NULL;
	enum outcome worst = ONCE;

	for (size_t i = 1; i < group->count && worst != TWICE; i++) {
		const struct cd_request *again = group->requests[i];
		enum outcome outcome = compare_answers(group->arena, first, again);

		/* Logs without bodies: any change in the answer to one key. */
		if (!first->answer && !again->answer && first->answer_hash.len &&
		    again->answer_hash.len && first->method != CD_DELETE &&
		    !cd_json_get(first->record, "resBytes") &&
		    !cd_span_equal(first->answer_hash, again->answer_hash))
			outcome = TWICE;
		if (outcome > worst) {
			worst = outcome;
			witness = again;
		}
	}
	if (worst == TWICE)
		cd_report_requests(rule, CD_SHOWN(first, witness), NULL,
		    "key %.*s: %zu 2xx answers with different bodies; the server applied %.*s %.*s more than once",
		    CD_SPAN(first->key), group->count, CD_SPAN(first->verb),
		    CD_SPAN(cd_route(first)));
	else if (worst == UNKNOWN)
		cd_report_requests(rule, CD_SHOWN(first, witness), settle,
		    "key %.*s: %zu 2xx answers to %.*s %.*s that do not show whether it was applied once",
		    CD_SPAN(first->key), group->count, CD_SPAN(first->verb),
		    CD_SPAN(cd_route(first)));
}

/* A client that sends the key again knows the write as one; its other keys are other writes. */
static bool
key_comes_again(const struct cd_group *group, size_t index)
{
	struct cd_span key = group->requests[index]->key;

	for (size_t i = index + 1; key.len && i < group->count && i <= index + LOOK_AHEAD; i++)
		if (cd_span_equal(group->requests[i]->key, key))
			return true;
	return false;
}

static bool
resends(const struct cd_request *again, const struct cd_request *first)
{
	if (first->copy || again->copy)
		return !first->key.len && first->faulted && again->faulted;
	if (first->cut)
		return again->start - first->end <= LONGEST_RETRY_MS;
	return was_held_up(first) && again->start < first->end && !cd_precedes(first, again);
}

static void
judge_content(struct cd_rule *rule, const struct cd_group *group)
{
	const struct cd_request *first = NULL;

	for (size_t i = 0; i < group->count; i++) {
		const struct cd_request *again = group->requests[i];

		if (!cd_applied(again))
			continue;

		bool resent = first && resends(again, first) &&
		    !(first->key.len && cd_span_equal(first->key, again->key));
		enum outcome outcome = resent ? compare_answers(group->arena, first, again) : ONCE;
		if (outcome != ONCE)
			cd_report_requests(rule, CD_SHOWN(first, again),
			    outcome == TWICE ? NULL : settle,
			    "%.*s %.*s %.*s was sent again %s before its outcome was known, and %s",
			    CD_SPAN(first->device), CD_SPAN(first->verb), CD_SPAN(cd_route(first)),
			    again->key.len ? "under a new key" : "without an idempotency key",
			    outcome == TWICE
			        ? "the server applied it twice"
			        : "the two 2xx answers do not show whether it was applied once");
		first = key_comes_again(group, i) ? NULL : again;
	}
}

static void
judge_group(struct cd_rule *rule, const struct cd_group *group)
{
	(group->tag == BY_KEY ? judge_key : judge_content)(rule, group);
}

const struct cd_rule_kind cd_dup_success = {
	.name = "dupSuccess",
	.usage = "dupSuccess()",
	.needs = "no write got a 2xx answer",
	.file = file,
	.judge_group = judge_group,
};

static bool
file_creation(const struct cd_rule *rule, struct cd_arena *arena, const struct cd_request *request,
    struct cd_filing *filing)
{
	(void)rule;
	if (request->method != CD_POST || !cd_applied(request) || !cd_changes_data(arena, request))
		return false;

	/* Clocks are part of the content here: two writes may differ in nothing else. */
	CD_FILE_UNDER(filing, BY_CONTENT, CD_FILED_NOTABLE, request->body_hash, request->device,
	    request->origin, request->path);
	return true;
}

static void
judge_creations(struct cd_rule *rule, const struct cd_group *group)
{
	const struct cd_request *first = group->requests[0];

	for (size_t i = 1; i < group->count; i++) {
		const struct cd_request *again = group->requests[i];
		bool one_key =
		    first->key.len && cd_span_equal(first->key, again->key); /* dupSuccess's */

		if (!first->body_hash.len || one_key ||
		    compare_answers(group->arena, first, again) != TWICE)
			continue;
		cd_report_requests(rule, CD_SHOWN(first, again), NULL,
		    "%.*s %.*s %.*s was stored twice with the same content", CD_SPAN(first->device),
		    CD_SPAN(first->verb), CD_SPAN(cd_route(first)));
		return;
	}
}

const struct cd_rule_kind cd_distinct_writes = {
	.name = "distinctWrites",
	.usage = "distinctWrites()",
	.needs = "no POST got a 2xx answer",
	.file = file_creation,
	.judge_group = judge_creations,
};
