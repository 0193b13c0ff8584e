/* Keeping secrets out of what is said about a screen. */
#ifndef CD_FLOW_MASK_H
#define CD_FLOW_MASK_H

#include "device/crash.h"
#include "flow/variables.h"
#include "ui/tree.h"

/* A copy of the tree with no secret in its texts, and its nodes at the same positions. An outline
 * must be made from this, since it cuts and escapes texts, after which a secret is not recognised.
 */
struct cd_tree cd_mask_tree(
    const struct cd_secrets *secrets, struct cd_arena *arena, const struct cd_tree *tree);
/* cd_crash_emit, for a crash whose message may quote one. */
void cd_masked_crash_emit(
    const struct cd_job *job, const struct cd_secrets *secrets, struct cd_crash crash);

#endif
