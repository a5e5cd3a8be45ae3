/* A frame as it travels: by value, in the payload of the engine's mail. */
#pragma once

#include "engine/event.h"
#include "topology/routes.h"

#include <assert.h>

enum {
    HEADER_BYTES = 62,   /* Ethernet 14, IPv4 20, UDP 8, BTH 12, ICRC 4, FCS 4 */
    ETHERNET_BYTES = 18, /* the part of that which an MTU does not count */
    GAP_BYTES = 20,      /* preamble, delimiter and the gap between frames */
    SHORTEST_FRAME = 64,
    ACK_FRAME = 66,
    CNP_FRAME = 78,
    PAUSE_FRAME = 64,
    QUANTUM_BYTES = 64, /* a pause quantum is 512 bit times */
    LONGEST_PAUSE_QUANTA = 65535,
};

typedef enum PacketType { PACKET_DATA, PACKET_ACK, PACKET_NAK, PACKET_CNP } PacketType;

enum {
    PACKET_LAST = 1,
    PACKET_ACK_REQUEST = 2,
    PACKET_MARKED = 4,
    PACKET_PADDED = 8, /* by the one byte that a one-byte write lacks of the shortest frame */
};

/* It is read in place in an event's payload, hence may_alias. */
typedef struct __attribute__((may_alias)) Packet {
    uint32_t queue_pair;
    uint32_t psn; /* the low bits; in an ACK or NAK, of the next packet wanted */
    Address to;
    uint16_t bytes; /* of the frame */
    uint16_t port;  /* in a switch: the way out as it arrives, and the way in while it is held */
    uint8_t type, flags, priority;
    uint8_t attempt; /* moves a sprayed packet to another path when it is sent again */
} Packet;

typedef struct PauseFrame {
    uint32_t cause_port; /* for the trace; a real frame does not say */
    uint16_t quanta;     /* 0 resumes */
    uint8_t priority;
    uint8_t unused[13];
} PauseFrame;

static_assert(sizeof(Packet) == EVENT_PAYLOAD_BYTES, "a packet is an event's payload");
static_assert(sizeof(PauseFrame) == EVENT_PAYLOAD_BYTES, "so is a pause frame");

/* The largest of 256 to 4096 that leaves room for any RoCE header. */
static inline uint32_t roce_mtu(Bytes ethernet_mtu)
{
    uint32_t mtu = 4096;
    while (mtu > 256 && mtu > ethernet_mtu - 96)
        mtu /= 2;
    return mtu;
}

static inline uint32_t data_frame_bytes(uint32_t payload)
{
    return (uint32_t)max_i64(payload + HEADER_BYTES, SHORTEST_FRAME);
}

static inline uint32_t packet_payload(const Packet *packet)
{
    return packet->bytes - !!(packet->flags & PACKET_PADDED) - HEADER_BYTES;
}

/* What switches hash: a queue pair's data goes one way, and all its replies another. */
static inline uint32_t path_label(uint32_t queue_pair, bool is_reply)
{
    return 2 * queue_pair + is_reply;
}

/* The full sequence number that is nearest to `near` and has these low bits. */
static inline int64_t psn_widen(uint32_t psn, int64_t near)
{
    return near + (int32_t)(psn - (uint32_t)near);
}
