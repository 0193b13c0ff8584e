/* What cd-app does; its table of verbs gives each one's operands. */
#ifndef CD_DEVICE_APP_ORDERS_H
#define CD_DEVICE_APP_ORDERS_H

#include "device/order.h"

cd_order_body cd_order_list, cd_order_stop, cd_order_kill, cd_order_clear, cd_order_uninstall,
    cd_order_perm_show, cd_order_perm_grant, cd_order_perm_revoke, cd_order_open;
cd_order_body cd_order_links_show, cd_order_links_force, cd_order_links_reset, cd_order_backup,
    cd_order_restore;
cd_order_body cd_order_doze, cd_order_standby, cd_order_trim, cd_order_restrict,
    cd_order_battery_saver, cd_order_relieve, cd_order_fill_storage;

/* cd_may_destroy, unless the device is the caller's own. */
bool cd_may_erase_app(struct cd_job *job, const char *package);

/* Checks of operands. */
bool cd_permission_check(struct cd_job *job, const char *text);
bool cd_uri_check(struct cd_job *job, const char *text);

/* In the order of Android's numbers for them. */
#define CD_STANDBY_BUCKETS "active", "working_set", "frequent", "rare", "restricted"

/* Write the `app` record of an order. */
#define cd_emit_app(job, order, ...) \
	cd_emit((job), "app", CD_STR("pkg", (order)->package), \
	    CD_STR("action", (order)->verb->name), __VA_ARGS__)
#define CD_NO_FIELDS CD_STR("", NULL)

#endif
