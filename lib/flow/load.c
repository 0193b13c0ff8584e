#include <errno.h>
#include <strings.h>
#include <sys/stat.h>

#include "flow/schema.h"

bool
cd_has_extension(const char *name, const char *const *extensions)
{
	const char *dot = strrchr(name, '.');

	for (; dot && *extensions; extensions++)
		if (strcasecmp(dot + 1, *extensions) == 0)
			return true;
	return false;
}

struct cd_loader
cd_loader(struct cd_job *job)
{
	return (struct cd_loader){ job, { job->arena }, { job->arena } };
}

const char *
cd_flow_read_text(struct cd_loader *loader, const char *path, struct cd_position from, size_t *len)
{
	struct cd_buf text = { .arena = loader->job->arena };

	if (!cd_file_read_text(loader->job, path, CD_FLOW_MAX_BYTES, &text)) {
		cd_problem(&loader->problems, from, "%s", cd_error_message(loader->job));
		cd_clear_error(loader->job);
		return NULL;
	}
	*len = text.len;
	return cd_buf_str(&text);
}

const struct cd_yaml *
cd_flow_read_yaml(struct cd_loader *loader, const char *path, struct cd_position from)
{
	size_t len;
	const char *text = cd_flow_read_text(loader, path, from, &len);

	return text ? cd_yaml_parse(&loader->problems, path, text, len) : NULL;
}

static const struct cd_flow_command *
find_command(struct cd_loader *loader, const char *name, struct cd_position place)
{
	struct cd_list names = { 0 };

	for (const struct cd_flow_command *command = cd_flow_commands; command->name; command++)
		if (strcmp(command->name, name) == 0)
			return command;
	for (const struct cd_flow_command *command = cd_flow_commands; command->name; command++)
		cd_list_add(loader->job->arena, &names, command->name);
	const char *near = cd_nearest(names.items, name);
	cd_problem(&loader->problems, place, "there is no command \"%s\"%s", name,
	    near ? cd_fmt(loader->job, "; did you mean %s?", near) : "");
	return NULL;
}

/* The arguments of a command as a map, whichever way they were written. */
static const struct cd_yaml *
arguments(struct cd_loader *loader, const struct cd_step *step, const struct cd_yaml *value)
{
	const struct cd_flow_command *command = step->command;

	if (!value && (command->traits & CD_FLOW_BARE)) {
		struct cd_yaml *none = CD_NEW(loader->job->arena, struct cd_yaml, 1);
		*none = (struct cd_yaml){ .kind = CD_YAML_MAP, .place = step->place };
		return none;
	}
	if (!value || value->kind == CD_YAML_NULL) {
		cd_problem(&loader->problems, step->place, "%s needs a value%s", command->name,
		    command->traits & CD_FLOW_BARE ? ", or no colon after its name" : "");
		return NULL;
	}
	if (value->kind == CD_YAML_MAP)
		return value;
	if (command->shorthand)
		return cd_yaml_wrap(loader->job->arena, command->shorthand, value);
	cd_problem(&loader->problems, value->place, "%s needs a map of fields", command->name);
	return NULL;
}

static bool
is_optional(const struct cd_step *step)
{
	bool optional =
	    cd_yaml_flag(step->args, "optional", step->command->traits & CD_FLOW_OPTIONAL);

	for (const char *const *key = CD_LIST("element", "from", "visible", "notVisible"); *key;
	     key++)
		optional |= cd_yaml_flag(cd_yaml_get(step->args, *key), "optional", false);
	return optional;
}

static void
read_step(struct cd_loader *loader, const struct cd_yaml *item, struct cd_step *step)
{
	const struct cd_yaml *value = item->kind == CD_YAML_MAP ? item->child : NULL;
	const char *name = value ? value->key : item->text;

	*step = (struct cd_step){ .flow = loader->current, .place = item->place };
	if (!name) {
		cd_problem(
		    &loader->problems, item->place, "expected a command, such as \"tapOn: Send\"");
		return;
	}
	if (value && value->next) {
		cd_problem(&loader->problems, value->next->key_place,
		    "\"%s\" stands beside %s: it lacks an indent or a dash", value->next->key,
		    name);
		return;
	}
	/* Older spellings. */
	if (cd_equal(name, "action") && value && value->text) {
		name = value->text;
		value = NULL;
	}
	if (cd_equal(name, "hide keyboard"))
		name = "hideKeyboard";

	step->command = find_command(loader, name, item->place);
	step->args = step->command ? arguments(loader, step, value) : NULL;
	if (!step->args)
		return;
	step->optional = is_optional(step);
	size_t problems_before = loader->problems.count;
	cd_flow_check_map(loader, step->args, step->command->fields, name, false, step);
	if (step->command->check && loader->problems.count == problems_before)
		step->command->check(loader, step);
}

struct cd_steps
cd_flow_steps(struct cd_loader *loader, const struct cd_yaml *list)
{
	struct cd_steps steps = { 0 };

	if (!list)
		return steps;
	if (list->kind != CD_YAML_LIST) {
		cd_problem(&loader->problems, list->place,
		    "expected a list of commands, each after a dash");
		return steps;
	}
	CD_YAML_EACH(item, list)
	steps.count++;
	struct cd_step *step = steps.items =
	    CD_NEW(loader->job->arena, struct cd_step, steps.count);
	CD_YAML_EACH(item, list)
	read_step(loader, item, step++);
	return steps;
}

static void
read_documents(struct cd_loader *loader, const struct cd_yaml *documents, struct cd_flow *flow)
{
	const struct cd_yaml *header = documents->child;

	if (!header || header->kind != CD_YAML_MAP || !header->next) {
		cd_problem(&loader->problems, header ? header->place : documents->place,
		    "a flow is a header with appId, a line of ---, and a list of commands");
		return;
	}
	flow->header = header;
	cd_flow_check_map(loader, header, cd_flow_header_fields, "the header", true, NULL);
	if (!cd_yaml_get(header, "appId") && !cd_yaml_get(header, "url"))
		cd_problem(&loader->problems, header->place, "the header needs appId");
	if (cd_equal(cd_yaml_text(header, "androidWebViewHierarchy"), "devtools"))
		cd_problem(&loader->notices, cd_yaml_get(header, "androidWebViewHierarchy")->place,
		    "WebViews are read through the accessibility tree, not through DevTools");
	flow->on_start = cd_flow_steps(loader, cd_yaml_get(header, "onFlowStart"));
	flow->on_complete = cd_flow_steps(loader, cd_yaml_get(header, "onFlowComplete"));
	flow->body = cd_flow_steps(loader, header->next);
	for (const struct cd_yaml *more = header->next->next; more; more = more->next)
		if (more->kind != CD_YAML_NULL)
			cd_problem(&loader->problems, more->place,
			    "this follows a second line of ---, so it would never run");
}

static void
read_flow(struct cd_loader *loader, struct cd_flow *flow, struct cd_position from)
{
	struct cd_flow *includer = loader->current;
	const char *base = cd_basename(flow->path), *dot = strrchr(base, '.');

	flow->stem = dot ? cd_strndup(loader->job->arena, base, (size_t)(dot - base)) : base;
	flow->json = cd_has_extension(base, CD_LIST("json"));
	flow->loading = true;
	loader->current = flow;
	loader->depth++;
	if (flow->json) {
		cd_flow_from_json(loader, flow, from);
	} else {
		const struct cd_yaml *documents = cd_flow_read_yaml(loader, flow->path, from);
		if (documents)
			read_documents(loader, documents, flow);
	}
	loader->depth--;
	loader->current = includer;
	flow->loading = false;
	flow->name = cd_yaml_text(flow->header, "name");
	if (!flow->name)
		flow->name = flow->stem;
}

const struct cd_flow *
cd_flow_load(struct cd_loader *loader, const char *path, struct cd_position from)
{
	struct cd_flow *flow = NULL;
	struct stat status;

	if (stat(path, &status) != 0) {
		cd_problem(&loader->problems, from, "cannot read %s: %s", path, strerror(errno));
		return NULL;
	}
	for (size_t i = 0; i < loader->flow_count && !flow; i++)
		if (loader->flows[i]->inode == status.st_ino &&
		    loader->flows[i]->device == status.st_dev)
			flow = loader->flows[i];
	if (flow && flow->loading) {
		cd_problem(&loader->problems, from, "%s would include itself", flow->path);
		return NULL;
	}
	if (loader->depth + (flow ? flow->height : 0) > CD_FLOW_MAX_NESTING) {
		cd_problem(&loader->problems, from, "flows include each other more than %d deep",
		    CD_FLOW_MAX_NESTING);
		return NULL;
	}
	if (!flow) {
		flow = CD_NEW(loader->job->arena, struct cd_flow, 1);
		*flow = (struct cd_flow){
			.path = path, .device = status.st_dev, .inode = status.st_ino
		};
		*CD_PUSH(loader->job->arena, loader->flows, loader->flow_count) = flow;
		read_flow(loader, flow, from);
	}
	if (loader->current && loader->current->height <= flow->height)
		loader->current->height = flow->height + 1;
	return flow;
}

struct walk {
	struct cd_arena *arena;
	const struct cd_flow **flows; /* those visited and those still to visit */
	size_t count;
	cd_step_visitor *visit;
	void *context;
};

static void
enqueue(struct walk *walk, const struct cd_flow *flow)
{
	for (size_t i = 0; i < walk->count; i++)
		if (walk->flows[i] == flow)
			return;
	*CD_PUSH(walk->arena, walk->flows, walk->count) = flow;
}

static bool
walk_steps(struct walk *walk, struct cd_steps steps)
{
	for (size_t i = 0; i < steps.count; i++) {
		const struct cd_step *step = &steps.items[i];
		if (!walk->visit(walk->context, step) || !walk_steps(walk, step->commands))
			return false;
		if (step->subflow)
			enqueue(walk, step->subflow);
	}
	return true;
}

bool
cd_flow_walk(struct cd_arena *arena, const struct cd_flow *const *flows, size_t count,
    cd_step_visitor *visit, void *context)
{
	struct walk walk = { .arena = arena, .visit = visit, .context = context };

	for (size_t i = 0; i < count; i++)
		enqueue(&walk, flows[i]);
	for (size_t i = 0; i < walk.count; i++) {
		const struct cd_flow *flow = walk.flows[i];
		if (!walk_steps(&walk, flow->on_start) || !walk_steps(&walk, flow->body) ||
		    !walk_steps(&walk, flow->on_complete))
			return false;
	}
	return true;
}
