#include "ui/refs.h"

#include <inttypes.h>

#include "emu/device.h"
#include "ui/select.h"

/* Numbers are not reused until they wrap, so that an old ref is refused instead of naming
 * something new. Up to three digits cost a model one token. */
enum { VERSION = 1, LAST_SHORT_REF = 999, LAST_REF = 1000000 };

bool
cd_refs_load(struct cd_job *job, struct cd_refs *refs)
{
	const struct cd_json *root;

	if (!cd_state_read(job, cd_device_file(job, "refs.json"), VERSION, &root))
		return false;
	*refs = (struct cd_refs){ .next = (int)(cd_json_get_int(root, "next", 1) % LAST_REF),
		.focus = cd_json_get_string(job->arena, root, "focus"),
		.clock = cd_json_get_int(root, "clock", 0),
		.saved = cd_json_get_string(job->arena, root, "refs") };
	for (char *at = (char *)refs->saved; at && *at;) {
		unsigned long ref = strtoul(at, &at, 16);

		if (ref < 1 || ref >= LAST_REF)
			break;

		struct cd_told *told = CD_PUSH(job->arena, refs->items, refs->count);
		told->ref = (int)ref;
		told->identity = strtoull(at, &at, 16);
		told->words = (uint32_t)strtoul(at, &at, 16);
		told->place = (uint32_t)strtoul(at, &at, 16);
	}
	return true;
}

bool
cd_refs_save(struct cd_job *job, const struct cd_refs *refs)
{
	struct cd_buf packed = { .arena = job->arena };

	for (const struct cd_told *told = refs->items; told < refs->items + refs->count; told++)
		cd_buf_printf(&packed, "%x %" PRIx64 " %" PRIx32 " %" PRIx32 " ",
		    (unsigned)told->ref, told->identity, told->words, told->place);
	return cd_equal(cd_buf_str(&packed), refs->saved) ||
	    cd_state_write(job, cd_device_file(job, "refs.json"), VERSION,
	        CD_FIELDS(CD_INT("next", refs->next), CD_STR("focus", refs->focus),
	            CD_INT("clock", refs->clock), CD_STR("refs", packed.data)));
}

static int
by_identity(const void *a, const void *b)
{
	uint64_t first = ((const struct cd_told *)a)->identity;
	uint64_t second = ((const struct cd_told *)b)->identity;

	return (first > second) - (first < second);
}

static void
number_new(struct cd_refs *now, bool *in_use, int last)
{
	for (struct cd_told *told = now->items; told < now->items + now->count; told++) {
		while (!told->ref) {
			now->next = now->next < 1 || now->next > last ? 1 : now->next;
			told->ref = in_use[now->next] ? 0 : now->next;
			in_use[now->next++] = true;
		}
	}
}

bool
cd_refs_assign(
    struct cd_job *job, struct cd_outline *outline, struct cd_refs *was, struct cd_refs *now)
{
	if (!cd_refs_load(job, was))
		return false;

	/* Room for the last screen's refs, which are not reused, and for this one's. */
	size_t needed = was->count + outline->count;
	int last = needed > LAST_SHORT_REF ? (int)needed : LAST_SHORT_REF, highest = last;
	for (size_t i = 0; i < was->count; i++)
		highest = was->items[i].ref > highest ? was->items[i].ref : highest;

	bool *in_use = CD_NEW(job->arena, bool, (size_t)highest + 1);
	bool *claimed = CD_NEW(job->arena, bool, was->count + 1);
	for (size_t i = 0; i < was->count; i++)
		in_use[was->items[i].ref] = true;
	if (was->count)
		qsort(was->items, was->count, sizeof(*was->items), by_identity);

	*now = (struct cd_refs){ CD_NEW(job->arena, struct cd_told, outline->count + 1),
		outline->count, was->next, cd_tree_focus(outline->tree), outline->tree->clock,
		was->saved };
	for (size_t i = 0; i < now->count; i++) {
		struct cd_told *told = &now->items[i];

		told->identity = outline->elements[i].identity;

		const struct cd_told *old = was->count
		    ? bsearch(told, was->items, was->count, sizeof(*told), by_identity)
		    : NULL;
		if (old && !claimed[old - was->items]) {
			claimed[old - was->items] = true;
			*told = *old;
		}
	}
	number_new(now, in_use, last);
	for (size_t i = 0; i < now->count; i++)
		outline->elements[i].ref = now->items[i].ref;
	return true;
}

bool
cd_ref_resolve(
    struct cd_job *job, const struct cd_tree *tree, int64_t ref, const struct cd_node **node)
{
	struct cd_outline outline = cd_outline(job->arena, tree);
	struct cd_refs refs;

	if (!cd_refs_load(job, &refs))
		return false;
	for (size_t i = 0; i < refs.count; i++) {
		for (size_t j = 0; refs.items[i].ref == ref && j < outline.count; j++) {
			if (outline.elements[j].identity == refs.items[i].identity) {
				*node = outline.elements[j].node;
				return true;
			}
		}
	}
	return cd_no_system_dialog(job, tree) &&
	    cd_fail(job, CD_E_STALE, "cd-screen",
	        "[%lld] is stale: no element on the screen now has that ref", (long long)ref);
}
