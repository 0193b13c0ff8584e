#include "core/upstream.h"

#include <string.h>
#include <unistd.h>

#include "core/call.h"
#include "core/devices.h"
#include "core/record.h"

void
cd_upstream_open(struct cd_upstream *upstream)
{
	*upstream = (struct cd_upstream){ .lines = { .fd = STDIN_FILENO, .name = "stdin" } };
}

static void
arrive(struct cd_job *job, struct cd_upstream *upstream, const char *name, enum cd_status status)
{
	struct cd_job device = *job;
	const char *serial;

	cd_set_status(job, status);
	if (cd_index_of(upstream->done.items, name) >= 0)
		return;
	device.serial = cd_strdup(job->arena, name);
	cd_list_add(job->arena, &upstream->done, device.serial);
	if (status != CD_YES && !cd_call.tool->takes_failed) {
		cd_done(&device, status);
	} else if (cd_call.tool->devices->resolve(job, device.serial, &serial) &&
	    cd_may_work_on(job, serial)) {
		*CD_PUSH(job->arena, upstream->arrivals, upstream->count) =
		    (struct cd_arrival){ serial, status };
	} else {
		status = cd_worse(status, job->outcome->code.status);
		cd_report_error(&device);
		cd_done(&device, status);
	}
}

static bool
read_record(
    struct cd_job *job, struct cd_upstream *upstream, struct cd_arena *scratch, struct cd_line line)
{
	const struct cd_json *record = cd_json_parse(scratch, line.text, line.len, NULL);
	const char *type = cd_json_get_string(scratch, record, "type");
	const char *serial = cd_json_get_string(scratch, record, "serial");
	enum cd_status status = cd_worse((int)cd_json_get_int(record, "status", CD_BROKEN), CD_YES);

	if (!type)
		return cd_fail(job, CD_E_INPUT, "--json on the tool before this one",
		    "stdin:%zu: -s - needs JSON records, not \"%.60s\"", upstream->lines.number,
		    line.text);
	if (serial && cd_index_of(upstream->seen.items, serial) < 0)
		cd_list_add(job->arena, &upstream->seen, cd_strdup(job->arena, serial));
	if (cd_equal(type, "error")) {
		/* Its line has reached the terminal already, by way of stderr. */
		cd_relay(job, record, "");
		cd_set_status(job, status);
	} else if (serial && cd_equal(type, "done")) {
		arrive(job, upstream, serial, status);
	}
	return true;
}

/* A tool that died, or a filter that dropped its `done`, must not look like success. */
static bool
check_complete(struct cd_job *job, struct cd_upstream *upstream)
{
	for (size_t i = 0; i < upstream->seen.count; i++) {
		struct cd_job device = *job;

		device.serial = upstream->seen.items[i];
		if (cd_index_of(upstream->done.items, device.serial) >= 0)
			continue;
		cd_set_error(&device, CD_CODE("unfinished", CD_BROKEN),
		    "the tool before this one alone",
		    "the input ended with no done record for this device");
		cd_report_error(&device);
		arrive(job, upstream, device.serial, CD_BROKEN);
	}
	return upstream->seen.count || job->outcome->status != CD_YES ||
	    cd_fail(job, CD_E_NO_DEVICE, "cd-up", "no device arrived on stdin");
}

bool
cd_upstream_read(struct cd_job *job, struct cd_upstream *upstream)
{
	struct cd_arena scratch = { 0 };
	struct cd_line line;
	bool ok = cd_lines_fill(job, &upstream->lines);

	while (ok && cd_lines_take(&upstream->lines, &line)) {
		ok = !line.text[strspn(line.text, " \t")] ||
		    read_record(job, upstream, &scratch, line);
		cd_arena_reset(&scratch);
	}
	cd_arena_free(&scratch);
	upstream->lines.ended |= !ok;
	if (!upstream->lines.ended)
		return true;
	cd_lines_close(&upstream->lines);
	return ok && check_complete(job, upstream);
}
