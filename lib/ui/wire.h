/* The helper's protocol, as crewdeck-helper(5) gives it. For lib/ui alone. */
#ifndef CD_UI_WIRE_H
#define CD_UI_WIRE_H

#include "ui/tree.h"

enum cd_operation { CD_OP_STATUS = 1, CD_OP_RELEASE, CD_OP_RUN, CD_OP_SHOT, CD_OP_CLIPBOARD };

/* The helper has done nothing and is ending: it was released, or is of another build. */
#define CD_E_HELPER_ENDING CD_CODE("helper_ending", CD_BROKEN)
#define CD_E_HELPER CD_CODE("helper_failed", CD_BROKEN)
#define CD_E_INPUT_REFUSED CD_CODE("input_refused", CD_NO)

struct cd_buf cd_wire_request(struct cd_arena *arena, enum cd_operation operation);
void cd_wire_put(struct cd_buf *request, int64_t number);
void cd_wire_put_text(struct cd_buf *request, const char *text);

/* Reading past the end, or anything malformed, sets `broken` and yields 0 or "". */
struct cd_reply {
	const unsigned char *at, *end;
	bool broken;
};

/* Send a request and read its reply up to the results. One that is not "ok" is an error. */
bool cd_wire_exchange(struct cd_job *job, int fd, struct cd_buf *request, struct cd_reply *reply);
int64_t cd_wire_number(struct cd_reply *reply);
const char *cd_wire_text(struct cd_reply *reply);
const void *cd_wire_bytes(struct cd_reply *reply, size_t *len);
/* Fail with CD_E_UNEXPECTED unless the reply was sound and has all been read. */
bool cd_wire_finish(struct cd_job *job, const struct cd_reply *reply);

/* Read the rest of a reply as a tree, whose strings point into it. */
bool cd_wire_tree(struct cd_job *job, struct cd_reply *reply, struct cd_tree *tree);

#endif
