/* On API 31, an app that is started just after it was stopped often draws nothing. */
#ifndef CD_UI_BLACK_H
#define CD_UI_BLACK_H

#include "ui/ui.h"

/* On such a device, look whether the package's screen is black; if so, leave the app and open it
 * again, at most twice, and write a `blackRelaunch` record. Updates *tree. */
bool cd_recover_black(
    struct cd_job *job, struct cd_ui *ui, const char *package, struct cd_tree *tree);

#endif
