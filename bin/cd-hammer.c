/* cd-hammer - load an API with seeded users who retry, then judge it. */
#include "http/hammer.h"
#include "judge/value.h"

struct args {
	struct cd_hammer hammer;
	const char *requests, *rules, *source;
	bool allow_remote;
};

static struct cd_list
judge_command(struct cd_job *job, const struct args *args, const char *log)
{
	struct cd_list argv = { 0 };

	cd_list_add_all(job->arena, &argv,
	    CD_LIST(cd_sibling(job->arena, "cd-judge"), cd_text_mode() ? "-H" : "--json", "--log",
	        log));
	if (args->rules)
		cd_list_add_all(job->arena, &argv, CD_LIST("--rules", args->rules));
	if (args->rules && args->source)
		cd_list_add_all(job->arena, &argv, CD_LIST("--source", args->source));
	for (size_t i = 0; i < args->hammer.headers.count; i++)
		cd_list_add_all(
		    job->arena, &argv, CD_LIST("--header", args->hammer.headers.items[i]));
	return argv;
}

/* So that a slip in the rules shows before the server has been loaded. */
static bool
check_rules(struct cd_job *job, const struct args *args)
{
	struct cd_list argv = judge_command(job, args, "/dev/null");
	struct cd_captured result;

	cd_list_add(job->arena, &argv, "--check");
	return cd_capture(job, &(struct cd_command){ argv.items }, NULL, &result) &&
	    (!result.status ||
	        cd_fail(job, CD_E_INPUT, NULL, "%s", cd_trim(job->arena, cd_buf_str(&result.err))));
}

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;
	struct cd_hammer *hammer = &args->hammer;
	const char *url = hammer->url, *path;
	struct cd_origin origin;

	if (!cd_url_parse(job, url, &origin, &path))
		return false;
	if (!cd_host_is_loopback(origin.host) && !args->allow_remote)
		return cd_fail(job, CD_E_REFUSED, "cd-hammer --allow-remote",
		    "%s is not on this machine; load only a server that is yours to test",
		    origin.host);
	for (size_t i = 0; i < hammer->headers.count; i++)
		if (!cd_http_header_valid(hammer->headers.items[i]))
			return cd_fail(
			    job, CD_E_USAGE, NULL, "--header takes \"Name: value\" on one line");
	if (!cd_templates_load(job,
	        args->requests ? args->requests
	                       : cd_data_path(job->arena, "sample/hammer/requests.json"),
	        &hammer->templates))
		return false;
	if (!args->rules)
		args->rules = hammer->templates.rules;
	if (!args->source && hammer->templates.source)
		args->source = cd_fmt(job, "%.*s%s", (int)strlen(url) - cd_ends_with(url, "/"), url,
		    hammer->templates.source);
	return !args->rules || check_rules(job, args);
}

static bool
judge(struct cd_job *job, const struct args *args, const char *log)
{
	struct cd_command command = { judge_command(job, args, log).items, .out = CD_STDIO_INHERIT,
		.err = CD_STDIO_INHERIT };
	struct cd_child child;

	cd_flush();
	if (!cd_spawn(job, &command, &child))
		return false;

	bool ended = cd_child_wait(job, &child);
	cd_child_stop(&child, 1000);
	if (ended)
		cd_set_status(job, cd_worse(child.status, CD_YES));
	return ended;
}

static bool
run(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_hammer hammer = args->hammer;
	const char *scratch;

	if (!cd_http_reachable(job, hammer.url) || !cd_temp_dir(job, &scratch))
		return false;
	hammer.field_at = cd_field_at;
	if (!hammer.round.log)
		hammer.round.log = cd_fmt(job, "%s/hammer.jsonl", scratch);

	bool ok = cd_hammer_run(job, &hammer) && judge(job, args, hammer.round.log);
	struct cd_job cleanup = cd_cleanup_job(job, 5000);
	cd_remove_tree(&cleanup, scratch);
	return ok;
}

static const struct cd_tool tool = {
	.name = "cd-hammer",
	.summary = "load an API with seeded users who lose answers and retry, then judge it",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "url", CD_OPT(struct args, hammer.url), .value = "URL", .required = true,
	            .help = "the API's base URL" },
	        { "requests", CD_OPT(struct args, requests), .value = "FILE",
	            .help = "request templates, in place of the sample server's" },
	        { "users", CD_OPT(struct args, hammer.users), .value = "N", .fallback = "10",
	            .min = 1, .max = 1000, .help = "users at once" },
	        { "repeat", CD_OPT(struct args, hammer.repeat), .value = "N", .fallback = "5",
	            .min = 1, .max = 1e6, .help = "rounds for each user" },
	        { "jitter", CD_OPT(struct args, hammer.jitter_ms), .value = "MS", .fallback = "50",
	            .max = 60000, .help = "longest pause before a request" },
	        { "retry-rate", CD_OPT(struct args, hammer.round.lose_acks), .value = "P",
	            .fallback = "0.1", .max = 0.9,
	            .help = "share of writes whose answer is lost, so that the user retries" },
	        { "seed", CD_OPT(struct args, hammer.round.seed), .value = "N", .fallback = "1",
	            .max = UINT32_MAX, .help = "decides every pause, pick and lost answer" },
	        { "faults", CD_OPT(struct args, hammer.round.faults), .value = "FILE",
	            .help = "also inject these faults" },
	        { "header", CD_OPT(struct args, hammer.headers), .value = "HEADER",
	            .help = "'Name: value' to send with every request" },
	        { "rules", CD_OPT(struct args, rules), .value = "FILE",
	            .help = "rules to judge by" },
	        { "source", CD_OPT(struct args, source), .value = "FILE|URL",
	            .help = "the export that the rules are about" },
	        { "log", CD_OPT(struct args, hammer.round.log), .value = "FILE",
	            .help = "keep the traffic log here" },
	        { "overwrite", CD_OPT(struct args, hammer.overwrite),
	            .help = "replace an earlier log" },
	        { "allow-remote", CD_OPT(struct args, allow_remote),
	            .help = "allow a server that is not on loopback" },
	        { 0 },
	    },
	.timeout = -1,
	.traps_signals = true,
	.check = check,
	.run = run,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
