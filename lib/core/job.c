#include "core/job.h"

#include <errno.h>
#include <string.h>

#include "core/buf.h"
#include "core/clock.h"

/* The old texts are freed last, since the new ones may be made from them. */
static void
replace_error(struct cd_job *job, struct cd_code code, const char *hint, const char *cause,
    const char *format, va_list args)
{
	struct cd_outcome *outcome = job->outcome;
	struct cd_arena arena = { 0 };
	struct cd_buf message = { .arena = &arena };

	cd_buf_vprintf(&message, format, args);
	if (cause)
		cd_buf_printf(&message, ": %s", cause);
	outcome->code = code;
	outcome->message = cd_buf_str(&message);
	outcome->hint = hint ? cd_strdup(&arena, hint) : NULL;
	cd_arena_free(&outcome->arena);
	outcome->arena = arena;
}

void
cd_set_error(struct cd_job *job, struct cd_code code, const char *hint, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	replace_error(job, code, hint, NULL, format, args);
	va_end(args);
}

void
cd_set_errno(struct cd_job *job, struct cd_code code, const char *format, ...)
{
	const char *cause = strerror(errno);
	va_list args;

	va_start(args, format);
	replace_error(job, code, NULL, cause, format, args);
	va_end(args);
}

void
cd_add_context(struct cd_job *job, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	replace_error(
	    job, job->outcome->code, job->outcome->hint, job->outcome->message, format, args);
	va_end(args);
}

bool
cd_failed_with(const struct cd_job *job, struct cd_code code)
{
	return cd_equal(job->outcome->code.name, code.name);
}

const char *
cd_error_message(const struct cd_job *job)
{
	return job->outcome->message ? job->outcome->message : "";
}

void
cd_clear_error(struct cd_job *job)
{
	cd_arena_free(&job->outcome->arena);
	*job->outcome = (struct cd_outcome){ .status = job->outcome->status };
}

enum cd_status
cd_worse(int a, int b)
{
	static const int rank[] = {
		[CD_YES] = 0,
		[CD_INCONCLUSIVE] = 1,
		[CD_BUSY] = 2,
		[CD_BROKEN] = 3,
		[CD_NO] = 4,
		[CD_USAGE] = 5,
	};

	if (a < CD_YES || a > CD_BUSY)
		a = CD_BROKEN;
	if (b < CD_YES || b > CD_BUSY)
		b = CD_BROKEN;
	return (enum cd_status)(rank[a] > rank[b] ? a : b);
}

void
cd_set_status(struct cd_job *job, enum cd_status status)
{
	job->outcome->status = cd_worse(job->outcome->status, status);
}

struct cd_job
cd_within(const struct cd_job *job, int64_t ms)
{
	struct cd_job part = *job;
	int64_t now = cd_now();

	if (ms < job->deadline - now)
		part.deadline = now + ms;
	return part;
}

struct cd_job
cd_cleanup_job(const struct cd_job *job, int64_t ms)
{
	/* Not the job's arena, which may be reset while this outcome still holds an error. */
	static struct cd_arena outcomes;

	return (struct cd_job){
		.arena = job->arena,
		.outcome = CD_NEW(&outcomes, struct cd_outcome, 1),
		.deadline = cd_now() + ms,
		.serial = job->serial,
		.ignores_signals = true,
	};
}
