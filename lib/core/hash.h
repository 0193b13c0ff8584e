/* FNV-1a, which tells things apart and guards no secret. Its values are stored, so they stay. */
#ifndef CD_HASH_H
#define CD_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Each continues from `hash`, which starts as 0. A text's NUL counts. */
uint64_t cd_hash_bytes(uint64_t hash, const void *bytes, size_t len);
uint64_t cd_hash_text(uint64_t hash, const char *text);

#endif
