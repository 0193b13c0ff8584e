#include "core/hash.h"

#include <string.h>

uint64_t
cd_hash_bytes(uint64_t hash, const void *bytes, size_t len)
{
	hash ^= 0xcbf29ce484222325U;
	for (size_t i = 0; i < len; i++)
		hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
	return hash;
}

uint64_t
cd_hash_text(uint64_t hash, const char *text)
{
	return cd_hash_bytes(hash, text, strlen(text) + 1);
}
