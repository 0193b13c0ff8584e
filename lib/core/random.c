#include "core/random.h"

double
cd_random_unit(struct cd_random *random)
{
	uint32_t mixed = random->state += 0x6d2b79f5;

	mixed = (mixed ^ mixed >> 15) * (mixed | 1);
	mixed ^= mixed + (mixed ^ mixed >> 7) * (mixed | 61);
	return (mixed ^ mixed >> 14) / 0x1p32;
}

int64_t
cd_random_between(struct cd_random *random, int64_t low, int64_t high)
{
	return low + (int64_t)(cd_random_unit(random) * (double)(high - low));
}
