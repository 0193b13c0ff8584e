#include "device/apk-format.h"

enum { ATTRIBUTE_SIZE = 20, MAX_ELEMENTS = 50000 };

struct cd_xml_file {
	struct cd_chunk pool;
	struct cd_bytes ids; /* the resource id of each of the pool's first strings */
};

static struct cd_xml_element *
open_element(struct cd_arena *arena, struct cd_xml_element *parent, struct cd_bytes body)
{
	struct cd_xml_element *element = CD_NEW(arena, struct cd_xml_element, 1);

	*element = (struct cd_xml_element){
		.name = cd_pool_string(arena, &parent->file->pool, cd_bytes_u32(body, 4)),
		.file = parent->file,
		.attributes = cd_bytes_from(body, cd_bytes_u16(body, 8)),
		.attribute_size = cd_bytes_u16(body, 10),
		.attribute_count = cd_bytes_u16(body, 12),
		.parent = parent,
	};
	if (element->attribute_count &&
	    (element->attribute_size < ATTRIBUTE_SIZE ||
	        element->attribute_count * element->attribute_size > element->attributes.len))
		return NULL;
	*(parent->last_child ? &parent->last_child->next : &parent->child) = element;
	parent->last_child = element;
	return element->name ? element : NULL;
}

const struct cd_xml_element *
cd_xml_parse(struct cd_arena *arena, struct cd_bytes bytes, const char **cause)
{
	struct cd_xml_file *file = CD_NEW(arena, struct cd_xml_file, 1);
	struct cd_xml_element *document = CD_NEW(arena, struct cd_xml_element, 1), *open = document;
	struct cd_chunk top, chunk;
	size_t count = 0;

	document->file = file;
	*cause = "it is not binary XML, or is cut short";
	if (!cd_chunk_next(&bytes, &top))
		return NULL;
	while (cd_chunk_next(&top.body, &chunk)) {
		if (chunk.type == CD_CHUNK_STRINGS && !document->child) {
			file->pool = chunk;
		} else if (chunk.type == CD_CHUNK_XML_IDS) {
			file->ids = chunk.body;
		} else if (chunk.type == CD_CHUNK_XML_TEXT && !open->text) {
			open->text =
			    cd_pool_string(arena, &file->pool, cd_bytes_u32(chunk.body, 0));
		} else if (chunk.type == CD_CHUNK_XML_START) {
			*cause = "an element is damaged";
			if (++count > MAX_ELEMENTS)
				*cause = "it has more than 50000 elements";
			if (count > MAX_ELEMENTS || !(open = open_element(arena, open, chunk.body)))
				return NULL;
		} else if (chunk.type == CD_CHUNK_XML_END && open != document) {
			if ((open = open->parent) == document)
				return document->child;
		}
	}
	*cause = "it ends in the middle";
	return NULL;
}

/* An attribute is its namespace, its name, its source text, and then a typed value. */
static struct cd_res_value
value_of(struct cd_arena *arena, const struct cd_xml_element *element, struct cd_bytes attribute)
{
	return cd_res_value(
	    arena, &element->file->pool, cd_bytes_u8(attribute, 15), cd_bytes_u32(attribute, 16));
}

struct cd_res_value
cd_xml_attribute(struct cd_arena *arena, const struct cd_xml_element *element, enum cd_attribute id)
{
	for (size_t i = 0; i < element->attribute_count; i++) {
		struct cd_bytes at =
		    cd_bytes_from(element->attributes, i * element->attribute_size);

		if (cd_bytes_u32(element->file->ids, (size_t)cd_bytes_u32(at, 4) * 4) == id)
			return value_of(arena, element, at);
	}
	return (struct cd_res_value){ 0 };
}

struct cd_res_value
cd_xml_plain_attribute(
    struct cd_arena *arena, const struct cd_xml_element *element, const char *name)
{
	struct cd_res_value value = { 0 };
	struct cd_arena names = { 0 };

	for (size_t i = 0; i < element->attribute_count && !value.kind; i++) {
		struct cd_bytes at =
		    cd_bytes_from(element->attributes, i * element->attribute_size);

		if (cd_bytes_u32(at, 0) == UINT32_MAX &&
		    cd_equal(
		        cd_pool_string(&names, &element->file->pool, cd_bytes_u32(at, 4)), name))
			value = value_of(arena, element, at);
		cd_arena_reset(&names);
	}
	cd_arena_free(&names);
	return value;
}

const struct cd_xml_element *
cd_xml_seek(const struct cd_xml_element *from, const char *name)
{
	while (from && !cd_equal(from->name, name))
		from = from->next;
	return from;
}
