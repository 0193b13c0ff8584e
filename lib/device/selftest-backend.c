#include "device/selftest-backend.h"

#include "emu/loan.h"

/* Long enough for a proxy to put its device back. */
enum { GRACE_MS = 60000 };

/* Keep its records until `ready`, which gives the port, or else until it has ended. */
static bool
follow(struct cd_job *job, struct cd_backend *backend, struct cd_captured *said)
{
	struct cd_line line;

	*said = (struct cd_captured){ .out.arena = job->arena };
	while (cd_lines_next(job, &backend->records, &line)) {
		if (!line.text) {
			bool ended = cd_child_wait(job, &backend->child);

			said->status = backend->child.status;
			return ended && cd_tool_succeeded(job, backend->records.name, said);
		}
		const char *text = cd_strndup(job->arena, line.text, line.len);
		cd_buf_printf(&said->out, "%s\n", text);

		const struct cd_json *ready = cd_next_record(job->arena, &text, "ready");
		if (ready) {
			backend->port = (int)cd_json_get_int(ready, "port", 0);
			return true;
		}
	}
	return false;
}

static bool
start(struct cd_job *job, const char *tool, const char *const *options, struct cd_backend *backend)
{
	struct cd_list argv = { 0 };
	struct cd_captured said;

	cd_list_add_all(
	    job->arena, &argv, CD_LIST(cd_sibling(job->arena, tool), "--json", "--port=0"));
	cd_list_add_all(job->arena, &argv, options);

	struct cd_command command = { argv.items, CD_LIST("BUGGY", "DATA_DIR"), .in = CD_STDIO_PIPE,
		.out = CD_STDIO_PIPE };
	if (!cd_spawn(job, &command, &backend->child))
		return false;
	backend->records = (struct cd_lines){ .fd = backend->child.out, .name = tool };
	backend->child.out = -1;
	return follow(job, backend, &said) &&
	    (backend->port || cd_fail(job, CD_E_UNEXPECTED, NULL, "%s ended at once", tool));
}

bool
cd_backend_server(struct cd_job *job, struct cd_backend *server)
{
	return start(job, "cd-sample-server", CD_LIST("--bug=none"), server);
}

bool
cd_backend_proxy(struct cd_job *job, const struct cd_backend *server,
    const struct cd_traffic *traffic, struct cd_backend *proxy)
{
	struct cd_list options = { 0 };

	cd_list_add_all(job->arena, &options,
	    CD_LIST("--control", "-s", job->serial,
	        cd_fmt(job, "--target=http://127.0.0.1:%d", server->port)));
	cd_list_add_all(job->arena, &options, traffic->options);
	return start(job, "cd-proxy", options.items, proxy);
}

bool
cd_backend_saw(struct cd_job *job, struct cd_backend *proxy, const struct cd_traffic *traffic)
{
	const struct cd_json *request;
	struct cd_captured said;
	int count = 0;

	cd_close(&proxy->child.in);
	if (!follow(job, proxy, &said))
		return false;
	const char *log = cd_buf_str(&said.out);
	while ((request = cd_next_record(job->arena, &log, "request")))
		count += cd_json_equals(cd_json_get(request, "method"), traffic->method) &&
		    cd_json_equals(cd_json_get(request, "path"), traffic->path);
	return count == traffic->count ||
	    cd_fail(job, CD_E_READ_BACK, NULL, "cd-proxy logged %s %s %d times, not %d",
	        traffic->method, traffic->path, count, traffic->count);
}

void
cd_backend_stop(struct cd_backend *backend)
{
	if (!backend->records.name)
		return;
	cd_child_stop(&backend->child, GRACE_MS);
	cd_lines_close(&backend->records);
	*backend = (struct cd_backend){ 0 };
}
