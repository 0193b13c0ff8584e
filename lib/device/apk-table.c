#include "device/apk-format.h"

#include <utf8proc.h>

enum {
	CHUNK_HEADER = 8,
	POOL_IS_UTF8 = 0x100,
	LONGEST_STRING = 1024,
	TYPE_REFERENCE = 1,
	TYPE_STRING = 3,
	TYPE_DYNAMIC_REFERENCE = 7,
	TYPE_SPARSE = 1,
	TYPE_OFFSET16 = 2,
	ENTRY_COMPLEX = 1,
	ENTRY_COMPACT = 8,
	CONFIG_AT = 20,
	MAX_HOPS = 8,
};

uint32_t
cd_bytes_u8(struct cd_bytes bytes, size_t offset)
{
	return offset < bytes.len ? bytes.at[offset] : 0;
}

uint32_t
cd_bytes_u16(struct cd_bytes bytes, size_t offset)
{
	return cd_bytes_u8(bytes, offset) | cd_bytes_u8(bytes, offset + 1) << 8;
}

uint32_t
cd_bytes_u32(struct cd_bytes bytes, size_t offset)
{
	return cd_bytes_u16(bytes, offset) | cd_bytes_u16(bytes, offset + 2) << 16;
}

struct cd_bytes
cd_bytes_from(struct cd_bytes bytes, size_t offset)
{
	return offset < bytes.len ? (struct cd_bytes){ bytes.at + offset, bytes.len - offset }
	                          : (struct cd_bytes){ 0 };
}

bool
cd_chunk_next(struct cd_bytes *rest, struct cd_chunk *chunk)
{
	size_t header = cd_bytes_u16(*rest, 2), size = cd_bytes_u32(*rest, 4);

	if (header < CHUNK_HEADER || header > size || size > rest->len)
		return false;
	chunk->type = cd_bytes_u16(*rest, 0);
	chunk->whole = (struct cd_bytes){ rest->at, size };
	chunk->body = cd_bytes_from(chunk->whole, header);
	*rest = cd_bytes_from(*rest, size);
	return true;
}

/* A length takes a second byte if the first has its high bit set. */
static size_t
take_utf8_length(struct cd_bytes *text)
{
	size_t first = cd_bytes_u8(*text, 0), second = cd_bytes_u8(*text, 1);

	*text = cd_bytes_from(*text, first & 0x80 ? 2 : 1);
	return first & 0x80 ? (first & 0x7f) << 8 | second : first;
}

/* UTF-16 units, or the "modified UTF-8" of aapt2, in which surrogates are encoded one by one. */
static uint32_t
take_unit(struct cd_bytes *text, bool utf8)
{
	uint32_t unit = utf8 ? cd_bytes_u8(*text, 0) : cd_bytes_u16(*text, 0);
	size_t size = !utf8 ? 2 : unit < 0xc0 ? 1 : unit < 0xe0 ? 2 : unit < 0xf0 ? 3 : 4;

	if (utf8 && size > 1) {
		unit &= 0x7fU >> size;
		for (size_t i = 1; i < size; i++)
			unit = unit << 6 | (cd_bytes_u8(*text, i) & 0x3f);
	}
	*text = cd_bytes_from(*text, size);
	return unit;
}

static const char *
decode(struct cd_arena *arena, struct cd_bytes text, bool utf8)
{
	utf8proc_uint8_t *out = cd_alloc(arena, text.len * 3 + 1);
	size_t len = 0;

	while (text.len) {
		uint32_t code = take_unit(&text, utf8);

		if (code >> 10 == 0xd800 >> 10 && text.len)
			code = 0x10000 + ((code & 0x3ff) << 10 | (take_unit(&text, utf8) & 0x3ff));
		if (!utf8proc_codepoint_valid((utf8proc_int32_t)code))
			code = '?';
		len += (size_t)utf8proc_encode_char((utf8proc_int32_t)code, out + len);
	}
	return (const char *)out;
}

const char *
cd_pool_string(struct cd_arena *arena, const struct cd_chunk *pool, uint32_t index)
{
	bool utf8 = cd_bytes_u32(pool->whole, 16) & POOL_IS_UTF8;
	struct cd_bytes text = cd_bytes_from(pool->whole, cd_bytes_u32(pool->whole, 20));
	size_t len;

	if (index >= cd_bytes_u32(pool->whole, 8) || index >= pool->body.len / 4)
		return NULL;
	text = cd_bytes_from(text, cd_bytes_u32(pool->body, (size_t)index * 4));
	if (utf8) {
		take_utf8_length(&text); /* in characters; the length in bytes follows */
		len = take_utf8_length(&text);
	} else {
		len = 2 * (size_t)cd_bytes_u16(text, 0);
		text = cd_bytes_from(text, 2);
	}
	if (len >= text.len || len > LONGEST_STRING)
		return NULL;
	text.len = len;
	return decode(arena, text, utf8);
}

struct cd_res_value
cd_res_value(struct cd_arena *arena, const struct cd_chunk *pool, uint32_t type, uint32_t data)
{
	struct cd_res_value value = { type ? CD_RES_NUMBER : CD_RES_NONE, data };

	if (type == TYPE_REFERENCE || type == TYPE_DYNAMIC_REFERENCE) {
		value.kind = data ? CD_RES_REFERENCE : CD_RES_NONE;
	} else if (type == TYPE_STRING) {
		value.string = cd_pool_string(arena, pool, data);
		value.kind = value.string ? CD_RES_STRING : CD_RES_NONE;
	}
	return value;
}

/* An entry of one configuration of a type; empty if it has none. */
static struct cd_bytes
entry_in(const struct cd_chunk *type, size_t index)
{
	uint32_t flags = cd_bytes_u8(type->whole, 9);
	size_t count = cd_bytes_u32(type->whole, 12);
	struct cd_bytes entries = cd_bytes_from(type->whole, cd_bytes_u32(type->whole, 16));

	if (flags & TYPE_SPARSE) {
		for (size_t i = 0; i < count && i < type->body.len / 4; i++)
			if (cd_bytes_u16(type->body, i * 4) == index)
				return cd_bytes_from(
				    entries, 4 * (size_t)cd_bytes_u16(type->body, i * 4 + 2));
	} else if (index < count && flags & TYPE_OFFSET16) {
		size_t offset = cd_bytes_u16(type->body, index * 2);
		if (offset != UINT16_MAX)
			return cd_bytes_from(entries, 4 * offset);
	} else if (index < count) {
		return cd_bytes_from(entries, cd_bytes_u32(type->body, index * 4));
	}
	return (struct cd_bytes){ 0 };
}

static bool
is_default_config(const struct cd_chunk *type)
{
	for (size_t i = CONFIG_AT + 4; i < cd_bytes_u16(type->whole, 2); i++)
		if (cd_bytes_u8(type->whole, i))
			return false;
	return true;
}

static struct cd_bytes
find_entry(struct cd_bytes chunks, uint32_t id)
{
	struct cd_bytes found = { 0 };

	for (struct cd_chunk package; cd_chunk_next(&chunks, &package);) {
		if (package.type != CD_CHUNK_PACKAGE || cd_bytes_u32(package.whole, 8) != id >> 24)
			continue;
		for (struct cd_chunk type; cd_chunk_next(&package.body, &type);) {
			if (type.type != CD_CHUNK_TYPE ||
			    cd_bytes_u8(type.whole, 8) != (id >> 16 & 0xff))
				continue;

			struct cd_bytes entry = entry_in(&type, id & 0xffff);
			if (entry.len && is_default_config(&type))
				return entry;
			if (!found.len)
				found = entry;
		}
	}
	return found;
}

struct cd_res_value
cd_res_resolve(struct cd_arena *arena, struct cd_bytes table, struct cd_res_value value)
{
	struct cd_chunk top, pool;

	if (!cd_chunk_next(&table, &top) || top.type != CD_CHUNK_TABLE ||
	    !cd_chunk_next(&top.body, &pool))
		return value;
	for (int hops = 0; value.kind == CD_RES_REFERENCE && hops < MAX_HOPS; hops++) {
		struct cd_bytes entry = find_entry(top.body, value.number);
		uint32_t flags = cd_bytes_u16(entry, 2);
		struct cd_bytes typed =
		    flags & ENTRY_COMPACT ? entry : cd_bytes_from(entry, cd_bytes_u16(entry, 0));

		if (!entry.len || flags & ENTRY_COMPLEX)
			break;
		value = cd_res_value(arena, &pool, cd_bytes_u8(typed, 3), cd_bytes_u32(typed, 4));
	}
	return value;
}
