description: Broadcom Tomahawk 5, 64 x 800G
ports: 64 # the port-buffers survey (github.com/buraglio/port-buffers)
port_rate: 800Gbps # likewise
breakout: 8 # an estimate: down to 100G links
buffer: 165.2MB # the same survey
latency: 600ns # an estimate
