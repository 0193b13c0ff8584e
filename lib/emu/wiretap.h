/* Running a tool with its adb and console traffic recorded. See crewdeck-bundle(5). */
#ifndef CD_EMU_WIRETAP_H
#define CD_EMU_WIRETAP_H

#include "core/core.h"

/* As cd_capture, for a tool that works on job->serial alone. Its exchanges are appended to
 * `bundle` as `adb` and `console` records. */
bool cd_wiretap(
    struct cd_job *job, const char *const *argv, struct cd_captured *result, struct cd_buf *bundle);

/* The server's side of adb's protocol. Listen on a free loopback port; read what a new client
 * wants, granting any choice of device on the way. */
bool cd_wiretap_listen(struct cd_job *job, int *fd, int *port);
bool cd_wiretap_request(struct cd_job *job, int client, const char **request);

#endif
