/* Reading the network's state. Private to lib/device. */
#ifndef CD_DEVICE_NET_READ_H
#define CD_DEVICE_NET_READ_H

#include "device/net.h"

/* Properties, since they end with the boot, as the loop and the qdiscs do. */
#define CD_FLAKY_PROPERTY "debug.crewdeck.flaky"
#define CD_LINK_PROPERTY "debug.crewdeck.link"
/* The flaky loop has this as its $0. The test puts its pid in $loop, and does not match itself. */
#define CD_FLAKY_NAME "crewdeck-flaky"
#define CD_FLAKY_RUNS \
	"loop=$(getprop " CD_FLAKY_PROPERTY "); [ -n \"$loop\" ] && " \
	"grep -qs 'crewdeck-flak[y]' /proc/$loop/cmdline"
/* Incoming packets are shaped by sending them out through this device. */
#define CD_INGRESS_DEVICE "crewdeck0"
/* Names the incoming side of a clsact qdisc. */
#define CD_INGRESS "parent ffff:fff2"

/* Fill in the links from the output of `dumpsys connectivity`. */
bool cd_net_parse(struct cd_job *job, const char *dump, struct cd_net *net);

/* Run `command`, then read the state, in one round trip. The command's output goes to *said. */
bool cd_net_run(
    struct cd_job *job, const char *command, struct cd_captured *said, struct cd_net *net);

#endif
