#include "tools.h"

#include "help.h"
#include "jobs.h"
#include "policy.h"

static bool
reply_text(struct reply *reply, struct cd_buf *text)
{
	reply_content(reply, cd_buf_str(text), text->len, NULL, false);
	return true;
}

static bool
command_list(struct cd_job *job, struct reply *reply, const struct cd_json *arguments)
{
	const char *name = argument_text(job, cd_json_get(arguments, "command"));
	struct cd_buf text = { .arena = job->arena };
	struct command one, *commands = &one;
	size_t count = 1;

	if (!(name ? catalog_get(job, name, &one) : catalog_find(job, NULL, &commands, &count)))
		return false;
	for (size_t i = 0; i < count; i++)
		cd_buf_printf(&text, "%s%s: %s%s", i ? "\n" : "", commands[i].name,
		    cd_json_get_string(job->arena, commands[i].declaration, "summary"),
		    command_has_effect(&commands[i], "destructive") ? " (destructive)" : "");
	if (name)
		help_write_arguments(job, &text, &one);
	return reply_text(reply, &text);
}

static bool
command_run(struct cd_job *job, struct reply *reply, const struct cd_json *arguments)
{
	const char *name = argument_text(job, cd_json_get(arguments, "command"));
	const struct cd_json *own = cd_json_get(arguments, "arguments");
	const char *encoded = cd_json_string(job->arena, own);
	const struct cd_json *decoded =
	    encoded ? cd_json_parse(job->arena, encoded, strlen(encoded), NULL) : NULL;
	struct command command;

	if (!name)
		return cd_fail(job, CD_E_USAGE, "command_list", "\"command\" is missing");
	return catalog_get(job, name, &command) &&
	    jobs_start(job, reply, &command, decoded ? decoded : own,
	        cd_equal(argument_text(job, cd_json_get(arguments, "background")), "true"));
}

static bool
list_jobs(struct cd_job *job, struct reply *reply, const struct cd_json *arguments)
{
	struct cd_buf text = { .arena = job->arena };

	(void)arguments;
	jobs_write_list(&text);
	return reply_text(reply, &text);
}

static bool
attend_job(struct cd_job *job, struct reply *reply, const struct cd_json *arguments, bool cancel)
{
	const char *number_text = argument_text(job, cd_json_get(arguments, "job"));
	const char *seconds_text = argument_text(job, cd_json_get(arguments, "seconds"));
	double seconds = policy.job_after;
	int64_t number;

	if (!number_text || !cd_parse_int(number_text, &number))
		return cd_fail(job, CD_E_USAGE, "jobs_list", "\"job\" must be a job's number");
	if (seconds_text && (!cd_parse_number(seconds_text, &seconds) || seconds < 0))
		return cd_fail(
		    job, CD_E_USAGE, "jobs_wait without it", "\"seconds\" must be a number from 0");
	return jobs_wait(job, reply, number, seconds, cancel);
}

static bool
wait_for_job(struct cd_job *job, struct reply *reply, const struct cd_json *arguments)
{
	return attend_job(job, reply, arguments, false);
}

static bool
cancel_job(struct cd_job *job, struct reply *reply, const struct cd_json *arguments)
{
	return attend_job(job, reply, arguments, true);
}

static const struct builtin {
	struct listing listing;
	bool (*call)(struct cd_job *job, struct reply *reply, const struct cd_json *arguments);
} builtins[] = {
	{ { "command_list",
	      "list all commands (network faults, flows, crashes, bug hunts...), or all arguments of one",
	      "{\"command\":{\"type\":\"string\"}}", NULL, CD_READ_ONLY, true },
	    command_list },
	{ { "command_run", "run any command from command_list",
	      "{\"command\":{\"type\":\"string\"},\"arguments\":{\"type\":\"object\"},"
	      "\"background\":{\"type\":\"boolean\",\"description\":\"return a job at once\"}}",
	      CD_LIST("command"), CD_DESTRUCTIVE },
	    command_run },
	{ { "jobs_list", "list commands that outlasted their call", "{}", NULL, CD_READ_ONLY,
	      true },
	    list_jobs },
	{ { "jobs_wait", "wait for a job and get its new output",
	      "{\"job\":{\"type\":\"integer\"},\"seconds\":{\"type\":\"number\"}}", CD_LIST("job"),
	      CD_READ_ONLY },
	    wait_for_job },
	{ { "jobs_cancel", "stop a job", "{\"job\":{\"type\":\"integer\"}}", CD_LIST("job"),
	      CD_MUTATING, true },
	    cancel_job },
};

bool
tools_write_list(struct cd_job *job, struct cd_buf *out)
{
	cd_buf_putc(out, '[');
	if (!listing_write_commands(job, out))
		return false;
	for (size_t i = 0; i < CD_COUNT(builtins); i++)
		listing_write(out, &builtins[i].listing);
	cd_buf_putc(out, ']');
	return true;
}

/* A misplaced argument, such as a serial beside "command", must not be dropped in silence. */
static bool
call_builtin(struct cd_job *job, struct reply *reply, const struct builtin *builtin,
    const struct cd_json *arguments)
{
	const char *properties = builtin->listing.properties;
	const struct cd_json *known =
	    cd_json_parse(job->arena, properties, strlen(properties), NULL);

	CD_JSON_EACH (argument, arguments) {
		const char *name = cd_json_key(job->arena, argument);

		if (!name || !cd_json_get(known, name))
			return cd_fail(job, CD_E_USAGE, properties, "%s has no argument \"%s\"",
			    builtin->listing.name, name ? name : "");
	}
	return builtin->call(job, reply, arguments);
}

void
tools_call(struct cd_job *job, struct reply *reply, const struct cd_json *params)
{
	const char *name = cd_json_get_string(job->arena, params, "name");
	const struct cd_json *arguments = cd_json_get(params, "arguments");
	struct command command;

	for (size_t i = 0; i < CD_COUNT(builtins); i++) {
		if (!cd_equal(name, builtins[i].listing.name))
			continue;
		if (!call_builtin(job, reply, &builtins[i], arguments))
			reply_failure(reply, job);
		return;
	}
	if (!name || !catalog_get(job, name, &command))
		reply_error(reply, RPC_INVALID_PARAMS,
		    name ? cd_error_line(job) : "the tool's name is missing", NULL);
	else if (!jobs_start(job, reply, &command, arguments, false))
		reply_failure(reply, job);
}
