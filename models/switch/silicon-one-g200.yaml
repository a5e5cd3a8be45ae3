description: Cisco Silicon One G200, 64 x 800G
ports: 64 # an estimate: as Cisco advertises it, not checked against a data sheet
port_rate: 800Gbps # likewise
breakout: 8 # an estimate: down to 100G links
buffer: 256MB # an estimate
latency: 600ns # an estimate
