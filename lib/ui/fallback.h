/* The screen without the helper: `uiautomator dump`, `input` and `screencap`. For lib/ui alone. */
#ifndef CD_UI_FALLBACK_H
#define CD_UI_FALLBACK_H

#include "ui/ui.h"

bool cd_fallback_read(struct cd_job *job, const struct cd_ui *ui, struct cd_tree *tree);
/* Input that `input` cannot send is refused before any is. */
bool cd_fallback_send(
    struct cd_job *job, const struct cd_ui *ui, const struct cd_input *inputs, size_t count);
/* A PNG of the active display, whole from its signature to its end chunk. */
bool cd_fallback_capture(struct cd_job *job, const void **png, size_t *len);

#endif
