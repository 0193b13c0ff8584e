/* cd-mcp - serve the tools to an AI agent over MCP on stdin and stdout. */
#include <unistd.h>

#include "jobs.h"
#include "policy.h"
#include "protocol.h"

enum { SHUTDOWN_MS = 60000 };

static bool
read_requests(struct cd_job *job, struct cd_lines *input)
{
	if (!cd_lines_fill(job, input))
		return false;
	for (struct cd_line line; cd_lines_take(input, &line);)
		if (line.text[strspn(line.text, " \t")])
			protocol_receive(job, line.text, line.len);
	return true;
}

static bool
serve(struct cd_job *job, const void *parsed)
{
	struct cd_lines input = { STDIN_FILENO, "stdin" };
	struct cd_arena scratch = { 0 };
	struct cd_job round = *job;
	bool ok = true, input_ready;

	policy = *(const struct policy *)parsed;
	round.arena = &scratch;
	/* Stdout is the protocol's alone, and in text mode an error goes only to stderr. */
	cd_output.text = true;
	while (ok && (!input.ended || jobs_owe_replies()) && cd_remaining(job)) {
		ok = jobs_attend(&round, input.ended ? -1 : input.fd, &input_ready) &&
		    (!input_ready || read_requests(&round, &input));
		cd_arena_reset(&scratch);
	}
	cd_arena_free(&scratch);
	cd_lines_close(&input);

	struct cd_job shutdown = cd_cleanup_job(job, SHUTDOWN_MS);
	jobs_stop_all(&shutdown);
	policy_stop_devices(&shutdown);
	return ok || cd_failed_with(job, CD_E_INTERRUPTED);
}

static const struct cd_tool tool = {
	.name = "cd-mcp",
	.summary = "serve the tools to an AI agent over MCP on stdin and stdout",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct policy),
	.params =
	    (const struct cd_param[]){
	        { "all-tools", CD_OPT(struct policy, all_tools),
	            .help = "list every tool with all of its arguments" },
	        { "allow-destructive", CD_OPT(struct policy, allow_destructive),
	            .help =
	                "let destructive tools work on devices that this server did not start" },
	        { "allow-exec", CD_OPT(struct policy, allow_exec),
	            .help = "let tools run commands on the host" },
	        { "job-after", CD_OPT(struct policy, job_after), .value = "SECONDS", .min = 0.01,
	            .max = 3600, .fallback = "40",
	            .help = "turn a call into a job after this long" },
	        { 0 },
	    },
	.timeout = -1,
	.traps_signals = true,
	.run = serve,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
