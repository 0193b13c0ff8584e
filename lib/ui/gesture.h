/* Taps, swipes and keys. `before` and `after` are as in cd_ui_act. */
#ifndef CD_UI_GESTURE_H
#define CD_UI_GESTURE_H

#include "ui/ui.h"

/* Android takes 400 ms for a long press (500 before API 31), and Flutter 500. */
enum { CD_LONG_PRESS_MS = 800 };

enum cd_tap_kind { CD_TAP_SINGLE, CD_TAP_LONG, CD_TAP_DOUBLE };

bool cd_tap(struct cd_job *job, struct cd_ui *ui, enum cd_tap_kind kind, struct cd_point point,
    const struct cd_tree *before, struct cd_tree *after);

/* The way that the finger moves: CD_UP shows what is further down. */
enum cd_direction { CD_UP, CD_DOWN, CD_LEFT, CD_RIGHT };
extern const char *const cd_direction_names[]; /* in that order, then NULL */

/* A stroke that stops before it lifts, so that nothing is flung. */
struct cd_input cd_drag_input(struct cd_point from, struct cd_point to, int ms);
/* Such a stroke across the middle `percent` of an area. */
struct cd_input cd_scroll_input(struct cd_rect area, enum cd_direction direction, int percent);
bool cd_scrolls_sideways(const struct cd_node *scroller);
/* The largest shown node that scrolls along that axis, in the topmost window with one, or NULL. */
const struct cd_node *cd_main_scroller(const struct cd_tree *tree, enum cd_direction direction);
/* What to stroke across for a swipe on a node: the list that it is or is in, if that scrolls along
 * this axis; else its row, as for a swipe to dismiss. */
const struct cd_node *cd_swipe_target(const struct cd_node *node, enum cd_direction direction);
/* Where to stroke to scroll a node (or the screen, for NULL): its part that nothing covers. */
struct cd_rect cd_scroll_area(const struct cd_tree *tree, const struct cd_node *scroller);

enum { CD_KEY_HOME = 3, CD_KEY_BACK = 4, CD_KEY_ENTER = 66, CD_KEY_DELETE = 67 };

/* "back", "volume_up", "KEYCODE_TAB" or a code's number; else CD_E_USAGE. */
bool cd_key_code(struct cd_job *job, const char *name, int *code);
bool cd_press(struct cd_job *job, struct cd_ui *ui, int code, int times,
    const struct cd_tree *before, struct cd_tree *after);
/* Send nothing if *tree shows no keyboard; else Back, and wait until it has gone. Updates *tree. */
bool cd_hide_keyboard(struct cd_job *job, struct cd_ui *ui, struct cd_tree *tree);

#endif
