/* What cd-app does; its table of verbs gives each one's operands. */
#ifndef CD_DEVICE_APP_ORDERS_H
#define CD_DEVICE_APP_ORDERS_H

#include "device/order.h"

cd_order_body cd_do_list, cd_do_stop, cd_do_kill, cd_do_clear, cd_do_uninstall, cd_do_perm_show,
    cd_do_perm_grant, cd_do_perm_revoke, cd_do_open;
cd_order_body cd_do_links_show, cd_do_links_force, cd_do_links_reset, cd_do_backup, cd_do_restore;
cd_order_body cd_do_doze, cd_do_standby, cd_do_trim, cd_do_restrict, cd_do_battery_saver,
    cd_do_relieve, cd_do_fill_storage;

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
