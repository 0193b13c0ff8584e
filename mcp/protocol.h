/* MCP's methods, for revisions 2024-11-05 to 2026-07-28. */
#ifndef MCP_PROTOCOL_H
#define MCP_PROTOCOL_H

#include "core/core.h"

/* Act on one line from the client. The answer may come later. */
void protocol_receive(struct cd_job *job, const char *line, size_t len);

#endif
