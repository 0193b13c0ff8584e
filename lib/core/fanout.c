/* One process for each device, so that none can stall or crash another. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/call.h"
#include "core/child.h"
#include "core/devices.h"
#include "core/io.h"
#include "core/record.h"
#include "core/signals.h"
#include "core/upstream.h"

struct worker {
	struct cd_arrival device;
	struct cd_child child;
	struct cd_lines output; /* its fd is -1 once the worker has ended */
};

struct crew {
	struct cd_job
	    job; /* waits through signals and deadlines, which are the workers' business */
	struct cd_upstream *upstream;
	cd_body *body;
	const void *args;
	struct worker *workers;
	size_t count, running;
};

enum cd_status
cd_serve(const struct cd_job *job, cd_body *body, const void *args)
{
	const struct cd_roster *roster = cd_call.tool->devices;
	struct cd_outcome outcome = { 0 };
	struct cd_job own = { job->arena, &outcome, cd_call_deadline(), job->serial };

	if (roster && roster->enter)
		roster->enter(&own);
	return cd_conclude(&own, body(&own, args));
}

static _Noreturn void
work(struct crew *crew, const struct cd_job *device, const int output[2])
{
	dup2(output[1], STDOUT_FILENO);
	close(output[0]);
	close(output[1]);
	if (crew->upstream)
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	for (size_t i = 0; i < crew->count; i++)
		cd_close(&crew->workers[i].output.fd);
	cd_output.label_serials = true;
	exit((int)cd_serve(device, crew->body, crew->args));
}

static void
finish(struct crew *crew, const struct worker *worker, int status)
{
	struct cd_job device = crew->job;

	device.serial = worker->device.serial;
	if (device.outcome->code.name)
		cd_report_error(&device);
	cd_set_status(&device, cd_worse(status, CD_YES));
	cd_done(&device, cd_worse(status, worker->device.status));
}

static void
start(struct crew *crew, struct cd_arrival arrival)
{
	struct worker *worker = CD_PUSH(crew->job.arena, crew->workers, crew->count);
	struct cd_job device = crew->job;
	int output[2] = { -1, -1 };

	device.serial = arrival.serial;
	*worker = (struct worker){ arrival,
		.output = { .fd = -1, .name = arrival.serial, .limit = SIZE_MAX } };

	pid_t pid = cd_pipe(&device, output) ? cd_fork(cd_call.tool->traps_signals, false) : -1;
	if (!pid)
		work(crew, &device, output);
	if (pid < 0) {
		cd_set_errno(&device, CD_E_SYSTEM, "cannot start a process");
		cd_close(&output[0]);
		finish(crew, worker, CD_BROKEN);
	}
	cd_close(&output[1]);
	worker->child.pid = pid > 0 ? pid : 0;
	worker->output.fd = output[0];
	crew->running += pid > 0;
}

/* Pass on whole lines only, so that devices never mix within one. */
static void
relay(struct crew *crew, struct worker *worker)
{
	bool ok = cd_lines_fill(&crew->job, &worker->output);

	for (struct cd_line line; cd_lines_take(&worker->output, &line) && !line.unterminated;) {
		cd_output_raw(line.text, line.len);
		cd_output_raw("\n", 1);
	}
	if (ok && !worker->output.ended)
		return;
	cd_lines_close(&worker->output);
	cd_child_wait(&crew->job, &worker->child);
	crew->running--;
	if (worker->child.status > CD_BUSY && !cd_signal_pending())
		cd_set_error(&crew->job, CD_E_SYSTEM, NULL, "its process died with status %d",
		    worker->child.status);
	finish(crew, worker, worker->child.status);
}

/* Wait for any worker, stdin or a signal, and deal with what is ready. */
static bool
attend(struct crew *crew, bool listening, bool watching_signals)
{
	size_t count = crew->count;
	struct pollfd *fds = cd_realloc(NULL, (count + 2) * sizeof *fds);

	for (size_t i = 0; i < count; i++)
		fds[i] = (struct pollfd){ crew->workers[i].output.fd, POLLIN };
	fds[count] = (struct pollfd){ listening ? STDIN_FILENO : -1, POLLIN };
	fds[count + 1] = (struct pollfd){ watching_signals ? cd_signal_fd() : -1, POLLIN };

	bool ok = cd_poll(&crew->job, fds, count + 2), input_ready = fds[count].revents;
	for (size_t i = 0; ok && i < count; i++)
		if (fds[i].revents)
			relay(crew, &crew->workers[i]);
	free(fds);
	if (!ok || !listening || !input_ready)
		return ok;

	size_t started = crew->upstream->count;
	if (!cd_upstream_read(&crew->job, crew->upstream))
		cd_report_error(&crew->job);
	for (; started < crew->upstream->count; started++)
		start(crew, crew->upstream->arrivals[started]);
	return true;
}

bool
cd_serve_forked(struct cd_job *job, struct cd_list serials, struct cd_upstream *upstream,
    cd_body *body, const void *args)
{
	struct crew crew = { { job->arena, job->outcome, CD_FOREVER, .ignores_signals = true },
		upstream, body, args };

	cd_clear_error(job);
	cd_trap_signals();
	for (size_t i = 0; i < serials.count && !cd_signal_pending(); i++)
		start(&crew, (struct cd_arrival){ serials.items[i] });
	for (bool stopping = false;;) {
		if (cd_signal_pending() && !stopping) {
			stopping = true;
			for (size_t i = 0; i < crew.count; i++)
				if (crew.workers[i].child.pid)
					kill(crew.workers[i].child.pid, SIGTERM);
		}

		bool listening = upstream && !upstream->lines.ended && !stopping;
		if (!listening && !crew.running)
			return true;
		if (!attend(&crew, listening, !stopping))
			return false;
	}
}
