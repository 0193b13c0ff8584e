/* Maestro's rules for selectors, on the selector engine of lib/ui. */
#ifndef CD_FLOW_MATCH_H
#define CD_FLOW_MATCH_H

#include "flow/yaml.h"
#include "ui/select.h"

/* The nodes that a checked and evaluated selector matches; the first is the one that it means.
 * Fails only on a pattern that takes too long. */
bool cd_flow_match(struct cd_job *job, const struct cd_tree *tree, const struct cd_yaml *selector,
    struct cd_nodes *matches);
/* The same for a selector of the JSON step format, whose fields are plain text. */
struct cd_nodes cd_flow_match_plain(
    struct cd_arena *arena, const struct cd_tree *tree, const struct cd_yaml *selector);

#endif
