/* cd-sample-server - the sample app's backend, correct or with planted bugs. */
#include "../share/sample/server/api.h"

struct args {
	int64_t port_operand, port;
	bool buggy;
	const char *bug, *data_dir;
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;
	const char *port = cd_given("port") ? NULL : cd_env("PORT");

	args->buggy |= cd_equal(cd_env("BUGGY"), "1");
	if (!args->data_dir)
		args->data_dir = cd_env("DATA_DIR");
	if (cd_given("number"))
		args->port = args->port_operand;
	else if (port && (!cd_parse_int(port, &args->port) || args->port < 0 || args->port > 65535))
		return cd_fail(job, CD_E_USAGE, NULL, "PORT is \"%s\", which is no port", port);
	return true;
}

static bool
serve(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	static struct api api;
	static struct cd_http_server server = { api_handle, &api, 64 * CD_MIB };

	api.bugs = (struct bugs){ args->buggy, args->buggy, args->buggy };
	bugs_plant(&api.bugs, args->bug);
	api.store.path = args->data_dir ? cd_fmt(job, "%s/db.json", args->data_dir) : NULL;
	server.listener.port = (int)args->port;
	if ((args->data_dir && !cd_make_dirs(job, args->data_dir, 0700)) ||
	    !store_load(job, &api.store) || !cd_http_listen(job, &server))
		return false;
	cd_emit(job, "ready", CD_INT("port", server.listener.port),
	    CD_STR("url", cd_fmt(job, "http://127.0.0.1:%d", server.listener.port)),
	    CD_BOOL("buggy", args->buggy));
	cd_loop_run(job, server.loop, NULL, NULL, NULL);
	cd_signal_handled();
	return true;
}

static const struct cd_tool tool = {
	.name = "cd-sample-server",
	.summary = "serve the sample app's API, correctly or with planted bugs",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "number", CD_ARG(struct args, port_operand), .max = 65535,
	            .help = "the port, as with --port" },
	        { "port", CD_OPT(struct args, port), .value = "PORT", .fallback = "5599",
	            .max = 65535, .help = "port on 127.0.0.1; 0 takes any free one" },
	        { "buggy", CD_OPT(struct args, buggy),
	            .help = "plant three bugs, as BUGGY=1 does" },
	        { "bug", CD_OPT(struct args, bug), .choices = bug_names, .fallback = "none",
	            .help = "plant one bug" },
	        { "data-dir", CD_OPT(struct args, data_dir), .value = "DIR",
	            .help = "keep the data here between runs" },
	        { 0 },
	    },
	.timeout = -1,
	.traps_signals = true,
	.check = check,
	.run = serve,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
