/* What each command does. */
#ifndef CD_FLOW_ACTIONS_H
#define CD_FLOW_ACTIONS_H

#include "flow/runner.h"
#include "ui/gesture.h"

/* runner.c */
cd_flow_action cd_do_nothing, cd_do_run_flow, cd_do_repeat, cd_do_retry, cd_do_run_script,
    cd_do_eval_script, cd_do_assert_true, cd_do_ask_ai;

/* steps-app.c */
cd_flow_action cd_do_launch, cd_do_stop, cd_do_kill, cd_do_clear, cd_do_permissions, cd_do_open_link;

/* steps-device.c */
cd_flow_action cd_do_location, cd_do_travel, cd_do_orientation, cd_do_airplane, cd_do_dark,
    cd_do_assert_dark, cd_do_net, cd_do_env, cd_do_fold, cd_do_shell;

/* steps-media.c */
cd_flow_action cd_do_screenshot, cd_do_assert_screenshot, cd_do_wait_for_animation,
    cd_do_start_video, cd_do_stop_video, cd_do_add_media;

/* steps-touch.c */
cd_flow_action cd_do_tap, cd_do_swipe, cd_do_scroll, cd_do_scroll_until;

/* steps-text.c */
cd_flow_action cd_do_input, cd_do_fill, cd_do_input_random, cd_do_erase, cd_do_key, cd_do_hide_keyboard,
    cd_do_copy, cd_do_set_clipboard, cd_do_paste;

/* lookup.c */
cd_flow_action cd_do_assert_visible, cd_do_assert_not_visible, cd_do_wait_until;

extern const char *const cd_flow_orientations[]; /* by quarter turns */

/* The app that a step names, or else that of its file. */
bool cd_step_app(struct cd_runner *run, const struct cd_step *step, const char **package);
/* Tap the element with that id, if the screen shows one. */
bool cd_tap_if_shown(struct cd_runner *run, const char *id);
/* Whether the arguments of a step in the JSON format name an element. */
bool cd_json_step_selects(const struct cd_yaml *args);

/* Android's code for one of Maestro's key names, or -1; and the reverse, or NULL. */
int cd_flow_key_code(const char *name);
const char *cd_flow_key_name(int code);
/* The device's folder for a media file of that name, or NULL if it is of no known kind. */
const char *cd_flow_media_folder(const char *name);

#endif
