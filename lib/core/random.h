/* Seeded random numbers: mulberry32, so that a seed draws what it draws in crewdroid. */
#ifndef CD_RANDOM_H
#define CD_RANDOM_H

#include <stdint.h>

struct cd_random {
	uint32_t state; /* start with the seed */
};

/* In [0, 1). */
double cd_random_unit(struct cd_random *random);
/* In [low, high), or low when they are equal. */
int64_t cd_random_between(struct cd_random *random, int64_t low, int64_t high);

#endif
