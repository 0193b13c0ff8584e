/* reorderedWrite: a device's older edit that was applied over its newer one. */
#include "judge/rule.h"

enum { LOOK_BACK = 64 };

static bool
file_edit(const struct cd_rule *rule, struct cd_arena *arena, const struct cd_request *request,
    struct cd_filing *filing)
{
	bool troubled = cd_left_unanswered(request) || request->faulted;

	(void)rule;
	if (request->method != CD_PUT && request->method != CD_PATCH)
		return false;
	CD_FILE_UNDER(filing, 'e', troubled ? CD_FILED_NOTABLE : CD_FILED_PLAIN, request->device,
	    cd_resource(arena, request));
	return cd_applied(request);
}

/* Where the first try of a write is; false if one of its earlier tries was applied. */
static bool
find_first_try(const struct cd_group *group, size_t index, size_t *first)
{
	const struct cd_request *write = group->requests[index];

	*first = index;
	for (size_t i = index; i-- && i + LOOK_BACK > index;) {
		const struct cd_request *try = group->requests[i];

		/* A client may give a write a new key after a failure or a conflict. */
		if (!cd_same_write(group->arena, try, write) &&
		    (cd_applied(try) ||
		        cd_content(group->arena, try) != cd_content(group->arena, write)))
			continue;
		if (cd_applied(try)) /* without a key, one that was answered is another write */
			return !try->key.len && !try->cut && !write->copy;
		*first = i;
	}
	return true;
}

static bool
landed_after(struct cd_arena *arena, const struct cd_request *old, const struct cd_request *newer)
{
	int64_t old_version, new_version;

	if (cd_answer_version(arena, old, &old_version) &&
	    cd_answer_version(arena, newer, &new_version))
		return old_version > new_version;
	return cd_precedes(newer, old);
}

static void
judge_order(struct cd_rule *rule, const struct cd_group *group)
{
	for (size_t i = 0; i < group->count; i++) {
		const struct cd_request *old = group->requests[i];
		size_t first, newer_first;

		if (!cd_applied(old) || !find_first_try(group, i, &first))
			continue;
		for (size_t j = first + 1; j < group->count && j < i + LOOK_BACK; j++) {
			const struct cd_request *newer = group->requests[j];

			if (j > i && newer->start > old->end)
				break;
			if (!cd_applied(newer) || cd_same_write(group->arena, old, newer) ||
			    !cd_writes_clash(group->arena, old, newer) ||
			    !landed_after(group->arena, old, newer) ||
			    !find_first_try(group, j, &newer_first) || newer_first < first)
				continue;
			cd_report_requests(rule,
			    first == i ? CD_SHOWN(old, newer)
			               : CD_SHOWN(group->requests[first], newer, old),
			    NULL,
			    "an older edit of %.*s by %.*s was applied after a newer one, and undid it",
			    CD_SPAN(cd_route(old)), CD_SPAN(old->device));
			break;
		}
	}
}

const struct cd_rule_kind cd_reordered_write = {
	.name = "reorderedWrite",
	.usage = "reorderedWrite()",
	.needs = "no PUT or PATCH got a 2xx answer",
	.file = file_edit,
	.judge_group = judge_order,
};
