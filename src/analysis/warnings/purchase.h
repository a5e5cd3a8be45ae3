/* Warns of what would make a count of parts, or a cost, misleading. */
#pragma once

#include "analysis/warnings/warning_list.h"

void warn_of_purchase(Warnings *warnings);
