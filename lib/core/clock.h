/* Clocks, deadlines and pauses. Every time is in milliseconds. */
#ifndef CD_CLOCK_H
#define CD_CLOCK_H

#include "core/job.h"

int64_t cd_now(void);      /* monotonic */
int64_t cd_wall_now(void); /* since 1970 */

/* Time left before the job's deadline, from 0 to INT_MAX. */
int cd_remaining(const struct cd_job *job);

/* Fail with CD_E_TIMEOUT. */
#define cd_timed_out(job) \
	cd_fail((job), CD_E_TIMEOUT, "the same with a longer --timeout", "timed out")

/* Wait between two looks at a condition: `ms`, or up to the deadline if that is sooner, so that
 * there is one last look. Fails with CD_E_TIMEOUT once the deadline has passed. */
bool cd_pause(struct cd_job *job, int64_t ms);

/* A documented fixed wait: the environment variable if it holds a number, else the default. */
int64_t cd_setting_ms(const char *variable, int64_t real_default);

/* "2027-01-05T09:00:01.250Z" */
enum { CD_ISO_SIZE = 25 };
char *cd_iso_format(char out[CD_ISO_SIZE], int64_t wall);
/* Takes any fraction, and Z or an offset. */
bool cd_iso_parse(const char *text, size_t len, int64_t *wall);

#endif
