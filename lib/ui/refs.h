/* Refs: numbers that stay with their elements from one tool to the next. See crewdeck-screen(7). */
#ifndef CD_UI_REFS_H
#define CD_UI_REFS_H

#include "ui/outline.h"

/* What the reader was last told of an element. */
struct cd_told {
	int ref;
	uint64_t identity;
	uint32_t words, place; /* hashes of its line; 0 if it was not shown */
};

/* The record of job->serial. */
struct cd_refs {
	struct cd_told *items;
	size_t count;
	int next;
	const char *focus; /* the package in front when the elements last changed, or NULL */
	int64_t clock;     /* and the device's clock then */
	const char *saved; /* as it was read, to spare a write */
};

bool cd_refs_load(struct cd_job *job, struct cd_refs *refs);
/* Give each element the ref that it had, or a new one. *was is the old record, and now->items[i]
 * stands for element i, holding what the reader knew of it. */
bool cd_refs_assign(
    struct cd_job *job, struct cd_outline *outline, struct cd_refs *was, struct cd_refs *now);
bool cd_refs_save(struct cd_job *job, const struct cd_refs *refs);

/* The node that a ref stands for in a fresh tree, or CD_E_STALE. */
bool cd_ref_resolve(
    struct cd_job *job, const struct cd_tree *tree, int64_t ref, const struct cd_node **node);

#endif
