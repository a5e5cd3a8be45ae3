description: Broadcom Tomahawk 6, 64 x 1.6T
ports: 64 # Broadcom's announcement of June 2025: 102.4 Tb/s
port_rate: 1600Gbps # likewise
breakout: 8 # an estimate: down to 200G links, one for each lane
buffer: 267MB # an estimate, not checked against a data sheet
latency: 600ns # an estimate
