#include "http/template.h"

#include "http/message.h"

enum { FORMAT_VERSION = 1 };

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."
#define ENVIRONMENT "env."

/* The first {name} in the text, or NULL. Other braces are just text. */
static const char *
find_placeholder(struct cd_arena *arena, const char *text, const char **name)
{
	for (; (text = strchr(text, '{')); text++) {
		size_t len = strspn(text + 1, NAME_BYTES);

		if (len && text[len + 1] == '}') {
			*name = cd_strndup(arena, text + 1, len);
			return text;
		}
	}
	return NULL;
}

struct filler {
	struct cd_job *job;
	cd_lookup *lookup;
	void *context;
};

static const char *
quoted(struct cd_arena *arena, const char *text)
{
	struct cd_buf json = { .arena = arena };

	cd_json_quote(&json, text, strlen(text));
	return json.data;
}

static const char *
value_of(const struct filler *filler, const char *name)
{
	const char *variable = cd_after(name, ENVIRONMENT);
	const char *json = variable ? quoted(filler->job->arena, cd_env(variable))
	                            : filler->lookup(filler->context, name);

	if (!json)
		cd_set_error(filler->job, CD_E_NOT_FOUND, NULL,
		    "no answer has given a value for {%s}", name);
	return json;
}

/* Values stay text: in a URL they are percent-encoded. */
static bool
fill_text(
    const struct filler *filler, const struct cd_json *string, bool in_url, struct cd_buf *out)
{
	struct cd_arena *arena = filler->job->arena;
	const char *text = cd_json_string(arena, string), *name;

	for (const char *at; (at = find_placeholder(arena, text, &name));
	     text = at + strlen(name) + 2) {
		const char *json = value_of(filler, name);

		if (!json)
			return false;

		const char *value = *json == '"'
		    ? cd_json_string(arena, cd_json_parse(arena, json, strlen(json), NULL))
		    : json;
		cd_buf_add(out, text, (size_t)(at - text));
		if (in_url)
			cd_url_encode(out, value, strlen(value), "-._~");
		else
			cd_buf_puts(out, value);
	}
	cd_buf_puts(out, text);
	return true;
}

/* A string that is one placeholder becomes the value itself, of whatever type. */
static bool
fill_string(const struct filler *filler, const struct cd_json *string, struct cd_buf *out)
{
	struct cd_buf filled = { .arena = filler->job->arena };
	const char *text = cd_json_string(filled.arena, string), *name;

	if (find_placeholder(filled.arena, text, &name) == text &&
	    strlen(text) == strlen(name) + 2) {
		const char *json = value_of(filler, name);

		cd_buf_puts(out, json ? json : "");
		return json;
	}
	if (!fill_text(filler, string, false, &filled))
		return false;
	cd_json_quote(out, filled.data, filled.len);
	return true;
}

static bool
fill_json(const struct filler *filler, const struct cd_json *value, struct cd_buf *out)
{
	if (value->kind == CD_JSON_STRING)
		return fill_string(filler, value, out);
	if (!value->child) {
		cd_json_compact(out, value);
		return true;
	}
	cd_buf_putc(out, value->raw[0]);
	CD_JSON_EACH (child, value) {
		cd_json_comma(out);
		if (value->kind == CD_JSON_OBJECT) {
			cd_json_quote(out, child->key, child->key_len);
			cd_buf_putc(out, ':');
		}
		if (!fill_json(filler, child, out))
			return false;
	}
	cd_buf_putc(out, value->raw[value->raw_len - 1]);
	return true;
}

bool
cd_template_fill(struct cd_job *job, const struct cd_template *template, cd_lookup *lookup,
    void *context, struct cd_http_request *request)
{
	struct filler filler = { job, lookup, context };
	struct cd_buf path = { .arena = job->arena }, body = { .arena = job->arena };
	struct cd_http_response sent = { 0 };

	if (!fill_text(&filler, template->path, true, &path) ||
	    (template->body && !fill_text(&filler, template->body, false, &body)) ||
	    (template->json && !fill_json(&filler, template->json, &body)))
		return false;
	CD_JSON_EACH (header, template->headers) {
		struct cd_buf line = { .arena = job->arena };

		cd_buf_printf(&line, "%s: ", cd_json_key(job->arena, header));
		if (!fill_text(&filler, header, false, &line))
			return false;
		if (!cd_http_header_valid(line.data))
			return cd_fail(job, CD_E_NOT_FOUND, NULL,
			    "the header %s is not one plain line", cd_json_key(job->arena, header));
		cd_list_add(job->arena, &sent.headers, line.data);
	}
	if (template->json && !cd_http_response_header(&sent, "content-type"))
		cd_list_add(job->arena, &sent.headers, "Content-Type: application/json");
	*request = (struct cd_http_request){ template->method, path.data, sent.headers.items,
		body.data, body.len };
	return true;
}

struct loader {
	struct cd_job *job;
	struct cd_templates *templates;
	struct cd_list names; /* of the placeholders that can have a value so far */
};

static bool
check_placeholders(struct loader *loader, const struct cd_json *value)
{
	struct cd_job *job = loader->job;
	struct cd_templates *templates = loader->templates;
	const char *text = cd_json_string(job->arena, value), *name;

	CD_JSON_EACH (child, value)
		if (!check_placeholders(loader, child))
			return false;
	for (; text && (text = find_placeholder(job->arena, text, &name)); text++) {
		const char *variable = cd_after(name, ENVIRONMENT);

		if (variable && !cd_env(variable))
			return cd_doc_fail(job, &templates->doc, value, "%s is not set", variable);
		if (variable)
			cd_list_add(job->arena, &templates->secrets, variable);
		else if (cd_index_of(loader->names.items, name) < 0)
			return cd_doc_fail(job, &templates->doc, value,
			    "{%s} has no value here; these have: %s", name,
			    cd_join(job->arena, loader->names.items, ", "));
	}
	return true;
}

static bool
all_are(
    struct loader *loader, const struct cd_json *parent, enum cd_json_kind kind, const char *what)
{
	CD_JSON_EACH (child, parent)
		if (child->kind != kind || (kind == CD_JSON_ARRAY && !child->count))
			return cd_doc_fail(
			    loader->job, &loader->templates->doc, child, "this must be %s", what);
	return true;
}

static void
add_names(struct loader *loader, const struct cd_json *object)
{
	CD_JSON_EACH (member, object)
		cd_list_add(
		    loader->job->arena, &loader->names, cd_json_key(loader->job->arena, member));
}

static bool
read_template(struct loader *loader, const struct cd_json *object, struct cd_template *one)
{
	struct cd_job *job = loader->job;
	const struct cd_doc *doc = &loader->templates->doc;
	char *method = cd_json_get_string(job->arena, object, "method");

	*one = (struct cd_template){ "GET", .json = cd_json_get(object, "json") };
	if (!cd_doc_keys(job, doc, object,
	        CD_LIST(
	            "about", "method", "path", "headers", "body", "json", "keep", "conflict")) ||
	    !cd_doc_require(job, doc, object, CD_LIST("path")) ||
	    !cd_doc_string(job, doc, object, "method", &one->method) ||
	    !cd_doc_member(job, doc, object, "path", CD_JSON_STRING, &one->path) ||
	    !cd_doc_member(job, doc, object, "headers", CD_JSON_OBJECT, &one->headers) ||
	    !cd_doc_member(job, doc, object, "body", CD_JSON_STRING, &one->body) ||
	    !cd_doc_member(job, doc, object, "keep", CD_JSON_OBJECT, &one->keep) ||
	    !cd_doc_member(job, doc, object, "conflict", CD_JSON_ARRAY, &one->conflict) ||
	    !all_are(loader, one->headers, CD_JSON_STRING, "a string") ||
	    !all_are(loader, one->keep, CD_JSON_STRING, "a JSON Pointer or a header's name") ||
	    !all_are(loader, one->conflict, CD_JSON_NUMBER, "a status"))
		return false;
	if (method && !(one->method = cd_method_named(method)))
		return cd_doc_fail(job, doc, object, "\"%s\" is not an HTTP method", method);
	if (cd_json_string(job->arena, one->path)[0] != '/')
		return cd_doc_fail(job, doc, one->path, "\"path\" must start with /");
	if (one->body && one->json)
		return cd_doc_fail(job, doc, object, "give only one of \"body\" and \"json\"");
	return check_placeholders(loader, one->path) && check_placeholders(loader, one->headers) &&
	    check_placeholders(loader, one->body ? one->body : one->json);
}

static bool
read_templates(struct loader *loader, const struct cd_json *array)
{
	struct cd_templates *templates = loader->templates;

	CD_JSON_EACH (object, array) {
		struct cd_template *one =
		    CD_PUSH(loader->job->arena, templates->items, templates->count);

		if (!read_template(loader, object, one))
			return false;
		add_names(loader, one->keep);
	}
	return true;
}

bool
cd_templates_load(struct cd_job *job, const char *path, struct cd_templates *templates)
{
	const struct cd_json *setup = NULL, *requests = NULL;
	struct loader loader = { job, templates };
	struct cd_doc *doc = &templates->doc;

	*templates = (struct cd_templates){ 0 };
	if (!cd_doc_load(job, path, 16 * CD_MIB, doc))
		return false;
	if (cd_json_get_int(doc->root, "version", FORMAT_VERSION) > FORMAT_VERSION)
		return cd_doc_fail(
		    job, doc, cd_json_get(doc->root, "version"), "this is from a later release");
	if (!cd_doc_keys(job, doc, doc->root,
	        CD_LIST("version", "about", "rules", "source", "pick", "initial", "setup",
	            "requests")) ||
	    !cd_doc_string(job, doc, doc->root, "rules", &templates->rules) ||
	    !cd_doc_string(job, doc, doc->root, "source", &templates->source) ||
	    !cd_doc_member(job, doc, doc->root, "pick", CD_JSON_OBJECT, &templates->pick) ||
	    !cd_doc_member(job, doc, doc->root, "initial", CD_JSON_OBJECT, &templates->initial) ||
	    !cd_doc_member(job, doc, doc->root, "setup", CD_JSON_ARRAY, &setup) ||
	    !cd_doc_member(job, doc, doc->root, "requests", CD_JSON_ARRAY, &requests) ||
	    !all_are(&loader, templates->pick, CD_JSON_ARRAY, "an array of values to pick from"))
		return false;
	if (!cd_json_first(requests))
		return cd_doc_fail(job, doc, doc->root, "\"requests\" must list at least one");
	if (templates->rules)
		templates->rules = cd_path_beside(job->arena, path, templates->rules);
	cd_list_add_all(job->arena, &loader.names, CD_LIST("user", "round", "key"));
	add_names(&loader, templates->initial);
	if (!read_templates(&loader, setup))
		return false;
	templates->setup_count = templates->count;
	add_names(&loader, templates->pick);
	return read_templates(&loader, requests);
}
