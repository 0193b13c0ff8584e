#include "core/doc.h"

#include <inttypes.h>
#include <string.h>

#include "core/file.h"

static void
fail_at(struct cd_job *job, const struct cd_doc *doc, size_t offset, const char *message)
{
	size_t line = 1, column = 1;

	for (size_t i = 0; i < offset && i < doc->len; i++) {
		line += doc->text[i] == '\n';
		column = doc->text[i] == '\n' ? 1 : column + ((doc->text[i] & 0xc0) != 0x80);
	}
	cd_set_error(job, CD_E_INPUT, NULL, "%s:%zu:%zu: %s", doc->path, line, column, message);
}

void
cd_doc_set_error(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *where,
    const char *format, ...)
{
	struct cd_buf message = { .arena = job->arena };
	va_list args;

	va_start(args, format);
	cd_buf_vprintf(&message, format, args);
	va_end(args);
	fail_at(job, doc, where ? (size_t)(where->raw - doc->text) : 0, cd_buf_str(&message));
}

bool
cd_doc_parse(struct cd_job *job, struct cd_doc *doc)
{
	struct cd_json_error error;

	doc->root = cd_json_parse(job->arena, doc->text, doc->len, &error);
	if (!doc->root)
		fail_at(job, doc, error.offset, cd_fmt(job, "not valid JSON: %s", error.cause));
	return doc->root;
}

bool
cd_doc_load(struct cd_job *job, const char *path, size_t limit, struct cd_doc *doc)
{
	struct cd_buf text;

	if (!cd_file_read_text(job, path, limit, &text))
		return false;
	*doc = (struct cd_doc){ cd_equal(path, "-") ? "stdin" : path, cd_buf_str(&text), text.len };
	return cd_doc_parse(job, doc);
}

static bool
has_kind(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *value,
    enum cd_json_kind kind)
{
	static const char *const names[] = {
		[CD_JSON_NULL] = "null",
		[CD_JSON_BOOL] = "true or false",
		[CD_JSON_NUMBER] = "a number",
		[CD_JSON_STRING] = "a string",
		[CD_JSON_ARRAY] = "a list",
		[CD_JSON_OBJECT] = "an object",
	};
	const char *key = value && value->key ? cd_json_key(job->arena, value) : NULL;

	return cd_json_is(value, kind) ||
	    cd_doc_fail(job, doc, value, "%s must be %s", key ? cd_fmt(job, "\"%s\"", key) : "this",
	        names[kind]);
}

bool
cd_doc_keys(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *const *allowed)
{
	if (!has_kind(job, doc, object, CD_JSON_OBJECT))
		return false;
	CD_JSON_EACH (member, object) {
		const char *key = cd_json_key(job->arena, member);
		bool known = cd_index_of(allowed, key) >= 0;
		const char *meant = known ? NULL : cd_nearest(allowed, key);

		if (meant)
			return cd_doc_fail(job, doc, member,
			    "unknown key \"%s\"; did you mean \"%s\"?", key, meant);
		if (!known)
			return cd_doc_fail(job, doc, member,
			    "unknown key \"%s\"; the keys here are %s", key,
			    cd_join(job->arena, allowed, ", "));
		if (cd_json_get(object, key) != member)
			return cd_doc_fail(
			    job, doc, cd_json_get(object, key), "\"%s\" is given twice", key);
	}
	return true;
}

bool
cd_doc_require(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *const *required)
{
	if (!has_kind(job, doc, object, CD_JSON_OBJECT))
		return false;
	for (; *required; required++)
		if (!cd_json_get(object, *required))
			return cd_doc_fail(job, doc, object, "\"%s\" is missing", *required);
	return true;
}

bool
cd_doc_member(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, enum cd_json_kind kind, const struct cd_json **out)
{
	const struct cd_json *value = cd_json_get(object, key);

	if (value && !has_kind(job, doc, value, kind))
		return false;
	if (value)
		*out = value;
	return true;
}

/* A NUL would silently cut the string short. */
static bool
read_text(
    struct cd_job *job, const struct cd_doc *doc, const struct cd_json *value, const char **out)
{
	size_t len;
	const char *bytes = cd_json_bytes(job->arena, value, &len);

	if (!has_kind(job, doc, value, CD_JSON_STRING))
		return false;
	*out = cd_strndup(job->arena, bytes, len);
	return strlen(*out) == len ||
	    cd_doc_fail(job, doc, value, "the string holds a NUL character");
}

bool
cd_doc_string(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, const char **out)
{
	const struct cd_json *value = cd_json_get(object, key);

	return !value || read_text(job, doc, value, out);
}

bool
cd_doc_strings(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, struct cd_list *out)
{
	const struct cd_json *array = NULL;

	if (!cd_doc_member(job, doc, object, key, CD_JSON_ARRAY, &array))
		return false;
	if (array)
		*out = (struct cd_list){ 0 };
	CD_JSON_EACH (item, array) {
		const char *text;

		if (!read_text(job, doc, item, &text))
			return false;
		cd_list_add(job->arena, out, text);
	}
	return true;
}

bool
cd_doc_bool(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, bool *out)
{
	const struct cd_json *value = NULL;

	if (!cd_doc_member(job, doc, object, key, CD_JSON_BOOL, &value))
		return false;
	if (value)
		*out = cd_json_true(value);
	return true;
}

bool
cd_doc_int(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, int64_t min, int64_t max, int64_t *out)
{
	const struct cd_json *value = cd_json_get(object, key);

	return !value || (cd_json_int(value, out) && *out >= min && *out <= max) ||
	    cd_doc_fail(job, doc, value,
	        "\"%s\" must be a whole number from %" PRId64 " to %" PRId64, key, min, max);
}

bool
cd_doc_number(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, double min, double max, double *out)
{
	const struct cd_json *value = cd_json_get(object, key);

	return !value || (cd_json_number(value, out) && *out >= min && *out <= max) ||
	    cd_doc_fail(
	        job, doc, value, "\"%s\" must be a number from %.15g to %.15g", key, min, max);
}
