/* The runner: from the command line to the exit status. */
#include "core/tool.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "core/call.h"
#include "core/clock.h"
#include "core/devices.h"
#include "core/record.h"
#include "core/signals.h"

struct cd_call cd_call;

int64_t
cd_call_deadline(void)
{
	double seconds = cd_call.common.timeout;

	return seconds > 0 ? cd_now() + (int64_t)(seconds * 1000) : CD_FOREVER;
}

bool
cd_claim_stdin(struct cd_job *job, const char *use)
{
	if (cd_call.stdin_use)
		return cd_fail(job, CD_E_USAGE, NULL, "stdin cannot serve both %s and %s",
		    cd_call.stdin_use, use);
	cd_call.stdin_use = use;
	return true;
}

bool
cd_may_exec(struct cd_job *job, const char *what)
{
	return !cd_env("CD_NO_EXEC") ||
	    cd_fail(job, CD_E_REFUSED, "cd-mcp --allow-exec",
	        "%s runs a command on the host, which this server does not allow", what);
}

bool
cd_may_destroy(struct cd_job *job, const char *what)
{
	return !cd_env("CD_OWN_ONLY") ||
	    cd_fail(job, CD_E_REFUSED,
	        "cd-up for a device of your own, or cd-mcp --allow-destructive",
	        "%s can destroy data that does not belong to this server", what);
}

static bool
wants_text(void)
{
	const char *format = cd_env("CD_FORMAT");

	if (cd_call.common.json || cd_call.common.human)
		return !cd_call.common.json;
	return format ? cd_equal(format, "text") : isatty(STDOUT_FILENO);
}

/* Answer --help, --describe or --version, if one was asked for. */
static bool
introduce(struct cd_job *job)
{
	struct cd_buf out = { .arena = job->arena };

	if (cd_call.common.help)
		cd_write_help(&out);
	else if (cd_call.common.describe)
		cd_write_description(&out);
	else if (cd_call.common.version)
		cd_buf_printf(&out, "%s (crewdeck) %s\n", cd_call.tool->name, CD_VERSION);
	cd_output_raw(out.data, out.len);
	return out.len;
}

static bool
work(struct cd_job *job, const struct cd_tool *tool)
{
	job->deadline = cd_call_deadline();
	if (tool->runs_host && !cd_may_exec(job, tool->name))
		return false;
	if (tool->effect == CD_DESTRUCTIVE && !tool->devices && !cd_may_destroy(job, tool->name))
		return false;
	if (tool->check && !tool->check(job, cd_call.args))
		return false;
	if (tool->traps_signals)
		cd_trap_signals();
	return tool->run ? tool->run(job, cd_call.args)
	                 : cd_each_device(job, tool->each_device, cd_call.args);
}

int
cd_main(const struct cd_tool *tool, int argc, char **argv)
{
	static struct cd_arena arena;
	static struct cd_outcome outcome;
	struct cd_job job = { &arena, &outcome, CD_FOREVER };

	/* With stdout closed, the next socket would take its number and receive our records. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	cd_output.tool = tool->name;

	bool ok = cd_parse_call(&job, tool, argv + (argc > 0));
	cd_output.text = wants_text();

	enum cd_status status = cd_conclude(&job, ok && (introduce(&job) || work(&job, tool)));
	if (cd_signal_pending())
		cd_die_by_signal(cd_signal_pending());
	return (int)status;
}
