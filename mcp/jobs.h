/* Running commands. One that outlasts its call lives on as a numbered job. */
#ifndef MCP_JOBS_H
#define MCP_JOBS_H

#include "argv.h"
#include "rpc.h"

/* Each of these takes over the reply when it succeeds. */
bool jobs_start(struct cd_job *job, struct reply *reply, const struct command *command,
    const struct cd_json *arguments, bool background);
bool jobs_wait(
    struct cd_job *job, struct reply *reply, int64_t number, double seconds, bool cancel);

void jobs_write_list(struct cd_buf *out);
/* The client no longer wants the answer to this request. */
void jobs_abandon(const struct cd_json *request_id);
bool jobs_owe_replies(void);

/* Wait for a command, a time limit or `input` (-1 for none), and answer the calls that are due. */
bool jobs_attend(struct cd_job *job, int input, bool *input_ready);
/* Ask every command to stop, and wait until the job's deadline for them to tidy up. */
void jobs_stop_all(struct cd_job *job);

#endif
