/* What comes before and after cd-hammer's users: the checks, and the judge. */
#include "core/verdict.h"
#include "http/hammer.h"

static struct cd_list
judge_command(struct cd_job *job, const struct cd_hammer *hammer, const char *log)
{
	struct cd_list argv = { 0 };

	cd_list_add_all(job->arena, &argv,
	    CD_LIST(cd_sibling(job->arena, "cd-judge"), cd_text_mode() ? "-H" : "--json", "--log",
	        log));
	if (hammer->rules)
		cd_list_add_all(job->arena, &argv, CD_LIST("--rules", hammer->rules));
	if (hammer->source)
		cd_list_add_all(job->arena, &argv, CD_LIST("--source", hammer->source));

	/* The headers are the API's credentials, and go to no other server. */
	struct cd_origin api, export;
	const char *path, *url = hammer->source ? strstr(hammer->source, "http") : NULL;
	bool same_server = url && cd_url_split(url, &export, &path) &&
	    cd_url_split(hammer->url, &api, &path) && cd_origin_equal(&api, &export);
	for (size_t i = 0; same_server && i < hammer->headers.count; i++)
		cd_list_add_all(job->arena, &argv, CD_LIST("--header", hammer->headers.items[i]));
	return argv;
}

/* So that a slip in the rules shows before the server has been loaded. */
static bool
check_rules(struct cd_job *job, const struct cd_hammer *hammer)
{
	struct cd_list argv = judge_command(job, hammer, "/dev/null");
	struct cd_captured result;

	cd_list_add(job->arena, &argv, "--check");
	return cd_capture(job, &(struct cd_command){ argv.items }, NULL, &result) &&
	    (!result.status ||
	        cd_fail(job, CD_E_INPUT, NULL, "%s", cd_trim(job->arena, cd_buf_str(&result.err))));
}

bool
cd_hammer_prepare(struct cd_job *job, struct cd_hammer *hammer)
{
	const char *url = hammer->url, *path;
	struct cd_origin origin;

	if (!cd_url_parse(job, url, &origin, &path))
		return false;
	if (!cd_host_is_loopback(origin.host) && !hammer->allow_remote)
		return cd_fail(job, CD_E_REFUSED, "cd-hammer --allow-remote",
		    "%s is not on this machine; load only a server that is yours to test",
		    origin.host);
	for (size_t i = 0; i < hammer->headers.count; i++)
		if (!cd_http_header_valid(hammer->headers.items[i]))
			return cd_fail(
			    job, CD_E_USAGE, NULL, "--header takes \"Name: value\" on one line");
	if (!cd_templates_load(job,
	        hammer->requests ? hammer->requests
	                         : cd_data_path(job->arena, "sample/hammer/requests.json"),
	        &hammer->templates))
		return false;
	if (!hammer->rules)
		hammer->rules = hammer->templates.rules;
	if (!hammer->source && hammer->templates.source)
		hammer->source = cd_fmt(job, "%.*s%s", (int)strlen(url) - cd_ends_with(url, "/"),
		    url, hammer->templates.source);
	if (hammer->source && !hammer->rules)
		return cd_fail(job, CD_E_USAGE, "man crewdeck-rules",
		    "no default rule reads an export: give --rules with the source");
	return !hammer->rules || check_rules(job, hammer);
}

static bool
judge(struct cd_job *job, const struct cd_hammer *hammer)
{
	struct cd_command command = { judge_command(job, hammer, hammer->round.log).items,
		.out = CD_STDIO_INHERIT, .err = CD_STDIO_INHERIT };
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

/* Whatever the export holds then is from some other run. */
static bool
say_nothing_was_written(struct cd_job *job)
{
	cd_verdict_emit(job, "verdict",
	    CD_FIELDS(CD_STR("verdict", cd_verdict_name(CD_VERDICT_INCONCLUSIVE)),
	        CD_INT("rules", 0), CD_INT("violations", 0),
	        CD_STR("reason", "the server accepted none of the users' writes"),
	        CD_STR("hint", "keep the traffic with --log, and see what it answered")));
	cd_set_status(job, CD_INCONCLUSIVE);
	return true;
}

bool
cd_hammer_try(struct cd_job *job, const struct cd_hammer *given)
{
	struct cd_hammer hammer = *given;
	const char *scratch;
	int64_t accepted;

	if (!cd_http_reachable(job, hammer.url) || !cd_temp_dir(job, &scratch))
		return false;
	if (!hammer.round.log)
		hammer.round.log = cd_fmt(job, "%s/hammer.jsonl", scratch);

	bool ok = cd_hammer_run(job, &hammer, &accepted) &&
	    (accepted ? judge(job, &hammer) : say_nothing_was_written(job));
	struct cd_job cleanup = cd_cleanup_job(job, 5000);
	cd_remove_tree(&cleanup, scratch);
	return ok;
}
