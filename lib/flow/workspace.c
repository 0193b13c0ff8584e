#include "flow/workspace.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "flow/schema.h"

static const struct cd_flow_field config_fields[] = {
	{ "includeTags", CD_FLOW_TEXTS },
	{ "excludeTags", CD_FLOW_TEXTS },
	{ "testOutputDir", CD_FLOW_TEXT },
	{ "env", CD_FLOW_MAP },
	{ 0 },
};

static const struct cd_flow_field order_fields[] = {
	{ "flowsOrder", CD_FLOW_TEXTS },
	{ "continueOnFailure", CD_FLOW_BOOL },
	{ 0 },
};

static struct cd_position
start_of(const char *path)
{
	return (struct cd_position){ path, 1, 1 };
}

static const struct cd_yaml *
read_config(struct cd_loader *loader, const char *path)
{
	const struct cd_yaml *config =
	    cd_yaml_first(cd_flow_read_yaml(loader, path, start_of(path)));

	if (!config || config->kind == CD_YAML_NULL)
		return NULL;
	if (config->kind != CD_YAML_MAP) {
		cd_problem(
		    &loader->problems, config->place, "a workspace config is a map of settings");
		return NULL;
	}
	cd_flow_check_map(loader, config, config_fields, "the config", true, NULL);
	const struct cd_yaml *order = cd_yaml_get(config, "executionOrder");
	if (order && order->kind != CD_YAML_MAP)
		cd_problem(&loader->problems, order->place, "executionOrder needs a map");
	else if (order)
		cd_flow_check_map(loader, order, order_fields, "executionOrder", false, NULL);
	return config;
}

/* A file is a config by its name, or if it is a single map with a setting in it. */
static bool
is_config(struct cd_loader *loader, const char *path)
{
	struct cd_arena arena = { 0 };
	struct cd_job job = *loader->job;
	struct cd_loader trial = { .job = &job, .problems.arena = &arena };
	bool config = cd_index_of(CD_LIST("config.yaml", "config.yml"), cd_basename(path)) >= 0;
	size_t len;

	job.arena = &arena;
	const char *text = config ? NULL : cd_flow_read_text(&trial, path, start_of(path), &len);
	if (text && !strstr(text, "\n---")) {
		const struct cd_yaml *root =
		    cd_yaml_first(cd_yaml_parse(&trial.problems, path, text, len));
		for (const char *const *key = CD_LIST("flows", "includeTags", "excludeTags",
		         "executionOrder", "platform", "testOutputDir", "notifications");
		     *key; key++)
			config |= cd_yaml_get(root, *key) != NULL;
	}
	cd_arena_free(&arena);
	return config;
}

/* The YAML files under a folder, by their paths from it. Links to folders are not followed. */
static void
list_yaml(struct cd_loader *loader, const char *root, const char *prefix, bool deep,
    struct cd_list *found)
{
	struct cd_job *job = loader->job;
	struct cd_list names = { 0 };
	struct stat status;

	if (!cd_dir_list(job, cd_fmt(job, "%s/%s", root, prefix), &names)) {
		cd_problem(&loader->problems, start_of(root), "%s", cd_error_message(job));
		cd_clear_error(job);
	}
	for (size_t i = 0; i < names.count; i++) {
		const char *name = cd_fmt(job, "%s%s", prefix, names.items[i]);
		if (lstat(cd_fmt(job, "%s/%s", root, name), &status) == 0 &&
		    S_ISDIR(status.st_mode)) {
			if (deep)
				list_yaml(loader, root, cd_fmt(job, "%s/", name), true, found);
		} else if (cd_has_extension(name, CD_LIST("yaml", "yml"))) {
			cd_list_add(job->arena, found, name);
		}
	}
}

static const char *
inside(struct cd_job *job, const char *folder, const char *name)
{
	return cd_fmt(job, cd_ends_with(folder, "/") ? "%s%s" : "%s/%s", folder, name);
}

/* Java's globs: those of the shell, with {a,b}, and ** for any run of characters. */
static bool
glob_matches(struct cd_arena *arena, const char *glob, const char *path)
{
	const char *open = strchr(glob, '{'), *close = open ? strchr(open, '}') : NULL;
	const char *stars = strstr(glob, "**");

	for (const char *at = open; close && at < close; at += 1 + strcspn(at + 1, ",}")) {
		const char *plain = cd_format(arena, "%.*s%.*s%s", (int)(open - glob), glob,
		    (int)strcspn(at + 1, ",}"), at + 1, close + 1);
		if (glob_matches(arena, plain, path))
			return true;
	}
	if (close)
		return false;
	if (!stars)
		return fnmatch(glob, path, FNM_PATHNAME) == 0;
	/* ** is * followed by any number of further folders. */
	struct cd_buf plain = { .arena = arena };
	cd_buf_add(&plain, glob, (size_t)(stars - glob) + 1);
	for (const char *slash = path; slash; slash = strchr(slash + 1, '/')) {
		if (glob_matches(arena, cd_format(arena, "%s%s", plain.data, stars + 2), path))
			return true;
		cd_buf_puts(&plain, "/*");
	}
	return false;
}

static bool
globs_admit(struct cd_arena *arena, struct cd_list globs, const char *path)
{
	bool admitted = false;

	for (size_t i = 0; i < globs.count; i++) {
		bool negated = globs.items[i][0] == '!';
		const char *glob = globs.items[i] + negated;
		if (!glob_matches(arena, cd_after(glob, "./") ? glob + 2 : glob, path))
			continue;
		if (negated)
			return false;
		admitted = true;
	}
	return admitted;
}

static void
add_flow(struct cd_loader *loader, const char *path, struct cd_plan *plan)
{
	const struct cd_flow *flow = cd_flow_load(loader, path, start_of(path));

	for (size_t i = 0; i < plan->count; i++)
		if (plan->flows[i] == flow)
			return;
	if (flow)
		*CD_PUSH(loader->job->arena, plan->flows, plan->count) = flow;
}

static void
add_folder(struct cd_loader *loader, const char *folder, const struct cd_yaml *config,
    struct cd_plan *plan)
{
	struct cd_list globs = cd_yaml_strings(loader->job->arena, cd_yaml_get(config, "flows"));
	struct cd_list names = { 0 };

	list_yaml(loader, folder, "", globs.count > 0, &names);
	for (size_t i = 0; i < names.count; i++) {
		const char *path = inside(loader->job, folder, names.items[i]);
		if ((!globs.count || globs_admit(loader->job->arena, globs, names.items[i])) &&
		    !is_config(loader, path))
			add_flow(loader, path, plan);
	}
}

static bool
has_any(struct cd_list tags, struct cd_list wanted)
{
	for (size_t i = 0; i < tags.count; i++)
		if (cd_index_of(wanted.items, tags.items[i]) >= 0)
			return true;
	return false;
}

static void
filter_by_tags(struct cd_arena *arena, const struct cd_flow_choice *choice,
    const struct cd_yaml *config, struct cd_plan *plan)
{
	struct cd_list include = cd_yaml_strings(arena, cd_yaml_get(config, "includeTags"));
	struct cd_list exclude = cd_yaml_strings(arena, cd_yaml_get(config, "excludeTags"));
	size_t kept = 0;

	for (size_t i = 0; i < plan->count; i++) {
		struct cd_list tags =
		    cd_yaml_strings(arena, cd_yaml_get(plan->flows[i]->header, "tags"));
		bool included = include.count + choice->include_tags.count == 0 ||
		    has_any(tags, include) || has_any(tags, choice->include_tags);
		if (included && !has_any(tags, exclude) && !has_any(tags, choice->exclude_tags))
			plan->flows[kept++] = plan->flows[i];
	}
	plan->count = kept;
}

static bool
is_named(const struct cd_flow *flow, const char *name)
{
	return cd_equal(flow->name, name) || cd_equal(flow->stem, name);
}

/* A name that tags or globs have left out is passed over; one that nothing has is a mistake. */
static void
put_in_order(struct cd_loader *loader, const struct cd_yaml *order, struct cd_plan *plan)
{
	plan->stops_on_failure = !cd_yaml_flag(order, "continueOnFailure", true);
	CD_YAML_EACH(name, cd_yaml_get(order, "flowsOrder"))
	{
		size_t at = plan->ordered, known = 0;
		while (at < plan->count && !is_named(plan->flows[at], name->text))
			at++;
		while (known < loader->flow_count && !is_named(loader->flows[known], name->text))
			known++;
		if (name->text && known == loader->flow_count)
			cd_problem(
			    &loader->problems, name->place, "no flow is named \"%s\"", name->text);
		if (at == plan->count)
			continue;
		const struct cd_flow *flow = plan->flows[at];
		for (; at > plan->ordered; at--)
			plan->flows[at] = plan->flows[at - 1];
		plan->flows[plan->ordered++] = flow;
	}
}

static const char *
find_config(struct cd_job *job, const struct cd_flow_choice *choice)
{
	for (size_t i = 0; !choice->config && i < choice->paths.count; i++) {
		for (const char *const *name = CD_LIST("config.yaml", "config.yml"); *name;
		     name++) {
			const char *path = inside(job, choice->paths.items[i], *name);
			if (cd_file_exists(path))
				return path;
		}
	}
	return choice->config;
}

void
cd_plan_flows(struct cd_loader *loader, const struct cd_flow_choice *choice, struct cd_plan *plan)
{
	const char *config_path = find_config(loader->job, choice), *first = choice->paths.items[0];
	const struct cd_yaml *config = config_path ? read_config(loader, config_path) : NULL;

	*plan = (struct cd_plan){
		.env = cd_yaml_get(config, "env"),
		.output_dir = cd_yaml_text(config, "testOutputDir"),
		.no_animations =
		    cd_yaml_flag(cd_yaml_get(cd_yaml_get(config, "platform"), "android"),
		        "disableAnimations", false),
	};
	for (size_t i = 0; i < choice->paths.count; i++) {
		const char *path = choice->paths.items[i];
		if (cd_is_dir(path))
			add_folder(loader, path, config, plan);
		else if (choice->paths.count == 1 || !cd_file_exists(path) ||
		    !is_config(loader, path))
			add_flow(loader, path, plan);
	}
	if (loader->problems.count || (choice->paths.count == 1 && !cd_is_dir(first)))
		return;
	size_t found = plan->count;
	filter_by_tags(loader->job->arena, choice, config, plan);
	put_in_order(loader, cd_yaml_get(config, "executionOrder"), plan);
	if (found && !plan->count)
		cd_problem(
		    &loader->problems, start_of(first), "the tags leave none of %zu flows", found);
	else if (!plan->count)
		cd_problem(&loader->problems, start_of(first),
		    "no flows here; subfolders count only if `flows` in config.yaml names them");
}

size_t
cd_plan_shard(const struct cd_plan *plan, size_t position, size_t shards)
{
	/* Flows that must run in order stay together. */
	return position < plan->ordered ? 0 : position % shards;
}

static void
load_any(struct cd_loader *loader, const char *path)
{
	if (is_config(loader, path))
		read_config(loader, path);
	else
		cd_flow_load(loader, path, start_of(path));
}

void
cd_load_everything(struct cd_loader *loader, const struct cd_flow_choice *choice)
{
	if (choice->config)
		read_config(loader, choice->config);
	for (size_t i = 0; i < choice->paths.count; i++) {
		const char *path = choice->paths.items[i];
		struct cd_list names = { 0 };
		if (!cd_is_dir(path)) {
			load_any(loader, path);
			continue;
		}
		list_yaml(loader, path, "", true, &names);
		if (!names.count)
			cd_problem(&loader->problems, start_of(path), "no flows here");
		for (size_t j = 0; j < names.count; j++)
			load_any(loader, inside(loader->job, path, names.items[j]));
	}
}
