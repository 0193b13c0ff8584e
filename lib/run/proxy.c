/* Driving cd-proxy through its control records. */
#include "run/rig.h"

enum { STOP_MS = 30000 };

static const char *const *
proxy_command(const struct cd_rig *rig)
{
	const struct cd_scenario *scenario = rig->scenario;
	const struct cd_job *job = &rig->main.job;
	struct cd_list argv = { 0 };

	cd_list_add_all(job->arena, &argv,
	    CD_LIST("cd-proxy", "--control", "--target", rig->server.url, "--port",
	        cd_fmt(job, "%d", (int)scenario->server.proxy_port)));
	for (size_t i = 0; i < scenario->server.hosts.count; i++)
		cd_list_add_all(
		    job->arena, &argv, CD_LIST("--host", scenario->server.hosts.items[i]));
	if (rig->options->upstream_ca)
		cd_list_add_all(
		    job->arena, &argv, CD_LIST("--upstream-ca", rig->options->upstream_ca));
	if (scenario->clients)
		cd_list_add_all(
		    job->arena, &argv, CD_LIST("--clients", cd_fmt(job, "%zu", rig->seat_count)));
	for (size_t i = 0; !scenario->clients && i < rig->seat_count; i++)
		cd_list_add_all(job->arena, &argv, CD_LIST("-s", rig->seats[i].name));
	return argv.items;
}

bool
cd_rig_proxy_open(struct cd_rig *rig)
{
	struct cd_job *job = &rig->main.job;
	const struct cd_json *record = NULL;

	if (!rig->server.url)
		return true;

	struct cd_command command = { proxy_command(rig) };
	if (rig->options->dry_run) {
		cd_rig_plan(rig, "in the background", &command);
		return true;
	}
	command =
	    (struct cd_command){ cd_resolve_program(job->arena, command.argv), CD_LIST("CD_FORMAT"),
		    .in = CD_STDIO_PIPE, .out = CD_STDIO_PIPE, .own_session = true };
	if (!cd_spawn(job, &command, &rig->proxy.child))
		return false;
	rig->proxy.lines = (struct cd_lines){ .fd = rig->proxy.child.out, .name = "cd-proxy" };
	while (!cd_json_equals(cd_json_get(record, "type"), "ready"))
		if (!cd_rig_proxy_next(rig, job->arena, CD_FOREVER, &record))
			return false;
	for (size_t i = 0; i < rig->seat_count; i++)
		rig->seats[i].port =
		    (int)cd_json_get_int(cd_json_get(record, "ports"), rig->seats[i].name, 0);
	return true;
}

bool
cd_rig_proxy_tell(struct cd_rig *rig, const struct cd_field *fields)
{
	struct cd_buf line = { 0 };

	cd_json_object(&line, fields);
	cd_buf_putc(&line, '\n');

	bool ok = cd_write_all(&rig->main.job, rig->proxy.child.in, line.data, line.len);
	cd_buf_free(&line);
	return ok || cd_fail_during(&rig->main.job, "cd-proxy");
}

bool
cd_rig_proxy_next(
    struct cd_rig *rig, struct cd_arena *arena, int64_t until, const struct cd_json **record)
{
	struct cd_job *job = &rig->main.job;
	struct cd_lines *lines = &rig->proxy.lines;
	struct cd_line line;
	bool readable;

	*record = NULL;
	if (!lines->name)
		return cd_lane_wait(&rig->main, -1, until, NULL);
	while (!cd_lines_take(lines, &line)) {
		if (lines->ended)
			return cd_fail(job, CD_E_CLOSED, NULL, "cd-proxy ended unexpectedly");
		if (!cd_lane_wait(&rig->main, lines->fd, until, &readable))
			return false;
		if (!readable)
			return true;
		if (!cd_lines_fill(job, lines))
			return false;
	}
	*record = cd_json_parse(arena, cd_strndup(arena, line.text, line.len), line.len, NULL);
	return !cd_json_equals(cd_json_get(*record, "type"), "error") ||
	    cd_fail_as(job, *record, "cd-proxy", CD_BROKEN);
}

void
cd_rig_proxy_close(struct cd_rig *rig)
{
	if (!rig->proxy.lines.name)
		return;
	/* It must not block on a full pipe while it puts the phones' settings back. */
	cd_close(&rig->proxy.child.out);
	cd_child_stop(&rig->proxy.child, STOP_MS);
	cd_buf_free(&rig->proxy.lines.held);
}
