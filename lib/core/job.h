/* A job is one piece of work: its memory, its deadline, its device and its error.
 *
 * A function that takes a job and returns false has left an error in it. Only the runner prints
 * that error, and the error's code decides the exit status. */
#ifndef CD_JOB_H
#define CD_JOB_H

#include <stdbool.h>
#include <stdint.h>

#include "core/text.h"

enum cd_status {
	CD_YES = 0,
	CD_NO = 1,
	CD_USAGE = 2,
	CD_INCONCLUSIVE = 3,
	CD_BROKEN = 4,
	CD_BUSY = 5,
};

/* A stable error code. Each folder defines its own beside its functions, in the same way. */
struct cd_code {
	const char *name;
	enum cd_status status;
};
#define CD_CODE(name, status) ((struct cd_code){ (name), (status) })

#define CD_E_USAGE CD_CODE("usage", CD_USAGE)
#define CD_E_INPUT CD_CODE("bad_input", CD_USAGE) /* a file that is missing or malformed */
#define CD_E_LIMIT CD_CODE("too_large", CD_USAGE)
#define CD_E_NOT_FOUND CD_CODE("not_found", CD_NO)
#define CD_E_READ_BACK CD_CODE("read_back", CD_NO)
#define CD_E_UNKNOWN CD_CODE("unknown", CD_INCONCLUSIVE) /* sent, but the reply was lost */
#define CD_E_SYSTEM CD_CODE("system", CD_BROKEN)
#define CD_E_TIMEOUT CD_CODE("timeout", CD_BROKEN)
#define CD_E_INTERRUPTED CD_CODE("interrupted", CD_BROKEN)
#define CD_E_UNREACHABLE CD_CODE("unreachable", CD_BROKEN)
#define CD_E_CLOSED CD_CODE("connection_lost", CD_BROKEN)
#define CD_E_UNEXPECTED CD_CODE("unexpected_reply", CD_BROKEN)
#define CD_E_UNSUPPORTED CD_CODE("unsupported", CD_BROKEN)
#define CD_E_NO_DEVICE CD_CODE("no_device", CD_BROKEN)
#define CD_E_BUSY CD_CODE("busy", CD_BUSY)
#define CD_E_REFUSED CD_CODE("refused", CD_BUSY)

struct cd_outcome {
	struct cd_arena arena;
	struct cd_code code; /* name is NULL while there is no error */
	const char *message;
	const char *hint;
	enum cd_status status; /* the worst given to cd_set_status */
};

/* Copy a job to give a part of the work another arena, deadline or serial. */
struct cd_job {
	struct cd_arena *arena;
	struct cd_outcome *outcome; /* shared by copies */
	int64_t deadline;           /* on the clock of cd_now */
	const char *serial;         /* NULL unless the job is about one device */
	bool ignores_signals;
};

#define CD_FOREVER INT64_MAX

/* Record an error, replacing any earlier one (whose texts may be arguments), and yield false.
 * The hint is the next command to try; NULL stands for the tool's --help. */
#define cd_fail(...) (cd_set_error(__VA_ARGS__), false)
void cd_set_error(struct cd_job *job, struct cd_code code, const char *hint, const char *format,
    ...) CD_PRINTF(4, 5);

/* The same, with ": " and the text of errno appended. */
#define cd_fail_errno(...) (cd_set_errno(__VA_ARGS__), false)
void cd_set_errno(struct cd_job *job, struct cd_code code, const char *format, ...) CD_PRINTF(3, 4);

/* Put what was being done, and ": ", before the current error's message, and yield false. */
#define cd_fail_during(...) (cd_add_context(__VA_ARGS__), false)
void cd_add_context(struct cd_job *job, const char *format, ...) CD_PRINTF(2, 3);

bool cd_failed_with(const struct cd_job *job, struct cd_code code);
/* The current error's message; it lasts until the next error. */
const char *cd_error_message(const struct cd_job *job);
void cd_clear_error(struct cd_job *job);

/* Make the exit status at least this bad, where the records already say why (a failed step). */
void cd_set_status(struct cd_job *job, enum cd_status status);
/* The status that takes precedence: 2, 1, 4, 5, 3, 0. Any other number counts as 4. */
enum cd_status cd_worse(int a, int b);

/* A copy whose deadline is at most `ms` from now. */
struct cd_job cd_within(const struct cd_job *job, int64_t ms);
/* A job for undoing things after an error or a signal: it has `ms` of its own, is not
 * interrupted, and leaves the first job's error alone. */
struct cd_job cd_cleanup_job(const struct cd_job *job, int64_t ms);

#define cd_fmt(job, ...) cd_format((job)->arena, __VA_ARGS__)

#endif
