#include "run/scenario.h"

#include "run/pattern.h"

#define HOUR_MS (3600 * 1000)

const char *
cd_scenario_path(struct cd_arena *arena, const struct cd_scenario *scenario, const char *path)
{
	const char *bundled = cd_after(path, "{data}/");

	if (bundled)
		return cd_data_path(arena, bundled);
	if (*path == '/' || *path == '{' || cd_equal(scenario->base, "."))
		return path;
	return cd_format(arena, "%s/%s", scenario->base, path);
}

bool
cd_scenario_file(struct cd_job *job, const struct cd_scenario *scenario,
    const struct cd_json *member, const char **path)
{
	const char *written = cd_json_string(job->arena, member);

	if (!written || !*written)
		return cd_doc_fail(job, &scenario->doc, member, "expected the name of a file");
	*path = cd_scenario_path(job->arena, scenario, written);
	return cd_file_exists(*path) ||
	    cd_doc_fail(job, &scenario->doc, member, "there is no file %s", *path);
}

static bool
read_range(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, struct cd_range *range)
{
	const struct cd_json *pair = cd_json_get(object, key);

	return !pair ||
	    (pair->kind == CD_JSON_ARRAY && pair->count == 2 &&
	        cd_json_int(pair->child, &range->low) &&
	        cd_json_int(pair->child->next, &range->high) && range->low >= 0 &&
	        range->low <= range->high && range->high <= HOUR_MS) ||
	    cd_doc_fail(job, doc, pair,
	        "\"%s\" must be [LOW, HIGH]: whole milliseconds, from 0 to an hour, in order", key);
}

/* A member that is an object with only these keys. *out stays NULL if it is absent. */
static bool
read_section(struct cd_job *job, const struct cd_doc *doc, const char *key,
    const char *const *allowed, const struct cd_json **out)
{
	*out = NULL;
	return cd_doc_member(job, doc, doc->root, key, CD_JSON_OBJECT, out) &&
	    (!*out || cd_doc_keys(job, doc, *out, allowed));
}

static bool
read_app(struct cd_job *job, const struct cd_run_options *options, struct cd_scenario *scenario)
{
	const struct cd_doc *doc = &scenario->doc;
	const struct cd_json *app;

	if (!read_section(job, doc, "app", CD_LIST("apk", "package"), &app))
		return false;
	if (app && !cd_doc_string(job, doc, app, "package", &scenario->package))
		return false;
	if (!options->apk && cd_json_get(app, "apk") &&
	    !cd_scenario_file(job, scenario, cd_json_get(app, "apk"), &scenario->apk))
		return false;
	if (options->apk)
		scenario->apk = options->apk;
	if (options->package)
		scenario->package = options->package;

	const char *name = scenario->package;
	if (name &&
	    (!*name ||
	        name[strspn(
	            name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.")]))
		return cd_doc_fail(
		    job, doc, app ? app : doc->root, "\"%s\" is no package name", name);
	return scenario->clients || name || scenario->apk ||
	    cd_doc_fail(job, doc, app ? app : doc->root,
	        "\"app\" must give an \"apk\" or a \"package\", unless there are \"clients\"");
}

static bool
read_devices(struct cd_job *job, const struct cd_run_options *options, struct cd_scenario *scenario)
{
	const struct cd_doc *doc = &scenario->doc;
	const struct cd_json *devices, *roles = cd_json_get(doc->root, "roles");
	int64_t count = roles ? roles->count : 3, api = 0;

	if (!read_section(job, doc, "devices", CD_LIST("count", "profiles", "api"), &devices) ||
	    !cd_doc_int(job, doc, doc->root, "clients", 1, CD_MAX_SEATS, &count))
		return false;
	scenario->clients = options->clients || cd_json_get(doc->root, "clients");
	if (devices && scenario->clients)
		return cd_doc_fail(
		    job, doc, devices, "a scenario has \"devices\" or \"clients\", not both");
	if (devices &&
	    (!cd_doc_int(job, doc, devices, "count", 1, CD_MAX_SEATS, &count) ||
	        !cd_doc_strings(job, doc, devices, "profiles", &scenario->profiles) ||
	        (!cd_json_equals(cd_json_get(devices, "api"), "latest") &&
	            !cd_doc_int(job, doc, devices, "api", 21, 1000, &api))))
		return false;
	scenario->api = api ? cd_fmt(job, "%d", (int)api) : NULL;
	if (options->profiles.count)
		scenario->profiles = options->profiles;
	scenario->count = (size_t)(options->clients ? options->clients
	        : options->count                    ? options->count
	                                            : count);
	return true;
}

static bool
read_role(struct cd_job *job, struct cd_scenario *scenario, const struct cd_json *own)
{
	const struct cd_doc *doc = &scenario->doc;
	struct cd_role *role = CD_PUSH(job->arena, scenario->roles, scenario->role_count);

	role->name = own ? cd_json_key(job->arena, own) : NULL;
	if (!cd_actions_read(job, scenario, doc->root, "setup", &role->setup) ||
	    !cd_actions_read(job, scenario, doc->root, "actions", &role->actions))
		return false;
	if (own &&
	    (!cd_doc_keys(job, doc, own, CD_LIST("about", "setup", "actions")) ||
	        !cd_actions_read(job, scenario, own, "setup", &role->setup) ||
	        !cd_actions_read(job, scenario, own, "actions", &role->actions)))
		return false;
	return role->actions.count ||
	    cd_doc_fail(
	        job, doc, own ? own : doc->root, "\"actions\" must list at least one action");
}

static bool
read_roles(struct cd_job *job, struct cd_scenario *scenario)
{
	const struct cd_doc *doc = &scenario->doc;
	const struct cd_json *roles = NULL;

	if (!cd_doc_member(job, doc, doc->root, "roles", CD_JSON_OBJECT, &roles))
		return false;
	if (!roles)
		return read_role(job, scenario, NULL);
	if (!roles->count || roles->count > scenario->count || roles->count > CD_MAX_SEATS)
		return cd_doc_fail(job, doc, roles, "there are %u roles for %zu devices",
		    roles->count, scenario->count);
	CD_JSON_EACH (role, roles)
		if (!read_role(job, scenario, role))
			return false;
	return true;
}

static bool
read_network(struct cd_job *job, struct cd_scenario *scenario)
{
	const char *const *keys = CD_LIST("states", "badMs", "onlineMs");
	const struct cd_doc *doc = &scenario->doc;
	const struct cd_json *network;

	if (!read_section(job, doc, "network", keys, &network))
		return false;
	if (!network)
		return true;
	if (scenario->clients)
		return cd_doc_fail(
		    job, doc, network, "\"network\" needs phones; clients take \"faults\"");
	if (!cd_doc_require(job, doc, network, keys) ||
	    !cd_doc_strings(job, doc, network, "states", &scenario->network.states))
		return false;

	const struct cd_json *states = cd_json_get(network, "states");
	bool known = scenario->network.states.count;
	for (size_t i = 0; i < scenario->network.states.count; i++)
		known &= cd_index_of(CD_LIST("airplane", "nodata", "slow", "flaky"),
		             scenario->network.states.items[i]) >= 0;
	if (!known)
		return cd_doc_fail(job, doc, states,
		    "\"states\" must list some of airplane, nodata, slow and flaky");
	return read_range(job, doc, network, "badMs", &scenario->network.bad) &&
	    read_range(job, doc, network, "onlineMs", &scenario->network.online);
}

static bool
read_drain(struct cd_job *job, struct cd_scenario *scenario)
{
	const struct cd_doc *doc = &scenario->doc;
	const struct cd_json *drain;
	double idle = 20, timeout = 180;

	if (!read_section(job, doc, "drain",
	        CD_LIST("idleSeconds", "logPattern", "waitText", "timeoutSeconds"), &drain))
		return false;

	const struct cd_json *pattern = cd_json_get(drain, "logPattern");
	const struct cd_json *text = cd_json_get(drain, "waitText");
	bool idles = cd_json_get(drain, "idleSeconds");
	if (drain &&
	    (!cd_doc_number(job, doc, drain, "idleSeconds", 0.01, 86400, &idle) ||
	        !cd_doc_number(job, doc, drain, "timeoutSeconds", 0.01, 86400, &timeout) ||
	        !cd_doc_string(
	            job, doc, drain, pattern ? "logPattern" : "waitText", &scenario->drain.text)))
		return false;
	if (idles + !!pattern + !!text > 1)
		return cd_doc_fail(
		    job, doc, drain, "give one of idleSeconds, logPattern and waitText");
	if ((pattern || text) && (scenario->clients || !*scenario->drain.text))
		return cd_doc_fail(
		    job, doc, drain, "logPattern and waitText need a text, and phones");
	if (pattern && !cd_pattern_check(job, scenario->drain.text))
		return cd_doc_fail(job, doc, pattern, "%s", cd_error_message(job));
	scenario->drain.kind = pattern    ? CD_DRAIN_LOG
	    : text                        ? CD_DRAIN_TEXT
	    : scenario->clients && !idles ? CD_DRAIN_EXIT
	                                  : CD_DRAIN_IDLE;
	scenario->drain.idle = (int64_t)(idle * 1000);
	scenario->drain.timeout = (int64_t)(timeout * 1000);
	return true;
}

static bool
read_server(struct cd_job *job, const struct cd_run_options *options, struct cd_scenario *scenario)
{
	const struct cd_doc *doc = &scenario->doc;
	const struct cd_json *server;

	if (!read_section(job, doc, "server",
	        CD_LIST("target", "proxyPort", "start", "reset", "hosts"), &server))
		return false;
	if (server &&
	    (!cd_doc_require(job, doc, server, CD_LIST("target")) ||
	        !cd_doc_string(job, doc, server, "target", &scenario->server.target) ||
	        !cd_doc_int(
	            job, doc, server, "proxyPort", 1024, 65535, &scenario->server.proxy_port) ||
	        !cd_doc_strings(job, doc, server, "hosts", &scenario->server.hosts) ||
	        !cd_words_read(job, doc, server, "start", &scenario->server.start) ||
	        !cd_words_read(job, doc, server, "reset", &scenario->server.reset)))
		return false;
	scenario->server.reset_dir = options->reset ? NULL : scenario->base;
	if (options->reset) {
		scenario->server.reset = (struct cd_words){ .script = true };
		cd_list_add(job->arena, &scenario->server.reset.words, options->reset);
	}
	if (options->server) {
		scenario->server.target = options->server;
		scenario->server.start = (struct cd_words){ 0 };
	}
	if (options->proxy_port)
		scenario->server.proxy_port = options->proxy_port;

	const char *target = scenario->server.target;
	if (target && !cd_after(target, "http://") && !cd_after(target, "https://"))
		return cd_fail(
		    job, CD_E_USAGE, NULL, "the server \"%s\" is no http or https URL", target);
	if (!target &&
	    (!scenario->sources.count || !scenario->rules || scenario->faults ||
	        scenario->clients || scenario->drain.kind == CD_DRAIN_IDLE))
		return cd_doc_fail(job, doc, doc->root,
		    "without a \"server\", a scenario needs phones, a \"source\", \"rules\", a logPattern or waitText drain, and no \"faults\"");
	return true;
}

static bool
read_judging(struct cd_job *job, const struct cd_run_options *options, struct cd_scenario *scenario)
{
	const struct cd_doc *doc = &scenario->doc;
	const char *source = NULL;

	if (!cd_doc_string(job, doc, doc->root, "rules", &scenario->rules) ||
	    !cd_doc_string(job, doc, doc->root, "source", &source))
		return false;
	if (options->rules)
		scenario->rules = options->rules;
	else if (scenario->rules)
		scenario->rules = cd_scenario_path(job->arena, scenario, scenario->rules);
	scenario->sources = options->sources;
	if (source && !options->sources.count)
		cd_list_add(job->arena, &scenario->sources,
		    strstr(source, "://") ? source
		                          : cd_scenario_path(job->arena, scenario, source));
	return true;
}

/* The options' come first, since the first of a name counts. */
static bool
read_vars(struct cd_job *job, const struct cd_run_options *options, struct cd_scenario *scenario)
{
	const struct cd_json *vars = NULL;

	for (size_t i = 0; i < options->vars.count; i++) {
		if (!strchr(options->vars.items[i], '='))
			return cd_fail(job, CD_E_USAGE, NULL, "--var takes NAME=VALUE");
		cd_list_add(job->arena, &scenario->vars, options->vars.items[i]);
	}
	if (!cd_doc_member(job, &scenario->doc, scenario->doc.root, "vars", CD_JSON_OBJECT, &vars))
		return false;
	CD_JSON_EACH (var, vars) {
		if (var->kind != CD_JSON_STRING)
			return cd_doc_fail(job, &scenario->doc, var, "a variable must be a string");
		cd_list_add(job->arena, &scenario->vars,
		    cd_fmt(job, "%s=%s", cd_json_key(job->arena, var),
		        cd_json_string(job->arena, var)));
	}
	return true;
}

bool
cd_scenario_read(
    struct cd_job *job, const struct cd_run_options *options, struct cd_scenario *scenario)
{
	const struct cd_doc *doc = &scenario->doc;

	scenario->repeat = 1;
	if (!cd_doc_keys(job, doc, doc->root,
	        CD_LIST("name", "about", "app", "devices", "clients", "roles", "repeat", "delayMs",
	            "network", "faults", "setup", "actions", "drain", "server", "rules", "source",
	            "vars")) ||
	    !cd_doc_require(job, doc, doc->root, CD_LIST("name")) ||
	    !cd_doc_string(job, doc, doc->root, "name", &scenario->name) ||
	    !cd_doc_int(job, doc, doc->root, "repeat", 1, CD_MAX_ROUNDS, &scenario->repeat) ||
	    !cd_doc_member(job, doc, doc->root, "faults", CD_JSON_ARRAY, &scenario->faults) ||
	    !read_range(job, doc, doc->root, "delayMs", &scenario->delay) ||
	    !read_vars(job, options, scenario) || !read_devices(job, options, scenario) ||
	    !read_app(job, options, scenario) || !read_roles(job, scenario) ||
	    !read_network(job, scenario) || !read_drain(job, scenario) ||
	    !read_judging(job, options, scenario) || !read_server(job, options, scenario))
		return false;
	if (options->repeat)
		scenario->repeat = options->repeat;
	if (options->no_network)
		scenario->network.states = (struct cd_list){ 0 };
	return true;
}

bool
cd_scenario_load(
    struct cd_job *job, const struct cd_run_options *options, struct cd_scenario *scenario)
{
	bool from_file = options->scenario &&
	    (!options->clients ||
	        (cd_ends_with(options->scenario, ".json") && !options->command.count));

	*scenario = (struct cd_scenario){ .base = "." };
	if (!from_file)
		return cd_scenario_from_options(job, options, &scenario->doc) &&
		    cd_scenario_read(job, options, scenario);
	if (options->command.count || options->flows.count || options->setup_flow)
		return cd_fail(job, CD_E_USAGE, NULL,
		    "give one scenario file, or flows, or --clients N and a command");
	scenario->base = cd_dirname(job->arena, options->scenario);
	return cd_doc_load(job, options->scenario, CD_MIB, &scenario->doc) &&
	    (!cd_json_get(scenario->doc.root, "preset") ||
	        cd_scenario_from_probe(job, options, &scenario->doc)) &&
	    cd_scenario_read(job, options, scenario);
}
