/* Making apps trust a certificate authority, without a writable system image.
 *
 * A tmpfs with a copy of the system's roots goes over the store. From API 34 the store is in
 * Conscrypt's APEX, whose mounts do not spread, so the copy is also bound over that in the mount
 * namespace of each zygote and each app. A reboot loses it all. */
#include "adb/shell.h"
#include "device/capture.h"
#include "device/change.h"
#include "emu/root.h"

#define SYSTEM_STORE "/system/etc/security/cacerts"
#define APEX_STORE "/apex/com.android.conscrypt/cacerts"
#define STAGING "/data/local/tmp/crewdeck-cacerts"

/* $name and $pem are set. The store is chosen as Android's SystemCertificateSource chooses it. */
static const char install_script[] =
    "store=" SYSTEM_STORE "\n"
    "[ -z \"$(ls " APEX_STORE " 2>/dev/null)\" ] || store=" APEX_STORE "\n"
    "if ! mount | grep -q ' on " SYSTEM_STORE " type tmpfs'; then\n"
    "  rm -rf " STAGING " && mkdir " STAGING " && cp $store/* " STAGING " &&\n"
    "  mount -t tmpfs tmpfs " SYSTEM_STORE " && cp " STAGING "/* " SYSTEM_STORE " || exit\n"
    "  rm -rf " STAGING "\n"
    "fi\n"
    "print -r -- \"$pem\" >" SYSTEM_STORE "/$name && chmod 755 " SYSTEM_STORE " &&\n"
    "chmod 644 " SYSTEM_STORE "/* &&\n"
    "chcon u:object_r:system_file:s0 " SYSTEM_STORE " " SYSTEM_STORE "/* || exit\n"
    "inside() { nsenter --mount=/proc/$pid/ns/mnt -- \"$@\"; }\n"
    /* API 28 has no nsenter, and only the APEX needs it. */
    "view() { if [ $store = " SYSTEM_STORE " ]; then cat /proc/$pid/root$1; "
    "else inside /system/bin/cat $1; fi; }\n"
    "sees() { [ \"$(view $store/$name 2>/dev/null)\" = \"$pem\" ]; }\n"
    "bind() { [ $store = " SYSTEM_STORE " ] || inside /system/bin/mount --bind " SYSTEM_STORE
    " $store; }\n"
    "zygotes=$(pidof zygote zygote64)\n"
    "for pid in $zygotes; do sees || bind; sees && echo sees || echo blind; done\n"
    /* Apps have uids from 10000. One may end at any moment; a new one has its zygote's view. */
    "ps -A -o PID,UID | while read -r pid uid; do\n"
    "  case $uid in [0-9]????*) sees || bind;; esac </dev/null >/dev/null 2>&1\n"
    "done\n"
    "exit 0";

bool
cd_trust_add(struct cd_job *job, const struct cd_anchor *anchor)
{
	const char *name = cd_fmt(job, "%08x.0", anchor->subject_hash), *verdicts;
	/* The copy stays mounted, with only the system's own roots in it. */
	struct cd_knob removal = { .name = cd_fmt(job, "proxy:ca:%s", name),
		.write = cd_fmt(
		    job, "[ ! -e " SYSTEM_STORE "/%s ] || rm " SYSTEM_STORE "/%s", name, name) };
	const char *script =
	    cd_fmt(job, "%s || exit\nname=%s pem=%s\n%s", cd_change_recorder(job->arena, &removal),
	        name, cd_quote(job->arena, cd_trim(job->arena, anchor->pem)), install_script);
	struct cd_captured result;

	if (!cd_root_require(job, "adding the proxy's certificate") ||
	    !cd_shell(job, script, &result))
		return false;
	verdicts = cd_buf_str(&result.out);
	if (result.status)
		return cd_fail(job, CD_E_COMMAND, "cd-proxy --trust never",
		    "cannot add the proxy's certificate: %.600s",
		    cd_trim(job->arena, cd_buf_str(&result.err)));
	return (strstr(verdicts, "sees") && !strstr(verdicts, "blind")) ||
	    cd_fail(job, CD_E_READ_BACK, "cd-proxy --trust never",
	        "the proxy's certificate was added, but apps would not see it: %.600s",
	        result.err.len ? cd_trim(job->arena, result.err.data)
	                       : "it is not in zygote's store");
}
