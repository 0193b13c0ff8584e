/* cd-sim - run a command against a stand-in SDK whose emulator is simulated. */
#include <sys/wait.h>

#include "adb/adb.h"
#include "family.h"
#include "scratch.h"

#define INSTALL_HINT "apt-get install default-jdk-headless adb mksh toybox bubblewrap proot"

struct args {
	struct cd_list command;
	const char *latency;
	const char *sandbox;
	int64_t hostile;
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;

	for (const char *const *name = CD_LIST("java", "adb", "mksh", "toybox"); *name; name++)
		if (!cd_find_program(job->arena, *name))
			return cd_fail(
			    job, CD_E_SYSTEM, INSTALL_HINT, "the simulator needs %s", *name);
	if (!cd_find_program(job->arena, "bwrap") && !cd_find_program(job->arena, "proot"))
		return cd_fail(
		    job, CD_E_SYSTEM, INSTALL_HINT, "the simulator needs bubblewrap or proot");
	if (!args->command.count)
		cd_list_add(job->arena, &args->command, cd_env("SHELL") ? cd_env("SHELL") : "sh");
	return true;
}

/* Nothing waits for the JVM: it inherits a socket that already listens. */
static bool
start_jvm(struct cd_job *job, const struct args *args, const struct scratch *scratch)
{
	const char *data = cd_data_path(job->arena, "sim");
	struct cd_command jvm = {
		.argv = CD_LIST("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms32m",
		    "-XX:-UsePerfData", "-Djava.awt.headless=true",
		    "-Djava.net.preferIPv4Stack=true", "-Duser.timezone=GMT", "-cp",
		    cd_fmt(job, "%s/sim.jar", data), "crewdeck.sim.machine.Simulator", data,
		    args->latency, args->sandbox,
		    cd_given("hostile") ? cd_fmt(job, "%lld", (long long)args->hostile) : NULL),
		.env = CD_LIST("LC_ALL=C.UTF-8", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"),
		.dir = scratch->path,
		.in = CD_STDIO_FD,
		.err = CD_STDIO_INHERIT,
		.own_session = true,
	};
	struct cd_child child;

	bool ok = scratch_listen(job, scratch, &jvm.fd) && cd_spawn(job, &jvm, &child);
	cd_close(&jvm.fd);
	return ok;
}

static bool
start_adb(struct cd_job *job, const struct scratch *scratch)
{
	struct cd_command server = { .argv = CD_LIST("adb", "nodaemon", "server"),
		.own_session = true };
	struct cd_child child;
	const char *version;
	int fd;

	if (!cd_spawn(job, &server, &child))
		return false;
	while (!cd_connect(job, "127.0.0.1", scratch->port, &fd)) {
		if (cd_child_ended(&child))
			return cd_fail(job, CD_E_ADB, INSTALL_HINT,
			    "the adb server ended with status %d", child.status);
		if (!cd_pause(job, 2))
			return cd_fail_during(job, "starting the adb server");
	}
	cd_close(&fd);
	cd_clear_error(job);
	/* It answers once it has made its key. */
	return cd_adb_query(job, "host:version", &version);
}

static bool
run(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct scratch scratch = { 0 };
	int status = 0;

	family_found();
	bool ok = scratch_make(job, &scratch);
	if (ok)
		scratch_enter(job, &scratch, cd_equal(args->latency, "measured"));
	ok = ok && start_jvm(job, args, &scratch) && start_adb(job, &scratch) &&
	    family_run(job, args->command.items, &status);

	struct cd_job cleanup = cd_cleanup_job(job, 30000);
	family_end(&cleanup);
	if (!scratch_remove(&cleanup, &scratch))
		cd_progress(job, "%s", cd_error_message(&cleanup));
	if (!ok)
		return false;
	if (WIFSIGNALED(status))
		cd_die_by_signal(WTERMSIG(status));
	exit(WEXITSTATUS(status));
}

static const struct cd_tool tool = {
	.name = "cd-sim",
	.summary = "run a command against simulated phones",
	.effect = CD_MUTATING,
	.runs_host = true,
	.timeout = 60,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "command", CD_ARG(struct args, command), .command = true,
	            .help = "what to run; a shell if there is none" },
	        { "latency", CD_OPT(struct args, latency), .choices = CD_LIST("none", "measured"),
	            .fallback = "none", .help = "answer at once, or as slowly as real emulators" },
	        { "sandbox", CD_OPT(struct args, sandbox),
	            .choices = CD_LIST("auto", "bubblewrap", "proot"), .fallback = "auto",
	            .help = "what confines the phones' shells" },
	        { "hostile", CD_OPT(struct args, hostile), .value = "SEED",
	            .help = "make phones misbehave at random, from this seed" },
	        { 0 },
	    },
	.check = check,
	.run = run,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
