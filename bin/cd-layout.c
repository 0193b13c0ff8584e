/* cd-layout - check an app's layout across screens and font sizes. */
#include "ui/sweep.h"

static bool
check(struct cd_job *job, void *sweep)
{
	return cd_sweep_plan(job, sweep);
}

static bool
run(struct cd_job *job, const void *sweep)
{
	return cd_sweep_run(job, sweep);
}

static const struct cd_tool tool = {
	.name = "cd-layout",
	.summary =
	    "find wrapped, clipped, hidden, overlapping and tiny views across screens and fonts",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct cd_sweep),
	.params =
	    (const struct cd_param[]){
	        { "package", CD_ARG(struct cd_sweep, start.package), .required = true,
	            .help = "an installed app" },
	        { "extras", CD_ARG(struct cd_sweep, start.extras),
	            .help = "intent arguments, after --, such as --es KEY VALUE" },
	        { "activity", CD_OPT(struct cd_sweep, start.activity), .value = "NAME",
	            .help = "start this one and not the launcher's" },
	        { "flow", CD_OPT(struct cd_sweep, flow), .value = "FILE",
	            .help = "a flow that leads to the screen to check" },
	        { "profiles", CD_OPT(struct cd_sweep, profiles), .alias = "profile", .commas = true,
	            .value = "NAME",
	            .help = "screens to try; by default a phone and four foldable screens" },
	        { "profiles-file", CD_OPT(struct cd_sweep, profiles_file), .value = "FILE",
	            .help = "your own profiles" },
	        { "screen", CD_OPT(struct cd_sweep, screens), .commas = true, .value = "WxH[@DPI]",
	            .help = "further screens" },
	        { "fonts", CD_OPT(struct cd_sweep, fonts), .commas = true, .value = "SCALE",
	            .help = "font scales to try; by default 1, 1.3 and 2" },
	        { "themes", CD_OPT(struct cd_sweep, themes), .commas = true,
	            .choices = CD_LIST("light", "dark"), .help = "themes to try" },
	        { "locales", CD_OPT(struct cd_sweep, locales), .commas = true, .value = "TAG",
	            .help = "languages to try, on API 33 and later" },
	        { "ignore", CD_OPT(struct cd_sweep, ignore_file), .value = "FILE",
	            .help = "findings that are as intended" },
	        { "out", CD_OPT(struct cd_sweep, out), .value = "DIR",
	            .fallback = "crewdeck-layout", .help = "where pictures of findings go" },
	        { 0 },
	    },
	.timeout = -1,
	.traps_signals = true,
	.devices = &cd_fleet,
	.check = check,
	.run = run,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
