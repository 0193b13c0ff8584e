/* HAR files, as browsers and other proxies save them, turned into logs. */
#include <ctype.h>

#include "judge/traffic.h"

enum { SHOWN_LIMIT = 64 * 1024 }; /* of a JSON body, as in a log of cd-proxy */

bool
cd_is_har(const char *start)
{
	static const char blank[] = "\xef\xbb\xbf \t\r\n";

	start += strspn(start, blank);
	return *start == '{' && cd_after(start + 1 + strspn(start + 1, blank), "\"log\"");
}

static const char *
headers_of(struct cd_arena *arena, const struct cd_json *message, const struct cd_json **key)
{
	struct cd_buf out = { .arena = arena };

	cd_buf_putc(&out, '{');
	CD_JSON_EACH (header, cd_json_get(message, "headers")) {
		char *name = cd_json_get_string(arena, header, "name");
		const struct cd_json *value = cd_json_get(header, "value");

		for (char *at = name; at && *at; at++)
			*at = (char)tolower((unsigned char)*at);
		if (name)
			cd_json_members(&out, CD_FIELDS(CD_VALUE(name, value)));
		if (key &&
		    (cd_equal(name, "idempotency-key") || cd_equal(name, "x-idempotency-key")))
			*key = value;
	}
	cd_buf_putc(&out, '}');
	return out.data;
}

struct body {
	const char *hash; /* NULL if the file leaves the body out */
	const struct cd_json *json;
	size_t len;
};

static struct body
body_of(struct cd_arena *arena, const struct cd_json *content)
{
	struct cd_span text = cd_span_of_json(arena, cd_json_get(content, "text"));
	const struct cd_json *params = cd_json_get(content, "params");

	if (!text.at && cd_json_first(params))
		text = (struct cd_span){ params->raw, params->raw_len };
	if (!text.at && cd_json_get_int(content, "size", 0) > 0)
		return (struct body){ 0 };

	const struct cd_json *json = text.at && text.len <= SHOWN_LIMIT
	    ? cd_json_parse(arena, text.at, text.len, NULL)
	    : NULL;
	return (struct body){ cd_format(arena, "%016llx", (unsigned long long)cd_span_hash(text)),
		json && json->kind >= CD_JSON_ARRAY ? json : NULL, text.len };
}

static bool
convert_entry(struct cd_job *job, const struct cd_doc *har, const struct cd_json *entry,
    const char *only_host, struct cd_buf *out)
{
	struct cd_arena *arena = job->arena;
	const struct cd_json *request = cd_json_get(entry, "request"), *key = NULL;
	const struct cd_json *response = cd_json_get(entry, "response");
	const char *url = cd_json_get_string(arena, request, "url");
	const char *t = cd_json_get_string(arena, entry, "startedDateTime");
	const char *method = cd_json_get_string(arena, request, "method");
	int64_t time;

	if (!url || !method || !t || !cd_iso_parse(t, strlen(t), &time))
		return cd_doc_fail(job, har, entry,
		    "an entry needs startedDateTime, and a request with a method and a url");

	const struct cd_json *status = cd_json_get(response, "status");
	if (cd_json_is(status, CD_JSON_STRING))
		return cd_doc_fail(job, har, status, "a status must be a number");

	const char *host = cd_after(url, "https://") ? url + 8 : cd_after(url, "http://");
	if (!host) /* data: and the like never left the browser */
		return true;

	const char *path = host + strcspn(host, "/?#");
	const char *at_sign = memchr(host, '@', (size_t)(path - host));
	host = at_sign ? at_sign + 1 : host;
	host = cd_strndup(arena, host, (size_t)(path - host));

	const char *rest = only_host ? cd_after(host, only_host) : "";
	const char *headers = headers_of(arena, request, &key);
	struct body sent = body_of(arena, cd_json_get(request, "postData"));
	struct body got = body_of(arena, cd_json_get(response, "content"));
	cd_json_object(out,
	    CD_FIELDS(CD_STR("t", t), CD_STR("device", har->path), CD_STR("method", method),
	        CD_STR(rest && (!*rest || *rest == ':') ? "origin" : "host", host),
	        CD_STR("path", *path == '/' ? path : cd_format(arena, "/%s", path)),
	        CD_RAW("headers", headers), CD_VALUE("key", key), CD_STR("bodyHash", sent.hash),
	        CD_INT("bytes", sent.len), CD_VALUE("json", sent.json),
	        CD_INT("status", cd_json_get_int(response, "status", 0)),
	        CD_VALUE("ms", cd_json_get(entry, "time")),
	        CD_RAW("resHeaders", headers_of(arena, response, NULL)),
	        CD_STR("resHash", got.hash), CD_IF(got.hash, CD_INT("resBytes", got.len)),
	        CD_VALUE("resJson", got.json)));
	cd_buf_putc(out, '\n');
	return true;
}

bool
cd_har_convert(struct cd_job *job, struct cd_doc *har, const char *only_host, int fd)
{
	struct cd_arena scratch = { 0 };
	struct cd_job converting = *job;
	bool ok = true;

	if (!cd_doc_parse(job, har))
		return false;

	const struct cd_json *entries = cd_json_get(cd_json_get(har->root, "log"), "entries");
	if (!cd_json_is(entries, CD_JSON_ARRAY))
		return cd_doc_fail(job, har, har->root, "a HAR file needs log.entries");
	converting.arena = &scratch;
	for (const struct cd_json *entry = entries->child; ok && entry; entry = entry->next) {
		struct cd_buf line = { .arena = &scratch };

		ok = convert_entry(&converting, har, entry, only_host, &line) &&
		    cd_write_all(job, fd, line.data, line.len);
		cd_arena_reset(&scratch);
	}
	cd_arena_free(&scratch);
	return ok;
}
