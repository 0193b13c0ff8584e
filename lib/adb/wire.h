/* The little-endian lengths of adb's shell and sync frames. Private to lib/adb. */
#ifndef CD_ADB_WIRE_H
#define CD_ADB_WIRE_H

#include <stdint.h>

static inline uint32_t
get_le32(const char *bytes)
{
	uint32_t value = 0;

	for (int i = 3; i >= 0; i--)
		value = value << 8 | (unsigned char)bytes[i];
	return value;
}

static inline void
put_le32(char *bytes, uint32_t value)
{
	for (int i = 0; i < 4; i++)
		bytes[i] = (char)(value >> 8 * i);
}

#endif
