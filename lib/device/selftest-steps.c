#include "device/selftest-steps.h"

#define APP CD_SAMPLE_PACKAGE
#define UNICODE "Grüße 한글 🙂"

/* Setters read back for themselves, so their status is the check. Input is proven by what the app
 * then shows. */
const struct cd_step cd_selftest_steps[] = {
	{ "shell", CD_LIST("cd-shell", "echo \"it's\" $((6 * 7))"), .prints = "it's 42" },
	{ "helper", CD_LIST("cd-helper", "start") },
	{ "install", CD_LIST("cd-install", "SAMPLE_APK") },
	{ "launch", CD_LIST("cd-launch", APP), .prints = "Send", .needs_app = true },
	{ "screen", CD_LIST("cd-screen"), .prints = "\"via\":\"helper\"", .needs_app = true },
	{ "screenshot", CD_LIST("cd-shot", "SCRATCH/shot.jpg"), .never = "\"black\":true",
	    .needs_app = true },
	{ "type", CD_LIST("cd-type", "--into", "input", "--clear", UNICODE), .needs_app = true },
	{ "key", CD_LIST("cd-type", "--into", "input", "--clear", "selftest!"), .needs_app = true },
	{ "key", CD_LIST("cd-key", "delete") },
	{ "key", CD_LIST("cd-assert", "--id", "input", "--text", "selftest") },
	{ "tap", CD_LIST("cd-type", "--into", "input", "--clear", "tapped"), .needs_app = true },
	{ "tap", CD_LIST("cd-tap", "--text", "Send") },
	{ "tap", CD_LIST("cd-assert", "--id", "note", "--contains", "tapped") },
	{ "swipe", CD_LIST("cd-swipe", "up"), .needs_app = true },
	{ "clipboard", CD_LIST("cd-env", "clipboard", UNICODE), .needs_clone = true },
	{ "link", CD_LIST("cd-app", APP, "open", "crewnotes://new?text=linked"),
	    .needs_app = true },
	{ "link", CD_LIST("cd-assert", "--id", "input", "--text", "linked") },
	{ "release", CD_LIST("cd-helper", "release"), .needs_app = true },
	{ "release",
	    CD_LIST("cd-shell",
	        "f=/data/local/tmp/crewdeck-selftest.xml; uiautomator dump $f; grep -o Send $f; rm $f"),
	    .prints = "Send" },

	{ "rotate", CD_LIST("cd-env", "rotate", "1") },
	{ "rotate", CD_LIST("cd-env", "rotate", "0") },
	{ "dark", CD_LIST("cd-env", "dark", "on") },
	{ "font", CD_LIST("cd-env", "font", "1.3") },
	{ "locale", CD_LIST("cd-env", "locale", APP, "ko-KR"), .needs_app = true, .min_api = 33 },
	{ "fold", CD_LIST("cd-fold", "closed"), .needs_hinge = true },
	{ "battery", CD_LIST("cd-env", "battery", "15", "unplugged") },
	{ "location", CD_LIST("cd-env", "geo", "126.978", "37.566"), .needs_clone = true },
	{ "sensor", CD_LIST("cd-env", "sensor", "acceleration", "0:9.5:1") },
	{ "sms", CD_LIST("cd-env", "sms", "5550100", "selftest"), .needs_clone = true },
	{ "call", CD_LIST("cd-env", "call", "5550100"), .needs_clone = true },
	{ "call", CD_LIST("cd-env", "call", "5550100", "cancel") },

	{ "airplane", CD_LIST("cd-net", "airplane") },
	{ "nodata", CD_LIST("cd-net", "nodata") },
	{ "slow", CD_LIST("cd-net", "slow"), .needs_root = true },
	{ "wifi", CD_LIST("cd-net", "wifi") },
	{ "online", CD_LIST("cd-net", "online") },

	{ "logs", CD_LIST("cd-shell", "log -t crewdeck selftest-marker") },
	{ "logs", CD_LIST("cd-logs", "--grep", "selftest-marker"), .prints = "selftest-marker" },
	{ "perf", CD_LIST("cd-perf", APP, "--runs", "1"), .needs_app = true },
	{ "crash",
	    CD_LIST("cd-shell",
	        "am crash " APP "; while pidof " APP " && [ $((++n)) -lt 30 ]; do sleep 0.1; done"),
	    .needs_app = true },
	{ "crash", CD_LIST("cd-triage", "--app", APP), .prints = "\"type\":\"crash\"" },
	{ "standby", CD_LIST("cd-app", APP, "pressure", "standby", "rare"), .needs_app = true },
	{ "doze", CD_LIST("cd-app", APP, "pressure", "doze"), .needs_app = true },
	{ "doze", CD_LIST("cd-app", APP, "pressure", "reset") },
	{ "backup", CD_LIST("cd-app", APP, "backup"), .needs_app = true, .needs_clone = true },
	{ "clear", CD_LIST("cd-app", APP, "clear"), .needs_app = true },
	{ 0 },
};

const struct cd_step cd_selftest_cleanup[] = {
	{ "restore", CD_LIST("cd-env", "reset") },
	{ "uninstall", CD_LIST("cd-app", APP, "uninstall"), .needs_app = true },
	{ 0 },
};
