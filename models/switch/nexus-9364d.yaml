description: Cisco Nexus 9364D-GX2A, 64 x 400G
ports: 64 # an estimate: as Cisco advertises it, not checked against a data sheet
port_rate: 400Gbps # likewise
breakout: 4 # an estimate: down to 100G links
buffer: 120MB # an estimate
latency: 1us # an estimate
