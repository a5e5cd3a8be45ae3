/* A run's captured frames as a pcap file. */
#pragma once

#include "store/run_reader.h"

#include <stdio.h>

bool capture_export(StoredRun *run, FILE *stream, Error *error);
