/* The regular expression of a logPattern drain. */
#ifndef CD_RUN_PATTERN_H
#define CD_RUN_PATTERN_H

#include "core/core.h"

/* Fails with CD_E_INPUT, naming the cause, if it does not compile. */
bool cd_pattern_check(struct cd_job *job, const char *pattern);
/* Whether a pattern that passed that check matches within any one line. */
bool cd_pattern_finds(const char *pattern, const char *lines);

#endif
