/* What each command does. */
#ifndef CD_FLOW_ACTIONS_H
#define CD_FLOW_ACTIONS_H

#include "flow/keys.h"
#include "flow/runner.h"
#include "ui/gesture.h"

/* runner.c */
cd_flow_action cd_step_nothing, cd_step_run_flow, cd_step_repeat, cd_step_retry, cd_step_run_script,
    cd_step_eval_script, cd_step_assert_true, cd_step_ask_ai;

/* steps-app.c */
cd_flow_action cd_step_launch, cd_step_stop, cd_step_kill, cd_step_clear, cd_step_permissions,
    cd_step_open_link;

/* steps-device.c */
cd_flow_action cd_step_location, cd_step_travel, cd_step_orientation, cd_step_airplane,
    cd_step_dark, cd_step_assert_dark, cd_step_net, cd_step_env, cd_step_fold, cd_step_shell;

/* steps-media.c */
cd_flow_action cd_step_screenshot, cd_step_assert_screenshot, cd_step_wait_for_animation,
    cd_step_start_video, cd_step_stop_video, cd_step_add_media;

/* steps-touch.c */
cd_flow_action cd_step_tap, cd_step_swipe, cd_step_scroll, cd_step_scroll_until;

/* steps-text.c */
cd_flow_action cd_step_input, cd_step_fill, cd_step_input_random, cd_step_erase, cd_step_key,
    cd_step_hide_keyboard, cd_step_copy, cd_step_set_clipboard, cd_step_paste;

/* lookup.c */
cd_flow_action cd_step_assert_visible, cd_step_assert_not_visible, cd_step_wait_until;

extern const char *const cd_flow_orientations[]; /* by quarter turns */

/* The app that a step names, or else that of its file. */
bool cd_app_of_step(struct cd_runner *run, const struct cd_step *step, const char **package);
/* Tap the element with that id, if the screen shows one. */
bool cd_tap_if_shown(struct cd_runner *run, const char *id);
/* Whether the arguments of a step in the JSON format name an element. */
bool cd_json_step_selects(const struct cd_yaml *args);

/* The device's folder for a media file of that name, or NULL if it is of no known kind. */
const char *cd_flow_media_folder(const char *name);

#endif
