/* The JSON step format: {"name": ..., "steps": [{"action": ...}, ...]}. */
#include <stdio.h>

#include "flow/actions.h"

/* What the runner sees. `text` is what to type in a type step, and else part of the selector. */
static const struct cd_flow_field fields[] = {
	{ "appId", CD_FLOW_TEXT },
	{ "typed", CD_FLOW_TEXT },
	{ "text", CD_FLOW_TEXT },
	{ "textContains", CD_FLOW_TEXT },
	{ "resourceId", CD_FLOW_TEXT },
	{ "contentDesc", CD_FLOW_TEXT },
	{ "className", CD_FLOW_TEXT },
	{ "index", CD_FLOW_NUMBER },
	{ 0 },
};

enum action { LAUNCH, TAP, TYPE, VERIFY };
static const struct cd_flow_command actions[] = {
	[LAUNCH] = { "launch", cd_step_launch, 0, "appId", fields },
	[TAP] = { "tap", cd_step_tap, CD_FLOW_LOOKS, "text", fields },
	[TYPE] = { "type", cd_step_fill, CD_FLOW_LOOKS, "typed", fields },
	[VERIFY] = { "verify", cd_step_assert_visible, CD_FLOW_LOOKS | CD_FLOW_PASSIVE, "text",
	    fields },
};

struct source {
	struct cd_loader *loader;
	struct cd_doc doc;
	const char *reached; /* steps come in order, so lines are counted only once */
	struct cd_position position;
};

static struct cd_position
position_of(struct source *source, const struct cd_json *value)
{
	for (; source->reached < value->raw; source->reached++) {
		source->position.line += *source->reached == '\n';
		source->position.column =
		    *source->reached == '\n' ? 1 : source->position.column + 1;
	}
	return source->position;
}

/* Turn the job's error, which starts with "FILE:LINE:COLUMN: ", into a problem. */
static void
take_error(struct source *source)
{
	struct cd_job *job = source->loader->job;
	const char *message = cd_error_message(job), *rest = cd_after(message, source->doc.path);
	struct cd_position position = { source->doc.path, 1, 1 };
	int used = 0;

	if (rest && sscanf(rest, ":%u:%u: %n", &position.line, &position.column, &used) == 2)
		message = rest + used;
	cd_problem(&source->loader->problems, position, "%s", message);
	cd_clear_error(job);
}

static const char *
runner_key(enum action action, const char *key)
{
	if (cd_equal(key, "text") && action == TYPE)
		return "typed";
	return cd_equal(key, "package") ? "appId" : cd_equal(key, "timeoutMs") ? "timeout" : key;
}

static bool
read_arguments(
    struct source *source, const struct cd_json *item, enum action action, struct cd_yaml *args)
{
	struct cd_job *job = source->loader->job;

	CD_JSON_EACH (member, item) {
		const char *key = cd_json_key(job->arena, member), *text = NULL;
		int64_t number = 0;
		if (cd_equal(key, "index") || cd_equal(key, "timeoutMs")) {
			if (!cd_doc_int(job, &source->doc, item, key, 0, INT32_MAX, &number))
				return false;
			text = cd_fmt(job, "%lld", (long long)number);
		} else if (!cd_doc_string(job, &source->doc, item, key, &text)) {
			return false;
		}
		if (!cd_equal(key, "action"))
			cd_yaml_add(job->arena, args, runner_key(action, key), text);
	}
	return true;
}

static bool
read_step(struct source *source, const struct cd_json *item, struct cd_step *step)
{
	struct cd_job *job = source->loader->job;
	const struct cd_doc *doc = &source->doc;
	struct cd_yaml *args = CD_NEW(job->arena, struct cd_yaml, 1);
	int action = cd_index_of(CD_LIST("launch", "tap", "type", "verify"),
	    cd_json_get_string(job->arena, item, "action"));

	if (action < 0)
		return cd_doc_fail(
		    job, doc, item, "a step needs an action: launch, tap, type or verify");
	*args = (struct cd_yaml){ .kind = CD_YAML_MAP, .place = position_of(source, item) };
	*step = (struct cd_step){ &actions[action], source->loader->current, args->place, args };
	bool ok = action == LAUNCH
	    ? cd_doc_keys(job, doc, item, CD_LIST("action", "package", "timeoutMs")) &&
	        cd_doc_require(job, doc, item, CD_LIST("package"))
	    : cd_doc_keys(job, doc, item,
	          CD_LIST("action", "text", "textContains", "resourceId", "contentDesc",
	              "className", "index", "timeoutMs"));
	if (!ok || (action == TYPE && !cd_doc_require(job, doc, item, CD_LIST("text"))) ||
	    !read_arguments(source, item, (enum action)action, args))
		return false;
	if ((action == TAP || action == VERIFY) && !cd_json_step_selects(args))
		return cd_doc_fail(job, doc, item, "%s names no element", actions[action].name);
	cd_flow_check_map(source->loader, args, fields, actions[action].name, false, step);
	return true;
}

bool
cd_json_step_selects(const struct cd_yaml *args)
{
	for (const struct cd_flow_field *field = cd_flow_field(fields, "text");
	     field->type == CD_FLOW_TEXT; field++)
		if (cd_yaml_get(args, field->name))
			return true;
	return false;
}

void
cd_flow_from_json(struct cd_loader *loader, struct cd_flow *flow, struct cd_position from)
{
	struct cd_job *job = loader->job;
	struct source source = { loader, { flow->path }, .position = { flow->path, 1, 1 } };
	struct cd_doc *doc = &source.doc;
	struct cd_yaml *header = CD_NEW(job->arena, struct cd_yaml, 1);
	const struct cd_json *steps = NULL;
	const char *name = NULL;

	source.reached = doc->text = cd_flow_read_text(loader, flow->path, from, &doc->len);
	if (!doc->text)
		return;
	if (!cd_doc_parse(job, doc) ||
	    !cd_doc_keys(job, doc, doc->root, CD_LIST("name", "description", "steps")) ||
	    !cd_doc_require(job, doc, doc->root, CD_LIST("steps")) ||
	    !cd_doc_string(job, doc, doc->root, "name", &name) ||
	    !cd_doc_member(job, doc, doc->root, "steps", CD_JSON_ARRAY, &steps)) {
		take_error(&source);
		return;
	}
	header->kind = CD_YAML_MAP;
	cd_yaml_add(job->arena, header, "name", name ? name : flow->stem);
	flow->header = header;
	flow->body.items = CD_NEW(job->arena, struct cd_step, steps->count);
	CD_JSON_EACH (item, steps)
		if (!read_step(&source, item, &flow->body.items[flow->body.count++]))
			take_error(&source);
}
