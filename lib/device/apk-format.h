/* Android's compiled resources: binary XML and resources.arsc, as ResourceTypes.h lays them out.
 * Private to the APK reader. Every offset in them is untrusted. */
#ifndef CD_DEVICE_APK_FORMAT_H
#define CD_DEVICE_APK_FORMAT_H

#include "core/core.h"

struct cd_bytes {
	const unsigned char *at;
	size_t len;
};

/* Little-endian numbers, and the bytes from an offset on. Past the end they are 0 and empty. */
uint32_t cd_bytes_u8(struct cd_bytes bytes, size_t offset);
uint32_t cd_bytes_u16(struct cd_bytes bytes, size_t offset);
uint32_t cd_bytes_u32(struct cd_bytes bytes, size_t offset);
struct cd_bytes cd_bytes_from(struct cd_bytes bytes, size_t offset);

enum cd_chunk_type {
	CD_CHUNK_STRINGS = 0x001,
	CD_CHUNK_TABLE = 0x002,
	CD_CHUNK_XML_START = 0x102,
	CD_CHUNK_XML_END = 0x103,
	CD_CHUNK_XML_TEXT = 0x104,
	CD_CHUNK_XML_IDS = 0x180,
	CD_CHUNK_PACKAGE = 0x200,
	CD_CHUNK_TYPE = 0x201,
};

struct cd_chunk {
	uint32_t type;
	struct cd_bytes whole, body;
};

/* Take the first chunk off `rest`. False, leaving `rest` alone, if no whole one is there. */
bool cd_chunk_next(struct cd_bytes *rest, struct cd_chunk *chunk);
/* A string of a pool as UTF-8; NULL if there is none, or it is longer than any name could be. */
const char *cd_pool_string(struct cd_arena *arena, const struct cd_chunk *pool, uint32_t index);

/* A typed value. Anything but a string or a reference is a number; a true boolean is not 0. */
struct cd_res_value {
	enum { CD_RES_NONE, CD_RES_REFERENCE, CD_RES_STRING, CD_RES_NUMBER } kind;
	uint32_t number;
	const char *string;
};

/* Decode a Res_value from its type and data. */
struct cd_res_value cd_res_value(
    struct cd_arena *arena, const struct cd_chunk *pool, uint32_t type, uint32_t data);
/* Follow a reference through resources.arsc, preferring the default configuration. One that leads
 * out of the table, or to no plain value, is returned as it is. */
struct cd_res_value cd_res_resolve(
    struct cd_arena *arena, struct cd_bytes table, struct cd_res_value value);

/* The attributes in Android's namespace that we read, by their resource ids. */
enum cd_attribute {
	CD_ATTR_LABEL = 0x01010001,
	CD_ATTR_NAME = 0x01010003,
	CD_ATTR_ENABLED = 0x0101000e,
	CD_ATTR_DEBUGGABLE = 0x0101000f,
	CD_ATTR_EXPORTED = 0x01010010,
	CD_ATTR_SCHEME = 0x01010027,
	CD_ATTR_HOST = 0x01010028,
	CD_ATTR_PORT = 0x01010029,
	CD_ATTR_PATH = 0x0101002a,
	CD_ATTR_PATH_PREFIX = 0x0101002b,
	CD_ATTR_PATH_PATTERN = 0x0101002c,
	CD_ATTR_MIN_SDK = 0x0101020c,
	CD_ATTR_VERSION_CODE = 0x0101021b,
	CD_ATTR_VERSION_NAME = 0x0101021c,
	CD_ATTR_TARGET_SDK = 0x01010270,
	CD_ATTR_TEST_ONLY = 0x01010272,
	CD_ATTR_CLEARTEXT = 0x010104ec,
	CD_ATTR_AUTO_VERIFY = 0x010104ee,
	CD_ATTR_NETWORK_CONFIG = 0x01010527,
	CD_ATTR_VERSION_CODE_MAJOR = 0x01010576,
	CD_ATTR_PATH_SUFFIX = 0x0101061e,
	CD_ATTR_PATH_ADVANCED_PATTERN = 0x01010620,
};

struct cd_xml_element {
	const char *name;
	const char *text; /* NULL unless it holds some */
	const struct cd_xml_file *file;
	struct cd_bytes attributes;
	size_t attribute_count, attribute_size;
	struct cd_xml_element *parent, *child, *last_child, *next;
};

/* Parse binary XML, which must outlive the result. NULL, with the cause, if it is damaged. */
const struct cd_xml_element *cd_xml_parse(
    struct cd_arena *arena, struct cd_bytes bytes, const char **cause);
/* An attribute by its id, which is all that Android goes by: obfuscators change the names. */
struct cd_res_value cd_xml_attribute(
    struct cd_arena *arena, const struct cd_xml_element *element, enum cd_attribute id);
/* An attribute that has no namespace, by its name. */
struct cd_res_value cd_xml_plain_attribute(
    struct cd_arena *arena, const struct cd_xml_element *element, const char *name);

/* The first of an element and its later siblings that has this name, or NULL. */
const struct cd_xml_element *cd_xml_seek(const struct cd_xml_element *from, const char *name);
#define CD_XML_EACH(item, parent, name) \
	for (const struct cd_xml_element *item = cd_xml_seek((parent)->child, (name)); (item); \
	     (item) = cd_xml_seek((item)->next, (name)))

#endif
