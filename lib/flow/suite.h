/* Running the flows of a plan on one device. */
#ifndef CD_FLOW_SUITE_H
#define CD_FLOW_SUITE_H

#include "flow/report.h"
#include "flow/runner.h"
#include "flow/workspace.h"

#define CD_E_DEVICE_LOST CD_CODE("device_lost", CD_BROKEN)

struct cd_suite {
	struct cd_plan plan;
	struct cd_run_settings settings;
	struct cd_list variables; /* "NAME=value", weakest first */
	struct cd_list secret_names;
	struct cd_list shards; /* the serials that share the run, or none */
	bool splits;           /* each of them runs its share of the flows rather than all */
	size_t share, shares;  /* this machine runs that one (from 1) of so many; or 0 and 0 */
	struct cd_flow_report report; /* its path is NULL for none */
};

/* Add the MAESTRO_* variables of the environment, then `assignments` (NAME=value), then the secrets
 * named: each is taken from the assignments or else the environment, and "-" reads NAME=value lines
 * from stdin. */
bool cd_suite_variables(
    struct cd_job *job, struct cd_suite *suite, struct cd_list assignments, struct cd_list secrets);
/* Keep only the flows of the share "I/N". */
bool cd_suite_take_share(struct cd_job *job, struct cd_suite *suite, const char *text);
/* Refuse a plan with shell steps that the caller has not allowed. */
bool cd_suite_admit(struct cd_job *job, const struct cd_suite *suite, bool allow_shell);
/* Write the loader's notices and problems as records, and fail if there are problems. */
bool cd_loader_report(struct cd_job *job, const struct cd_loader *loader);

/* Run the flows on the caller's chosen devices, or on `shards` of them if that is not 0, writing a
 * `flow` record for each, and then the report. */
bool cd_suite_serve(struct cd_job *job, struct cd_suite *suite, size_t shards);

#endif
