/* What cd-env does; its table of verbs gives each one's operands. */
#ifndef CD_DEVICE_ENV_ORDERS_H
#define CD_DEVICE_ENV_ORDERS_H

#include "device/order.h"

cd_order_body cd_order_geo, cd_order_route, cd_order_battery, cd_order_rotate, cd_order_dark,
    cd_order_font, cd_order_locale, cd_order_sensor, cd_order_show, cd_order_reset;
cd_order_body cd_order_gsm_data, cd_order_gsm_voice, cd_order_gsm_signal, cd_order_sms,
    cd_order_call;

/* Checks of operands: "LON,LAT[,ALT]"; "light"; "1:2.5:-3"; "+15550100". */
bool cd_place_check(struct cd_job *job, const char *text);
bool cd_sensor_check(struct cd_job *job, const char *text);
bool cd_reading_check(struct cd_job *job, const char *text);
bool cd_phone_number_check(struct cd_job *job, const char *text);
bool cd_sms_check(struct cd_job *job, const char *text);

/* Write the `env` record of an order. */
#define cd_emit_env(job, order, ...) \
	cd_emit((job), "env", CD_STR("setting", (order)->verb->name), __VA_ARGS__)

/* Fail with CD_E_USAGE unless some change could be on record under this name. */
bool cd_change_name_check(struct cd_job *job, const char *word);

#endif
