/* App Links: the web domains that open in an app without asking. */
#include "adb/shell.h"
#include "device/app-orders.h"
#include "device/app.h"
#include "device/change.h"
#include "device/scan.h"

struct domains {
	struct cd_list names, states;
};

static bool
read_domains(struct cd_job *job, const char *package, struct domains *domains)
{
	const char *said;

	*domains = (struct domains){ 0 };
	if (!cd_api_require(job, 31, "controlling App Links"))
		return false;
	if (!cd_shell_ok(job, cd_fmt(job, "pm get-app-links %s", package), &said))
		return cd_app_explain(job, package);

	struct cd_list lines = cd_scan_section(job->arena, said, "Domain verification state:");
	for (size_t i = 0; i < lines.count; i++) {
		const char *state = cd_past(lines.items[i], ": ");

		if (!state)
			return cd_scan_fail(job, "pm get-app-links", lines.items[i]);
		cd_list_add(
		    job->arena, &domains->names, cd_scan_text(job->arena, lines.items[i], "", ":"));
		cd_list_add(job->arena, &domains->states, state);
	}
	return true;
}

bool
cd_order_links_show(struct cd_job *job, const struct cd_order *order)
{
	struct domains domains;

	if (!read_domains(job, order->package, &domains))
		return false;
	for (size_t i = 0; i < domains.names.count; i++)
		cd_emit(job, "link", CD_STR("pkg", order->package),
		    CD_STR("domain", domains.names.items[i]),
		    CD_STR("state", domains.states.items[i]));
	return true;
}

/* The command can write only these four states; a verifier's error code counts as no response. */
static struct cd_knob
knob_of(struct cd_job *job, const char *package, const char *domain)
{
	const char *quoted = cd_quote(job->arena, domain);

	return (struct cd_knob){
		cd_fmt(job, "link:%s:%s", package, domain),
		.read = cd_fmt(job,
		    "d=' '%s:; case $(pm get-app-links %s) in *\"$d approved\"*) echo APPROVED;; "
		    "*\"$d verified\"*) echo SUCCESS;; *\"$d denied\"*) echo DENIED;; "
		    "*) echo NO_RESPONSE;; esac",
		    quoted, package),
		.write = cd_fmt(job, "pm set-app-links --package %s STATE_$v %s", package, quoted),
		.package = package,
	};
}

bool
cd_order_links_force(struct cd_job *job, const struct cd_order *order)
{
	const char *domain = order->words.items[0];
	struct cd_knob knob = knob_of(job, order->package, domain);
	struct domains domains;

	if (!read_domains(job, order->package, &domains))
		return false;
	if (cd_index_of(domains.names.items, domain) < 0)
		return cd_fail(job, CD_E_NOT_FOUND, "cd-apk APK",
		    "%s has no intent filter with autoVerify for %s", order->package, domain);
	return cd_knob_set(job, &knob, "APPROVED") && cd_order_links_show(job, order);
}

bool
cd_order_links_reset(struct cd_job *job, const struct cd_order *order)
{
	struct domains domains;

	if (!read_domains(job, order->package, &domains))
		return false;

	struct cd_change *changes = CD_NEW(job->arena, struct cd_change, domains.names.count);
	for (size_t i = 0; i < domains.names.count; i++)
		changes[i] =
		    (struct cd_change){ knob_of(job, order->package, domains.names.items[i]),
			    "NO_RESPONSE" };
	return cd_changes_make(job, changes, domains.names.count) &&
	    cd_order_links_show(job, order);
}
