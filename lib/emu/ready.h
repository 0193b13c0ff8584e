/* From "booted" to a screen that can be driven. */
#ifndef CD_EMU_READY_H
#define CD_EMU_READY_H

#include "emu/boot.h"

/* Wake and unlock the screen, and close the error dialogs that the system's own processes put up
 * during a boot. Any other app's dialog stays. */
bool cd_clear_screen(struct cd_job *job, struct cd_boot *boot);

#endif
