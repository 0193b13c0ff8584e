/* The report of a run of flows. Each device writes its part, and the parts are joined at the end.
 */
#ifndef CD_FLOW_REPORT_H
#define CD_FLOW_REPORT_H

#include "flow/flow.h"

enum cd_flow_status {
	CD_FLOW_PASSED,
	CD_FLOW_FLAKY, /* passed on a retry */
	CD_FLOW_FAILED,
	CD_FLOW_ERROR, /* the device or the host could not do a step */
	CD_FLOW_LOST,  /* the device is gone */
	CD_FLOW_SKIPPED,
};
extern const char *const cd_flow_status_names[];

struct cd_flow_result {
	const struct cd_flow *flow;
	enum cd_flow_status status;
	int attempts;
	int64_t began, ms;             /* on the wall clock; how long */
	const char *message, *details; /* of its last failure, without secrets */
	const struct cd_yaml *properties;
	const struct cd_json *output; /* of its scripts */
};

struct cd_flow_report {
	bool html; /* else JUnit */
	const char *path, *suite_name;
	const char *parts; /* a scratch folder */
};

/* Settle a report's kind and path from the name of a format, which may be NULL, and any path that
 * it has. With neither, or for "noop", the path ends as NULL. */
bool cd_flow_report_choose(struct cd_job *job, const char *format, struct cd_flow_report *report);
/* Write the part of job->serial. */
bool cd_flow_report_part(struct cd_job *job, const struct cd_flow_report *report,
    const struct cd_flow_result *results, size_t count);
/* Write the report from the parts. */
bool cd_flow_report_join(struct cd_job *job, const struct cd_flow_report *report);

#endif
