#include "emu/loan.h"

#include <unistd.h>

enum { DOWN_MS = 200000 };

const struct cd_json *
cd_next_record(struct cd_arena *arena, const char **from, const char *type)
{
	while (**from) {
		size_t len = strcspn(*from, "\n");
		const struct cd_json *record = cd_json_parse(arena, *from, len, NULL);

		*from += len + ((*from)[len] == '\n');
		if (cd_json_equals(cd_json_get(record, "type"), type))
			return record;
	}
	return NULL;
}

bool
cd_tool_succeeded(struct cd_job *job, const char *name, struct cd_captured *result)
{
	const char *output = cd_buf_str(&result->out);
	const struct cd_json *error = cd_next_record(job->arena, &output, "error");
	enum cd_status status = cd_worse(result->status, CD_YES);

	if (status == CD_YES)
		return true;
	if (!error)
		return cd_fail(job, CD_CODE("failed", status), NULL,
		    "%s ended with status %d: %.300s", name, result->status, result->out.data);
	return cd_fail(job, CD_CODE(cd_json_get_string(job->arena, error, "code"), status),
	    cd_json_get_string(job->arena, error, "hint"), "%s",
	    cd_json_get_string(job->arena, error, "message"));
}

static bool
run_as_borrower(
    struct cd_job *job, const char *tool, const char *const *options, struct cd_captured *result)
{
	const char *owner = cd_fmt(job, "CD_OWNER=%s-%d", cd_output.tool, (int)getpid());
	struct cd_list argv = { 0 };

	cd_list_add_all(job->arena, &argv, CD_LIST(cd_sibling(job->arena, tool), "--json"));
	cd_list_add_all(job->arena, &argv, options);
	return cd_capture(job, &(struct cd_command){ argv.items, CD_LIST(owner) }, NULL, result) &&
	    cd_tool_succeeded(job, tool, result);
}

bool
cd_loan_up(struct cd_job *job, const char *const *options, struct cd_list *serials)
{
	const struct cd_json *device;
	struct cd_captured result;

	cd_progress(job, "starting devices");
	if (!run_as_borrower(job, "cd-up", options, &result))
		return false;
	const char *output = cd_buf_str(&result.out);
	while ((device = cd_next_record(job->arena, &output, "device")))
		cd_list_add(job->arena, serials, cd_json_get_string(job->arena, device, "serial"));
	return true;
}

void
cd_loan_return(const struct cd_job *job)
{
	struct cd_job cleanup = cd_cleanup_job(job, DOWN_MS);
	struct cd_captured result;

	if (!run_as_borrower(&cleanup, "cd-down", CD_LIST("-s", "all"), &result))
		cd_progress(job, "cannot stop the devices: %s", cd_error_message(&cleanup));
}
