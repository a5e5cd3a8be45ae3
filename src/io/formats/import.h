/* Makes one scenario of other tools' files, whose contents tell their formats. */
#pragma once

#include "config/scenario/raw_config.h"
#include "config/scenario/settings.h"

/* Sets `preamble` to a comment for the top of the scenario's file. `settings` are those that the
 * caller will apply afterwards, since one can change how a file is read. The caller must free `raw`
 * even if this fails. */
bool import_files(RawConfig *raw, NameList paths, NameList settings, const char **preamble,
                  Error *error);
