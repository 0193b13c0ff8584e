/* What cd-env does; its table of verbs gives each one's operands. */
#ifndef CD_DEVICE_ENV_ORDERS_H
#define CD_DEVICE_ENV_ORDERS_H

#include "device/order.h"

cd_order_body cd_do_geo, cd_do_route, cd_do_battery, cd_do_rotate, cd_do_dark, cd_do_font,
    cd_do_locale, cd_do_sensor, cd_do_show, cd_do_reset;
cd_order_body cd_do_gsm_data, cd_do_gsm_voice, cd_do_gsm_signal, cd_do_sms, cd_do_call;

/* Checks of operands: "LON,LAT[,ALT]"; "light"; "1:2.5:-3"; "+15550100". */
bool cd_place_check(struct cd_job *job, const char *text);
bool cd_sensor_check(struct cd_job *job, const char *text);
bool cd_reading_check(struct cd_job *job, const char *text);
bool cd_phone_number_check(struct cd_job *job, const char *text);
bool cd_sms_check(struct cd_job *job, const char *text);

/* Write the `env` record of an order. */
#define cd_emit_env(job, order, ...) \
	cd_emit((job), "env", CD_STR("setting", (order)->verb->name), __VA_ARGS__)

#endif
