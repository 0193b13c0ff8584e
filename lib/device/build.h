/* Building an app on the host with the project's own tools, and finding what they made. */
#ifndef CD_DEVICE_BUILD_H
#define CD_DEVICE_BUILD_H

#include "core/core.h"

#define CD_E_BUILD CD_CODE("build_failed", CD_NO)

enum cd_project_kind {
	CD_PROJECT_NATIVE,
	CD_PROJECT_REACT_NATIVE,
	CD_PROJECT_EXPO,
	CD_PROJECT_FLUTTER
};
extern const char *const cd_project_kinds[];

struct cd_build {
	/* What the user chose; each may be absent. */
	const char *variant; /* Gradle's name: "debug", "freeRelease" */
	const char *module;  /* "app", or ":apps:shop" */
	struct cd_list arguments;

	enum cd_project_kind kind;
	const char *dir; /* where the command runs */
	struct cd_list argv;
};

/* Find the project that holds `start`, or lies in its android folder, and fill in the rest of the
 * build, with its default variant. No project, or one that is not ready, is CD_E_INPUT. */
bool cd_build_plan(struct cd_job *job, const char *start, struct cd_build *build);
/* Run it. A failure is CD_E_BUILD, with the lines that explain it; the hint names the whole log. */
bool cd_build_run(struct cd_job *job, const struct cd_build *build);
/* The one APK of that variant that this machine's emulators can install. */
bool cd_build_output(struct cd_job *job, const struct cd_build *build, const char **apk);

#endif
