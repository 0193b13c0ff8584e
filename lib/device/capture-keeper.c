/* A keeper tells its parent two things, each on a line: how diverting went, then how undoing did.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "device/capture.h"
#include "emu/device.h"

enum { DIVERT_MS = 60 * 1000, UNDO_MS = 15 * 1000, CHANNEL = 3, INHERITED_FDS = 1024 };

static void
tell(struct cd_job *job, bool ok, bool all_apps)
{
	const struct cd_outcome *error = job->outcome;
	struct cd_buf line = { .arena = job->arena };

	cd_json_object(&line,
	    ok ? CD_FIELDS(CD_BOOL("allApps", all_apps))
	       : CD_FIELDS(CD_STR("code", error->code.name), CD_INT("status", error->code.status),
	             CD_STR("message", error->message), CD_STR("hint", error->hint)));
	cd_buf_putc(&line, '\n');
	(void)!write(CHANNEL, line.data, line.len);
}

/* It keeps none of the parent's ports, locks or pipes open, and is spared when its group is killed.
 */
static void
stand_apart(int channel)
{
	dup2(channel, CHANNEL);
	fcntl(CHANNEL, F_SETFD, FD_CLOEXEC);
	for (int fd = CHANNEL + 1; fd < INHERITED_FDS; fd++)
		close(fd);
	cd_trap_signals();
	setsid();

	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	if (!cd_env("CD_TRACE"))
		dup2(null, STDERR_FILENO);
}

static _Noreturn void
keep(struct cd_job job, const struct cd_diversion *diversion)
{
	int lock;
	bool all_apps = false, locked = cd_diversion_lock(&job, &lock);
	bool diverted = locked && cd_divert(&job, diversion, &all_apps);

	tell(&job, diverted, all_apps);
	job.deadline = CD_FOREVER;
	if (diverted) {
		cd_device_use(&job);
		cd_wait_fd(&job, CHANNEL, POLLIN);
	}

	struct cd_job undo = cd_cleanup_job(&job, UNDO_MS);
	tell(&undo, !locked || cd_undivert(&undo, NULL), false);
	_exit(0);
}

static bool
launch(struct cd_job *job, struct cd_keeper *keeper)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		return cd_fail_errno(job, CD_E_SYSTEM, "cannot make a socket");

	pid_t pid = cd_fork(false, false);
	if (!pid) {
		stand_apart(ends[1]);
		keep((struct cd_job){ job->arena, job->outcome, cd_now() + DIVERT_MS,
		         keeper->serial },
		    &keeper->diversion);
	}
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return cd_fail_errno(job, CD_E_SYSTEM, "cannot start a process");
	}
	keeper->child = (struct cd_child){ pid, -1, -1, -1 };
	keeper->reports = (struct cd_lines){ .fd = ends[0], .name = keeper->serial };
	return true;
}

/* Take the keeper's next line; one about an error becomes the job's. */
static bool
hear(struct cd_job *job, struct cd_keeper *keeper, bool *all_apps)
{
	struct cd_line line;

	if (!cd_lines_next(job, &keeper->reports, &line))
		return false;

	const struct cd_json *report =
	    line.text ? cd_json_parse(job->arena, line.text, line.len, NULL) : NULL;
	const char *code = cd_json_get_string(job->arena, report, "code");
	*all_apps = cd_json_true(cd_json_get(report, "allApps"));
	if (code)
		return cd_fail(job, CD_CODE(code, cd_json_get_int(report, "status", CD_BROKEN)),
		    cd_json_get_string(job->arena, report, "hint"), "%s",
		    cd_json_get_string(job->arena, report, "message"));
	return report ||
	    cd_fail(job, CD_E_SYSTEM, "cd-proxy stop", "the process that looks after it has died");
}

bool
cd_keepers_start(struct cd_job *job, struct cd_keeper *keepers, size_t count)
{
	bool any = !count;

	for (size_t i = 0; i < count; i++)
		if (!launch(job, &keepers[i]))
			return false;
	for (struct cd_keeper *keeper = keepers; keeper < keepers + count; keeper++) {
		struct cd_job device = *job;
		enum cd_status status = CD_YES;
		bool all_apps;

		device.serial = keeper->serial;
		if (hear(&device, keeper, &all_apps)) {
			any = cd_emit(&device, "capture", CD_INT("port", keeper->diversion.port),
			    CD_STR(
			        "apps", cd_reach_names[all_apps ? CD_REACH_ALL : CD_REACH_SETTING]),
			    CD_BOOL("trusted", keeper->diversion.anchor.pem));
		} else if (cd_signal_pending()) {
			return false;
		} else {
			status = job->outcome->code.status;
			cd_report_error(&device);
		}
		keeper->diverted = status == CD_YES;
		cd_done(&device, status);
	}
	return any;
}

void
cd_keepers_stop(struct cd_job *job, struct cd_keeper *keepers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (keepers[i].child.pid)
			kill(keepers[i].child.pid, SIGTERM);
	for (struct cd_keeper *keeper = keepers; keeper < keepers + count && keeper->child.pid;
	     keeper++) {
		struct cd_job device = cd_cleanup_job(job, 2 * UNDO_MS);
		bool unused;

		device.serial = keeper->serial;
		if (keeper->diverted && !hear(&device, keeper, &unused)) {
			cd_add_context(&device, "undoing the proxy");
			cd_report_error(&device);
			cd_set_status(job, device.outcome->status);
		}
		cd_child_wait(&device, &keeper->child);
		cd_lines_close(&keeper->reports);
	}
}
