/* The SDK's record of accepted licences, in the form that Google's own tools read. */
#ifndef CD_EMU_LICENSE_H
#define CD_EMU_LICENSE_H

#include "emu/manifest.h"

#define CD_E_LICENSE CD_CODE("license", CD_BUSY)

bool cd_license_accepted(struct cd_job *job, const char *sdk, const struct cd_license *license);
/* Unless it is accepted already, record consent: given by `yes`, or by the user at a terminal. */
bool cd_license_consent(
    struct cd_job *job, const char *sdk, const struct cd_license *license, bool yes);

#endif
