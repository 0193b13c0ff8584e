/* Scenarios that are written for the user: from options, and from crewdroid's preset. */
#include "run/scenario.h"

#define SAMPLE_ACTIVITY "dev.crewdeck.notes/.android.NotesActivity"

static const char usual_network[] =
    "{\"states\":[\"airplane\",\"nodata\",\"slow\",\"flaky\"],\"badMs\":[5000,12000],\"onlineMs\":[2000,6000]}";

static bool
parse_written(struct cd_job *job, struct cd_doc *doc, const struct cd_field *fields)
{
	struct cd_buf text = { .arena = job->arena };

	cd_json_object(&text, fields);
	doc->text = text.data;
	doc->len = text.len;
	return cd_doc_parse(job, doc);
}

static void
add_action(struct cd_buf *list, const struct cd_field *fields)
{
	cd_json_comma(list);
	cd_json_object(list, fields);
}

static bool
from_command(struct cd_job *job, const struct cd_run_options *options, struct cd_doc *doc)
{
	struct cd_buf action = { .arena = job->arena };
	struct cd_list argv = { 0 };

	if (options->scenario)
		cd_list_add(job->arena, &argv, options->scenario);
	cd_list_add_all(job->arena, &argv, options->command.items);
	if (!argv.count || options->apk || options->flows.count)
		return cd_fail(job, CD_E_USAGE,
		    cd_fmt(job, "%s --server URL --clients 3 -- COMMAND...", cd_output.tool),
		    "--clients takes a command, and no app or flow");
	add_action(&action, CD_FIELDS(CD_STRS("exec", argv.items)));
	return parse_written(job, doc,
	    CD_FIELDS(CD_STR("name", cd_basename(argv.items[0])),
	        CD_INT("clients", options->clients),
	        CD_INT("repeat", options->repeat ? options->repeat : 1),
	        CD_OBJ("server", CD_STR("target", options->server)),
	        CD_RAW("actions", cd_fmt(job, "[%s]", action.data))));
}

bool
cd_scenario_from_options(
    struct cd_job *job, const struct cd_run_options *options, struct cd_doc *doc)
{
	struct cd_buf setup = { .arena = job->arena }, actions = { .arena = job->arena };

	doc->path = "the options";
	if (!options->server ||
	    (!options->clients && (!options->flows.count || !(options->apk || options->package))))
		return cd_fail(job, CD_E_USAGE, NULL,
		    "give a scenario file; or --apk, --flow and --server; or --server, --clients and a command");
	if (options->clients)
		return from_command(job, options, doc);
	if (options->setup_flow)
		add_action(&setup, CD_FIELDS(CD_STR("maestro", options->setup_flow)));
	for (size_t i = 0; i < options->flows.count; i++)
		add_action(&actions, CD_FIELDS(CD_STR("maestro", options->flows.items[i])));

	/* A hunt runs the flows many times over, and brings its own faults. */
	bool hunts = options->hunting;
	return parse_written(job, doc,
	    CD_FIELDS(CD_STR("name", options->apk ? cd_basename(options->apk) : options->package),
	        CD_OBJ("app", CD_STR("apk", options->apk), CD_STR("package", options->package)),
	        CD_OBJ("devices",
	            CD_INT("count",
	                options->count ? options->count
	                    : hunts    ? 2
	                               : 3)),
	        CD_INT("repeat",
	            options->repeat ? options->repeat
	                : hunts     ? 2
	                            : 5),
	        CD_RAW("delayMs", hunts ? "[0,0]" : "[1000,4000]"),
	        CD_IF(!hunts && !options->no_network, CD_RAW("network", usual_network)),
	        CD_OBJ("server", CD_STR("target", options->server)),
	        CD_IF(setup.len, CD_RAW("setup", cd_fmt(job, "[%s]", setup.data))),
	        CD_RAW("actions", cd_fmt(job, "[%s]", actions.data)),
	        CD_OBJ("drain",
	            CD_NUM("idleSeconds",
	                (double)cd_setting_ms("CD_DRAIN_IDLE_MS", hunts ? 5000 : 20000) / 1000))));
}

static const char *
sample_intents(struct cd_job *job, const struct cd_field *first, const struct cd_field *second)
{
	struct cd_buf list = { .arena = job->arena };
	const struct cd_field *extras[] = { first, second };

	for (size_t i = 0; i < CD_COUNT(extras) && extras[i]; i++)
		add_action(&list,
		    CD_FIELDS(CD_OBJ("intent", CD_STR("component", SAMPLE_ACTIVITY),
		        CD_FIELD(OBJECT, "extras", .pointer = extras[i]))));
	return cd_fmt(job, "[%s]", list.data);
}

bool
cd_scenario_from_probe(struct cd_job *job, const struct cd_run_options *options, struct cd_doc *doc)
{
	const char *const *keys = CD_LIST("about", "preset", "name", "repeat", "delayMs",
	    "photoBytes", "records", "network", "drainTimeoutS", "rules");
	const struct cd_json *root = doc->root;
	struct cd_list records = { 0 };
	int64_t bytes = 0;

	if (!cd_json_equals(cd_json_get(root, "preset"), "probe"))
		return cd_doc_fail(
		    job, doc, cd_json_get(root, "preset"), "the only preset is \"probe\"");
	if (!cd_doc_keys(job, doc, root, keys) || !cd_doc_require(job, doc, root, keys + 1) ||
	    !cd_doc_int(job, doc, root, "photoBytes", 1, 32 * CD_MIB, &bytes) ||
	    !cd_doc_strings(job, doc, root, "records", &records))
		return false;
	if (!records.count)
		return cd_doc_fail(job, doc, root, "\"records\" must name at least one record");

	const char *port =
	    options->server_port ? cd_fmt(job, "%d", (int)options->server_port) : "{port}";
	doc->path = cd_fmt(job, "%s (its preset written out)", doc->path);
	return parse_written(job, doc,
	    CD_FIELDS(CD_VALUE("name", cd_json_get(root, "name")),
	        CD_OBJ("app", CD_STR("apk", "{data}/sample/notes.apk")),
	        CD_VALUE("repeat", cd_json_get(root, "repeat")),
	        CD_VALUE("delayMs", cd_json_get(root, "delayMs")),
	        CD_VALUE("network", cd_json_get(root, "network")),
	        CD_OBJ("server", CD_STR("target", cd_fmt(job, "http://127.0.0.1:%s", port)),
	            CD_IF(!options->server_port,
	                CD_STRS("start", CD_LIST("cd-sample-server", "--port", port)))),
	        CD_RAW("setup",
	            sample_intents(job, CD_FIELDS(CD_STR("client", "phone-{device}")), NULL)),
	        CD_RAW("actions",
	            sample_intents(job,
	                CD_FIELDS(
	                    CD_STR("do", "photo"), CD_STR("bytes", cd_fmt(job, "%d", (int)bytes))),
	                CD_FIELDS(CD_STR("do", "edit"),
	                    CD_STR("text", "phone {device}, round {iter}"),
	                    CD_STR("record",
	                        cd_fmt(
	                            job, "{pick:%s}", cd_join(job->arena, records.items, "|")))))),
	        CD_OBJ("drain", CD_STR("waitText", "All synced"),
	            CD_VALUE("timeoutSeconds", cd_json_get(root, "drainTimeoutS"))),
	        CD_VALUE("rules", cd_json_get(root, "rules")),
	        CD_STR("source", "{server}/export")));
}
