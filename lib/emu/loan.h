/* Devices that a tool starts for its own use, by running cd-up under an owner of its own. */
#ifndef CD_EMU_LOAN_H
#define CD_EMU_LOAN_H

#include "core/core.h"

/* Run cd-up with these options and append the serials of its devices. Its first error is ours. */
bool cd_loan_up(struct cd_job *job, const char *const *options, struct cd_list *serials);
/* Stop all that this process borrowed, even after an error or a signal. */
void cd_loan_return(const struct cd_job *job);

/* The first record of that type in a tool's JSON output, after `*from`, which moves past it. */
const struct cd_json *cd_next_record(struct cd_arena *arena, const char **from, const char *type);
/* Fail with the first error in a tool's JSON output, unless its status is 0. */
bool cd_tool_succeeded(struct cd_job *job, const char *name, struct cd_captured *result);

#endif
