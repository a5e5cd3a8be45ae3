/* The plot that papers on congestion control show: p99 slowdown by flow size under WebSearch
 * traffic on HPCC's fat tree of 320 hosts. */
#pragma once

#include <stdbool.h>

/* Runs each algorithm, prints a table, and writes the plot as SVG. */
bool slowdown_plot_write(const char *folder, const char *path);
