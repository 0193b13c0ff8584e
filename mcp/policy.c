#include "policy.h"

#include <unistd.h>

struct policy policy;

/* From the first cd-up on, a child waits for this server to end, however it does, and then runs
 * cd-down. Clients kill a server that is slow to exit, so it cannot be left to the server. */
static struct cd_child undertaker = { .in = -1 };

/* Its own owner keeps the server's devices apart from the user's and from other servers'. */
static const char *
own_name(struct cd_job *job)
{
	static struct cd_arena arena;
	static const char *setting;

	if (!setting)
		setting = cd_format(&arena, "CD_OWNER=%s (cd-mcp %ld.%lld)", cd_owner(job->arena),
		    (long)getpid(), (long long)cd_wall_now() / 1000);
	return setting;
}

static bool
hire_undertaker(struct cd_job *job)
{
	const char *down = cd_sibling(job->arena, "cd-down");
	struct cd_command command = {
		CD_LIST("/bin/sh", "-c", "read -r line; exec \"$0\"", down),
		CD_LIST(own_name(job)),
		.in = CD_STDIO_PIPE,
		.own_session = true,
		.resident = true,
	};

	return undertaker.pid || cd_spawn(job, &command, &undertaker);
}

bool
policy_environment(struct cd_job *job, const struct command *command, struct cd_list *changes)
{
	*changes = (struct cd_list){ 0 };
	/* An agent acts by ref, so it need not pay for the places of labelled controls. */
	if (!cd_env("CD_OUTLINE"))
		cd_list_add(job->arena, changes, "CD_OUTLINE=brief");
	if (cd_equal(command->name, "up") && !hire_undertaker(job))
		return false;
	if (!policy.allow_exec)
		cd_list_add(job->arena, changes, "CD_NO_EXEC=1");
	if (!policy.allow_destructive)
		cd_list_add(job->arena, changes, "CD_OWN_ONLY=1");

	/* Until it has a device, the server works on the user's, as far as that destroys nothing.
	 */
	if (undertaker.pid ||
	    (!policy.allow_destructive && command_has_effect(command, "destructive")))
		cd_list_add(job->arena, changes, own_name(job));
	return true;
}

void
policy_stop_devices(struct cd_job *job)
{
	cd_close(&undertaker.in);
	cd_child_wait(job, &undertaker);
}
