/* Random test data, for the inputRandom commands and for `faker` in scripts. */
#ifndef CD_FLOW_FAKE_H
#define CD_FLOW_FAKE_H

#include "core/core.h"

/* A value of a kind such as "name.fullName", named as in DataFaker; NULL for an unknown kind.
 * `length` counts for lorem.characters and number.digits. */
const char *cd_fake(struct cd_arena *arena, const char *kind, size_t length);

#endif
