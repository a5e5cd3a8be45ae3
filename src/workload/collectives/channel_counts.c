#include "workload/collectives/channel_counts.h"

#include <math.h>

#define NETWORK_CHUNK_BYTES (128 * KIB)
#define NVLINK_CHUNK_BYTES (512 * KIB)

/* Public logs of one NVSwitch server show 24 channels, and those of PCIe servers 4. */
enum { NVLINK_PATHS = 12, PCIE_PATHS = 2, NVLINK_CHANNELS_PER_PEER = 32 };

enum { MAX_CHANNELS = 64 }; /* NCCL's limit, which only a large NVLink domain reaches */

static double gigabytes_per_second(Rate rate)
{
    return (double)rate / 8e9;
}

static uint32_t power_of_two_above(uint32_t number)
{
    return number < 2 ? 1 : 2U << (31 - __builtin_clz(number - 1));
}

SearchedPaths searched_paths(const Layout *layout)
{
    double internal = gigabytes_per_second(server_internal_rate(layout->server));
    if (layout->servers == 1) {
        uint32_t count = layout->server->nvlink == UNSET ? PCIE_PATHS : NVLINK_PATHS;
        return (SearchedPaths){count, internal / count};
    }
    /* NCCL counts a 400G NIC as 48 GB/s. */
    SearchedPaths paths = {layout->local_ranks, 0.96 * gigabytes_per_second(layout->nic_rate)};
    /* The search goes by the links' nominal rate, of which they achieve about four fifths. */
    if (layout->local_ranks > 1)
        paths.rate = fmin(paths.rate, 1.25 * internal / layout->local_ranks);
    bool is_split = paths.rate >= 25 && (paths.count <= 4 || paths.rate >= 50);
    return is_split ? (SearchedPaths){2 * paths.count, paths.rate / 2} : paths;
}

uint32_t channels_of_communicator(const Layout *layout)
{
    SearchedPaths paths = searched_paths(layout);
    bool is_doubled = layout->servers > 1 && paths.count < 8 && paths.rate > 45;
    uint32_t channels = (is_doubled ? 4 : 2) * paths.count;
    /* The ideal server keeps a channel for every NIC, however many it has. */
    return layout->server->channel_rate == UNSET ? channels
                                                 : (uint32_t)min_i64(channels, MAX_CHANNELS);
}

uint32_t channels_kept(const Collective *collective, uint32_t channels)
{
    bool is_ll = collective->protocol == PROTOCOL_LL;
    Bytes least = protocol_of(collective->protocol)->min_channel_bytes;
    if (is_ll && collective->algorithm == ALGORITHM_RING)
        least *= collective->layout->ranks;
    /* Each channel also gets 32 KiB of traffic, in which all-reduce counts twice and LL four times.
     */
    Bytes least_traffic =
        32 * KIB / (collective->kind == COLLECTIVE_ALL_REDUCE ? 2 : 1) / (is_ll ? 4 : 1);
    bool is_nvls =
        collective->algorithm == ALGORITHM_NVLS || collective->algorithm == ALGORITHM_NVLS_TREE;
    Bytes each = is_nvls ? least_traffic : max_i64(least, least_traffic);
    return (uint32_t)max_i64(min_i64(channels, collective->size / each), 1);
}

uint32_t channels_for_sends(const Layout *layout)
{
    return power_of_two_above(channels_of_communicator(layout));
}

static Bytes send_chunk_bytes(const Layout *layout)
{
    return layout->servers == 1 && layout->server->nvlink != UNSET ? NVLINK_CHUNK_BYTES
                                                                   : NETWORK_CHUNK_BYTES;
}

static uint32_t most_channels_for_peer(const Layout *layout)
{
    uint32_t channels = channels_for_sends(layout);
    if (layout->servers == 1)
        return layout->server->nvlink == UNSET ? PCIE_PATHS : NVLINK_CHANNELS_PER_PEER;
    /* A channel is budgeted 14 GB/s, but all the peers must fit in one round. */
    uint32_t most = power_of_two_above(
        (uint32_t)fmin(ceil(gigabytes_per_second(layout->nic_rate) / 14), channels));
    while (most > 1 && most * divide_up(layout->ranks, PEERS_PER_CHANNEL) > channels)
        most /= 2;
    return most;
}

uint32_t channels_for_peer(const Layout *layout, Bytes bytes)
{
    uint32_t most = most_channels_for_peer(layout), count = most;
    while (count > 1 && (int64_t)count * layout->ranks > channels_for_sends(layout))
        count /= 2;
    Bytes chunk = send_chunk_bytes(layout), min_part = chunk / (layout->servers > 1 ? 2 : 8),
          max_part = chunk * (layout->servers > 1 ? 1 : 32);
    count = (uint32_t)max_i64(min_i64(count, divide_up(bytes, min_part)), 1);
    while (divide_up(bytes, count) > max_part && count <= most / 2)
        count *= 2;
    return count;
}

Bytes send_slice_bytes(const Collective *collective, Bytes bytes)
{
    if (collective->protocol == PROTOCOL_LL)
        return protocol_of(PROTOCOL_LL)->step_payload;
    Bytes chunk = send_chunk_bytes(collective->layout);
    return collective->layout->servers == 1 ? chunk
           : bytes < chunk                  ? chunk / 4
           : bytes < BUFFER_STEPS * chunk   ? chunk / 2
                                            : chunk;
}
