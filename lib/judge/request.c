#include "judge/request.h"

#include <ctype.h>
#include <strings.h>

#define NAMED(member, name) \
	((member)->key_len == sizeof(name) - 1 && !memcmp((member)->key, name, sizeof(name) - 1))

static enum cd_method
method_of(struct cd_span verb)
{
	static const struct {
		struct cd_span name;
		enum cd_method method;
	} methods[] = { { { "POST", 4 }, CD_POST }, { { "GET", 3 }, CD_GET },
		{ { "PUT", 3 }, CD_PUT }, { { "PATCH", 5 }, CD_PATCH },
		{ { "DELETE", 6 }, CD_DELETE }, { { "HEAD", 4 }, CD_READ },
		{ { "OPTIONS", 7 }, CD_READ }, { { "PROPFIND", 8 }, CD_READ },
		{ { "REPORT", 6 }, CD_READ }, { { "SEARCH", 6 }, CD_READ },
		{ { "QUERY", 5 }, CD_READ } };

	for (size_t i = 0; i < CD_COUNT(methods); i++)
		if (verb.len == methods[i].name.len &&
		    !strncasecmp(verb.at, methods[i].name.at, verb.len))
			return methods[i].method;
	return CD_OTHER_WRITE;
}

/* The members of a record that need more than a copy. */
struct members {
	const struct cd_json *t, *ms, *status, *content_hash, *answer_content_hash;
};

static inline void
read_member(struct cd_arena *arena, const struct cd_json *member, struct cd_request *request,
    struct members *later)
{
	if (NAMED(member, "t"))
		later->t = member;
	else if (NAMED(member, "ms"))
		later->ms = member;
	else if (NAMED(member, "status"))
		later->status = member;
	else if (NAMED(member, "contentHash"))
		later->content_hash = member;
	else if (NAMED(member, "resContentHash"))
		later->answer_content_hash = member;
	else if (NAMED(member, "device"))
		request->device = cd_span_of_json(arena, member);
	else if (NAMED(member, "method"))
		request->verb = cd_span_of_json(arena, member);
	else if (NAMED(member, "path"))
		request->path = cd_span_of_json(arena, member);
	else if (NAMED(member, "origin"))
		request->origin = cd_span_of_json(arena, member);
	else if (NAMED(member, "key"))
		request->key = cd_span_of_json(arena, member);
	else if (NAMED(member, "bodyHash"))
		request->body_hash = cd_span_of_json(arena, member);
	else if (NAMED(member, "resHash"))
		request->answer_hash = cd_span_of_json(arena, member);
	else if (NAMED(member, "headers"))
		request->headers = member;
	else if (NAMED(member, "resHeaders"))
		request->answer_headers = member;
	else if (NAMED(member, "json") || NAMED(member, "form"))
		request->body = member->kind == CD_JSON_NULL ? NULL : member;
	else if (NAMED(member, "resJson"))
		request->answer = member;
	else if (NAMED(member, "seq"))
		cd_json_int(member, &request->seq);
	else if (NAMED(member, "sentSeq"))
		cd_json_int(member, &request->sent_seq);
	else if (NAMED(member, "endSeq"))
		cd_json_int(member, &request->end_seq);
	else if (NAMED(member, "cut"))
		request->cut |= cd_json_true(member);
	else if (NAMED(member, "clientStatus"))
		request->cut = true;
	else if (NAMED(member, "unsent"))
		request->unsent = cd_json_true(member);
	else if (NAMED(member, "copyOf"))
		request->copy = true;
	else if (NAMED(member, "faults"))
		request->faulted = member->count;
	else if (NAMED(member, "resJsonPartial"))
		request->partial = cd_json_true(member);
	else if (NAMED(member, "host"))
		request->foreign = member->kind != CD_JSON_NULL;
}

bool
cd_request_read(struct cd_arena *arena, const struct cd_json *record, struct cd_request *request,
    const char **lacks)
{
	struct members later = { 0 };
	int64_t status = 0, ms = 0;
	double fractional;

	*request = (struct cd_request){ .record = record };
	for (const struct cd_json *member = record->child; member; member = member->next)
		read_member(arena, member, request, &later);

	struct cd_span t = cd_span_of_json(arena, later.t);
	request->foreign |= cd_span_is(request->verb, "CONNECT");
	*lacks = !request->verb.len                                    ? "method"
	    : !request->path.at && !request->foreign                   ? "path"
	    : !t.at || !cd_iso_parse(t.at, t.len, &request->start)     ? "t"
	    : !cd_json_int(later.status, &status) && !request->foreign ? "status"
	                                                               : NULL;
	if (!cd_json_int(later.ms, &ms) && cd_json_number(later.ms, &fractional) &&
	    fractional > 0 && fractional < INT32_MAX)
		ms = (int64_t)fractional;
	request->end = request->start + (ms > 0 && ms < INT32_MAX ? ms : 0);
	request->status = status > 0 && status < 1000 ? (int)status : 0;
	request->method = method_of(request->verb);
	if (later.content_hash)
		request->body_hash = cd_span_of_json(arena, later.content_hash);
	if (later.answer_content_hash)
		request->answer_hash = cd_span_of_json(arena, later.answer_content_hash);
	return !*lacks;
}

struct cd_span
cd_route(const struct cd_request *request)
{
	const char *query = memchr(request->path.at, '?', request->path.len);

	return (struct cd_span){ request->path.at,
		query ? (size_t)(query - request->path.at) : request->path.len };
}

/* Whether the last segment of the path names an operation that is safe to repeat. */
static bool
is_lookup(struct cd_span route)
{
	static const char *const lookups[] = { "login", "logout", "signin", "signout", "auth",
		"authenticate", "token", "tokens", "refresh", "session", "sessions", "search",
		"query", "lookup", "ping", "heartbeat", NULL };
	char word[16], *start = word + sizeof word - 1;

	*start = '\0';
	route.len -= route.len && route.at[route.len - 1] == '/';
	while (route.len && start > word && !strchr("/:", route.at[route.len - 1])) {
		unsigned char byte = (unsigned char)route.at[--route.len];

		if (byte != '_' && byte != '-')
			*--start = (char)tolower(byte);
	}
	return cd_index_of(lookups, start) >= 0;
}

bool
cd_changes_data(struct cd_arena *arena, const struct cd_request *request)
{
	if (request->method != CD_POST || request->key.len)
		return request->method >= CD_POST;

	const char *query = cd_json_get_string(arena, request->body, "query");
	if (query) {
		query += strspn(query, " \t\r\n");
		if (*query == '{' || (cd_after(query, "query") && strchr(query, '{')))
			return false;
	}
	return !is_lookup(cd_route(request));
}

bool
cd_applied(const struct cd_request *request)
{
	return request->status / 100 == 2;
}

bool
cd_left_unanswered(const struct cd_request *request)
{
	int status = request->status;

	return !request->copy &&
	    (request->cut || !status || status >= 500 || status == 408 || status == 429);
}

bool
cd_precedes(const struct cd_request *a, const struct cd_request *b)
{
	enum { ROUNDING_MS = 2 };
	bool close = a->end + ROUNDING_MS >= b->start && a->start <= b->end + ROUNDING_MS;

	if (close && a->log == b->log && a->end_seq && b->sent_seq)
		return a->end_seq < b->sent_seq;
	return a->end < b->start;
}

int
cd_request_compare(const struct cd_request *a, const struct cd_request *b)
{
	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->seq != b->seq)
		return a->seq < b->seq ? -1 : 1;
	if (a->end != b->end)
		return a->end < b->end ? -1 : 1;
	/* Within one millisecond, a failure comes before the retry that it causes. */
	if (cd_left_unanswered(a) != cd_left_unanswered(b))
		return cd_left_unanswered(a) ? -1 : 1;
	return cd_span_compare((struct cd_span){ a->record->raw, a->record->raw_len },
	    (struct cd_span){ b->record->raw, b->record->raw_len });
}

struct cd_span
cd_resource(struct cd_arena *arena, const struct cd_request *request)
{
	struct cd_span route = cd_route(request);
	struct cd_buf out = { .arena = arena };
	const char *end = request->path.at + request->path.len;
	char separator = '?';

	if (route.len == request->path.len && !request->origin.len)
		return route;
	cd_buf_printf(&out, "%.*s%.*s", CD_SPAN(request->origin), CD_SPAN(route));
	for (const char *at = route.at + route.len; at < end;) {
		struct cd_span pair = { ++at, 0 }, name = pair;

		for (; at < end && *at != '&'; at++, pair.len++)
			name.len += name.len == pair.len && *at != '=';
		if (!(cd_role_of(name) & (CD_ROLE_DATA | CD_ROLE_ID)) ||
		    cd_span_contains(pair, cd_span_of("=masked")) || cd_span_is(name, "token") ||
		    cd_span_is(name, "access_token"))
			continue;
		cd_buf_printf(&out, "%c%.*s", separator, CD_SPAN(pair));
		separator = '&';
	}
	return (struct cd_span){ out.data, out.len };
}

uint64_t
cd_content(struct cd_arena *arena, const struct cd_request *request)
{
	if (request->body)
		return cd_fingerprint(
		    arena, request->body, CD_ROLE_VOLATILE | CD_ROLE_VERSION | CD_ROLE_KEY);

	/* Without a hash that leaves the boundary out, only its size is the same in each try. */
	struct cd_span type = cd_span_of_json(arena, cd_json_get(request->headers, "content-type"));
	if (type.len > 10 && !strncasecmp(type.at, "multipart/", 10) &&
	    !cd_json_get(request->record, "contentHash"))
		return (uint64_t)cd_json_get_int(request->record, "bytes", 0);
	return cd_span_hash(request->body_hash);
}

bool
cd_same_write(struct cd_arena *arena, const struct cd_request *a, const struct cd_request *b)
{
	if (!cd_span_equal(a->device, b->device) || a->method != b->method)
		return false;
	if (a->key.len && b->key.len)
		return cd_span_equal(a->key, b->key);
	return cd_content(arena, a) == cd_content(arena, b);
}

bool
cd_writes_clash(struct cd_arena *arena, const struct cd_request *a, const struct cd_request *b)
{
	if (a->method == CD_DELETE || b->method == CD_DELETE)
		return a->method != b->method;
	if (cd_span_equal(a->device, b->device) && cd_content(arena, a) == cd_content(arena, b))
		return false;
	if (a->method != CD_PATCH || b->method != CD_PATCH || !a->body || !b->body)
		return true;

	/* A server may merge patches that set different fields. */
	CD_JSON_EACH (field, cd_unwrap(a->body)) {
		if (!field->key) { /* an operation of a JSON Patch */
			CD_JSON_EACH (other, b->body)
				if (cd_same_value(arena, cd_json_get(field, "path"),
				        cd_json_get(other, "path")) &&
				    !cd_json_equals(cd_json_get(field, "op"), "test"))
					return true;
			continue;
		}

		const struct cd_json *other = cd_counterpart(cd_unwrap(b->body), field);
		if (other && cd_member_role(field) == CD_ROLE_DATA &&
		    !cd_same_value(arena, field, other))
			return true;
	}
	return false;
}

bool
cd_answer_version(struct cd_arena *arena, const struct cd_request *request, int64_t *version)
{
	const struct cd_json *field = cd_member_with_role(request->answer, CD_ROLE_VERSION);

	if (cd_json_int(field, version))
		return true;

	/* A long run of digits may be a hash, which says nothing of order. */
	const char *etag = cd_json_get_string(arena, request->answer_headers, "etag");
	struct cd_list parts = cd_split(arena, etag ? etag : "", "W/\"");
	return parts.count == 1 && strlen(parts.items[0]) < 7 &&
	    cd_parse_int(parts.items[0], version);
}
